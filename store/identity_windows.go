package store

import (
	"io/fs"
	"syscall"
)

// fileIdentity returns a number that a file keeps, and that its copies do not get.
func fileIdentity(info fs.FileInfo) int64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return data.CreationTime.Nanoseconds()
	}
	return 0
}
