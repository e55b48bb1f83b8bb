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

// lstat finds a path as the mounted overlay would, following no link.
func (o Overlay) lstat(path string) (fs.FileInfo, error) {
	// Each of dirs is the folder reached so far, in one of the layers that contribute to it.
	dirs := o.Layers()
	found, err := os.Stat(o.Upper)
	for name := range strings.FieldsFuncSeq(strings.TrimPrefix(path, o.Path), func(r rune) bool { return r == filepath.Separator }) {
		if found, dirs, err = lookThrough(dirs, name); err != nil {
			break
		}
	}
	return found, err
}

// lookThrough returns the topmost entry of a name, and if that is a folder, the folders that are merged into it.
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
