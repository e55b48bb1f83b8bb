package workspace

import (
	"io/fs"
	"os"
)

// Overlay is a set of changes that a [Space] shows as if they had been made.
type Overlay interface {
	// At returns what the changes leave at a path, or nil where the real thing shows. It
	// fails as a disk would where they have removed the path, or a folder above it.
	At(path string) (*Item, error)
	// In lists the names in a folder at or under which anything changes.
	In(dir string) []string
}

// Item is a file, a link or a folder that an [Overlay] has.
type Item struct {
	Info fs.FileInfo
	// Link is a link's target.
	Link string
	// Content is the file that has a file's bytes. Without one, they are those of Source, a real file in the roots.
	Content, Source string
	// Merged says that a folder also holds what the real one does.
	Merged bool
}

// Under returns the space as it would be after the overlay's changes.
func (s Space) Under(overlay Overlay) Space {
	s.overlay = overlay
	return s
}

func (s Space) item(path string) (*Item, error) {
	if s.overlay == nil {
		return nil, nil //nolint:nilnil // The real thing shows.
	}
	return s.overlay.At(path)
}

// lstat and readlink are the system's own, under the overlay. They are for paths that may lie anywhere.
func (s Space) lstat(path string) (fs.FileInfo, error) {
	switch item, err := s.item(path); {
	case err != nil:
		return nil, err
	case item != nil:
		return item.Info, nil
	}
	return os.Lstat(path)
}

func (s Space) readlink(path string) (string, error) {
	switch item, err := s.item(path); {
	case err != nil:
		return "", err
	case item == nil:
		return os.Readlink(path)
	case item.Link == "":
		return "", fs.ErrInvalid
	default:
		return item.Link, nil
	}
}
