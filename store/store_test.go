package store_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/problem"
	"assent/store"
	"assent/store/storetest"
)

func TestOnlyTheOwnerCanReadAProfile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := filepath.Join(t.TempDir(), "odd ?name#%41 é")
	require.NoError(t, os.Mkdir(dir, 0o755))
	s := storetest.OpenDir(t, dir)
	run(t, s, call("send"))
	assert.FileExists(t, filepath.Join(dir, "assent.db-wal"))
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		assert.Zero(t, must(entry.Info())(t).Mode().Perm()&0o077, path)
		return err
	}))
}

func TestDefaultDirHonoursTheEnvironment(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ASSENT_DATA", dir)
	assert.Equal(t, dir, must(store.DefaultDir())(t))
	t.Setenv("ASSENT_DATA", "")
	assert.Equal(t, "assent", filepath.Base(must(store.DefaultDir())(t)))
}

func TestAnUnusableDatabaseIsRefusedUntouched(t *testing.T) {
	for cause, spoil := range map[string]func(dir string){
		"newer release": func(dir string) { execute(t, dir, `PRAGMA user_version = 99`) },
		"damaged": func(dir string) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "assent.db"), bytes.Repeat([]byte("junk"), 4096), 0o600))
		},
	} {
		s := storetest.Open(t)
		require.NoError(t, s.Close())
		spoil(s.Dir())
		before := onDisk(t, s.Dir())

		_, err := store.Open(s.Dir())
		require.ErrorContains(t, err, cause)
		assert.NotEmpty(t, problem.Of(err).Remedy)
		assert.Equal(t, before, onDisk(t, s.Dir()))
	}
}

func TestAFileInPlaceOfTheFolderIsExplained(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	_, err := store.Open(path)
	require.ErrorContains(t, err, "Check that it is a folder")
}

func TestAFailedQueuedWriteIsKeptAndReported(t *testing.T) {
	s := storetest.Open(t)
	c := must(s.CreateConversation(store.Conversation{Workspace: home}))(t)
	run(t, s, call("first"))
	generation := must(s.Generation())(t)
	execute(t, s.Dir(), `CREATE TRIGGER broken BEFORE INSERT ON messages BEGIN SELECT raise(FAIL, 'no room'); END`)

	s.AppendMessage(c.ID, store.Message{Seq: 1, Text: "keep me"})
	s.FlushSoon()
	require.ErrorContains(t, s.Flush(), "no room")
	_, err := s.Intent(call("second"), nil, generation)
	require.ErrorContains(t, err, "no room")

	execute(t, s.Dir(), `DROP TRIGGER broken`)
	require.NoError(t, s.Flush())
	assert.Len(t, must(storetest.OpenDir(t, s.Dir()).Messages(c.ID, 0, 0))(t), 1)
	requireIntact(t, s)
}

func TestAClosedStoreFailsCleanly(t *testing.T) {
	s := storetest.Open(t)
	require.NoError(t, s.Close())
	_, err := s.Intent(call("send"), nil, 1)
	require.ErrorContains(t, err, "closed")
}

func TestBackupMovesAProfile(t *testing.T) {
	t.Parallel()
	from := storetest.Open(t)
	r := run(t, from, call("send"))
	require.NoError(t, from.SetSecret(home, "token", "hunter2"))
	checkpoint := must(from.Checkpoint())(t)
	var backup bytes.Buffer
	require.ErrorContains(t, errorOf(from.Backup(&backup, "")), "needs a passphrase")
	require.NoError(t, errorOf(from.Backup(&backup, "correct horse")))
	assert.NotContains(t, backup.String(), "example.com")
	whole := backup.Bytes()

	require.ErrorIs(t, errorOf(from.Restore(bytes.NewReader(whole), "correct horse")), store.ErrExists)
	to := storetest.Open(t)
	requireIntact(t, to)
	require.ErrorContains(t, errorOf(to.Restore(bytes.NewReader(whole), "wrong")), "passphrase does not open")
	require.ErrorContains(t, errorOf(to.Restore(bytes.NewReader(whole[:len(whole)-1]), "correct horse")), "cut short")
	require.ErrorContains(t, errorOf(to.Restore(bytes.NewReader(nil), "correct horse")), "not a backup")
	require.NoError(t, errorOf(to.Restore(bytes.NewReader(whole), "correct horse")))
	require.NoError(t, to.Close())

	to = storetest.OpenDir(t, to.Dir())
	assert.Equal(t, "hunter2", must(to.Secret(home, "token"))(t))
	assert.Contains(t, string(must(to.Proposal(r.ID))(t)), "proposed-4711")
	assert.Equal(t, store.Intact, must(to.Verify(checkpoint))(t).Integrity)
	assert.NoDirExists(t, filepath.Join(to.Dir(), "staging"))
}
