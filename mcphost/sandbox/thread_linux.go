package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// onDisposableThread runs f in the background on a thread that ends with it.
// Landlock, seccomp and capabilities belong to a thread and pass to its
// children, so f can confine itself and then start a server with no launcher.
func onDisposableThread(f func()) {
	locked := make(chan struct{})
	go func() {
		// Never unlocked: the runtime discards the thread, and clones no other from it.
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			close(locked)
			f()
			return
		}
		// The main thread cannot end. Holding it sends the next attempt elsewhere.
		onDisposableThread(f)
		runtime.UnlockOSThread()
		close(locked)
	}()
	<-locked
}

func startConfined(p *plan, t *tree) error {
	if p.Layer == Bubblewrap {
		return startInBubblewrap(p, t)
	}
	started := make(chan error, 1)
	// The thread shares the server's Landlock domain, so it ends at once. Until
	// it has, the filter and the lack of /proc keep the server from its memory.
	onDisposableThread(func() {
		err := p.restrictWithLandlockOnly(t.group())
		if err == nil {
			err = t.server.Start()
		}
		started <- err
	})
	return <-started
}

func forbidNewPrivileges() error {
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}

// dropCapabilities takes the calling thread's capabilities away, which matters when Assent runs as root.
func dropCapabilities() error {
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}
