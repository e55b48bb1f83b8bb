package desktop

import (
	"errors"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

var errAlreadyOpen = errors.New("Assent is already open for this profile.")

const (
	// folderName is the window's own folder in a profile.
	folderName = "window"
	bellName   = "bell"
)

// Raise brings up a profile's window, and reports whether one is open.
func Raise(profile string) bool { return ring(filepath.Join(profile, folderName)) }

func ring(dir string) bool {
	conn, err := net.Dial("unix", filepath.Join(dir, bellName))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// claim makes this process the profile's only window until release is called.
// A later one gets errAlreadyOpen, and raise is called here.
//
// Wails' own lock needs D-Bus, and does nothing without it. The socket is a
// doorbell in an owner-only folder: nothing is read from it.
func claim(dir string, raise func()) (release func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	bell := filepath.Join(dir, bellName)
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		ring(dir)
		return nil, errAlreadyOpen
	}
	_ = os.Remove(bell) // A window that was killed leaves it behind.
	listener, err := net.Listen("unix", bell)
	if err != nil {
		// The path is too long for a socket, say. The lock holds all the same.
		return func() { _ = lock.Unlock() }, nil
	}
	go answer(listener, raise)
	return func() { _ = errors.Join(listener.Close(), lock.Unlock()) }, nil
}

func answer(listener net.Listener, raise func()) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		_ = conn.Close()
		raise()
	}
}
