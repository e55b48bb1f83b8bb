//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript waits for the end of a pipe that only this program holds open,
// then kills its own process group. So it acts even when we are killed.
const watchdogScript = `trap '' HUP INT QUIT TERM TSTP TTIN TTOU USR1 USR2 PIPE ALRM; read -r _; kill -s KILL -- -$$`

// tree is a process group that a watchdog leads and the server joins. The
// group's id cannot be reused until release has reaped the watchdog.
type tree struct {
	watchdog *exec.Cmd
	leash    *os.File
	server   *exec.Cmd
	// inner returns the group inside a layer that makes its own, or zero.
	inner func() int

	mu       sync.Mutex
	released chan struct{}
}

func startTree(p *plan, cmd *exec.Cmd) (*tree, error) {
	collar, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(collar)
	t := &tree{leash: leash, server: cmd, released: make(chan struct{}), watchdog: &exec.Cmd{
		Path: "/bin/sh", Args: []string{"assent-watchdog", "-c", watchdogScript}, Env: []string{}, Dir: "/",
		Stdin: collar, SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}}
	if err := t.watchdog.Start(); err != nil {
		closeAll(leash)
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.group()}
	if p.Layer == None {
		err = cmd.Start()
	} else {
		err = startConfined(p, t)
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

func (t *tree) group() int { return t.watchdog.Process.Pid }

func (t *tree) terminate() {
	if t.inner != nil {
		t.signal(t.inner(), syscall.SIGTERM)
		return
	}
	t.signal(t.group(), syscall.SIGTERM)
}

func (t *tree) kill() {
	t.signal(t.group(), syscall.SIGKILL)
	// An unconfined server may have left the group.
	_ = t.server.Process.Kill()
}

func (t *tree) signal(group int, signal syscall.Signal) {
	t.mu.Lock()
	defer t.mu.Unlock()
	select {
	case <-t.released:
	default:
		// Zero and one have wider meanings to kill(2).
		if group > 1 {
			_ = syscall.Kill(-group, signal) // it fails only when the group is gone
		}
	}
}

// release kills what is left of the tree and frees what held it.
func (t *tree) release() {
	t.signal(t.group(), syscall.SIGKILL)
	t.mu.Lock()
	close(t.released)
	t.mu.Unlock()
	closeAll(t.leash)
	_ = t.watchdog.Wait() // it reports our own signal
}
