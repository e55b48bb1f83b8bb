package undo_test

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
)

func TestWhatAServerDoesAfterStopIsUndoneToo(t *testing.T) {
	files := tree.Files{"dir/a": "a", "dir/b": "b", "dir/c": "c", "edit": "first"}
	d := newDesk(t, files)
	ctx, stop := context.WithCancel(t.Context())
	scope := d.scope()
	recording, err := d.keeper().Begin(ctx, scope)
	require.NoError(t, err)
	d.remove("dir/a")
	stop()
	_, err = recording.End()
	require.NoError(t, err)
	d.remove("dir/b")
	require.NoError(t, d.keeper().Recover(t.Context()), "another process starts meanwhile")
	d.write(tree.Files{"edit": "server"})

	result := d.undo(undo.Target{Call: scope.Call}, undo.Options{Stop: func([]string) { d.remove("dir") }})
	assert.Empty(t, result.Conflicts)
	d.holds(files)
}

func TestACallDuringWhichAssentWasKilledCanBeUndone(t *testing.T) {
	if root := os.Getenv("UNDO_ROOT"); root != "" {
		d := desk{t, root, os.Getenv("UNDO_DATA")}
		d.record(d.scope(), func() {
			d.remove("since")
			d.remove("dir")
			time.Sleep(time.Hour)
		})
	}
	d := newDesk(t, tree.Files{"dir/a": "a", "mine": "first"})
	d.write(tree.Files{"since": "not in the first snapshot"})
	d.killed(func() bool { return !d.has("dir") })
	d.age("open")
	d.write(tree.Files{"mine": "saved the next day"})
	require.NoError(t, d.keeper().Recover(t.Context()))
	assert.Empty(t, d.undo(wholeTurn, undo.Options{}).Conflicts)
	d.holds(tree.Files{"dir/a": "a", "since": "not in the first snapshot", "mine": "saved the next day"})
}

func (d desk) git(args ...string) string {
	d.Helper()
	config := []string{"-c", "user.name=a", "-c", "user.email=a@localhost", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(d.Context(), "git", append(config, args...)...)
	cmd.Dir, cmd.Env = d.root, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	require.NoError(d, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func TestUndoNeverBreaksARepository(t *testing.T) {
	for name, c := range map[string]struct {
		since     []string
		log       string
		conflicts bool
	}{
		"nothing since":  {[]string{"version"}, "first", false},
		"a commit since": {[]string{"commit", "--allow-empty", "-m", "mine"}, "mine\nserver\nfirst", true},
		"a tag since":    {[]string{"tag", "mine"}, "first", false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, tree.Files{"a": "first"})
			d.git("init", "-q")
			d.git("commit", "--allow-empty", "-m", "first")
			call := d.call(func() { d.git("add", "a"); d.git("commit", "-m", "server") })
			d.git(c.since...)
			assert.Equal(t, c.conflicts, len(d.undo(call, undo.Options{KeepBoth: true}).Conflicts) > 0)
			assert.Equal(t, c.log, d.git("log", "--format=%s"))
			d.git("fsck", "--full")
		})
	}
}

func TestAMoveIsUndoneByRenaming(t *testing.T) {
	d := desk{t, tree.New(t, tree.Files{"old/small": "small", "old/in/huge": "", "loose": "loose"}), tree.New(t, nil)}
	require.NoError(t, os.Truncate(d.path("old/in/huge"), limits.UndoFileBytes+1))
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), nil))
	before := map[string]fs.FileInfo{"old": nil, "old/small": nil, "old/in/huge": nil, "loose": nil}
	for name := range before {
		require.NoError(t, os.Chtimes(d.path(name), time.Time{}, time.Unix(1e9, 5)))
		before[name], _ = os.Lstat(d.path(name))
	}
	d.record(d.scope(), func() {
		d.move("old", "new")
		d.write(tree.Files{"sorted/": ""})
		d.move("loose", "sorted/loose")
	})
	result := d.undo(wholeTurn, undo.Options{})
	assert.Equal(t, "Undid the changes to 3 files.", result.Sentence)
	for name, was := range before {
		now, err := os.Lstat(d.path(name))
		require.NoError(t, err)
		assert.True(t, os.SameFile(was, now), name)
		assert.Equal(t, was.ModTime(), now.ModTime(), name)
	}
}

func TestAConflictDoesNotSplitAMovedFolder(t *testing.T) {
	d := newDesk(t, tree.Files{"old/a": "a", "old/in/b": "b"})
	call := d.call(func() { d.move("old", "new") })
	d.write(tree.Files{"new/in/b": "mine"})
	assert.NotEmpty(t, d.undo(call, undo.Options{}).Conflicts)
	d.holds(tree.Files{"new/a": "a", "new/in/b": "mine"})
}

func TestAFullStorageDropsNoPartOfATurn(t *testing.T) {
	files := tree.Files{}
	for i := range 14 {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("%02d", i), 50<<10)
	}
	d := newDesk(t, files)
	require.NoError(t, d.keeper().SetCap(2<<20))
	for i := range 3 {
		d.record(d.scope(), func() { d.write(tree.Files{fmt.Sprint(i): strings.Repeat(fmt.Sprint("x", i), 35<<10)}) })
	}
	assert.Empty(t, d.undo(wholeTurn, undo.Options{}).Conflicts)
	d.holds(files)
}

func TestATurnThatLostItsFirstCallsSaysSo(t *testing.T) {
	d := newDesk(t, nil)
	d.call(func() { d.write(tree.Files{"a": "a"}) })
	d.call(func() { d.write(tree.Files{"b": "b"}) })
	records, err := filepath.Glob(filepath.Join(d.data, "undo/records/*"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(records[0]))
	_, err = d.keeper().Undo(t.Context(), wholeTurn, undo.Options{Roots: d.roots()})
	require.ErrorContains(t, err, "cannot be undone as a whole")
}

func TestAFileThatIsOpenForWritingIsNotReplaced(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Only Linux tells who has a file open.")
	}
	d := newDesk(t, tree.Files{"log": "first\n"})
	file, err := os.OpenFile(d.path("log"), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	call := d.call(func() { _, _ = file.WriteString("server\n") })
	result := d.undo(call, undo.Options{})
	require.Len(t, result.Conflicts, 1)
	assert.Contains(t, result.Conflicts[0].Conflict, "open for writing")
	assert.Empty(t, d.undo(call, undo.Options{Stop: func([]string) { _ = file.Close() }}).Conflicts)
	d.holds(tree.Files{"log": "first\n"})
}

func TestRowsComeBackWhateverBecameOfTheLog(t *testing.T) {
	for name, c := range map[string]struct {
		since     string
		closed    bool
		rows      int
		conflicts bool
	}{
		"still open":    {rows: 3},
		"closed":        {closed: true, rows: 3},
		"changed since": {since: "INSERT INTO t VALUES (9)", closed: true, rows: 1, conflicts: true},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, nil)
			open := func(name string) *sql.DB {
				db, err := sql.Open("sqlite", d.path(name))
				require.NoError(t, err)
				t.Cleanup(func() { _ = db.Close() })
				return db
			}
			run := func(db *sql.DB, query string) {
				_, err := db.ExecContext(t.Context(), query)
				require.NoError(t, err)
			}
			rows := func(name string) (n int) {
				require.NoError(t, open(name).QueryRowContext(t.Context(), "SELECT count(*) FROM t").Scan(&n))
				return n
			}
			db := open("notes.db")
			run(db, "PRAGMA journal_mode=WAL; CREATE TABLE t(n); INSERT INTO t VALUES (1), (2), (3)")
			call := d.call(func() { run(db, "DELETE FROM t") })
			if c.since != "" {
				run(db, c.since)
			}
			if c.closed {
				require.NoError(t, db.Close())
			}
			opts := undo.Options{Stop: func([]string) { _ = db.Close() }}
			assert.Equal(t, c.conflicts, len(d.undo(call, opts).Conflicts) > 0)
			if opts.KeepBoth = c.conflicts; c.conflicts {
				assert.Empty(t, d.undo(call, opts).Conflicts)
				assert.Equal(t, 3, rows("notes (restored).db"))
			} else {
				assert.Empty(t, d.undo(call, opts).ID, "a second undo does nothing")
			}
			assert.Equal(t, c.rows, rows("notes.db"))
		})
	}
}

// stores reports whether any file in the data folder has text in clear.
func (d desk) stores(text string) bool {
	for _, content := range tree.Read(d, d.data) {
		if strings.Contains(content, text) {
			return true
		}
	}
	return false
}

func TestCopiesAreSealedAndGoWithTheirOwners(t *testing.T) {
	d := newDesk(t, tree.Files{".env": "KEY=hunter2", "letter": "Dear Ann", "other": "untouched"})
	call := d.call(func() { d.remove(".env") })
	assert.False(t, d.stores("hunter2"))
	d.undo(call, undo.Options{})
	assert.Equal(t, "KEY=hunter2", tree.Read(t, d.root)[".env"])

	d.call(func() { d.remove("letter") })
	require.NoError(t, d.keeper().Forget("talk"))
	assert.False(t, d.stores("Dear Ann"))
	require.True(t, d.stores("untouched"))
	require.NoError(t, d.keeper().Retain(nil))
	assert.False(t, d.stores("untouched"))
}

func TestASkipGoesThroughLinksAndMustMatch(t *testing.T) {
	d := newDesk(t, tree.Files{"dir/a": "first", "dir/b": "first", "link": "-> dir"})
	call := d.call(func() { d.write(tree.Files{"dir/a": "server", "dir/b": "server"}) })
	_, err := d.keeper().Undo(t.Context(), call, undo.Options{Roots: d.roots(), Skip: []string{d.path("dir/typo")}})
	require.ErrorContains(t, err, "not among these changes")
	d.undo(call, undo.Options{Skip: []string{d.path("link/a")}})
	d.holds(tree.Files{"dir/a": "server", "dir/b": "first", "link": "-> dir"})
}
