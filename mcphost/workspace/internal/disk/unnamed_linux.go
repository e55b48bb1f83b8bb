package disk

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// openUnnamed makes a file in dir that has no name until link gives it one. It returns nil where it cannot.
func openUnnamed(dir *os.Root, mode fs.FileMode) (file *os.File, link func(name string) error) {
	folder, err := dir.Open(".")
	if err != nil {
		return nil, nil
	}
	defer folder.Close()
	fd, err := unix.Openat(int(folder.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, nil
	}
	handle := "/proc/self/fd/" + strconv.Itoa(fd)
	if unix.Access(handle, unix.F_OK) != nil {
		_ = unix.Close(fd)
		return nil, nil
	}
	return os.NewFile(uintptr(fd), dir.Name()), func(name string) error {
		folder, err := dir.Open(".")
		if err != nil {
			return err
		}
		defer folder.Close()
		return unix.Linkat(unix.AT_FDCWD, handle, int(folder.Fd()), name, unix.AT_SYMLINK_FOLLOW)
	}
}
