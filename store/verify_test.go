package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"assent/store"
	"assent/store/storetest"
)

// extend runs calls with those ids in a profile, and closes it.
func extend(t *testing.T, dir string, ids ...string) string {
	t.Helper()
	s := storetest.OpenDir(t, dir)
	for _, id := range ids {
		r := call("send")
		r.ID = id
		run(t, s, r)
	}
	require.NoError(t, s.Close())
	return dir
}

func verify(t *testing.T, dir string, checkpoint []byte) store.Verification {
	t.Helper()
	return must(storetest.OpenDir(t, dir).Verify(checkpoint))(t)
}

func TestTheVerifierNamesTheFirstBadRecord(t *testing.T) {
	original := extend(t, t.TempDir(), "a", "b", "c")
	const copyB = `CREATE TEMP TABLE forged AS SELECT * FROM records WHERE id = 'b'; UPDATE forged SET id = 'forged', seq = `
	scripts := map[string]string{
		`UPDATE records SET id = 'z' WHERE id = 'b'`:                                                  "z",
		`UPDATE records SET status = 'running' WHERE id = 'b'`:                                        "b",
		`UPDATE records SET proposal = x'00' WHERE id = 'b'`:                                          "b",
		`UPDATE records SET summary = summary || arguments, arguments = '' WHERE id = 'b'`:            "b",
		`UPDATE records SET erasure = zeroblob(96), summary = '' WHERE id = 'b'`:                      "b",
		`UPDATE records SET seq = -seq WHERE seq > 1; UPDATE records SET seq = 5 + seq WHERE seq < 0`: "c",
		copyB + `4; INSERT INTO records SELECT * FROM forged`:                                         "forged",
		copyB + `0; INSERT INTO records SELECT * FROM forged`:                                         "forged",
		`DELETE FROM records WHERE id = 'b'`:                                                          "c",
		`DELETE FROM records WHERE id = 'b'; DELETE FROM links WHERE record = 2`:                      "c",
		`DELETE FROM records WHERE id = 'c'; DELETE FROM links WHERE record = 3`:                      "",
		`DELETE FROM records`:                             "",
		`DELETE FROM links`:                               "a",
		`DELETE FROM records; DELETE FROM links`:          "",
		`UPDATE links SET mac = zeroblob(32) WHERE n = 4`: "b",
	}
	for column := range strings.FieldsSeq(`kind workspace conversation turn server_id server ` +
		`tool class digest identity rule status resolution summary arguments why warnings result`) {
		scripts[`UPDATE records SET `+column+` = `+column+` || 'x' WHERE id = 'b'`] = "b"
	}
	for column := range strings.FieldsSeq(`time asked wait_ms run_ms`) {
		scripts[`UPDATE records SET `+column+` = `+column+` - 1 WHERE id = 'b'`] = "b"
	}
	for script, firstBad := range scripts {
		dir := copyOf(t, original)
		execute(t, dir, script)
		v := verify(t, dir, nil)
		assert.Equal(t, store.Altered, v.Integrity, script)
		assert.Equal(t, firstBad, v.FirstBad, script)
	}
	assert.Equal(t, store.Verification{Integrity: store.Intact, Links: 6, Message: "The history is intact."}, verify(t, original, nil))
}

func TestErasingHidesNoEdit(t *testing.T) {
	dir := extend(t, t.TempDir(), "a")
	s := storetest.OpenDir(t, dir)
	must(s.EraseBefore(t.Context(), time.Now()))(t)
	require.NoError(t, s.Close())
	for _, edit := range []string{`tool = 'other'`, `summary = 'invented'`, `erasure = NULL`} {
		edited := copyOf(t, dir)
		execute(t, edited, `UPDATE records SET `+edit+` WHERE id = 'a'`)
		assert.Equal(t, "a", verify(t, edited, nil).FirstBad, edit)
	}
}

func TestAChainRecomputedWithoutTheKeyIsCaught(t *testing.T) {
	dir, forged := extend(t, t.TempDir(), "a", "b"), extend(t, t.TempDir(), "a", "x")
	execute(t, dir, `ATTACH '`+filepath.Join(forged, "assent.db")+`' AS forged; DELETE FROM records; DELETE FROM links;
		INSERT INTO records SELECT * FROM forged.records; INSERT INTO links SELECT * FROM forged.links`)
	assert.Equal(t, "a", verify(t, dir, nil).FirstBad)
}

func TestAnOldCopyStaysCaughtAfterMoreCalls(t *testing.T) {
	dir := extend(t, t.TempDir(), "a")
	old := copyOf(t, dir)
	copyFile(t, "assent.db", old, extend(t, dir, "b"))
	assert.Equal(t, store.Altered, verify(t, dir, nil).Integrity)
	assert.Equal(t, store.Altered, verify(t, extend(t, dir, "c", "d"), nil).Integrity)
}

func TestACheckpointCatchesARewriteMadeWithTheKey(t *testing.T) {
	dir := extend(t, t.TempDir(), "a")
	rewritten := extend(t, copyOf(t, dir), "x", "y")
	checkpoint := must(storetest.OpenDir(t, extend(t, dir, "b")).Checkpoint())(t)

	assert.Equal(t, store.Intact, verify(t, rewritten, nil).Integrity)
	assert.Equal(t, store.Altered, verify(t, rewritten, checkpoint).Integrity)
	assert.Contains(t, verify(t, t.TempDir(), checkpoint).Message, "another profile")
	fromNotepad := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(checkpoint))(t)
	assert.Equal(t, store.Intact, verify(t, extend(t, dir, "c"), fromNotepad).Integrity)
}

func TestAMissingKeyCannotVerifyAndIsNotReplaced(t *testing.T) {
	dir := extend(t, t.TempDir(), "a")
	require.NoError(t, os.Remove(filepath.Join(dir, "key")))
	s := storetest.OpenDir(t, dir)
	assert.Equal(t, store.Unverifiable, must(s.Verify(nil))(t).Integrity)
	assert.Len(t, must(s.List(store.Filter{Workspace: home}))(t), 1)
	_, err := s.Intent(call("send"), nil, 1)
	require.ErrorIs(t, err, store.ErrNoKey)
	assert.NoFileExists(t, filepath.Join(dir, "key"))
}

func TestALostAnchorOrDatabaseLeavesARecord(t *testing.T) {
	for file, trace := range map[string]string{"anchor": "anchor was missing", "assent.db": "held another before"} {
		dir := extend(t, t.TempDir(), "a")
		require.NoError(t, os.Remove(filepath.Join(dir, file)))
		s := storetest.OpenDir(t, extend(t, dir, "b"))
		assert.Len(t, must(s.List(store.Filter{Text: trace}))(t), 1, file)
		requireIntact(t, s)
	}
}

func TestTheAnchorFollowsWithinFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := storetest.Open(t)
		run(t, s, call("send"))
		time.Sleep(5 * time.Second)
		synctest.Wait()
		execute(t, s.Dir(), `DELETE FROM links WHERE n = 2; UPDATE records SET status = 'running', result = '', run_ms = 0`)
		assert.Contains(t, must(s.Verify(nil))(t).Message, "cut off")
	})
}

func FuzzCheckpoint(f *testing.F) {
	s := storetest.Open(f)
	f.Add(must(s.Checkpoint())(f))
	f.Add([]byte(`{"profile":"x","head":{"links":-1}}`))
	f.Add([]byte("\xff\xfe{"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if v, err := s.Verify(text); err != nil {
			require.ErrorContains(t, err, "not a checkpoint")
		} else {
			require.NotEmpty(t, v.Message)
		}
	})
}
