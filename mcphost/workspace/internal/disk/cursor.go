package disk

import (
	"os"
	"path/filepath"
)

// openFolders is how many folders a [Cursor] opens before it closes those that it has not used lately.
const openFolders = 64

// Cursor reaches many paths, and keeps their folders open in between. The zero Cursor is ready.
type Cursor struct{ recent, older map[string]*os.Root }

// Reach is [Reach] for a root that is a folder. The entry is the cursor's to close, and
// lasts through one more call, so that two can be used together.
func (c *Cursor) Reach(root, path string) (Entry, error) {
	if c.recent == nil || len(c.recent) >= openFolders {
		closeAll(c.older)
		c.recent, c.older = map[string]*os.Root{}, c.recent
	}
	if path == root {
		dir, err := c.folder(root, root)
		return Entry{dir, "."}, err
	}
	dir, err := c.folder(root, filepath.Dir(path))
	return Entry{dir, filepath.Base(path)}, err
}

func (c *Cursor) folder(root, path string) (dir *os.Root, err error) {
	if dir = c.recent[path]; dir != nil {
		return dir, nil
	}
	switch dir = c.older[path]; {
	case dir != nil:
		delete(c.older, path)
	case len(path) <= len(root):
		var top Entry
		top, err = Reach(root, root)
		dir = top.Dir
	default:
		if dir, err = c.folder(root, filepath.Dir(path)); err == nil {
			dir, err = Entry{dir, filepath.Base(path)}.OpenDir()
		}
	}
	if err != nil {
		return nil, err
	}
	c.recent[path] = dir
	return dir, nil
}

// Close closes the open folders. The cursor can go on, and must start afresh like this after a folder has moved.
func (c *Cursor) Close() {
	closeAll(c.recent)
	closeAll(c.older)
	*c = Cursor{}
}

func closeAll(folders map[string]*os.Root) {
	for _, dir := range folders {
		_ = dir.Close()
	}
}
