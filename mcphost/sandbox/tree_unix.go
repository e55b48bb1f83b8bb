//go:build unix

package sandbox

import (
	"crypto/rand"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// An unconfined server's children can leave its process group, so they are also known by a variable.
const markName = "ASSENT_SERVER_RUN"

// sweepScript kills the processes whose environment holds $1, where /proc shows that.
// It looks again because one may have started another meanwhile.
const sweepScript = `for _ in 1 2 3 4 5; do
	marked=${1:+$(grep -lsF -e "$1" /proc/[0-9]*/environ)}
	[ -n "$marked" ] || break
	for file in $marked; do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
done`

// watchdogScript waits for the end of a pipe that only this program holds open,
// then sweeps and kills its own process group. So it acts even when we are killed.
const watchdogScript = `trap '' HUP INT QUIT TERM TSTP TTIN TTOU USR1 USR2 PIPE ALRM; read -r _; ` + sweepScript + `; kill -s KILL -- -$$`

// tree is a process group that a watchdog leads and the server joins. The
// group's id cannot be reused until release has reaped the watchdog.
type tree struct {
	watchdog *exec.Cmd
	leash    *os.File
	server   *exec.Cmd
	// mark is the variable of an unconfined server, with its value.
	mark string
	// inner returns the group inside a layer that makes its own, or zero.
	inner func() int
	// awaitInner, if set, waits until such a layer has killed all inside it.
	awaitInner func()
	// disconnect, if set, ends the connections of a server that is held to sites.
	disconnect func()

	mu       sync.Mutex
	released chan struct{}
}

func startTree(p *plan, cmd *exec.Cmd) (*tree, error) {
	collar, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(collar)
	t := &tree{leash: leash, server: cmd, released: make(chan struct{})}
	if p.Layer == None {
		t.mark = markName + "=" + rand.Text()
		cmd.Env = append(cmd.Env, t.mark)
	}
	t.watchdog = t.shell(watchdogScript)
	t.watchdog.Stdin, t.watchdog.SysProcAttr = collar, &syscall.SysProcAttr{Setpgid: true}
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

func (t *tree) shell(script string) *exec.Cmd {
	args := []string{"assent-watchdog", "-c", script, "sh", t.mark}
	return &exec.Cmd{Path: "/bin/sh", Args: args, Env: []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}, Dir: "/"}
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
	if t.awaitInner != nil {
		t.awaitInner()
	}
	if t.disconnect != nil {
		t.disconnect()
	}
	t.mu.Lock()
	close(t.released)
	t.mu.Unlock()
	closeAll(t.leash)
	_ = t.watchdog.Wait() // it reports our own signal
	if t.mark != "" {
		_ = t.shell(sweepScript).Run() // it fails for a process that has just ended
	}
}
