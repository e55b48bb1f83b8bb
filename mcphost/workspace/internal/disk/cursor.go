package disk

import (
	"os"
	"path/filepath"
)

// openFolders is how many folders a [Cursor] opens before it closes those that it has not used lately.
const openFolders = 64

// Cursor reaches many paths, and keeps their folders open in between. The zero Cursor is ready.
type Cursor struct{ recent, older map[string]*openFolder }

type openFolder struct {
	dir *os.Root
	// file is the same folder, once a rename has needed it.
	file *os.File
}

func (f *openFolder) plain() (_ *os.File, err error) {
	if f.file == nil {
		f.file, err = f.dir.Open(".")
	}
	return f.file, err
}

// Reach is [Reach] for a root that is a folder. The entry is the cursor's to close, and
// lasts through one more call, so that two can be used together.
func (c *Cursor) Reach(root, path string) (Entry, error) {
	if c.recent == nil || len(c.recent) >= openFolders {
		closeAll(c.older)
		c.recent, c.older = map[string]*openFolder{}, c.recent
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	if path == root {
		dir, name = root, "."
	}
	f, err := c.folder(root, dir)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Dir: f.dir, Name: name, plain: f.plain}, nil
}

func (c *Cursor) folder(root, path string) (*openFolder, error) {
	if f := c.recent[path]; f != nil {
		return f, nil
	}
	f := c.older[path]
	if delete(c.older, path); f == nil {
		dir, err := c.open(root, path)
		if err != nil {
			return nil, err
		}
		f = &openFolder{dir: dir}
	}
	c.recent[path] = f
	return f, nil
}

func (c *Cursor) open(root, path string) (*os.Root, error) {
	if len(path) <= len(root) {
		info, err := os.Lstat(root)
		if err != nil {
			return nil, err
		}
		return openSame(info, func() (*os.Root, error) { return os.OpenRoot(root) })
	}
	parent, err := c.folder(root, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return Entry{Dir: parent.dir, Name: filepath.Base(path)}.OpenDir()
}

// Close closes the open folders. The cursor can go on, and must start afresh like this after a folder has moved.
func (c *Cursor) Close() {
	closeAll(c.recent)
	closeAll(c.older)
	*c = Cursor{}
}

func closeAll(folders map[string]*openFolder) {
	for _, f := range folders {
		_, _ = f.dir.Close(), f.file.Close() // Closing no file does nothing.
	}
}
