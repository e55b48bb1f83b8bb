//go:build unix

package store

import (
	"io/fs"
	"syscall"
)

// fileIdentity returns a number that a file keeps, and that its copies do not get.
func fileIdentity(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
