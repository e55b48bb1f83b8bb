package changes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/modeltest"
)

func TestStagedCallsAskNothingAndTheReviewListsTheirNetEffect(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo a >a; echo b >b; echo c >c`)
	o := d.turn(approve, write("new", "1"), write("passing", "2"), use("move", "from", "a", "to", "z"), edit("b", "b", "B"),
		use("delete", "paths", []string{"c", "passing"}), use("copy", "from", "new", "to", "twin"), command(`cat new z b twin; exit 3`))
	assert.ElementsMatch(t, []string{"created new", "created twin", "moved a to z", "changed b", "deleted c"}, d.changes(d.review(o)))
	assert.Regexp(t, `(?s)1a\nB\n1.*\b3\b`, d.lastResult())
	for _, call := range o.calls {
		assert.Equal(t, "succeeded", call.Status)
		assert.Equal(t, call.Tool != "apply_changes", call.Staged, call.Tool)
	}
	assert.Equal(t, d.review(o).ID, o.last().ID)
	assert.Equal(t, 5, o.last().Changed)
	assert.Equal(t, "finished", o.done.Reason)
	assert.Zero(t, o.status)
	assert.Equal(t, []string{"b", "new", "twin", "z"}, d.files())
	d.Run("audit", "verify")
}

func TestATurnThatChangedNothingHasNoReview(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo a >a; git init -q; git add a; git commit -qm Start; touch a`)
	o := d.turn(deny, write("b", "1"), use("delete", "path", "b"), command(`git status; git diff; mv a b; mv b a`))
	assert.Equal(t, []string{"write_file succeeded", "delete succeeded", "run_command succeeded"}, o.statuses())
	assert.Empty(t, o.approvals)
	assert.Empty(t, d.inbox())
}

func TestSkipLeavesPathsOutAndTheModelIsTold(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo a >a; echo b >b`)
	o := d.turn(answering("approve", "skip", []string{d.Path("a"), d.Path("dir"), d.Path("b")}),
		command(`mv a moved; rm b; mkdir dir; touch dir/x dir/y wanted`))
	assert.Equal(t, []string{"a", "b", "wanted"}, d.files())
	assert.NoDirExists(t, d.Path("dir"))
	assert.Equal(t, 1, o.last().Changed)
	assert.Equal(t, "Created 1 file.", o.last().Summary)
	assert.Contains(t, d.Calls()[1].Summary, "In part")
	assert.Contains(t, d.Run("audit", "show", o.last().ID), "Not deleted: "+d.Path("b"))
	assert.Empty(t, d.inbox())
	assert.Empty(t, d.nextTurn(deny).approvals)
	assert.Contains(t, d.heard(), "Not deleted: "+d.Path("b"))
}

func TestASkipThatNamesNoChangeAppliesNothing(t *testing.T) {
	d := newDesk(t)
	o := d.turn(answering("approve", "skip", []string{d.Path("misspelt")}), write("a", "1"))
	assert.Equal(t, []string{"write_file succeeded", "apply_changes denied"}, o.statuses())
	assert.Empty(t, d.files())
	assert.Len(t, d.inbox(), 1)
}

func TestIncludeTakesAFlaggedFileIn(t *testing.T) {
	d := newDesk(t)
	o := d.turn(answering("approve", "include", []string{d.Path(".env")}), write(".env", "A=1"), write(".bashrc", "true"), write("a", "1"))
	assert.Len(t, d.review(o).Warnings, 2)
	assert.Equal(t, []string{".env", "a"}, d.files())
}

func TestAHookThatIsLeftOutLeavesNoEmptyRepository(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, "Created 1 file.", d.turn(approve, write(".git/hooks/pre-commit", "true"), write("a", "1")).last().Summary)
	assert.NoDirExists(t, d.Path(".git"))
	assert.Empty(t, d.inbox())

	d.turn(approve, command(`git init -q --template=; mkdir .git/hooks; touch .git/hooks/pre-commit; git add a; git commit -qm Start`))
	assert.Equal(t, "Start\n", d.shell(`git fsck; git log --format=%s`))
}

func TestADateThatCannotBeStagedIsNamed(t *testing.T) {
	d := newDesk(t)
	d.shell(`echo 1 | tee photo other`)
	o := d.turn(approve, command(`touch -d 2001-02-03 photo; touch other`))
	require.Len(t, o.last().Notices, 1)
	assert.Regexp(t, `date of .*photo.* was not kept`, d.lastResult())
}

func TestAGrantCoversTheTouchedRootsForTheConversation(t *testing.T) {
	d := newDesk(t)
	d.shell(`mkdir ../second`)
	d.Run("roots", "add", d.Path("../second"))
	d.review(d.turn(answering("grant"), write(d.Path("deep/a"), "1")))
	o := d.nextTurn(deny, command(`cd `+d.Root+`; mv deep/a b; touch c`))
	assert.Empty(t, o.approvals)
	assert.Equal(t, []string{"run_command succeeded", "apply_changes succeeded"}, o.statuses())
	d.review(d.nextTurn(deny, write(d.Path("../second/a"), "1"), write(d.Path("d"), "1")))
	d.review(d.turn(deny, write(d.Path("e"), "1")))
	assert.Equal(t, []string{"b", "c"}, d.files())
}

func TestAlwaysApplyingCoversLaterConversationsButOnlyItsFolder(t *testing.T) {
	d := newDesk(t)
	d.Put("drafts/old", "0")
	d.turn(func(e event) []any {
		for _, offer := range e.Offers {
			if strings.HasPrefix(offer.Label, "Always apply changes under drafts") {
				return []any{"answer", "approve", "offer", offer.ID}
			}
		}
		return nil
	}, write("drafts/a", "1"))
	assert.Empty(t, d.turn(deny, command(`rm drafts/old; touch drafts/b`)).approvals)
	d.review(d.turn(deny, use("move", "from", "drafts/a", "to", "a")))
	assert.Equal(t, []string{"drafts/a", "drafts/b"}, d.files())
}

func TestDenyDiscardsAndTheModelIsTold(t *testing.T) {
	d := newDesk(t)
	o := d.turn(answering("deny", "note", "Use French."), write("a", "1"))
	assert.Equal(t, []string{"write_file succeeded", "apply_changes denied"}, o.statuses())
	assert.Zero(t, o.status)
	assert.Empty(t, d.inbox())
	o = d.nextTurn(deny, use("read_file", "path", "a"), write("a", "2"))
	assert.Equal(t, []string{"read_file failed", "write_file succeeded", "apply_changes denied"}, o.statuses())
	assert.Regexp(t, `discarded.*Use French`, d.heard())
}

func TestASetThatIsNotAnsweredWaitsAndGrows(t *testing.T) {
	for status, answer := range map[string]answerer{"denied": closeInput, "waiting": later} {
		t.Run(status, func(t *testing.T) {
			d := newDesk(t)
			o := d.turn(answer, write("a", "1"))
			assert.Equal(t, []string{"write_file succeeded", "apply_changes " + status}, o.statuses())
			assert.Zero(t, o.status)
			require.Len(t, d.inbox(), 1)
			assert.Equal(t, d.review(o).ID, d.inbox()[0].ID)
			assert.Equal(t, o.done.Conversation, d.inbox()[0].Conversation)

			d.nextTurn(answer, command(`cp a b`))
			require.Len(t, d.inbox(), 1)
			assert.Equal(t, []string{"created a", "created b"}, d.changes(d.inbox()[0]))
			assert.Empty(t, d.files())
			d.review(d.follow(d.Start("run", "--continue"), approve))
			assert.Equal(t, "1", d.read("b"))
			assert.Empty(t, d.inbox())
		})
	}
}

func TestAnUnattendedSetIsAnsweredInTheInbox(t *testing.T) {
	d := newDesk(t)
	d.shell(`ln -s papers ../shortcut`)
	d.plan(write("a", "1"), write("b", "2"))
	d.Start("run", "--unattended", "Write.").End("waiting", 1)
	id := d.inbox()[0].ID
	d.Input = "y\n"
	assert.Contains(t, d.Exits(1, "inbox", "answer", id), "only from a terminal")

	term := d.OnTerminal("", "inbox", "answer", id, "--skip", d.Path("../shortcut/a"))
	term.Reply(prompt, "y")
	term.Await("assent undo")
	require.NoError(t, term.Cmd.Wait())
	assert.Equal(t, []string{"b"}, d.files())
	assert.Empty(t, d.inbox())

	d.plan(write("c", "3"))
	d.Start("run", "--unattended", "Write.").End("waiting", 1)
	d.Run("inbox", "deny", d.inbox()[0].ID)
	assert.Empty(t, d.inbox())
	assert.Empty(t, d.nextTurn(approve).approvals)
	assert.Equal(t, []string{"b"}, d.files())
}

func TestALiveReviewIsAnsweredFromAnotherProcess(t *testing.T) {
	for key, status := range map[string]string{"y": "succeeded", "n": "denied", "l": "waiting"} {
		t.Run(status, func(t *testing.T) {
			d := newDesk(t)
			d.plan(write("a", "1"))
			s := d.Start("run", "Write.")
			term := d.OnTerminal("", "inbox", "answer", s.Await("approval").ID)
			term.Reply(prompt, key)
			require.NoError(t, term.Cmd.Wait())
			assert.Equal(t, []string{"apply_changes " + status}, d.follow(s, deny).statuses())
			assert.Len(t, d.Calls(), 2)
			assert.Equal(t, key == "y", len(d.files()) == 1)
			assert.Equal(t, key == "l", len(d.inbox()) == 1)
		})
	}
}

func TestDeletingTheConversationDropsItsSet(t *testing.T) {
	d := newDesk(t)
	o := d.turn(later, command(`echo quince marmalade | tee a ~/b /tmp/c`))
	d.Run("conversations", "delete", o.done.Conversation)
	assert.Empty(t, d.inbox())
	assert.Empty(t, d.shell(`grep -rl marmalade $ASSENT_DATA . || true`))
}

func TestUndoTakesTheIDOfAStagedCall(t *testing.T) {
	d := newDesk(t)
	d.Put("old", "0")
	o := d.turn(approve, write("a", "1"), command(`mv old new; touch b`), write("c", "3"))
	assert.NotContains(t, d.Run("undo", "--list", o.calls[1].ID), d.Path("a"))
	d.Run("undo", o.calls[1].ID)
	assert.Equal(t, []string{"a", "c", "old"}, d.files())
	d.Run("undo", o.last().ID)
	assert.Equal(t, []string{"old"}, d.files())
}

func TestUndoOfACallThatIsStillStagedOrWasDiscardedSaysSo(t *testing.T) {
	d := newDesk(t)
	o := d.turn(later, write("a", "1"), write("b", "2"))
	assert.Contains(t, d.Exits(1, "undo", o.calls[0].ID), "still wait for review")
	d.follow(d.Start("run", "--continue"), answering("approve", "skip", []string{d.Path("a")}))
	d.Put("a", "1")
	assert.NotContains(t, d.Exits(1, "undo", o.calls[0].ID), "still wait")
	assert.Equal(t, []string{"a", "b"}, d.files())
}

func TestACallByHandAsksOnceAndCanBeUndone(t *testing.T) {
	d := newDesk(t)
	d.Put("a", "1")
	before := d.state()
	for _, call := range []modeltest.Call{
		write("a", "2"), use("copy", "from", "a", "to", "b"), use("move", "paths", []string{"a"}, "to", "dir"), use("delete", "path", "a"),
		command(`echo 2 >a; touch b`),
	} {
		o := d.byHand(call)
		require.Len(t, o.approvals, 1)
		require.Equal(t, []string{call.Name + " succeeded"}, o.statuses())
		assert.False(t, o.last().Staged)
		assert.NotEqual(t, before, d.state())
		d.Run("undo", o.last().ID)
		require.Equal(t, before, d.state(), call.Name)
	}
	assert.Equal(t, []string{"apply_changes invalid"}, d.byHand(use("apply_changes")).statuses())
}

func TestAServerThatNeedsTheRealFilesBringsTheReviewForward(t *testing.T) {
	d := newDesk(t)
	d.addPython()
	count := d.python(`open("count", "w").write(str(len(open("a").read())))`)
	d.Model.Script(modeltest.Step{Calls: []modeltest.Call{write("a", "four"), count, write("b", "2")}})
	o := d.turn(approve)
	assert.Equal(t, []string{
		"write_file succeeded", "apply_changes succeeded", "update_files succeeded", "write_file succeeded", "apply_changes succeeded",
	}, o.statuses())
	assert.Equal(t, "4", d.read("count"))
	assert.Contains(t, d.heard(), "Created 1 file.")

	for status, answer := range map[string]answerer{"denied": deny, "waiting": later} {
		o = d.turn(answer, write("a", "longer"), count)
		require.Len(t, o.approvals, 1+strings.Count(status, "denied"), "a review that was put off is not asked again in the turn")
		assert.Equal(t, "apply_changes "+status, o.statuses()[1])
		assert.NotEqual(t, "succeeded", o.calls[2].Status)
		assert.Equal(t, "four 4", d.read("a")+" "+d.read("count"))
	}
}
