package chat_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

var refusal = modeltest.Step{Status: http.StatusUnauthorized, Body: `{"error":"bad key"}`}

func (h *host) regenerate(steps ...modeltest.Step) chat.End {
	h.Helper()
	h.mock.Script(steps...)
	end, err := h.Regenerate(h.Context(), h.id, h.update)
	require.NoError(h, err)
	return end
}

// course returns the messages on show, each of the user's with its version.
func (h *host) course() (lines []string) {
	h.Helper()
	for _, item := range h.items() {
		if item.Versions > 0 {
			lines = append(lines, fmt.Sprintf("%s %d/%d", item.Text, item.Version, item.Versions))
		} else if item.Text != "" {
			lines = append(lines, item.Text)
		}
	}
	return lines
}

func TestVersionsCanBeSteppedThrough(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("One", say("1"))
	h.say("Two", say("2"))
	h.regenerate(say("2 again"))
	h.send(t.Context(), chat.Message{Text: "Un", Replaces: 1}, say("I"))
	assert.Equal(t, []string{"Un 2/2", "I"}, h.course())

	h.restart()
	require.NoError(t, h.ShowVersion(h.id, 1, 1))
	assert.Equal(t, []string{"One 1/2", "1", "Two 2/2", "2 again"}, h.course())
	require.NoError(t, h.ShowVersion(h.id, h.items()[3].Seq, 1))
	h.say("Three", say("3"))
	assert.Equal(t, []string{"One", "Two", "Three"}, h.mock.Last().Texts("user"))
	assert.Equal(t, []string{"1", "2"}, h.mock.Last().Texts("assistant"))

	h.send(t.Context(), chat.Message{Text: "Eins", Replaces: 1}, say("i"))
	assert.Equal(t, []string{"Eins 3/3", "i"}, h.course())
	require.ErrorContains(t, h.ShowVersion(h.id, 1, 4), "no version 4")
	require.ErrorContains(t, h.ShowVersion(h.id, 2, 1), "no longer there")
	require.NoError(t, h.ShowVersion(h.id, 1, 1))
	assert.Equal(t, []string{"One 1/3", "1", "Two 1/2", "2", "Three", "3"}, h.course())
}

func TestTheOldAnswerStaysIfTheModelFails(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("One", say("1"))
	assert.True(t, h.regenerate(refusal).Restored)
	assert.Equal(t, []string{"One", "1"}, h.course())
	assert.Equal(t, chat.UpdateReload, h.updates[len(h.updates)-1].Kind)

	assert.True(t, h.send(t.Context(), chat.Message{Text: "Un", Replaces: 1}, refusal).Restored)
	assert.Equal(t, []string{"One 1/2", "1"}, h.course())
	require.NoError(t, h.ShowVersion(h.id, 1, 2))
	h.goOn(say("I"))
	assert.Equal(t, []string{"Un 2/2", "I"}, h.course(), "what was typed is kept")

	assert.False(t, h.regenerate(h.read("a.txt"), refusal).Restored, "a version that made a call stays in sight")
	assert.Equal(t, []string{"Un 3/3"}, h.course())
}

func TestTheAnswerToAQueuedMessageCanBeRegenerated(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("One", while(func() { h.queue(t.Context(), "In French") }, say("1")), say("Un"))
	h.regenerate(say("Une"))
	assert.Equal(t, []string{"One", "1", "In French 2/2", "Une"}, h.course())
	assert.Equal(t, []string{"One", "In French"}, h.mock.Last().Texts("user"))
}

func TestWhatOneVersionDidIsKnownInTheOthers(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("Go", say("Shall I?"))
	h.verdict = inbox.Grant
	h.regenerate(h.save("a.txt", "x"), say("Done."))
	require.Equal(t, 1, h.asked)

	for _, number := range []int{1, 2, 1} {
		require.NoError(t, h.ShowVersion(h.id, 1, number))
	}
	h.verdict = inbox.Deny
	h.regenerate(h.save("b.txt", "x"), say("Not done."))
	assert.Equal(t, 2, h.asked, "the grant does not cover doing it again")
	assert.Contains(t, h.mock.Last().Texts("user")[0], "a.txt")
}

func TestACallThatACrashLeftWithoutAResultIsKnownInOtherVersions(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.class = policy.ExternalCommunication
	h.addServer("mail", mcptest.Script{Tools: []mcptest.Tool{{Name: "send_mail"}}})
	h.say("Go", say("Shall I?"))
	h.regenerate(use("send_mail", `{}`), say("Sent."))
	require.NoError(t, h.store.SwitchVersion(h.id, store.VersionSwitch{From: h.items()[1].Seq + 1}))

	require.NoError(t, h.ShowVersion(h.id, 1, 1))
	h.say("Yes", say("It has gone already."))
	assert.Contains(t, h.mock.Last().Texts("user")[0], "send_mail")
}

func TestAVersionCannotBeSwitchedDuringATurn(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("Go", say("1"))
	h.regenerate(modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		assert.ErrorIs(t, h.ShowVersion(h.id, 1, 1), store.ErrBusy)
		return say("2")
	}})
	assert.Equal(t, []string{"Go 2/2", "2"}, h.course())
}

func TestAnEditCanRemoveAttachments(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	files := []chat.Attachment{{Path: h.write("fruit.txt", "apples")}, {Path: h.write("payroll.txt", "salaries")}}
	h.send(t.Context(), chat.Message{Text: "Look", Attachments: files}, say("1"))
	found, err := h.store.Search(store.DefaultWorkspace, "payroll.txt", 0)
	require.NoError(t, err)
	assert.Len(t, found, 1, "an attachment is found by its name")

	_, err = h.Send(t.Context(), h.id, chat.Message{Replaces: 1, Removes: []int{0, 1}}, h.update)
	require.ErrorContains(t, err, "empty")
	h.send(t.Context(), chat.Message{Replaces: 1, Removes: []int{1}}, say("2"))
	assert.Equal(t, []string{"fruit.txt"}, h.items()[0].Attachments)
	assert.Contains(t, string(h.mock.Last().Body), "apples")
	assert.NotContains(t, string(h.mock.Last().Body), "salaries")
}

func TestARefusedPictureLeavesOneLastingNotice(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	noPictures := modeltest.Step{Status: http.StatusBadRequest, Body: `{"error":"this model does not support image input"}`}
	h.send(t.Context(), chat.Message{Text: "Look", Attachments: []chat.Attachment{pasted("cat.png", png)}}, noPictures, say("1"))
	h.say("Again", noPictures, say("2"))
	h.restart()
	notice := `The model mock does not take pictures, so it has not seen "cat.png".`
	assert.Equal(t, []string{"Look", notice, "1", "Again", "2"}, h.course())
	assert.Equal(t, h.items(), h.shown())
	assert.NotContains(t, string(h.mock.Last().Body), "has not seen")
}

func TestAStreamingAnswerIsStoredAsItComes(t *testing.T) {
	h := newHost(t, modeltest.Start(t, modeltest.Step{Text: "Once", End: modeltest.Hang}))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := h.Send(ctx, h.id, chat.Message{Text: "Go"}, h.update)
		ended <- err
	}()
	assert.Eventually(t, func() bool {
		messages, _ := h.store.Messages(h.id, 0, 0)
		return len(messages) == 2 && messages[1].Text == "Once"
	}, time.Minute, 50*time.Millisecond)
	assert.Equal(t, []string{"user: Go", "assistant: Once"}, h.outline())
	stop()
	require.NoError(t, <-ended)
	assert.Equal(t, []string{"user: Go", "assistant: Once", "stopped"}, h.outline())
	assert.False(t, h.items()[1].Partial)
}
