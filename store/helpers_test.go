package store_test

import (
	"context"
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
)

const home = store.DefaultWorkspace

var change = store.Record{Summary: "Changed something."}

// must(f())(t) is f's value, in a test that f's error ends.
func must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		require.NoError(tb, err)
		return v
	}
}

func errorOf[T any](_ T, err error) error { return err }

func call(tool string) store.Record {
	return store.Record{
		Workspace: home, Conversation: "talk", Turn: "turn", ServerID: "m1", Server: "mail", Tool: tool,
		Class: policy.ExternalCommunication, Effect: true, Summary: "Send a message to Ada.", Arguments: `{"to":"ada@example.com"}`,
		Digest: "digest", Identity: "identity of " + tool, Asked: true, Why: "You approved it.", Warnings: []string{"New address."}, WaitMS: 12.5,
	}
}

func begin(tb testing.TB, s *store.Store, r store.Record) store.Record {
	tb.Helper()
	return must(s.Intent(r, []byte(`{"to":"ada@example.com","pin":"proposed-4711"}`), must(s.Generation())(tb)))(tb)
}

func run(tb testing.TB, s *store.Store, r store.Record) store.Record {
	tb.Helper()
	r = begin(tb, s, r)
	s.Finish(r.ID, store.Outcome{Status: policy.Succeeded, Result: "Delivered.", RunMS: 3})
	return r
}

func ids(records []store.Record) []string {
	all := []string{}
	for _, r := range records {
		all = append(all, r.ID)
	}
	return all
}

func requireIntact(tb testing.TB, s *store.Store) {
	tb.Helper()
	v := must(s.Verify(nil))(tb)
	require.Equal(tb, store.Intact, v.Integrity, v.Message)
}

// execute runs SQL on a profile's database, as any other program could.
func execute(tb testing.TB, dir, script string) {
	tb.Helper()
	db := must(sql.Open("sqlite", filepath.Join(dir, "assent.db")+"?_pragma=busy_timeout(10000)"))(tb)
	must(db.ExecContext(context.Background(), script))(tb)
	require.NoError(tb, db.Close())
}

// onDisk returns the bytes of every file in a profile.
func onDisk(tb testing.TB, dir string) string {
	tb.Helper()
	var all []byte
	require.NoError(tb, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all = append(all, must(os.ReadFile(path))(tb)...)
		}
		return err
	}))
	return string(all)
}

func copyOf(tb testing.TB, dir string) string {
	tb.Helper()
	to := tb.TempDir()
	require.NoError(tb, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func copyFile(tb testing.TB, name, fromDir, toDir string) {
	tb.Helper()
	require.NoError(tb, os.WriteFile(filepath.Join(toDir, name), must(os.ReadFile(filepath.Join(fromDir, name)))(tb), 0o600))
}
