package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ModeOf is a mode as [Folder.Lstat] gives it: whatever is not a file, a folder or a link is irregular.
func ModeOf(info fs.FileInfo) fs.FileMode {
	kind := info.Mode().Type()
	if kind != 0 && kind != fs.ModeDir && kind != fs.ModeSymlink {
		kind = fs.ModeIrregular
	}
	return kind | info.Mode()&ModeBits
}

// Write makes e a new, private file and has fill write it. If the file is to
// replace another, old describes that one, whose owner and group it takes.
func (e Entry) Write(old fs.FileInfo, fill func(*os.File) error) error {
	file, err := e.Dir.OpenFile(e.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if old != nil {
		copyOwner(file, old)
	}
	return errors.Join(fill(file), file.Close())
}

// RemoveAll removes e with all that it holds, also where a folder in it is marked read-only.
func (e Entry) RemoveAll() error {
	if e.Dir.RemoveAll(e.Name) == nil {
		return nil
	}
	_ = fs.WalkDir(e.Dir.FS(), e.Name, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = e.Dir.Chmod(filepath.FromSlash(path), 0o700)
		}
		return nil
	})
	return e.Dir.RemoveAll(e.Name)
}

// Use says how other programs have a file open.
type Use int

// The uses, from least to most.
const (
	Unused Use = iota
	// MaybeUsed is a file that is open for reading, or of which the system does not say.
	MaybeUsed
	Written
)

// RemoveAll is [Entry.RemoveAll] for a path of Assent's own.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return Entry{Dir: dir, Name: filepath.Base(path)}.RemoveAll()
}
