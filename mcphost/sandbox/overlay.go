package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Overlay shows a folder with staged changes, and stages those that a job makes. Its layers have the format of Linux's overlayfs.
type Overlay struct {
	Path string
	// Lower lie over the real folder, the top one first.
	Lower []string
	// Upper takes the job's changes. Work is an empty folder on the same disk, which the system leaves litter in.
	Upper, Work string
}

// Layers returns Upper, Lower and the real folder, from the top down.
func (o Overlay) Layers() []string {
	return slices.Concat([]string{o.Upper}, o.Lower, []string{o.Path})
}

// lookUp finds a path as the mounted overlay would, following no link. For a folder it also returns those that are merged into it.
func (o Overlay) lookUp(path string) (found fs.FileInfo, merged []string, err error) {
	merged = o.Layers()
	found, err = os.Stat(o.Upper)
	for name := range strings.FieldsFuncSeq(strings.TrimPrefix(path, o.Path), func(r rune) bool { return r == filepath.Separator }) {
		if found, merged, err = lookThrough(merged, name); err != nil {
			break
		}
	}
	return found, merged, err
}

// lookThrough is lookUp for one name in some merged folders.
func lookThrough(dirs []string, name string) (top fs.FileInfo, merged []string, err error) {
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if top == nil && !isWhiteout(info) {
			top = info
		}
		if !info.IsDir() {
			break
		}
		if merged = append(merged, path); isOpaque(path) {
			break
		}
	}
	if top == nil {
		return nil, nil, fs.ErrNotExist
	}
	return top, merged, nil
}
