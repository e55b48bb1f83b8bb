//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func copyOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid)) // Only an administrator may give a file away.
	}
}

func renameNew(fromDir *os.File, from Entry, toDir *os.File, to Entry) error {
	src, dst := int(fromDir.Fd()), int(toDir.Fd())
	err := renameExclusive(src, from.Name, dst, to.Name)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	// Some network disks cannot check and rename in one step.
	if _, err := to.Lstat(); err == nil {
		return fs.ErrExist
	}
	return unix.Renameat(src, from.Name, dst, to.Name)
}

// OwnedByUser reports whether this user owns a file, or may give files away.
func OwnedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || os.Geteuid() == 0 || int(stat.Uid) == os.Geteuid()
}

// Writable reports whether the system lets this user change a file, or the names in a folder.
func Writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// SameDisk reports whether what is at from could be renamed to a path, whose folders need not exist yet.
func SameDisk(from, to string) bool { return device(filepath.Dir(from)) == device(filepath.Dir(to)) }

func device(dir string) uint64 {
	var stat unix.Stat_t
	for unix.Lstat(dir, &stat) != nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return uint64(stat.Dev) //nolint:unconvert // It is narrower on macOS.
}

// Adoptable reports whether a file could be renamed into a folder, and would then have no other name and no other owner.
func Adoptable(file, folder fs.FileInfo) bool {
	stat, ok1 := file.Sys().(*syscall.Stat_t)
	into, ok2 := folder.Sys().(*syscall.Stat_t)
	return ok1 && ok2 && stat.Dev == into.Dev && stat.Nlink == 1 && int(stat.Uid) == os.Geteuid()
}
