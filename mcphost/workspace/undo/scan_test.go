package undo

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
)

func TestATripwireMissesNothingThatAFullScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	k := New(tree.New(t, nil), tree.Digest)
	names := []string{"a", "a/f", "a/b", "a/b/f", "a/b/c", "a/b/c/f", "d", "d/f", "d/b", "d/b/f", "e/f", "e/g"}
	for round := range 150 {
		root := tree.New(t, tree.Files{"a/f": "1", "a/b/f": "2", "a/b/c/f": "3", "d/f": "4", "d/b/f": "5", "e/f": "6"})
		pick := func() string { return filepath.Join(root, names[random.IntN(len(names))]) }
		write := func(path string) error { return os.WriteFile(path, make([]byte, 2+random.IntN(1000)), 0o644) }
		// Many of these fail, as a server's do.
		acts := []func() error{
			func() error { return write(pick()) },
			func() error { return os.Rename(pick(), pick()) },
			func() error { return os.RemoveAll(pick()) },
			func() error { return os.MkdirAll(pick(), 0o755) },
			func() error { return os.Chmod(pick(), 0o750) },
			func() error {
				other := filepath.Join(root, "e/g")
				_, _ = os.Link(pick(), other), write(other)
				return os.Remove(filepath.Join(root, []string{"e/g", "none"}[random.IntN(2)]))
			},
		}
		before, err := k.scanAndWatch(t.Context(), watchedPath{root, root}, nil)
		require.NoError(t, err)
		require.NoError(t, k.storeFiles(t.Context(), before.pending(), fullShare, nil))
		for range 1 + random.IntN(4) {
			_ = acts[random.IntN(len(acts))]()
		}
		changes := func(after *snapshot, err error) (paths []Text) {
			require.NoError(t, err)
			require.NoError(t, k.storeFiles(t.Context(), after.pending(), fullShare, nil))
			for _, d := range compare(nil, filepath.Dir(root), &before.top, &after.top) {
				paths = append(paths, d.Path)
			}
			return paths
		}
		require.Equal(t, changes(k.scan(t.Context(), before.watchedPath, nil)), changes(k.rescan(before)), "round %d", round)
	}
}
