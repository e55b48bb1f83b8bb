// Package tree lets tests draw a folder as a map, and compare it with another.
package tree

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Files maps slash-separated paths to contents. A path ending in "/" is a
// folder, and a content starting with "-> " is a link.
type Files map[string]string

// New draws files in a fresh folder, and returns its path with links resolved.
func New(t testing.TB, files Files) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	Write(t, dir, files)
	return dir
}

// Write draws files in dir, over what is there.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path, content := filepath.Join(dir, name), files[name]
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			require.NoError(t, os.Symlink(target, path))
		} else if strings.HasSuffix(name, "/") {
			require.NoError(t, os.MkdirAll(path, 0o755))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Read returns what dir holds. Of its folders, only the empty ones are listed.
func Read(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	walk(t, dir, func(name string, _ fs.FileMode, content string) {
		delete(files, filepath.ToSlash(filepath.Dir(filepath.Clean(name)))+"/")
		files[name] = content
	})
	return files
}

// Exact returns all that dir holds, each with its mode.
func Exact(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	walk(t, dir, func(name string, mode fs.FileMode, content string) { files[name] = fmt.Sprint(mode, " ", content) })
	return files
}

func walk(t testing.TB, dir string, visit func(name string, mode fs.FileMode, content string)) {
	t.Helper()
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		name, content := filepath.ToSlash(path[len(dir)+1:]), ""
		switch {
		case info.IsDir():
			name += "/"
		case info.Mode().IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		case info.Mode()&fs.ModeSymlink != 0:
			content, err = os.Readlink(path)
			content = "-> " + content
		}
		visit(name, info.Mode(), content)
		return err
	}))
}

// Times returns when each file in dir was last written.
func Times(t testing.TB, dir string) map[string]time.Time {
	t.Helper()
	times := map[string]time.Time{}
	walk(t, dir, func(name string, mode fs.FileMode, _ string) {
		if mode.IsRegular() {
			info, err := os.Lstat(filepath.Join(dir, name))
			require.NoError(t, err)
			times[name] = info.ModTime()
		}
	})
	return times
}

// Digest stands in for a hash under a profile's key.
func Digest(data []byte) (string, error) { return fmt.Sprintf("key %x", data), nil }
