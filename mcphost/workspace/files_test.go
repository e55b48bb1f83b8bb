package workspace_test

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/internal/tree"
	"assent/store"
)

func TestAFolderFollowsNoLinkAndHidesTheDataFolder(t *testing.T) {
	root := tree.New(t, tree.Files{"data/db": "", "in/file": "text", "to-file": "-> in/file", "to-folder": "-> in"})
	space := workspace.New([]store.Root{{Path: root}}, filepath.Join(root, "data"))
	place, err := space.Resolve(root)
	require.NoError(t, err)
	top, err := space.OpenFolder(place)
	require.NoError(t, err)
	defer top.Close()
	entries, err := top.Entries()
	require.NoError(t, err)
	require.Len(t, entries, 3)
	_, _, err = top.Open("to-file")
	require.ErrorIs(t, err, disk.ErrNotFile)
	_, err = space.OpenFolder(workspace.Place{Root: place.Root, Path: filepath.Join(place.Path, "to-folder")})
	require.ErrorIs(t, err, disk.ErrNotFolder)

	in, err := space.OpenFolder(workspace.Place{Root: place.Root, Path: filepath.Join(place.Path, entries[0].Name())})
	require.NoError(t, err)
	defer in.Close()
	entries, err = in.Entries()
	require.NoError(t, err)
	info, err := entries[0].Info()
	require.NoError(t, err)
	assert.EqualValues(t, 4, info.Size())
	file, _, err := in.Open("file")
	require.NoError(t, err)
	defer file.Close()
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
}

func TestANameStandsForItsOnlyLookAlike(t *testing.T) {
	root := tree.New(t, tree.Files{"Cafe\u0301/at 9\u202fAM.png": "", "a\u00a0b": "", "a\u202fb": "", "x y": "", "x\u00a0y": ""})
	space := workspace.New([]store.Root{{Path: root}}, "")
	for given, want := range map[string]string{
		"Café/at 9 AM.png": "Cafe\u0301/at 9\u202fAM.png", "Café/new one": "Cafe\u0301/new one", "a b": "a b", "x y": "x y",
	} {
		place, err := space.Resolve(given)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(root, want), place.Path)
	}
}
