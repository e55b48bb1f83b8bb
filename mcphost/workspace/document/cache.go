package document

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document/internal/wire"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
)

// cache keeps the text of the roots' documents in the data folder: a folder for
// each root, with a file for each document. Any of it may vanish at any time, so a failure only costs a second reading.
type cache struct {
	folder string
	grown  atomic.Bool
}

func textFolder(data string) string { return filepath.Join(data, "cache", "text") }

func hashed(path string) string { return workspace.Version([]byte(path))[:32] }

// entry comes before the text that is kept.
type entry struct {
	Path string
	// Stamp is zero where the file was so new that a further change might not have altered it.
	Stamp disk.Stamp
	// Version is that of the file's content, and Reader is the stamp of the program that read it.
	Version string
	Reader  disk.Stamp
	Outline wire.Outline
}

var readerStamp = sync.OnceValue(func() disk.Stamp {
	if path, err := findProgram(); err == nil {
		if info, err := os.Stat(path); err == nil {
			return disk.StampOf(info)
		}
	}
	return disk.Stamp{}
})

func (c *cache) file(place workspace.Place) string {
	return filepath.Join(c.folder, hashed(place.Root.Path), hashed(place.Path))
}

func (c *cache) get(place workspace.Place) (entry, []byte) {
	file, err := os.Open(c.file(place))
	if err != nil {
		return entry{}, nil
	}
	defer file.Close()
	cached, text, err := wire.Receive[entry](bufio.NewReader(file))
	if err != nil || cached.Reader != readerStamp() {
		return entry{}, nil
	}
	// A file's time says when it was last used, to within a day.
	if info, err := file.Stat(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
		_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
	}
	return cached, text
}

func (c *cache) put(place workspace.Place, e entry, text []byte) {
	path := c.file(place)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return
	}
	e.Path, e.Reader = place.Path, readerStamp()
	if errors.Join(wire.Send(file, e, text), file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name())
	}
	c.grown.Store(true)
}

func (c *cache) remove(place workspace.Place) { _ = os.Remove(c.file(place)) }

// trim keeps the cache within its size, the longest unused going first.
// Once an hour, it also erases the text of files that have changed or gone.
func (c *cache) trim() {
	marker := filepath.Join(c.folder, "swept")
	swept, err := os.Stat(marker)
	sweep := (err != nil || time.Since(swept.ModTime()) > time.Hour) && os.WriteFile(marker, []byte("\n"), 0o600) == nil
	if !sweep && !c.grown.Load() {
		return
	}
	type cached struct {
		path string
		fs.FileInfo
	}
	var all []cached
	_ = filepath.WalkDir(c.folder, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || path == marker {
			return nil
		}
		if info, err := d.Info(); err == nil && !(sweep && isStale(path, info) && os.Remove(path) == nil) {
			all = append(all, cached{path, info})
		}
		return nil
	})
	slices.SortFunc(all, func(a, b cached) int { return cmp.Or(b.ModTime().Compare(a.ModTime()), cmp.Compare(a.path, b.path)) })
	const blockBytes = 4096
	var size int64
	for _, each := range all {
		if size += each.Size() + blockBytes; size > limits.TextCacheBytes {
			_ = os.Remove(each.path)
		}
	}
}

func isStale(path string, info fs.FileInfo) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	e, _, err := wire.ReceiveHead[entry](bufio.NewReader(file))
	if err != nil || time.Since(info.ModTime()) > limits.TextCacheLife {
		return true
	}
	original, err := os.Lstat(e.Path)
	return err != nil || e.Stamp != (disk.Stamp{}) && e.Stamp != disk.StampOf(original)
}

// Forget erases the text that is kept of the files in a root.
func Forget(data, root string) error {
	return os.RemoveAll(filepath.Join(textFolder(data), hashed(root)))
}

// ForgetAll erases all the text that is kept.
func ForgetAll(data string) error { return os.RemoveAll(textFolder(data)) }
