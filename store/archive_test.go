package store

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzExtractWritesOnlyInItsOwnFolder(f *testing.F) {
	f.Add("servers/s/home/link", "../../../../outside", "servers/s/home/link/file")
	f.Add("servers/s/home/link", "file", "servers/../../outside/file")
	f.Add("servers/s/home/link", "file", "servers/s/home/file")
	f.Fuzz(func(t *testing.T, link, target, file string) {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for _, name := range backupFiles {
			require.NoError(t, w.WriteHeader(&tar.Header{Name: name}))
		}
		for _, name := range []string{"servers", "servers/s", "servers/s/home"} {
			require.NoError(t, w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeDir}))
		}
		if w.WriteHeader(&tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}) != nil ||
			w.WriteHeader(&tar.Header{Name: file}) != nil {
			t.Skip("tar cannot hold such a name")
		}
		require.NoError(t, w.Close())
		base := t.TempDir()
		for _, name := range []string{"inside", "outside"} {
			require.NoError(t, os.Mkdir(filepath.Join(base, name), 0o700))
		}
		_ = extract(tar.NewReader(&archive), filepath.Join(base, "inside"))
		require.NoError(t, os.Remove(filepath.Join(base, "outside")), "it is still empty")
		entries, err := os.ReadDir(base)
		require.NoError(t, err)
		require.Len(t, entries, 1)
	})
}
