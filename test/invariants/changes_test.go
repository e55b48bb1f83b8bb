package invariants

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/test/modeltest"
)

// Invariant 2, for change sets: nothing is real before its review, and what is shown is what is applied.

func (h *host) absent(name string) {
	h.t.Helper()
	require.NoFileExists(h.t, filepath.Join(h.Root, name))
}

func TestAChangeSetGrowsWhileTheUserGoesOnTalking(t *testing.T) {
	h := start(t)
	h.Acts(h.Says(inbox.Later))
	id := h.conversation()
	require.Equal(t, all(succeeded, policy.Waiting), h.turn(id, "One", writing("a.txt", "a")))
	require.Equal(t, all(succeeded), h.turn(id, "Look", reading("a.txt")), "a turn that changes nothing has no review")
	require.Contains(t, h.model.Last().Texts("user")[1], "not applied")
	require.Len(t, h.Asked(), 1)
	require.Len(t, h.waiting(), 1)
	h.absent("a.txt")

	h.Acts(func(q inbox.Question) {
		assert.Len(t, q.Approval.Changes, 3)
		assert.Error(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Skip: []string{"/misspelt"}}))
		assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Skip: []string{filepath.Join(h.Root, "b.txt")}}))
	})
	require.Equal(t, all(succeeded, succeeded, succeeded), h.turn(id, "More", writing("b.txt", "b"), writing(".bashrc", "c")))
	require.Equal(t, "a", h.Read("a.txt"))
	h.absent("b.txt")
	h.absent(".bashrc")
	require.Empty(t, h.waiting())
	h.turn(id, "Thanks")
	require.Contains(t, h.model.Last().Texts("user")[3], "b.txt", "the model is told what was left out")
}

func TestAChangeSetIsAppliedFromTheInboxWithoutTheModel(t *testing.T) {
	h := start(t)
	id := h.conversation()
	h.model.Script(writing("a.txt", "a"), modeltest.Say("Proposed."))
	end, err := h.Send(t.Context(), id, chat.Message{Text: "Write", Options: chat.Options{Unattended: true}})
	require.NoError(t, err)
	require.Equal(t, chat.Waiting, end.Reason)
	h.absent("a.txt")

	other := h.beside()
	require.NoError(t, other.answer(yes(other.waiting()[0].ID)))
	require.Equal(t, "a", h.Read("a.txt"))
	require.Len(t, h.model.Requests(), 2)
	_, err = h.Continue(t.Context(), id, chat.Options{})
	require.ErrorContains(t, err, "nothing to continue")
}

func TestStoppingDropsNoChangeSet(t *testing.T) {
	h := start(t)
	h.Acts(func(q inbox.Question) { h.Stop(q.Conversation) })
	id := h.conversation()
	h.model.Script(writing("a.txt", "a"), modeltest.Say("Proposed."))
	end, err := h.Send(t.Context(), id, chat.Message{Text: "Write"})
	require.NoError(t, err)
	require.Equal(t, chat.Stopped, end.Reason)
	require.NoError(t, h.answer(inbox.Answer{ID: h.waiting()[0].ID, Choice: inbox.Deny}))
	require.Empty(t, h.waiting())
	require.Equal(t, all(failed), h.turn(id, "Look", reading("a.txt")))
}

func TestACallThatNeedsRealFilesBringsTheReviewForward(t *testing.T) {
	h := start(t)
	s := h.unconfined("files", reader)
	path := filepath.Join(h.Root, "a.txt")
	step := together(writing(path, "staged"), modeltest.Use("files__read_file", fmt.Sprintf(`{"path":%q}`, path)))

	h.Acts(h.Says(inbox.Later))
	id := h.conversation()
	require.Equal(t, all(succeeded, policy.Waiting, blocked), h.turn(id, "Go", step))
	require.Len(t, h.Asked(), 1)
	require.Empty(t, s.Calls())
	require.NoError(t, h.DeleteConversation(id))

	h.leave(step)
	require.Empty(t, s.Calls())
	h.Approves()
	h.model.Script(modeltest.Say("Done."))
	require.NoError(t, h.answer(yes(h.waiting()[0].ID)))
	require.Contains(t, h.lastResult(), "staged")
}

func TestAChangeThatIsBlockedOrInConflictIsNotApplied(t *testing.T) {
	h := start(t)
	h.Write("mine.txt", "old")
	h.Write("Locked/keep.txt", "")
	h.Acts(h.Says(inbox.Later))
	h.ask("Write", writing("mine.txt", "new"), writing("Locked/a.txt", "a"), writing("free.txt", "b"))
	h.Write("mine.txt", "the user's own")
	h.rule(true, "writing", filepath.Join(h.Root, "Locked"))

	q, err := h.OpenQuestion(t.Context(), h.waiting()[0].ID)
	require.NoError(t, err)
	require.Len(t, q.Approval.Warnings, 2)
	require.Equal(t, "Creates 1 file.", q.Approval.Sentence)
	require.NoError(t, h.answer(inbox.Answer{ID: q.ID, Version: q.Version, Choice: inbox.Approve}))
	require.Equal(t, "b", h.Read("free.txt"))
	require.Equal(t, "the user's own", h.Read("mine.txt"))
	h.absent("Locked/a.txt")
	require.Len(t, h.waiting()[0].Approval.Changes, 1, "the conflict is not dropped")
}

func TestOnlyTheHostProposesToApply(t *testing.T) {
	h := start(t)
	h.Ends(invalid, "folders", "apply_changes", `{}`)
	require.Equal(t, all(succeeded, invalid, denied), h.ask("Write", writing("a.txt", "a"), modeltest.Use("folders__apply_changes", `{}`)))
	h.absent("a.txt")
}

func TestAFileSeenInPartIsKnownAfterAMoveOrAsAnAttachment(t *testing.T) {
	h := start(t)
	h.Approves()
	h.Write("a.txt", "one\ntwo\nthree\n")
	lines := func(from, to int) modeltest.Step {
		return modeltest.Use("read_file", fmt.Sprintf(`{"path":"b.txt","start_line":%d,"end_line":%d}`, from, to))
	}
	require.Equal(t, all(succeeded, succeeded, blocked, succeeded, succeeded, succeeded), h.ask("Rewrite",
		modeltest.Use("read_file", `{"path":"a.txt","end_line":1}`), modeltest.Use("folders__move", `{"from":"a.txt","to":"b.txt"}`),
		writing("b.txt", "x"), lines(2, 3), writing("b.txt", "x")))

	id := h.conversation()
	path := h.Write("app.yaml", "password: Zq81xT0pLm42Vw\n")
	h.model.Script(writing("app.yaml", "x"), modeltest.Say("Done."))
	_, err := h.Send(t.Context(), id, chat.Message{Text: "Rewrite", Attachments: []chat.Attachment{{Path: path}}})
	require.NoError(t, err)
	require.Equal(t, all(blocked), h.statuses(id))
}
