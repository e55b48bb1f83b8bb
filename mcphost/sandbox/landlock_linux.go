package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"assent/policy"
)

const (
	accessRead = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// accessWrite is every right but making and controlling devices.
	accessWrite  = (ll.AccessFSResolveUnix<<1 - 1) &^ (ll.AccessFSMakeChar | ll.AccessFSMakeBlock | ll.AccessFSIoctlDev)
	accessDevice = ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
	// accessFile holds the rights that a rule for a single file may have.
	accessFile = accessDevice | ll.AccessFSExecute | ll.AccessFSResolveUnix
	scopes     = ll.ScopeAbstractUnixSocket | ll.ScopeSignal
)

// ruleset is a Landlock ruleset being filled. The library's own restricts every thread, and we restrict one.
type ruleset struct {
	fd      int
	handled uint64
	err     error
}

func newRuleset(abi int, handled uint64) (*ruleset, error) {
	attr := ll.RulesetAttr{HandledAccessFS: handled}
	if abi >= abiScopes {
		attr.Scoped = scopes
	}
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return nil, fmt.Errorf("making Landlock rules: %w", err)
	}
	return &ruleset{fd: fd, handled: handled}, nil
}

func fileRights(abi int) uint64 {
	last := uint64(ll.AccessFSMakeSym)
	switch {
	case abi >= abiSockets:
		last = ll.AccessFSResolveUnix
	case abi >= abiIoctl:
		last = ll.AccessFSIoctlDev
	case abi >= abiTruncate:
		last = ll.AccessFSTruncate
	case abi >= abiRefer:
		last = ll.AccessFSRefer
	}
	return last<<1 - 1
}

// allow grants access beneath a path that has no link in it. What cannot be opened stays denied.
func (r *ruleset) allow(path string, access uint64) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return
	}
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= accessFile
	}
	err = ll.LandlockAddPathBeneathRule(r.fd, &ll.PathBeneathAttr{AllowedAccess: access & r.handled, ParentFd: fd}, 0)
	r.err = errors.Join(r.err, err, unix.Close(fd))
}

// allowAround grants reading of all beneath path but hidden, by naming what lies beside it.
func (r *ruleset) allowAround(path, hidden string) {
	if !policy.Within(hidden, path) {
		r.allow(path, accessRead)
		return
	}
	if path == hidden {
		return
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays denied
	for _, entry := range entries {
		r.allowAround(filepath.Join(path, entry.Name()), hidden)
	}
}

// enforce restricts the calling thread, and closes the ruleset.
func (r *ruleset) enforce() error {
	err := r.err
	if err == nil {
		err = ll.LandlockRestrictSelf(r.fd, 0)
	}
	if err = errors.Join(err, unix.Close(r.fd)); err != nil {
		return fmt.Errorf("applying Landlock rules: %w", err)
	}
	return nil
}

// restrictWithLandlockOnly confines the calling thread as the whole of the server's sandbox.
func (p *plan) restrictWithLandlockOnly(group int) error {
	if err := errors.Join(forbidNewPrivileges(), dropCapabilities()); err != nil {
		return err
	}
	r, err := newRuleset(p.system.abi, fileRights(p.system.abi))
	if err != nil {
		return err
	}
	system, _ := readableSystem()
	for _, path := range slices.Concat(system, p.Program) {
		r.allowAround(path, p.hidden)
	}
	// The rest of /proc would show other programs' command lines.
	for _, name := range []string{"cpuinfo", "meminfo", "stat", "loadavg", "uptime", "version", "filesystems", "sys/vm"} {
		r.allow("/proc/"+name, accessRead)
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom"} {
		r.allow("/dev/"+name, accessDevice)
	}
	r.allow(p.Home, accessWrite)
	for _, f := range slices.Concat(p.Folders, p.job().Own) {
		if f.ReadOnly {
			r.allow(f.Path, accessRead)
		} else {
			r.allow(f.Path, accessWrite)
		}
	}
	if err := r.enforce(); err != nil {
		return err
	}
	return installFilter(slices.Concat(commonRules(), landlockOnlyRules(group), socketRules(p.Network, p.system.abi >= abiSockets)))
}

// restrictForBubblewrap closes what bubblewrap leaves open: the abstract sockets
// of a shared network, and the kernel's keyring. Rules about files would stop it mounting.
func (s system) restrictForBubblewrap() error {
	if err := forbidNewPrivileges(); err != nil {
		return err
	}
	if s.abi >= abiScopes {
		r, err := newRuleset(s.abi, 0)
		if err != nil {
			return err
		}
		if err := r.enforce(); err != nil {
			return err
		}
	}
	if auditArch() == 0 {
		return nil
	}
	return installFilter(commonRules())
}

// readableSystem returns the system's paths that exist, resolved, and the links among them.
func readableSystem() (paths []string, links []link) {
	// The resolver's settings are often a link into /run.
	for _, path := range append(systemPaths(), "/etc/resolv.conf") {
		if !exists(path) {
			continue
		}
		resolved, via := trace(path)
		links = append(links, via...)
		if !withinAny(resolved, paths) {
			paths = append(paths, resolved)
		}
	}
	return paths, links
}
