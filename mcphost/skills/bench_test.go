package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/store/storetest"
)

// BenchmarkCheck is what each turn pays before its first request, with one root and some skills of 20 files.
func BenchmarkCheck(b *testing.B) {
	for _, count := range []int{0, 20} {
		b.Run(fmt.Sprint(count, "-skills"), func(b *testing.B) {
			st := storetest.Open(b)
			library := New(st, func(string) {})
			require.NoError(b, st.AddRoot(store.DefaultWorkspace, store.Root{Path: b.TempDir()}, store.Record{}))
			config, err := st.Config(store.DefaultWorkspace)
			require.NoError(b, err)
			for range count {
				dir := b.TempDir()
				require.NoError(b, os.WriteFile(filepath.Join(dir, MainFile), []byte("---\ndescription: Does things.\n---\n"), 0o600))
				for i := range 19 {
					require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".py")), make([]byte, 10_000), 0o600))
				}
				review, err := library.Review(b.Context(), config, dir)
				require.NoError(b, err)
				require.NoError(b, library.Accept(store.DefaultWorkspace, review.Source, review.Fingerprint))
			}
			config, err = st.Config(store.DefaultWorkspace)
			require.NoError(b, err)
			for b.Loop() {
				require.NoError(b, library.Check(config))
			}
		})
	}
}
