package stage

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// whiteout makes the mark by which an overlay's layer hides what the layers below have at a path.
func whiteout(path string) error { return unix.Mknod(path, unix.S_IFCHR, 0) }

func isWhiteout(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode()&fs.ModeCharDevice != 0 && stat.Rdev == 0
}

// isOpaque reports whether a folder in an upper layer hides all that the layers below have in it.
func isOpaque(path string) bool {
	var value [1]byte
	n, err := unix.Lgetxattr(path, "user.overlay.opaque", value[:])
	return err == nil && n == 1 && value[0] == 'y'
}

// hardLink gives an open file another name, so that no link on its path is followed.
func hardLink(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(file.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}
