package undo_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/store"
)

// desk is a root with a keeper. Each use makes a new keeper, as another process would.
type desk struct {
	testing.TB
	root, data string
}

func newDesk(t testing.TB, files tree.Files) desk {
	d := desk{t, tree.New(t, files), tree.New(t, nil)}
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), nil))
	return d
}

func (d desk) keeper() *undo.Keeper    { return undo.New(d.data, tree.Digest) }
func (d desk) roots() []store.Root     { return []store.Root{{Path: d.root}} }
func (d desk) path(name string) string { return filepath.Join(d.root, name) }
func (d desk) write(files tree.Files)  { tree.Write(d, d.root, files) }
func (d desk) remove(name string)      { require.NoError(d, os.RemoveAll(d.path(name))) }
func (d desk) move(from, to string)    { require.NoError(d, os.Rename(d.path(from), d.path(to))) }
func (d desk) holds(files tree.Files)  { d.Helper(); assert.Equal(d, files, tree.Read(d, d.root)) }

func (d desk) scope() undo.Scope {
	return undo.Scope{Call: rand.Text(), Turn: "turn", Conversation: "talk", Roots: d.roots()}
}

// call records work as a covered call.
func (d desk) call(work func()) undo.Target {
	d.Helper()
	scope := d.scope()
	require.Equal(d, undo.Coverage{Covered: true}, d.keeper().Covers(scope))
	require.Equal(d, undo.Coverage{Covered: true}, d.record(scope, work))
	return undo.Target{Call: scope.Call}
}

func (d desk) record(scope undo.Scope, work func()) undo.Coverage {
	recording, err := d.keeper().Begin(d.Context(), scope)
	require.NoError(d, err)
	work()
	_, err = recording.End()
	require.NoError(d, err)
	return recording.Coverage
}

func (d desk) undo(target undo.Target, opts undo.Options) undo.Result {
	d.Helper()
	if opts.Roots == nil {
		opts.Roots = d.roots()
	}
	result, err := d.keeper().Undo(d.Context(), target, opts)
	require.NoError(d, err)
	return result
}

var wholeTurn = undo.Target{Turn: "turn"}

func TestChangesAreListedAndUndoneAndRedone(t *testing.T) {
	d := newDesk(t, tree.Files{"edit": "one\n", "gone/": "", "old/kept": "kept", "link": "-> edit", "caf\xe9": "latin"})
	before := tree.Exact(t, d.root)
	call := d.call(func() {
		d.write(tree.Files{"edit": "two\n", "new": "hello\n"})
		d.remove("gone")
		d.remove("link")
		d.remove("caf\xe9")
		d.move("old", "renamed")
	})
	after := tree.Exact(t, d.root)
	changes, err := d.keeper().Changes(call, d.roots())
	require.NoError(t, err)
	var got []string
	for _, c := range changes {
		got = append(got, strings.ReplaceAll(fmt.Sprint(c.Kind, " ", c.From, c.Path, " ", c.Folder, c.Conflict), d.root, ""))
	}
	assert.Equal(t, []string{
		"deleted /caf\xe9 false", "changed /edit false", "deleted /gone true", "deleted /link false",
		"created /new false", "moved /old/renamed true", "moved /old/kept/renamed/kept false",
	}, got)
	assert.Contains(t, changes[1].Diff, "-one\n+two\n")

	result := d.undo(call, undo.Options{})
	assert.Empty(t, result.Conflicts)
	assert.Equal(t, before, tree.Exact(t, d.root))
	assert.Equal(t, undo.Result{Restored: []string{}, Conflicts: []undo.Change{}, Sentence: "There was nothing to restore."},
		d.undo(call, undo.Options{}), "a second undo does nothing")
	assert.Empty(t, d.undo(undo.Target{Call: result.ID}, undo.Options{}).Conflicts)
	assert.Equal(t, after, tree.Exact(t, d.root))
}

func TestWhatChangedSinceStaysAndBothCanBeKept(t *testing.T) {
	d := newDesk(t, tree.Files{"a.txt": "first", "b": "first"})
	call := d.call(func() { d.write(tree.Files{"a.txt": "server", "b": "server", "dir/made": "server"}) })
	d.write(tree.Files{"a.txt": "mine", "dir/mine": "mine"})
	result := d.undo(call, undo.Options{})
	require.Len(t, result.Conflicts, 2)
	assert.Contains(t, result.Conflicts[0].Conflict, "has changed since")
	d.holds(tree.Files{"a.txt": "mine", "b": "first", "dir/mine": "mine"})
	assert.Equal(t, []string{d.path("a (restored).txt")}, d.undo(call, undo.Options{KeepBoth: true}).Restored)
	d.holds(tree.Files{"a.txt": "mine", "a (restored).txt": "first", "b": "first", "dir/mine": "mine"})
}

func TestUntickedChangesStay(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "first", "b": "first", "from": "moved"})
	call := d.call(func() {
		d.write(tree.Files{"a": "server", "b": "saved meanwhile", "dir/x": "x", "dir/y": "y"})
		d.move("from", "to")
	})
	assert.Empty(t, d.undo(call, undo.Options{Skip: []string{d.path("b"), d.path("to"), d.path("dir/y")}}).Conflicts)
	d.holds(tree.Files{"a": "first", "b": "saved meanwhile", "to": "moved", "dir/y": "y"})
}

func TestAMovedFileStaysWhereItsOldPlaceIsTaken(t *testing.T) {
	d := newDesk(t, tree.Files{"from": "only copy"})
	call := d.call(func() { d.move("from", "to") })
	d.write(tree.Files{"from": "mine"})
	assert.Len(t, d.undo(call, undo.Options{}).Conflicts, 1)
	d.holds(tree.Files{"from": "mine", "to": "only copy"})
}

func TestAFolderRemovedSinceIsMadeAgain(t *testing.T) {
	d := newDesk(t, tree.Files{"a/b/file": "first"})
	call := d.call(func() { d.remove("a/b/file") })
	d.remove("a")
	assert.Empty(t, d.undo(call, undo.Options{}).Conflicts)
	d.holds(tree.Files{"a/b/file": "first"})
}

func TestATurnSparesAnEditBetweenItsCalls(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "0", "b": "0", "c": "0"})
	d.call(func() { d.write(tree.Files{"a": "1", "b": "1", "c": "1"}) })
	d.write(tree.Files{"b": "1 mine"})
	d.call(func() { d.write(tree.Files{"a": "2", "b": "2 mine"}) })
	d.undo(d.call(func() { d.write(tree.Files{"c": "3"}) }), undo.Options{})
	assert.Len(t, d.undo(wholeTurn, undo.Options{}).Conflicts, 1)
	d.holds(tree.Files{"a": "0", "b": "2 mine", "c": "0"})
}

func TestUndoStaysInsideTheWritableRoots(t *testing.T) {
	outside := tree.New(t, tree.Files{"made": "server"})
	d := newDesk(t, tree.Files{"dir/file": "first", "locked/file": "first"})
	call := d.call(func() {
		d.write(tree.Files{"dir/made": "server", "locked/file": "server"})
		d.remove("dir/file")
	})
	d.remove("dir")
	d.write(tree.Files{"dir": "-> " + outside})
	result := d.undo(call, undo.Options{KeepBoth: true, Roots: append(d.roots(), store.Root{Path: d.path("locked"), ReadOnly: true})})
	assert.Len(t, result.Conflicts, 2)
	assert.Len(t, d.undo(call, undo.Options{Roots: []store.Root{}}).Conflicts, 3)
	assert.Equal(t, tree.Files{"made": "server"}, tree.Read(t, outside))
	d.holds(tree.Files{"dir": "-> " + outside, "locked/file": "server"})
}

func TestAWriteThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "0"})
	info, err := os.Stat(d.path("a"))
	require.NoError(t, err)
	for i := range 9 {
		call := d.call(func() {
			d.write(tree.Files{"a": fmt.Sprint(i + 1)})
			require.NoError(t, os.Chtimes(d.path("a"), info.ModTime(), info.ModTime()))
		})
		d.undo(call, undo.Options{})
		d.holds(tree.Files{"a": "0"})
	}
}

func TestCoverageIsTruthful(t *testing.T) {
	d := desk{t, tree.New(t, tree.Files{"small": "first", "huge": ""}), tree.New(t, nil)}
	says := func(scope undo.Scope, why string) {
		t.Helper()
		assert.Contains(t, d.keeper().Covers(scope).Why, why)
		assert.False(t, d.record(scope, func() {}).Covered)
	}
	says(d.scope(), "first snapshot")
	var last undo.Progress
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), func(p undo.Progress) { last = p }))
	assert.Equal(t, undo.Progress{Root: d.root, Done: 2, Total: 2}, last)

	require.NoError(t, os.Truncate(d.path("huge"), limits.UndoFileBytes+1))
	says(d.scope(), "too large")
	scope := d.scope()
	d.record(scope, func() { d.remove("huge"); d.remove("small") })
	assert.Len(t, d.undo(undo.Target{Call: scope.Call}, undo.Options{}).Conflicts, 1)
	assert.FileExists(t, d.path("small"))

	d.write(tree.Files{"large": strings.Repeat("x", 2<<20)})
	require.NoError(t, d.keeper().SetCap(1<<20))
	says(d.scope(), "no room")
}

func TestAnInterruptedFirstSnapshotGoesOn(t *testing.T) {
	d := desk{t, tree.New(t, tree.Files{"a": "a"}), tree.New(t, nil)}
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, d.keeper().Prepare(ctx, d.roots(), func(undo.Progress) { cancel() }), context.Canceled)
	assert.False(t, d.keeper().Covers(d.scope()).Covered)
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), nil))
	assert.True(t, d.keeper().Covers(d.scope()).Covered)
}

func TestCallsTakeTurnsPerRoot(t *testing.T) {
	d := newDesk(t, tree.Files{"a/in/": "", "ab/": ""})
	begin := func(ctx context.Context, name string) (*undo.Recording, error) {
		return d.keeper().Begin(ctx, undo.Scope{Roots: []store.Root{{Path: d.path(name)}}})
	}
	end := func(recording *undo.Recording, err error) {
		require.NoError(t, err)
		_, err = recording.End()
		require.NoError(t, err)
	}
	first, err := begin(t.Context(), "a")
	require.NoError(t, err)
	end(begin(t.Context(), "ab"))
	for _, name := range []string{"a", "a/in", "."} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		_, err := begin(ctx, name)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded, name)
	}
	end(first, nil)
	end(begin(t.Context(), "."))
}

// stored returns the bytes in the storage, checking that they are private.
func (d desk) stored() (bytes int64) {
	require.NoError(d, filepath.Walk(filepath.Join(d.data, "undo"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		assert.Zero(d, info.Mode()&0o077, path)
		return err
	}))
	return bytes
}

// age makes the files in a folder of the storage a day older.
func (d desk) age(dir string) {
	paths, err := filepath.Glob(filepath.Join(d.data, "undo", dir, "*"))
	require.NoError(d, err)
	for _, path := range paths {
		require.NoError(d, os.Chtimes(path, time.Time{}, time.Now().Add(-24*time.Hour)))
	}
}

func TestStorageIsSharedCappedAndCleaned(t *testing.T) {
	big := strings.Repeat("x", 100<<10)
	d := newDesk(t, tree.Files{"a": big, "b": big, "c": big})
	assert.Less(t, d.stored(), int64(110<<10))
	require.NoError(t, d.keeper().SetCap(2<<20))
	var calls []undo.Target
	for i := range 30 {
		scope := d.scope()
		scope.Turn = fmt.Sprint("turn ", i)
		require.True(t, d.record(scope, func() { d.write(tree.Files{"a": fmt.Sprint(i, big)}) }).Covered)
		calls = append(calls, undo.Target{Call: scope.Call})
		d.age("records")
		require.LessOrEqual(t, d.stored(), d.keeper().Usage().Bytes)
		require.LessOrEqual(t, d.keeper().Usage().Bytes, int64(2<<20))
	}
	_, err := d.keeper().Undo(t.Context(), calls[0], undo.Options{Roots: d.roots()})
	require.ErrorContains(t, err, "cleaned up")
	assert.Empty(t, d.undo(calls[29], undo.Options{}).Conflicts)

	require.NoError(t, d.keeper().Forget("talk"))
	assert.Less(t, d.stored(), int64(110<<10))
	assert.Empty(t, d.undo(d.call(func() { d.remove("b") }), undo.Options{}).Conflicts, "the snapshot's copies stay")
	require.NoError(t, d.keeper().CleanUp(t.Context(), nil))
	assert.Equal(t, undo.Usage{CapBytes: 2 << 20}, d.keeper().Usage())
}

func TestAnInnerRootIsCoveredByItself(t *testing.T) {
	d := desk{t, tree.New(t, tree.Files{"in/a": "a"}), tree.New(t, nil)}
	inner := store.Root{Path: d.path("in")}
	require.NoError(t, d.keeper().Prepare(t.Context(), append(d.roots(), inner), nil))
	assert.True(t, d.keeper().Covers(undo.Scope{Roots: []store.Root{inner}}).Covered)
}

func TestFoldersWithoutWritePermission(t *testing.T) {
	d := newDesk(t, tree.Files{"old/file": "first"})
	chmod := func(name string, mode fs.FileMode) { require.NoError(t, os.Chmod(d.path(name), mode)) }
	chmod("old/file", 0o444)
	chmod("old", 0o555)
	defer chmod("old", 0o755)
	before := tree.Exact(t, d.root)
	call := d.call(func() {
		chmod("old", 0o755)
		d.remove("old")
		d.write(tree.Files{"new/file": "server"})
		chmod("new", 0o555)
	})
	assert.Empty(t, d.undo(call, undo.Options{}).Conflicts)
	assert.Equal(t, before, tree.Exact(t, d.root))
}

// Once stamps have settled, a snapshot trusts them and reads nothing again.
func TestChangesToALongUntouchedTreeAreSeen(t *testing.T) {
	d := desk{t, tree.New(t, tree.Files{"a/same": "1", "b/gone": "2", "c/kept": "3"}), tree.New(t, nil)}
	info, err := os.Stat(d.path("c/kept"))
	require.NoError(t, err)
	require.Eventually(t, func() bool { return disk.StampOf(info).Settled(time.Now()) }, time.Minute, 10*time.Millisecond)
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), nil))
	d.write(tree.Files{"c/mine": "before the call"})
	before := tree.Exact(t, d.root)
	d.undo(d.call(func() {
		d.write(tree.Files{"a/same": "9", "b/new": "", "c/mine": "server"})
		d.remove("b/gone")
	}), undo.Options{})
	assert.Equal(t, before, tree.Exact(t, d.root))
}

func TestTheDataFolderIsNeverWatched(t *testing.T) {
	root := tree.New(t, tree.Files{"data/db": "first", "a": "first"})
	d := desk{t, root, filepath.Join(root, "data")}
	require.NoError(t, d.keeper().Prepare(t.Context(), d.roots(), nil))
	call := d.call(func() { d.write(tree.Files{"data/db": "later", "a": "server"}) })
	result := d.undo(call, undo.Options{})
	assert.Equal(t, []string{d.path("a")}, result.Restored)
	assert.Empty(t, result.Conflicts)
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	d := newDesk(t, tree.Files{"gone": "first", "from": "first"})
	call := d.call(func() { d.move("from", "to"); d.remove("gone") })
	objects, err := filepath.Glob(filepath.Join(d.data, "undo/objects/*/*"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(objects[0], []byte("wrong"), 0o600))
	_, err = d.keeper().Undo(t.Context(), call, undo.Options{Roots: d.roots()})
	require.ErrorContains(t, err, "damaged")
	d.holds(tree.Files{"to": "first"})
}
