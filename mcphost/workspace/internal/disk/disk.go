// Package disk opens and replaces files under a root without following any
// link. [os.Root] alone would follow one that stays inside the root, and so
// could be led into a read-only or hidden folder there.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

var (
	// ErrNotFolder means that a file or a link stands where a folder must be.
	ErrNotFolder = errors.New("a part of the path is not a folder")
	// ErrNotFile means that a name is a folder, a link, a pipe or a device.
	ErrNotFile = errors.New("it is not an ordinary file")
)

// ModeBits are the bits of a mode that can be set.
const ModeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Entry is a name in an open folder. It need not exist.
type Entry struct {
	Dir  *os.Root
	Name string
	// plain, if any, gives Dir as an open file, which stays open.
	plain func() (*os.File, error)
}

// Reach opens the folder that holds path, which lies within root.
func Reach(root, path string) (Entry, error) {
	rel, err := filepath.Rel(root, path)
	if err != nil {
		return Entry{}, err
	}
	info, err := os.Lstat(root)
	if err != nil {
		return Entry{}, err
	}
	if rel == "." && info.Mode().IsRegular() {
		dir, err := os.OpenRoot(filepath.Dir(root))
		return Entry{Dir: dir, Name: filepath.Base(root)}, err
	}
	dir, err := openSame(info, func() (*os.Root, error) { return os.OpenRoot(root) })
	parts := strings.Split(rel, string(filepath.Separator))
	for i := 0; err == nil && i < len(parts)-1; i++ {
		parent := Entry{Dir: dir, Name: parts[i]}
		dir, err = parent.OpenDir()
		parent.Close()
	}
	return Entry{Dir: dir, Name: parts[len(parts)-1]}, err
}

// Close closes the entry's folder.
func (e Entry) Close() { _ = e.Dir.Close() }

// Lstat describes the entry itself.
func (e Entry) Lstat() (fs.FileInfo, error) { return e.Dir.Lstat(e.Name) }

// OpenDir opens the entry as a folder.
func (e Entry) OpenDir() (*os.Root, error) {
	info, err := e.Lstat()
	if err != nil {
		return nil, err
	}
	return openSame(info, func() (*os.Root, error) { return e.Dir.OpenRoot(e.Name) })
}

// openSame opens a folder, and checks that no link took its place meanwhile.
func openSame(want fs.FileInfo, open func() (*os.Root, error)) (*os.Root, error) {
	if !want.IsDir() {
		return nil, ErrNotFolder
	}
	dir, err := open()
	if err != nil {
		return nil, err
	}
	if got, err := dir.Stat("."); err != nil || !os.SameFile(want, got) {
		return nil, errors.Join(ErrNotFolder, dir.Close())
	}
	return dir, nil
}

// Open opens an ordinary file for reading. It never waits on a pipe or a device.
func (e Entry) Open() (*os.File, fs.FileInfo, error) {
	want, err := e.Lstat()
	if err != nil {
		return nil, nil, err
	}
	if !want.Mode().IsRegular() {
		return nil, nil, ErrNotFile
	}
	file, err := e.Dir.OpenFile(e.Name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	got, err := file.Stat()
	if err != nil || !os.SameFile(want, got) || !got.Mode().IsRegular() {
		return nil, nil, errors.Join(ErrNotFile, file.Close())
	}
	return file, got, nil
}

// Open opens the ordinary file at path, which lies within root.
func Open(root, path string) (*os.File, fs.FileInfo, error) {
	entry, err := Reach(root, path)
	if err != nil {
		return nil, nil, err
	}
	defer entry.Close()
	return entry.Open()
}

// OpenFolder opens the folder at path, which lies within root.
func OpenFolder(root, path string) (Folder, error) {
	entry, err := Reach(root, path)
	if err != nil {
		return Folder{}, err
	}
	defer entry.Close()
	parent, err := entry.Folder()
	if err != nil {
		return Folder{}, err
	}
	defer parent.Close()
	return parent.Open(entry.Name)
}

// MoveTo renames e, and fails with [fs.ErrExist] rather than overwrite. Both entries must come from a [Cursor].
func (e Entry) MoveTo(to Entry) error {
	from, err1 := e.plain()
	into, err2 := to.plain()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return renameNew(from, e, into, to)
}
