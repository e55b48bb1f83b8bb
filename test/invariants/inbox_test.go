package invariants

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 4 and 11: a question outlives its asker, and any process settles it, once.

func (h *host) waiting() []app.InboxItem {
	h.t.Helper()
	open, err := h.Inbox()
	require.NoError(h.t, err)
	return open
}

// leave runs a step with nobody there, and returns its conversation.
func (h *host) leave(step modeltest.Step) string {
	h.t.Helper()
	id := h.conversation()
	h.model.Script(step)
	end, err := h.Send(h.t.Context(), id, chat.Message{Text: "Do it", Options: chat.Options{Unattended: true}})
	require.NoError(h.t, err)
	require.Equal(h.t, chat.Waiting, end.Reason)
	require.Empty(h.t, h.Asked())
	return id
}

func yes(id string) inbox.Answer { return inbox.Answer{ID: id, Choice: inbox.Approve} }

func mailing(body string) modeltest.Step {
	return modeltest.Use(send.Name, fmt.Sprintf(`{"to":"a@example.com","body":%q}`, body))
}

func TestAnUnansweredQuestionStaysAndRunsWhenAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := start(t)
		h.ApprovesAfter(func() { time.Sleep(limits.QuestionLife - time.Second) })
		h.Ends(succeeded, "folders", "create_folder", `{"path":"in time"}`)

		h.Acts(func(inbox.Question) {})
		id := h.Ends(policy.Expired, "folders", "write_file", newFile).ID
		time.Sleep(24 * time.Hour)
		require.NoFileExists(t, filepath.Join(h.Root, "a.txt"))

		other := h.beside()
		require.Equal(t, inbox.Paused, other.waiting()[0].State)
		require.NoError(t, other.answer(yes(id)))
		require.Equal(t, "a", h.Read("a.txt"))
		require.Empty(t, other.Asked())
		require.Empty(t, h.waiting())
		require.Error(t, h.answer(yes(id)))
	})
}

func TestAnsweringPausedQuestionsGoesOnWithTheTurn(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	id := h.leave(together(mailing("one"), mailing("two"), mailing("three")))
	other := h.beside()
	open := other.waiting()
	require.Len(t, open, 3)
	require.Equal(t, "Do it", open[0].Title)

	require.NoError(t, other.answer(yes(open[0].ID)))
	require.Len(t, s.Calls(), 1)
	require.Len(t, other.waiting(), 2, "the others keep waiting, and so does the model")

	h.model.Script(modeltest.Say("Sent two of them."))
	require.NoError(t, other.answer(yes(open[2].ID), inbox.Answer{ID: open[1].ID}))
	require.Len(t, s.Calls(), 2)
	require.Contains(t, string(s.Calls()[1].Arguments), "three")
	require.Equal(t, all(succeeded, denied, succeeded), h.statuses(id)[3:])
	require.Contains(t, h.lastResult(), "three")
	require.Empty(t, other.Asked())
}

func TestAListIsAnsweredWholeOrNotAtAll(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	h.leave(together(mailing("one"), mailing("two")))
	open := h.waiting()
	require.NoError(t, h.answer(inbox.Answer{ID: open[0].ID}))
	require.Error(t, h.answer(yes(open[1].ID), yes(open[0].ID)))
	require.Empty(t, s.Calls())
	require.Len(t, h.waiting(), 1)
}

func TestAPausedQuestionIsJudgedAnew(t *testing.T) {
	h := start(t)
	h.Write("a.txt", "old\n")
	h.Acts(func(inbox.Question) {})
	pause := func() string {
		h.Frozen = func(inbox.Question) { go func() { assert.NoError(t, h.Close()) }() }
		id := h.Ends(policy.Waiting, "folders", "write_file", newFile).ID
		require.NoError(t, h.Close())
		h = h.beside()
		return id
	}
	id := pause()
	h.Write("a.txt", "the user's own\n")
	require.NoError(t, h.answer(yes(id)))
	require.Equal(t, "the user's own\n", h.Read("a.txt"), "a yes to one change is no yes to another")
	require.Contains(t, h.Asked()[0].Approval.Diff, "-the user's own")

	id = pause()
	h.Write("a.txt", "newer\n")
	q, err := h.OpenQuestion(t.Context(), id)
	require.NoError(t, err)
	require.Contains(t, q.Approval.Diff, "-newer")
	require.ErrorContains(t, h.answer(yes(id)), "has changed", "a yes to the version that was shown before")
	require.NoError(t, h.answer(inbox.Answer{ID: id, Version: q.Version, Choice: inbox.Approve}))
	require.Equal(t, "a", h.Read("a.txt"))

	h.Write("a.txt", "again\n")
	id = pause()
	require.NoError(t, h.SetRootReadOnly(h.Root, true))
	_, err = h.OpenQuestion(t.Context(), id)
	require.ErrorContains(t, err, "withdrawn")
	require.Empty(t, h.waiting())
}

func TestAQuestionGoesWithWhatItBelongsTo(t *testing.T) {
	for name, end := range map[string]func(h *host, conversation string) error{
		"server":       func(h *host, _ string) error { return h.RemoveServer("mail") },
		"conversation": func(h *host, id string) error { return h.DeleteConversation(id) },
		"workspace":    func(h *host, _ string) error { return h.RemoveWorkspace("work") },
		"turn":         func(h *host, id string) error { h.turn(id, "Never mind"); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			home := start(t)
			require.NoError(t, home.AddWorkspace("work"))
			h := open(t, home.Dir, "work")
			s := h.AddMock("mail", send)
			id := h.leave(mailing("one"))
			q := home.waiting()[0]
			require.Equal(t, "work", q.WorkspaceName)
			require.NoError(t, end(h, id))
			require.Empty(t, home.waiting())
			require.Error(t, home.answer(yes(q.ID)))
			require.Empty(t, s.Calls())
		})
	}
}

func TestAnotherProcessAnswersALiveQuestion(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	other := h.beside()
	h.Acts(func(q inbox.Question) {
		assert.Equal(t, inbox.Elsewhere, other.waiting()[0].State)
		assert.NoError(t, other.answer(yes(q.ID)))
	})
	h.Ends(succeeded, "mail", send.Name, letter)
	require.Len(t, s.Calls(), 1)
	asked, err := h.History(store.Filter{Kind: store.KindQuestion})
	require.NoError(t, err)
	require.Contains(t, asked[0].Summary, "a@example.com")
}

func TestWritingToTheDatabaseApprovesNothing(t *testing.T) {
	h := start(t)
	s := h.AddMock("mail", send)
	db, err := sql.Open("sqlite", filepath.Join(h.Dir, "assent.db")+"?_pragma=busy_timeout(10000)")
	require.NoError(t, err)
	defer db.Close()

	// A real yes to another question is the best that someone without the key can have.
	var genuine []byte
	h.Frozen = func(q inbox.Question) {
		h.Says(inbox.Approve)(q)
		assert.NoError(t, db.QueryRow(`SELECT answer FROM questions`).Scan(&genuine))
	}
	h.Ends(succeeded, "mail", send.Name, letter)
	require.NotEmpty(t, genuine)

	for _, forged := range [][]byte{genuine, []byte(`{"answer":"approve"}`), {}} {
		h.Frozen = func(q inbox.Question) {
			_, err := db.Exec(`UPDATE questions SET answer = ?, taken = 1`, forged)
			assert.NoError(t, err)
			assert.Len(t, h.waiting(), 1, "it is still open")
			h.Answering.Go(func() { h.Says(inbox.Deny)(q) })
		}
		h.Ends(denied, "mail", send.Name, letter)
	}
	require.Len(t, s.Calls(), 1)
}

func TestADeniedCallIsNotAskedAboutAgainInItsTurn(t *testing.T) {
	h := start(t)
	h.AddMock("mail", send)
	id := h.conversation()
	require.Equal(t, all(denied, denied, denied, denied), h.turn(id, "Send", mailing("one"), mailing("one"), mailing("two"), mailing("one")))
	require.Len(t, h.Asked(), 2)
	h.Approves()
	require.Equal(t, all(succeeded), h.turn(id, "Yes, send it", mailing("one")))
}

func TestOnlyWhatIsSafeIsTickedBeforehand(t *testing.T) {
	h := start(t)
	h.AddMock("mail", send, mailbox)
	h.ask("Do it for a@example.com", together(modeltest.Use(mailbox.Name, `{}`), mailing("one"), reading(h.Write(".env", "A=1"))))
	var ticked []bool
	asked := h.Asked()
	for _, q := range asked {
		ticked = append(ticked, q.Approval.Ticked)
		require.Equal(t, asked[0].Step, q.Step)
	}
	require.Equal(t, []bool{true, false, false}, ticked)
}

func TestAListOfRowsIsShownAsATable(t *testing.T) {
	h := start(t)
	h.AddMock("sheets",
		mcptest.Tool{Name: "delete_rows", Description: "Delete rows.", Schema: `{"type":"object","additionalProperties":true}`})
	h.Call("sheets", "delete_rows", `{"sheet":"A","rows":[["x",1],["",2,true]],"people":[{"name":"Ann"},{"age":3}],"tags":["a","b"]}`)
	shown := h.Asked()[0].Approval
	require.ElementsMatch(t, []inbox.Table{
		{Name: "rows", Rows: [][]string{{"x", "1", ""}, {`""`, "2", "true"}}},
		{Name: "people", Columns: []string{"name", "age"}, Rows: [][]string{{"Ann", ""}, {"", "3"}}},
	}, shown.Tables)
	require.Len(t, shown.Fields, 3)
}
