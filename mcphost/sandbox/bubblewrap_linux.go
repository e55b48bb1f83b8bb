package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"assent/policy"
)

func isolation(network bool) []string {
	args := []string{"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	if network {
		args = append(args, "--share-net")
	}
	return args
}

// mount is one step in building the server's file tree.
type mount struct{ option, path string }

const (
	bindRead  = "--ro-bind"
	bindWrite = "--bind"
	emptyDir  = "--tmpfs"
	// closed is no option of bubblewrap's. It stands for a file or folder that cannot be opened.
	closed = "closed"
)

// mounts orders the steps so that an inner path overrides the folder around it.
func (p *plan) mounts(system []string) []mount {
	mounts := []mount{{emptyDir, "/tmp"}, {"--proc", "/proc"}, {"--dev", "/dev"}}
	for _, path := range slices.Concat(system, p.Program) {
		// A program inside a granted folder is already seen, and that folder's rights hold.
		if policy.Within(path, p.hidden) || !p.granted(path) {
			mounts = append(mounts, mount{bindRead, path})
		}
	}
	for _, f := range p.Folders {
		if f.ReadOnly {
			mounts = append(mounts, mount{bindRead, f.Path})
		} else {
			mounts = append(mounts, mount{bindWrite, f.Path})
		}
	}
	for _, path := range p.unchangeable {
		mounts = append(mounts, mount{bindRead, path})
	}
	for _, path := range p.unreadable {
		mounts = append(mounts, mount{closed, path})
	}
	if shown(mounts, p.hidden) != "" {
		mounts = append(mounts, mount{emptyDir, p.hidden})
	}
	mounts = append(mounts, mount{bindWrite, p.Home})
	// The private /tmp can be written, but the way through it to a real folder must not.
	for _, m := range slices.Clone(mounts) {
		if rest, ok := strings.CutPrefix(m.path, "/tmp/"); ok {
			first, _, _ := strings.Cut(rest, "/")
			if way := (mount{emptyDir, "/tmp/" + first}); shown(mounts, way.path) == "" && !slices.Contains(mounts, way) {
				mounts = append(mounts, way)
			}
		}
	}
	mounts = pinned(mounts)
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(a.path, b.path) })
	return mounts
}

// pinned makes mount points, which cannot be renamed, of the folders around a hidden or
// read-only one. A server could otherwise move them, and find it unguarded at its next start.
func pinned(mounts []mount) []mount {
	for _, m := range slices.Clone(mounts) {
		for dir := filepath.Dir(m.path); m.option != bindWrite && dir != "/" && shown(mounts, dir) == bindWrite; dir = filepath.Dir(dir) {
			if pin := (mount{bindWrite, dir}); !slices.Contains(mounts, pin) {
				mounts = append(mounts, pin)
			}
		}
	}
	return mounts
}

// shown returns the option by which the real path appears in the tree, or "" if it does not.
func shown(mounts []mount, path string) string {
	var innermost mount
	for _, m := range mounts {
		if policy.Within(path, m.path) && len(m.path) >= len(innermost.path) {
			innermost = m
		}
	}
	if innermost.option == bindRead || innermost.option == bindWrite {
		return innermost.option
	}
	return ""
}

func (m mount) options(all []mount) []string {
	switch {
	case m.option == bindRead || m.option == bindWrite:
		return []string{m.option, m.path, m.path}
	case m.option != closed:
		return []string{m.option, m.path}
	case !isFolder(m.path):
		// Bubblewrap binds without devices, so opening this is refused.
		return []string{bindRead, os.DevNull, m.path}
	case slices.ContainsFunc(all, func(inner mount) bool { return inner.path != m.path && policy.Within(inner.path, m.path) }):
		// The way to the private home has to stay open.
		return []string{"--perms", "0111", emptyDir, m.path}
	}
	// An empty folder would tell git, and any other program, that its files have been deleted.
	return []string{"--perms", "0000", emptyDir, m.path}
}

func (p *plan) bubblewrapOptions(env []string) []string {
	system, links := readableSystem()
	mounts := p.mounts(system)
	options := isolation(p.Network)
	for _, m := range mounts {
		options = append(options, m.options(mounts)...)
	}
	made := map[string]bool{}
	for _, l := range slices.Concat(links, p.links) {
		if !made[l.path] && shown(mounts, l.path) == "" && !policy.Within(l.path, "/proc") && !policy.Within(l.path, "/dev") {
			made[l.path] = true
			options = append(options, "--symlink", l.target, l.path)
		}
	}
	if shown(mounts, p.dir) == "" {
		options = append(options, "--dir", p.dir)
	}
	// A write to a place that does not last must fail, and not seem to succeed.
	if shown(mounts, "/") == "" {
		options = append(options, "--remount-ro", "/")
	}
	for _, m := range mounts {
		if m.option == emptyDir && m.path != "/tmp" || m.option == closed {
			options = append(options, "--remount-ro", m.path)
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		options = append(options, "--setenv", name, value)
	}
	return append(options, "--chdir", p.dir)
}

// optionsFile passes options unseen by other processes: they hold the server's
// environment, which must not act on bubblewrap itself as LD_PRELOAD would.
func optionsFile(options []string) (*os.File, error) {
	if slices.ContainsFunc(options, func(o string) bool { return strings.Contains(o, "\x00") }) {
		return nil, errors.New("its environment holds a zero byte")
	}
	return memoryFile([]byte(strings.Join(options, "\x00") + "\x00"))
}

func memoryFile(content []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("options", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "options")
	if _, err := file.WriteAt(content, 0); err != nil {
		closeAll(file)
		return nil, err
	}
	return file, nil
}

func startInBubblewrap(p *plan, t *tree) error {
	cmd := t.server
	options, err := optionsFile(p.bubblewrapOptions(cmd.Env))
	if err != nil {
		return err
	}
	defer closeAll(options)
	info, infoW, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeAll(infoW)
	cmd.Path, cmd.Env, cmd.Dir = p.system.bwrap, []string{}, "/"
	args := []string{"bwrap", "--args", "3", "--info-fd", "4"}
	cmd.ExtraFiles = []*os.File{options, infoW}
	if len(p.unreadable)+len(p.unchangeable) > 0 && auditArch() != 0 {
		filter, err := filterFile(namespaceRules())
		if err != nil {
			return err
		}
		defer closeAll(filter)
		args, cmd.ExtraFiles = append(args, "--seccomp", "5"), append(cmd.ExtraFiles, filter)
	}
	cmd.Args = slices.Concat(args, []string{"--"}, cmd.Args)
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL

	// Bubblewrap passes no signal on, so the request to end goes to the session that it starts.
	t.inner = func() int {
		var status struct {
			Child int `json:"child-pid"`
		}
		_ = info.SetReadDeadline(time.Now().Add(inputGrace))
		_ = json.NewDecoder(info).Decode(&status) // without it, Stop goes on to kill
		return status.Child
	}
	started := make(chan error, 1)
	onDisposableThread(func() {
		defer closeAll(info)
		err := p.system.restrictForBubblewrap()
		if err == nil {
			err = cmd.Start()
		}
		started <- err
		// Bubblewrap dies with the thread that started it.
		<-t.released
	})
	return <-started
}
