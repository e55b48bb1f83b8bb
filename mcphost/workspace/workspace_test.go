package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/tree"
	"assent/store"
)

func home(t testing.TB) (string, workspace.Space) {
	dir := tree.New(t, tree.Files{
		"work/a.txt": "", "work/my file.txt": "", "work/sub/deep/": "", "work/ref/locked/b.txt": "", "work/app/data/db": "",
		"work/out": "-> ../secret", "work/in": "-> sub/deep", "work/dangling": "-> ../secret/new", "work/later": "-> sub/new",
		"work/loop": "-> loop", "work/peek": "-> app/data", "work2/x": "",
		"secret/key": "", "secret/back": "-> ../work", "data": "-> work/app/data",
	})
	roots := []store.Root{{Path: dir + "/work/ref/locked", ReadOnly: true}, {Path: dir + "/work"}}
	return dir, workspace.New(roots, dir+"/data")
}

func TestResolve(t *testing.T) {
	dir, space := home(t)
	t.Setenv("HOME", dir)
	for path, want := range map[string]string{
		"a.txt": "work/a.txt", "./sub//new/tail.md": "work/sub/new/tail.md", "~/work/a.txt": "work/a.txt",
		"file://" + dir + "/work/my%20file.txt": "work/my file.txt", dir + "/work/": "work", ".": "",
		"in/../x": "work/sub/x", "later": "work/sub/new", dir + "/secret/back/a.txt": "work/a.txt", "~$lock.docx": "work/~$lock.docx",
	} {
		place, err := space.Resolve(path)
		if want == "" {
			assert.ErrorContains(t, err, "could be in", path)
		} else if assert.NoError(t, err, path) {
			assert.Equal(t, filepath.Join(dir, want), place.Path, path)
		}
	}
	for path, want := range map[string]string{
		dir + "/work2/x": "outside", dir + "/work/../secret/key": "outside", "out/key": "outside", "dangling": "outside",
		"missing/../out/key": "outside", "out/../work2": "outside", "~": "outside", "file:///etc/passwd": "outside",
		"app/data/db": "own data", "peek/new": "own data", "loop": "loop", "": "not a path", "a\x00b": "not a path",
		"file://host" + dir + "/work": "this computer", strings.Repeat("a/", 3000): "longer",
	} {
		_, err := space.Resolve(path)
		assert.ErrorContains(t, err, want, path)
	}
}

func TestTheInnermostRootDecides(t *testing.T) {
	dir, space := home(t)
	place, err := space.Resolve(dir + "/work/ref/locked/b.txt")
	require.NoError(t, err)
	require.ErrorContains(t, place.Writable(), "read-only")
	for path, want := range map[string]string{"ref": "holds", "app": "data folder", "": "data folder", "ref/locked/b.txt": "read-only"} {
		place, err := space.ResolveEntry(dir + "/work/" + path)
		require.NoError(t, err)
		assert.ErrorContains(t, space.Removable(place), want, path)
	}
	link, err := space.ResolveEntry("out")
	require.NoError(t, err)
	assert.Equal(t, dir+"/work/out", link.Path)
	assert.NoError(t, space.Removable(link))
}

func TestRelativePathsAmongSeveralRoots(t *testing.T) {
	dir := tree.New(t, tree.Files{"a/both": "", "b/both": "", "b/only/x": "", "one.db": ""})
	space := workspace.New([]store.Root{{Path: dir + "/a"}, {Path: dir + "/b"}, {Path: dir + "/one.db"}}, dir+"/data")
	for path, want := range map[string]string{"only/new": "b/only/new", "a/new": "a/new", "b": "b", "one.db": "one.db"} {
		place, err := space.Resolve(path)
		require.NoError(t, err, path)
		assert.Equal(t, filepath.Join(dir, want), place.Path)
	}
	for path, want := range map[string]string{"both": "could be in", "new": "could be in", dir + "/one.db-wal": "outside"} {
		_, err := space.Resolve(path)
		assert.ErrorContains(t, err, want, path)
	}
}

func TestARootThatHasGoneIsNamed(t *testing.T) {
	dir, space := home(t)
	require.NoError(t, os.Rename(dir+"/work", dir+"/elsewhere"))
	_, err := space.Resolve(dir + "/work/a.txt")
	require.ErrorContains(t, err, "has gone")
	_, err = workspace.Space{}.Resolve("a.txt")
	assert.ErrorContains(t, err, "No folder")
}

func TestPick(t *testing.T) {
	dir, _ := home(t)
	t.Chdir(dir)
	path, err := workspace.Pick("secret/back/", "data")
	require.NoError(t, err)
	assert.Equal(t, dir+"/work", path)
	for path, want := range map[string]string{"nowhere": "does not exist", "work/a.txt": "is a file", "work/peek": "own data"} {
		_, err := workspace.Pick(path, "data")
		assert.ErrorContains(t, err, want, path)
	}
}

// Whatever is admitted lies in the root by the system's own account.
func FuzzResolve(f *testing.F) {
	dir, space := home(f)
	for _, seed := range []string{"in/../../out", "peek/../x", "file:///a", "sub/../../work2", "later/.."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		place, err := space.Resolve(path)
		if err != nil {
			return
		}
		assert.True(t, strings.HasPrefix(place.Path+"/", dir+"/work/") && !strings.HasPrefix(place.Path+"/", dir+"/work/app/data/"), place.Path)
		if actual, err := filepath.EvalSymlinks(place.Path); err == nil {
			assert.Equal(t, actual, place.Path)
		}
	})
}
