package disk

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

func identity(info fs.FileInfo) (changed int64, inode uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctimespec.Nano(), stat.Ino
	}
	return 0, 0
}

// Flush makes all writes to dir's disk durable, at less cost than file by file.
func Flush(*os.File) error { return unix.Sync() }

// StampIsReliable reports whether f's stamp is known to change whenever the names in it do.
func (f Folder) StampIsReliable() bool {
	var stat unix.Statfs_t
	return unix.Fstatfs(f.fd, &stat) == nil && unix.ByteSliceToString(stat.Fstypename[:]) == "apfs"
}
