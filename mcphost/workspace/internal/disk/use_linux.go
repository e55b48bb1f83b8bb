package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Use asks for leases on the file at e: the system grants none that another open file stands against.
func (e Entry) Use() Use {
	file, _, err := e.Open()
	if err != nil {
		return MaybeUsed
	}
	defer file.Close() // This gives the lease back.
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err == nil {
		return Unused
	}
	// A network disk refuses leases for reasons of its own.
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if errors.Is(err, unix.EAGAIN) && (Folder{fd: int(file.Fd())}).StampIsReliable() {
		return Written
	}
	return MaybeUsed
}
