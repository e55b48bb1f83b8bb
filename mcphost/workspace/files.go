package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/internal/disk"
)

// Version names a file's content. It stays the same when the file is moved, copied or saved unchanged.
func Version(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Lstat describes what stands at a place, following no link.
func (s Space) Lstat(place Place) (fs.FileInfo, error) {
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return entry.Lstat()
}

// Open opens the ordinary file at a place for reading.
func (s Space) Open(place Place) (*os.File, fs.FileInfo, error) {
	return disk.Open(place.Root.Path, place.Path)
}

// Folder is an open folder of a [Space]. It follows no link, and is safe for concurrent use.
type Folder struct {
	space Space
	path  string
	real  disk.Folder
}

// OpenFolder opens the folder at a place. The caller closes it.
func (s Space) OpenFolder(place Place) (*Folder, error) {
	dir, err := disk.OpenFolder(place.Root.Path, place.Path)
	if err != nil {
		return nil, err
	}
	return &Folder{space: s, path: place.Path, real: dir}, nil
}

// Folder opens a folder in f.
func (f *Folder) Folder(name string) (*Folder, error) {
	dir, err := f.real.Open(name)
	if err != nil {
		return nil, err
	}
	return &Folder{space: f.space, path: filepath.Join(f.path, name), real: dir}, nil
}

// Open opens an ordinary file in f for reading.
func (f *Folder) Open(name string) (*os.File, fs.FileInfo, error) { return f.real.OpenFile(name) }

// Entries lists f by name, without the data folder. It can be called once.
func (f *Folder) Entries() ([]fs.DirEntry, error) {
	entries, err := f.real.Entries()
	if filepath.Dir(f.space.data) == f.path {
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(f.space.data) })
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Close closes f.
func (f *Folder) Close() { f.real.Close() }
