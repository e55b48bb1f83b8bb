package disk

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func renameExclusive(fromDir int, from string, toDir int, to string) error {
	return unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
}

func identity(info fs.FileInfo) (changed int64, inode uint64) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctim.Nano(), stat.Ino
	}
	return 0, 0
}

// Flush makes all writes to dir's disk durable, at less cost than file by file.
func Flush(dir *os.File) error { return unix.Syncfs(int(dir.Fd())) }

// StampIsReliable reports whether f's stamp is known to change whenever the names in it do.
func (f Folder) StampIsReliable() bool {
	var stat unix.Statfs_t
	if unix.Fstatfs(f.fd, &stat) != nil {
		return false
	}
	kind := uint32(stat.Type)
	return kind == unix.EXT4_SUPER_MAGIC || kind == unix.BTRFS_SUPER_MAGIC || kind == unix.XFS_SUPER_MAGIC || kind == unix.TMPFS_MAGIC
}
