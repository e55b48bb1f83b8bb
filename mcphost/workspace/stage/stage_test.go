package stage_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/internal/tree"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
)

func TestNothingIsRealUntilItIsAppliedAndOneUndoTakesItBack(t *testing.T) {
	d := newDesk(t, tree.Files{"a.pdf": "a", "b.pdf": "b", "notes": "one", "junk/x": "x", "old/in/y": "y", "draft": "text"})
	before, times := tree.Exact(t, d.root), tree.Times(t, d.root)
	d.stage("move a.pdf Papers/a.pdf", "move b.pdf tmp", "move tmp Papers/b.pdf", "write notes two", "delete junk", "move old new",
		"write scratch s", "delete scratch", "move draft final", "write final better", "copy notes notes2")
	assert.Equal(t, before, tree.Exact(t, d.root))
	d.shows("created Papers", "moved a.pdf Papers/a.pdf", "moved b.pdf Papers/b.pdf",
		"moved draft final edited", "deleted junk", "deleted junk/x",
		"moved old new +2", "changed notes", "created notes2")
	review := d.review()
	assert.Equal(t, "Moves 3 files and 1 folder into 2 folders, creates 1 file, changes 1, deletes 1.", review.Sentence)
	was, now, err := d.set().Content(d.space(), review.Changes[3])
	require.NoError(t, err)
	assert.Equal(t, []string{"text", "better"}, []string{string(was), string(now)})

	applied, call := d.apply(stage.Consent{})
	assert.Equal(t, d.lines(review.Changes), d.lines(applied.Changes))
	d.holds(tree.Files{"Papers/a.pdf": "a", "Papers/b.pdf": "b", "notes": "two", "notes2": "two", "new/in/y": "y", "final": "better"})
	d.isEmpty()
	changes, err := d.keeper().Changes(call, d.roots())
	require.NoError(t, err)
	assert.Contains(t, changes[3].Diff, "+better")
	d.undo(call)
	assert.Equal(t, before, tree.Exact(t, d.root))
	assert.Equal(t, times, tree.Times(t, d.root))
}

func TestWhatCancelsOutOrFailsLeavesNothing(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "a", "dir/b": "b"})
	d.stage("move a x/a", "move x/a a", "delete x", "write dir/b other", "write dir/b b", "move dir new", "move new dir")
	d.isEmpty()
	_, err := d.try("write new text", "delete a", "move none x")
	require.ErrorIs(t, err, fs.ErrNotExist)
	d.isEmpty()
}

func TestALargeFileMovesAndComesBackWithNoCopy(t *testing.T) {
	d := newDesk(t, tree.Files{"films/big": ""})
	require.NoError(t, os.Truncate(d.path("films/big"), 5<<30))
	was, err := os.Lstat(d.path("films/big"))
	require.NoError(t, err)
	d.stage("move films/big big")
	assert.True(t, d.review().Coverage.Covered)
	_, call := d.apply(stage.Consent{})
	d.undo(call)
	now, err := os.Lstat(d.path("films/big"))
	require.NoError(t, err)
	assert.True(t, os.SameFile(was, now))
	assert.Less(t, d.keeper().Usage().Bytes, int64(1<<20))

	d.stage("delete films")
	assert.False(t, d.review().Coverage.Covered, "it is larger than the storage")
}

func TestWhatChangedSinceIsNeverOverwritten(t *testing.T) {
	d := newDesk(t, tree.Files{"edited": "0", "deleted": "0", "moved": "0", "dir/x": "0", "whole/x": "0", "whole/y": "0", "fine": "0"})
	d.stage("write edited 1", "delete deleted", "move moved there", "write made 1", "delete dir", "move whole other", "write fine 1")
	shown := d.review()
	mine := tree.Files{"edited": "m", "deleted": "mine", "moved": "mine", "made": "mine", "dir/new": "mine", "whole/x": "mine", "whole/y": "0"}
	tree.Write(t, d.root, mine)
	_, err := d.set().Apply(t.Context(), d.space(), stage.Consent{Digest: shown.Digest, Call: "call"})
	require.ErrorIs(t, err, stage.ErrStale)

	applied, _ := d.apply(stage.Consent{})
	assert.Equal(t, []string{"deleted dir/x", "changed fine"}, d.lines(applied.Changes))
	left := []string{
		"deleted deleted ?", "deleted dir ?", "changed edited ?", "created made ?", "moved whole other ? +2", "moved moved there ?",
	}
	assert.Equal(t, left, d.lines(applied.Left))
	mine["fine"] = "1"
	d.holds(mine)
	d.shows(left...)
}

func TestTheDigestBindsTheContent(t *testing.T) {
	d := newDesk(t, nil)
	d.stage("write a good")
	shown := d.review()
	d.stage("write a evil")
	_, err := d.set().Apply(t.Context(), d.space(), stage.Consent{Digest: shown.Digest, Call: "call"})
	require.ErrorIs(t, err, stage.ErrStale)

	contents, err := filepath.Glob(filepath.Join(d.data, "stage/talk/content/*"))
	require.NoError(t, err)
	require.Len(t, contents, 1, "what was written over is not kept")
	require.NoError(t, os.WriteFile(contents[0], []byte("else"), 0o600))
	_, err = d.set().Apply(t.Context(), d.space(), stage.Consent{Digest: d.review().Digest, Call: "call"})
	require.ErrorContains(t, err, "damaged")
	d.holds(tree.Files{})
	d.shows("created a")
}

func TestTwoConversationsStageOneFile(t *testing.T) {
	first := newDesk(t, tree.Files{"a": "0"})
	second := first
	second.conversation = "../other"
	first.stage("write a first")
	second.stage("write a second")
	conversations, err := first.cached().stages.Conversations()
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"talk", "../other"}, conversations)
	first.apply(stage.Consent{})
	applied, _ := second.apply(stage.Consent{})
	assert.Equal(t, []string{"changed a ?"}, second.lines(applied.Left))
	first.holds(tree.Files{"a": "first"})
	assert.Contains(t, second.view()["a"], "second")
}

func TestARootThatHasGoneKeepsItsChanges(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "0"})
	d.stage("write a 1")
	require.NoError(t, os.Rename(d.root, d.root+"-away"))
	applied, _ := d.apply(stage.Consent{})
	require.Len(t, applied.Left, 1)
	assert.Contains(t, applied.Left[0].Conflict, "has gone")
	require.NoError(t, os.Rename(d.root+"-away", d.root))
	d.apply(stage.Consent{})
	d.holds(tree.Files{"a": "1"})
}

func TestWhatIsSkippedTakesAlongWhatDependsOnIt(t *testing.T) {
	files := tree.Files{"1": "one", "2": "two", "dir/x": "x", "dir/y": "y", "old/p": "p", "old/q": "q", "n.db": "0", "n.db-wal": "0"}
	d := newDesk(t, files)
	d.stage("move 2 3", "move 1 2", "delete dir", "move old new", "write made/only text", "write n.db 1", "write n.db-wal 1")
	skip := []string{d.path("3"), d.path("dir/y"), d.path("new/q"), d.path("made/only"), d.path("n.db-wal")}
	d.apply(stage.Consent{Skip: skip})
	d.holds(tree.Files{"1": "one", "2": "two", "dir/y": "y", "new/p": "p", "old/q": "q", "n.db": "0", "n.db-wal": "0"})

	require.NoError(t, d.set().DiscardPaths(t.Context(), d.space(), skip[1:]))
	d.shows("moved 1 2", "moved 2 3")
	touches, err := d.set().Touches([]string{d.path("dir")})
	require.NoError(t, err)
	assert.False(t, touches)
	touches, _ = d.set().Touches([]string{d.root})
	assert.True(t, touches)
	require.NoError(t, d.set().Discard(t.Context()))
	d.isEmpty()
}

func TestFlaggedChangesAreLeftOutUnlessIncluded(t *testing.T) {
	d := newDesk(t, tree.Files{".git/HEAD": "0", ".git/config": "[core]\n", ".git/hooks/": "", "deep/up": "-> ../notes", "notes": "n"})
	d.stage("write .git/HEAD 1", "write .git/hooks/pre-commit evil", "write .git/config [alias]", "write .github/workflows/ci.yml x",
		"write .env K=1", "move deep/up up", "write node_modules/p/.npmrc x", "move notes __pycache__/notes",
		"write new/.git/config [core]\n\tbare = false\n")
	d.shows("created .env !", "changed .git/HEAD git", "changed .git/config !", "created .git/hooks/pre-commit !",
		"created .github", "created .github/workflows", "created .github/workflows/ci.yml !", "created __pycache__ litter",
		"moved notes __pycache__/notes", "created new", "created new/.git git", "created new/.git/config git",
		"created node_modules litter", "created node_modules/p litter", "created node_modules/p/.npmrc litter", "moved deep/up up !")
	d.apply(stage.Consent{Include: []string{d.path(".env")}, Skip: []string{d.path("node_modules"), d.path("new"), d.path("notes")}})
	d.holds(tree.Files{".env": "K=1", ".git/HEAD": "1", ".git/config": "[core]\n", ".git/hooks/": "", "deep/up": "-> ../notes", "notes": "n"})
}

func TestAGuardedFileKeepsItsGuard(t *testing.T) {
	d := newDesk(t, tree.Files{"app/.env": "K=1", ".ssh/config": "x", "outer/private/x": "x"})
	for _, action := range []string{"move app/.env plain", "copy app/.env plain", "move .ssh keys", "copy .ssh keys"} {
		_, err := d.try(action)
		require.ErrorContains(t, err, "credentials", action)
	}
	d.stage("move app other")
	for _, action := range []string{"move outer elsewhere", "copy outer elsewhere", "delete outer"} {
		call := stage.Call{ID: "id", Space: d.space().Blocking([]string{d.path("outer/private")})}
		err := d.set().Edit(t.Context(), call, func(draft *stage.Draft) error { return do(draft, action) })
		require.ErrorContains(t, err, "private", action)
	}
}

func TestAStagedCallIsUndoneByItself(t *testing.T) {
	d := newDesk(t, tree.Files{"a": "a", "b": "b"})
	first := d.stage("move a sorted/a")
	d.stage("move b sorted/b")
	_, all := d.apply(stage.Consent{})
	target := undo.Target{Call: first, Conversation: d.conversation}
	assert.Equal(t, []string{d.path("a")}, d.undo(target).Restored)
	d.holds(tree.Files{"a": "a", "sorted/b": "b"})
	d.undo(all)
	d.holds(tree.Files{"a": "a", "b": "b"})
}

func TestPartOfALineInTheLogCountsForNothing(t *testing.T) {
	d := newDesk(t, nil)
	d.stage("write a 1")
	log, err := os.OpenFile(filepath.Join(d.data, "stage/talk/log"), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	_, err = log.WriteString(`{"drop":["\"` + d.path("a") + `\""]}`)
	require.NoError(t, err)
	require.NoError(t, log.Close())
	d.stage("write b 2")
	d.shows("created a", "created b")
}
