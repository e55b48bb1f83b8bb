package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sys/unix"

	"assent/mcphost/sites"
	"assent/policy"
)

func isolation(network bool) []string {
	args := []string{"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	if network {
		args = append(args, "--share-net")
	}
	return args
}

func (p *plan) bubblewrapOptions(env []string) []string {
	system, links := readableSystem()
	mounts := p.mounts(system)
	if p.spec.Job != nil {
		p.clearMountPoints(mounts)
	}
	if modules := p.job().Modules; modules != "" {
		links = append(links, link{"/" + modulesName, modules})
	}
	if p.hasShortTemp() {
		links = append(links, link{shortTemp, filepath.Join(p.Home, TempFolder)})
	}
	options := isolation(p.Network && !p.HeldToSites)
	for _, m := range mounts {
		options = append(options, p.mountOptions(m, mounts)...)
	}
	made := map[string]bool{}
	for _, l := range slices.Concat(links, p.links) {
		if !made[l.path] && mountOptionAt(mounts, l.path) == "" && !policy.Within(l.path, "/proc") && !policy.Within(l.path, "/dev") {
			made[l.path] = true
			options = append(options, "--symlink", l.target, l.path)
		}
	}
	if mountOptionAt(mounts, p.dir) == "" {
		options = append(options, "--dir", p.dir)
	}
	// A write to a place that does not last must fail, and not seem to succeed.
	if mountOptionAt(mounts, "/") == "" {
		options = append(options, "--remount-ro", "/")
	}
	for _, m := range mounts {
		if m.option == emptyDir && m.path != "/tmp" || m.option == closed || m.option == devices && p.spec.Job != nil {
			options = append(options, "--remount-ro", m.path)
		}
	}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); !p.HeldToSites || !sites.IsProxySetting(name) {
			options = append(options, "--setenv", name, value)
		}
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
	if (p.spec.Job != nil || len(p.unreadable)+len(p.unchangeable) > 0) && auditArch() != 0 {
		filter, err := filterFile(namespaceRules())
		if err != nil {
			closeAll(info)
			return err
		}
		defer closeAll(filter)
		args, cmd.ExtraFiles = append(args, "--seccomp", "5"), append(cmd.ExtraFiles, filter)
	}
	for path, content := range resolverFiles() {
		if path, _ = trace(path); !p.HeldToSites || !exists(path) {
			continue
		}
		file, err := memoryFile([]byte(content))
		if err != nil {
			closeAll(info)
			return err
		}
		defer closeAll(file)
		const firstExtra = 3
		args, cmd.ExtraFiles = append(args, "--ro-bind-data", strconv.Itoa(firstExtra+len(cmd.ExtraFiles)), path), append(cmd.ExtraFiles, file)
	}
	cmd.Args = slices.Concat(args, []string{"--"}, cmd.Args)
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL

	if len(p.job().Overlays) > 0 {
		if err := p.job().mountFirst(cmd); err != nil {
			closeAll(info)
			return err
		}
	}
	followInit(t, info)

	started := make(chan error, 1)
	onDisposableThread(func() {
		err := p.system.restrictForBubblewrap()
		if err == nil && p.HeldToSites {
			var notices *os.File
			if notices, err = watchConnections(); err == nil {
				t.disconnect = startConnectBroker(notices, sites.New(*p.spec.Sites, p.spec.Args, p.env), t.inner)
			}
		}
		if err == nil {
			err = cmd.Start()
		}
		started <- err
		// Bubblewrap dies with the thread that started it.
		<-t.released
	})
	return <-started
}

// followInit lets the tree reach the first process in the sandbox, which bubblewrap names on info. It closes info.
// Bubblewrap passes no signal on to it, and returns before the end of that process has killed the others.
func followInit(t *tree, info *os.File) {
	var status struct {
		Child int `json:"child-pid"`
	}
	handle, known := -1, make(chan struct{})
	go func() {
		defer close(known)
		if json.UnmarshalDecode(jsontext.NewDecoder(info), &status) == nil {
			handle, _ = unix.PidfdOpen(status.Child, 0) // It may have ended already.
		}
	}()
	t.inner = func() int {
		select {
		case <-known:
			return status.Child
		case <-time.After(inputGrace):
			return 0 // Stop goes on to kill.
		}
	}
	t.awaitInner = func() {
		// A process that hangs on a lost network disk cannot be killed, and must not hold us for ever.
		const patience = 10 * time.Second
		defer closeAll(info)
		_ = info.SetReadDeadline(time.Now().Add(patience))
		if <-known; handle < 0 {
			return
		}
		_ = unix.PidfdSendSignal(handle, unix.SIGKILL, nil, 0) // It fails only when the process is gone.
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll([]unix.PollFd{{Fd: int32(handle), Events: unix.POLLIN}}, int(patience.Milliseconds()))
		}
		_ = unix.Close(handle)
	}
}
