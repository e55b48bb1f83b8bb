package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// copyOwner does nothing: a new file inherits its folder's access list.
func copyOwner(*os.File, fs.FileInfo) {}

func renameNew(_ *os.File, from Entry, _ *os.File, to Entry) error {
	src, err := windows.UTF16PtrFromString(filepath.Join(from.Dir.Name(), from.Name))
	if err != nil {
		return err
	}
	dst, err := windows.UTF16PtrFromString(filepath.Join(to.Dir.Name(), to.Name))
	if err != nil {
		return err
	}
	return windows.MoveFileEx(src, dst, 0)
}

func identity(info fs.FileInfo) (changed int64, inode uint64) { return info.ModTime().UnixNano(), 0 }

// Flush does nothing: only an administrator may flush a whole disk.
func Flush(*os.File) error { return nil }

// StampIsReliable reports whether f's stamp is known to change whenever the names in it do.
func (Folder) StampIsReliable() bool { return false }

// OwnedByUser is always true: a new file inherits its folder's access list, whoever makes it.
func OwnedByUser(fs.FileInfo) bool { return true }

// Writable is always true: only trying tells.
func Writable(string) bool { return true }

// SameDisk reports whether what is at from could be renamed to a path, whose folders need not exist yet.
func SameDisk(from, to string) bool {
	return strings.EqualFold(filepath.VolumeName(from), filepath.VolumeName(to))
}

// Adoptable is always false: a renamed file would keep its access list.
func Adoptable(_, _ fs.FileInfo) bool { return false }
