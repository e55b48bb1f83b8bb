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
	switch item, err := s.item(place.Path); {
	case err != nil:
		return nil, err
	case item != nil:
		return item.Info, nil
	}
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return entry.Lstat()
}

// Open opens the ordinary file at a place for reading.
func (s Space) Open(place Place) (*os.File, fs.FileInfo, error) {
	switch item, err := s.item(place.Path); {
	case err != nil:
		return nil, nil, err
	case item != nil:
		return s.openItem(item)
	}
	return disk.Open(place.Root.Path, place.Path)
}

func (s Space) openItem(item *Item) (*os.File, fs.FileInfo, error) {
	if !item.Info.Mode().IsRegular() {
		return nil, nil, disk.ErrNotFile
	}
	if item.Content != "" {
		file, err := os.Open(item.Content)
		return file, item.Info, err
	}
	source, err := s.Locate(item.Source)
	if err != nil {
		return nil, nil, err
	}
	file, info, err := disk.Open(source.Root.Path, source.Path)
	return file, renamed{info, item.Info.Name()}, err
}

// renamed describes a real file under the name to which it is to be moved.
type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

// Folder is an open folder of a [Space]. It follows no link, and is safe for concurrent use.
type Folder struct {
	space Space
	path  string
	// real is nil for a folder that only the overlay has.
	real *disk.Folder
	// staged has what the overlay puts in the folder, and nil for each name that it takes out.
	staged map[string]*Item
}

// OpenFolder opens the folder at a place. The caller closes it.
func (s Space) OpenFolder(place Place) (*Folder, error) {
	item, err := s.item(place.Path)
	if err != nil {
		return nil, err
	}
	f := &Folder{space: s, path: place.Path}
	if item != nil && !item.Info.IsDir() {
		return nil, disk.ErrNotFolder
	}
	if item == nil || item.Merged {
		dir, err := disk.OpenFolder(place.Root.Path, place.Path)
		if err != nil {
			return nil, err
		}
		f.real = &dir
	}
	if s.overlay != nil {
		f.staged = map[string]*Item{}
		for _, name := range s.overlay.In(place.Path) {
			if item, gone := s.overlay.At(filepath.Join(place.Path, name)); item != nil || gone != nil {
				f.staged[name] = item
			}
		}
	}
	return f, nil
}

// item is [Overlay.At] for a name in f.
func (f *Folder) item(name string) (*Item, error) {
	item, staged := f.staged[name]
	if item == nil && (staged || f.real == nil) {
		return nil, fs.ErrNotExist
	}
	return item, nil
}

// Open opens an ordinary file in f for reading.
func (f *Folder) Open(name string) (*os.File, fs.FileInfo, error) {
	switch item, err := f.item(name); {
	case err != nil:
		return nil, nil, err
	case item != nil:
		return f.space.openItem(item)
	}
	return f.real.OpenFile(name)
}

// Entries lists f by name, without the data folder. It can be called once.
func (f *Folder) Entries() (entries []fs.DirEntry, err error) {
	if f.real != nil {
		entries, err = f.real.Entries()
	}
	holdsData := filepath.Dir(f.space.data) == f.path
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		_, staged := f.staged[e.Name()]
		return staged || holdsData && e.Name() == filepath.Base(f.space.data)
	})
	for _, item := range f.staged {
		if item != nil {
			entries = append(entries, fs.FileInfoToDirEntry(item.Info))
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Close closes f.
func (f *Folder) Close() {
	if f.real != nil {
		f.real.Close()
	}
}
