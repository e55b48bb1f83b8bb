package disk

import (
	"io/fs"
	"os"
)

// Folder is an open folder for going through a large tree. It follows no link.
type Folder struct{ dir *os.Root }

// Folder opens the folder that holds e.
func (e Entry) Folder() (Folder, error) { return Folder{e.Dir}.Open(".") }

// Open opens a folder in f.
func (f Folder) Open(name string) (Folder, error) {
	dir, err := Entry{Dir: f.dir, Name: name}.OpenDir()
	return Folder{dir}, err
}

// OpenFile opens an ordinary file in f for reading.
func (f Folder) OpenFile(name string) (*os.File, fs.FileInfo, error) {
	return Entry{Dir: f.dir, Name: name}.Open()
}

// Entries lists f, in no order.
func (f Folder) Entries() ([]fs.DirEntry, error) { return fs.ReadDir(f.dir.FS(), ".") }

// Close closes f.
func (f Folder) Close() { _ = f.dir.Close() }

// Names lists f, in no order.
func (f Folder) Names() ([]string, error) {
	file, err := f.dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

// Readlink returns the target of a link in f.
func (f Folder) Readlink(name string) (string, error) { return f.dir.Readlink(name) }

// Lstat describes a name in f.
func (f Folder) Lstat(name string) (fs.FileMode, Stamp, error) {
	info, err := f.dir.Lstat(name)
	if err != nil {
		return 0, Stamp{}, err
	}
	return ModeOf(info), StampOf(info), nil
}
