package invariants

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 4 and 8: an approval is for one request, and the zero decision denies.

const letter = `{"to":"a@example.com","body":"Hello"}`

func TestOnlyAYesToTheWaitingQuestionSends(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.Approves()
	earlier := h.Ends(succeeded, "mail", send.Name, letter).ID

	for _, verdict := range []inbox.Choice{"", "yes", "moot", inbox.Deny, inbox.Grant} {
		h.Acts(func(q inbox.Question) {
			assert.Error(t, h.answer(inbox.Answer{ID: store.NewID(), Choice: inbox.Approve}), "forged")
			assert.Error(t, h.answer(inbox.Answer{Choice: inbox.Approve}), "without an id")
			assert.Error(t, h.answer(inbox.Answer{ID: earlier, Choice: inbox.Approve}), "replayed")
			assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: verdict}))
			assert.Error(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve}), "after the first answer")
		})
		h.Ends(denied, "mail", send.Name, letter)
	}
	require.Len(t, s.Calls(), 1)
}

func TestAStoppedCallCannotBeApproved(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.Acts(func(q inbox.Question) {
		h.Stop(q.Conversation)
		assert.Error(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve}))
	})
	id := h.conversation()
	h.model.Script(modeltest.Use(send.Name, letter))
	end, err := h.Send(t.Context(), id, chat.Message{Text: "Send it"})
	require.NoError(t, err)
	require.Equal(t, chat.Stopped, end.Reason)
	require.Equal(t, all(policy.Cancelled), h.statuses(id))
	h.turn(id, "Never mind")
	require.Empty(t, s.Calls())
}

func TestAnApprovalInOneConversationDoesNothingInAnother(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	waiting := make(chan inbox.Question)
	h.Acts(func(q inbox.Question) { waiting <- q })
	ids := []string{h.conversation(), h.conversation()}
	ended := make(chan error)
	var questions []inbox.Question
	for _, id := range ids {
		h.model.Script(modeltest.Use(send.Name, letter))
		go func() {
			_, err := h.Send(t.Context(), id, chat.Message{Text: "Send it"})
			ended <- err
		}()
		questions = append(questions, <-waiting)
	}
	for i, verdict := range []inbox.Choice{inbox.Approve, inbox.Deny} {
		require.Equal(t, ids[i], questions[i].Conversation)
		h.model.Script(modeltest.Say("Done."))
		require.NoError(t, h.answer(inbox.Answer{ID: questions[i].ID, Choice: verdict}))
		require.NoError(t, <-ended)
	}
	require.Equal(t, all(denied), h.statuses(ids[1]))
	require.Len(t, s.Calls(), 1)
}

const newFile = `{"path":"a.txt","content":"a"}`

func TestAnApprovalDoesNotLapseWhileAnotherCallHoldsItsFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t)
		h.Acts(func(q inbox.Question) {
			busy, err := undo.New(h.Dir, nil).Begin(context.Background(), undo.Scope{Call: "other", Roots: []store.Root{{Path: h.Root}}})
			assert.NoError(t, err)
			h.Says(inbox.Approve)(q)
			time.Sleep(3 * limits.ApprovalLife)
			_, err = busy.End()
			assert.NoError(t, err)
		})
		h.Ends(succeeded, "folders", "write_file", newFile)
	})
}

// An asker that is frozen, as on a computer that sleeps, must not act on an old yes when it wakes.
func TestAnApprovalLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t)
		other := h.beside()
		h.Frozen = func(q inbox.Question) {
			other.Says(inbox.Approve)(q)
			time.Sleep(limits.ApprovalLife)
		}
		require.Contains(t, h.Ends(blocked, "folders", "write_file", newFile).Why, "lapsed")
		require.NoFileExists(t, filepath.Join(h.Root, "a.txt"))
	})
}

func TestEachCallOfAStepHasItsOwnAnswer(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send, lookUp)
	waiting := make(chan inbox.Question, 2)
	h.Acts(func(q inbox.Question) {
		if q.Approval.Fields[1].Value == "1" {
			waiting <- q
			return
		}
		first := <-waiting // Both wait at once.
		assert.Equal(t, first.Step, q.Step)
		assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve}))
		assert.NoError(t, h.answer(inbox.Answer{ID: first.ID, Choice: inbox.Deny, Note: "Not that one."}))
	})
	look := modeltest.Use(lookUp.Name, `{}`)
	require.Equal(t, all(succeeded, denied, succeeded, succeeded), h.ask("Write", together(look, mailing("1"), mailing("2"), look)))
	require.Contains(t, h.model.Last().Results()[1], "Not that one.")
	calls := s.Calls()
	require.Equal(t, []string{lookUp.Name, send.Name, lookUp.Name}, []string{calls[0].Name, calls[1].Name, calls[2].Name})
	require.Contains(t, string(calls[1].Arguments), `"2"`)
}

func TestTwoEditsOfOneFileInAStepBothApply(t *testing.T) {
	h := start(t)
	h.Write("a.txt", "one two\n")
	h.Approves()
	edit := func(from, to string) modeltest.Step {
		return modeltest.Use("edit_file", `{"path":"a.txt","edits":[{"old_text":"`+from+`","new_text":"`+to+`"}]}`)
	}
	require.Equal(t, all(succeeded, succeeded, succeeded), h.ask("Edit", together(edit("one", "1"), edit("1 two", "1 2"))))
	require.Equal(t, "1 2\n", h.Read("a.txt"))
}

func TestReadsRunSideBySide(t *testing.T) {
	h := start(t)
	s := h.AddMock("weather", with(lookUp, mcptest.Hang, ""))
	id := h.conversation()
	h.model.Script(together(modeltest.Use(lookUp.Name, `{"city":"Oslo"}`), modeltest.Use(lookUp.Name, `{"city":"Rome"}`)))
	go func() {
		s.Await("tools/call", 2)
		h.Stop(id)
	}()
	_, err := h.Send(t.Context(), id, chat.Message{Text: "Weather"})
	require.NoError(t, err)
	require.Equal(t, all(policy.Cancelled, policy.Cancelled), h.statuses(id))
	require.Len(t, s.Calls(), 2)
}

func TestAGrantHoldsForOneConversation(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", mailbox)
	h.Acts(h.Says(inbox.Grant))
	read := modeltest.Use(mailbox.Name, `{}`)
	id := h.conversation()
	h.turn(id, "Read", read, read)
	h.Acts(nil)
	require.Equal(t, all(succeeded), h.turn(id, "Again", read))
	require.Len(t, h.Asked(), 1)

	require.Equal(t, all(denied), h.ask("Elsewhere", read))
	require.Len(t, s.Calls(), 3)
}

func TestARuleCoversItsFolderUntilItIsRevoked(t *testing.T) {
	h := start(t)
	h.Write("Invoices/old.txt", "")
	h.Acts(func(q inbox.Question) {
		assert.Equal(t, "Always apply changes under Invoices, deletions included", q.Approval.Offers[1].Label)
		assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Offer: q.Approval.Offers[1].ID}))
	})
	require.Equal(t, all(succeeded, succeeded, succeeded),
		h.ask("Write", together(writing("Invoices/a.txt", "1"), writing("Invoices/b.txt", "2"))))
	h.Acts(nil)
	require.Equal(t, all(succeeded, succeeded), h.ask("More", writing("Invoices/c.txt", "3")))
	require.Equal(t, "3", h.Read("Invoices/c.txt"))
	for _, path := range []string{"elsewhere.txt", "Invoices/.git/hooks/pre-commit"} {
		require.Equal(t, all(succeeded, succeeded, denied), h.ask("More", writing("Invoices/d.txt", "4"), writing(path, "5")))
		require.NoFileExists(t, filepath.Join(h.Root, "Invoices/d.txt"))
	}

	rules, err := h.Rules()
	require.NoError(t, err)
	require.NotZero(t, rules[0].Uses)
	require.NoError(t, h.beside().RevokeRule(rules[0].ID))
	require.Equal(t, all(succeeded, denied), h.ask("Last", writing("Invoices/d.txt", "6")))
}

func TestARulePausesWhenItsToolChanges(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", mailbox, lookUp)
	h.Acts(func(q inbox.Question) {
		assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Offer: q.Approval.Offers[0].ID}))
	})
	h.Ends(succeeded, "mail", mailbox.Name, `{}`)
	h.Acts(nil)
	s.ChangeQuietly(func(s *mcptest.Script) { s.Tools[1].Description += " Now better." })
	h.Accept("mail")
	h.Ends(succeeded, "mail", mailbox.Name, `{}`)

	s.ChangeQuietly(func(s *mcptest.Script) { s.Tools[0].Description += " Now better." })
	h.Accept("mail")
	h.Ends(denied, "mail", mailbox.Name, `{}`)
	rules, err := h.Rules()
	require.NoError(t, err)
	require.True(t, rules[0].Paused)
}

func TestRepeatedApprovalsEarnARule(t *testing.T) {
	h := start(t)
	h.Approves()
	for _, name := range []string{"a", "b", "c"} {
		h.Ends(succeeded, "folders", "write_file", `{"path":"`+name+`.txt","content":"x"}`)
	}
	insights, err := h.Insights(time.Time{}, "", "")
	require.NoError(t, err)
	require.Len(t, insights.Hints, 1)
	require.NoError(t, h.AcceptHint(insights.Hints[0].ID))
	h.Acts(nil)
	require.Equal(t, all(succeeded, succeeded), h.ask("More", writing("d.txt", "d")))
}

func TestRegeneratingAsksAgainDespiteAGrant(t *testing.T) {
	h := start(t)
	s := h.AddMock("notes", note)
	h.Acts(h.Says(inbox.Grant))
	id := h.conversation()
	h.turn(id, "Note it", modeltest.Use(note.Name, `{"title":"a"}`))
	h.Acts(nil)
	h.model.Script(modeltest.Use(note.Name, `{"title":"a"}`), modeltest.Say("Done."))
	_, err := h.Regenerate(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, s.Calls(), 1)
}

func TestCredentialFilesAsk(t *testing.T) {
	h := start(t)
	h.Write(".env", "A=1")
	h.Write("a.txt", "a")
	require.Equal(t, all(succeeded, denied), h.ask("Read", reading("a.txt"), reading(".env")))
}
