package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// The Landlock versions that brought what we rely on.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiIoctl    = 5
	abiScopes   = 6
	abiSockets  = 9
)

const (
	// memoFile, in the data folder, keeps the last trial of bubblewrap, which costs as much as a launch.
	memoFile     = "sandbox-layer"
	trialTimeout = 10 * time.Second
)

// system is the confinement that this computer offers.
type system struct {
	layer Layer
	bwrap string
	// abi is the kernel's Landlock version, or zero.
	abi int
}

// systemPaths are the system's files, which every server may read.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt",
		"/nix/store", "/gnu/store", "/snap", "/home/linuxbrew/.linuxbrew", "/var/lib/ca-certificates",
		"/sys/devices/system/cpu", "/sys/fs/cgroup",
	}
}

// withoutTrial returns the strongest confinement that does not need bubblewrap.
func withoutTrial() system {
	s := system{layer: None}
	if abi, err := ll.LandlockGetABIVersion(); err == nil {
		s.abi = abi
	}
	if s.abi > 0 && auditArch() != 0 {
		s.layer = Landlock
	}
	if path, err := exec.LookPath("bwrap"); err == nil {
		s.bwrap = path
	}
	return s
}

// examine tries bubblewrap afresh, and stores the result in the data folder for [cachedSystem].
func examine(data string) system {
	s := withoutTrial()
	if s.bwrap == "" {
		return s
	}
	if s.bubblewrapStarts() {
		s.layer = Bubblewrap
	}
	if data != "" {
		// A lost or torn memo costs one more trial.
		_ = os.WriteFile(filepath.Join(data, memoFile), []byte(s.environmentDigest()+string(s.layer)), 0o600)
	}
	return s
}

// cachedSystem returns the stored result of examine if the computer has not changed since, and otherwise examines it again.
func cachedSystem(data string) system {
	s := withoutTrial()
	if s.bwrap == "" {
		return s
	}
	memo, err := os.ReadFile(filepath.Join(data, memoFile))
	layer, same := strings.CutPrefix(string(memo), s.environmentDigest())
	if data == "" || err != nil || !same || (Layer(layer) != Bubblewrap && Layer(layer) != s.layer) {
		return examine(data)
	}
	s.layer = Layer(layer)
	return s
}

// environmentDigest digests what decides whether bubblewrap can start.
func (s system) environmentDigest() string {
	h := sha256.New()
	for _, name := range []string{
		"sys/kernel/random/boot_id", "self/uid_map", "self/attr/current", "sys/user/max_user_namespaces",
		"sys/kernel/unprivileged_userns_clone", "sys/kernel/apparmor_restrict_unprivileged_userns",
	} {
		value, _ := os.ReadFile("/proc/" + name) // absence is a circumstance too
		h.Write(append(value, 0))
	}
	if info, err := os.Stat(s.bwrap); err == nil {
		h.Write(fmt.Append(nil, s.bwrap, info.ModTime().UnixNano(), info.Mode(), os.Getuid()))
	}
	return fmt.Sprintf("%x ", h.Sum(nil))
}

func (s system) bubblewrapStarts() bool {
	ctx, cancel := context.WithTimeout(context.Background(), trialTimeout)
	defer cancel()
	args := append(isolation(false), "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":")
	cmd := exec.CommandContext(ctx, s.bwrap, args...)
	cmd.Env = []string{}
	result := make(chan error, 1)
	onDisposableThread(func() {
		err := s.restrictForBubblewrap()
		if err == nil {
			err = cmd.Run()
		}
		result <- err
	})
	return <-result == nil
}

func (s system) holdsToSites() bool { return s.layer == Bubblewrap && canWatchConnections() }

func (s system) hasLocalSockets() bool { return s.layer != Landlock || s.abi >= abiSockets }

func (s system) gaps(network bool) []Gap {
	var gaps []Gap
	switch s.layer {
	case Bubblewrap:
		if network && s.abi < abiScopes {
			gaps = append(gaps, Gap{
				GapDisplay, "While its network is on, the server may reach your display and other desktop services, and so see and type what you do.",
			})
		}
	case Landlock:
		gaps = append(gaps, Gap{"file-details", "Outside its folders the server cannot read or write files, " +
			"but it can learn their names and sizes, and change their permissions and dates."})
		if s.abi < abiScopes {
			gaps = append(gaps, Gap{"signals", "The server can stop your other programs."})
		}
		if s.abi < abiTruncate {
			gaps = append(gaps, Gap{"truncate", "The server can empty files outside its folders."})
		}
	default:
		gaps = append(gaps, gapUnconfined())
	}
	return gaps
}

func (s system) describe() (summary, remedy string) {
	remedy = "Install the bubblewrap package for the full sandbox."
	if s.bwrap != "" {
		remedy = "Bubblewrap is installed but cannot start. " +
			"For the full sandbox, allow it to make user namespaces, or run Assent outside a container."
		if restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); strings.TrimSpace(string(restricted)) == "1" {
			remedy = "AppArmor keeps bubblewrap from starting. For the full sandbox, install Assent from its .deb, which brings a profile " +
				"for it, or load the profile bwrap-userns-restrict from the apparmor-profiles package."
		}
	}
	switch {
	case s.layer == Bubblewrap && !s.holdsToSites():
		return "Servers are confined by bubblewrap, but not held to their sites.", "That takes Linux 5.19 or later, outside a container."
	case s.layer == Bubblewrap && s.abi >= abiScopes:
		return "Servers are confined by bubblewrap and Landlock.", ""
	case s.layer == Bubblewrap:
		return "Servers are confined by bubblewrap.", ""
	case s.layer == Landlock:
		return "Servers are confined by Landlock alone.", remedy
	}
	return "Servers cannot be confined on this computer.", remedy
}
