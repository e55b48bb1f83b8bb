package undo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/store"
)

// Format 1 kept credential files in clear, and its journals had only deltas.
func TestAFormat1JournalIsFinishedAndItsCredentialsAreSealed(t *testing.T) {
	root := tree.New(t, tree.Files{"done": "KEY=1"})
	k := New(tree.New(t, nil), tree.Digest)
	sum, err := HashOf(strings.NewReader("KEY=1"))
	require.NoError(t, err)
	require.NoError(t, writeFile(k.objectPath(sum), strings.NewReader("KEY=1"), false))
	file := State{Exists: true, Restorable: true, Mode: 0o644, Hash: sum}
	file.Stamp.Size = 5
	rec := record{Call: "undo-1", Roots: []Text{Text(root)}, Deltas: []Delta{
		{Path: Text(filepath.Join(root, ".env")), After: file}, {Path: Text(filepath.Join(root, "done")), After: file},
	}}
	require.NoError(t, k.save(filepath.Join(k.dir, journalDir, rec.name()), rec))

	require.NoError(t, os.Remove(k.sweptPath()))
	require.NoError(t, k.Recover(t.Context()))
	assert.Equal(t, tree.Files{".env": "KEY=1", "done": "KEY=1"}, tree.Read(t, root))
	k.tidy()
	assert.NoFileExists(t, k.objectPath(sum))
	opts := Options{Roots: []store.Root{{Path: root}}}
	undone, err := k.Undo(t.Context(), Target{Call: "undo-1"}, opts)
	require.NoError(t, err)
	assert.NoFileExists(t, filepath.Join(root, ".env"))
	_, err = k.Undo(t.Context(), Target{Call: undone.ID}, opts)
	require.NoError(t, err)
	data, err := os.ReadFile(filepath.Join(root, ".env"))
	require.NoError(t, err)
	assert.Equal(t, "KEY=1", string(data))
}
