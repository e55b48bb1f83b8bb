package chat_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/store"
	"assent/test/modeltest"
)

// queue sends a message during the running turn, and returns once it is in the queue.
func (h *host) queue(ctx context.Context, text string) <-chan chat.QueueOutcome {
	delivered := make(chan chat.QueueOutcome, 1)
	go func() {
		delivery, err := h.Queue(ctx, h.id, chat.Message{Text: text})
		assert.NoError(h, err)
		delivered <- delivery
	}()
	for !h.HasQueued(h.id) {
		runtime.Gosched()
	}
	return delivered
}

// while is a step during which something else happens.
func while(happen func(), step modeltest.Step) modeltest.Step {
	return modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
		happen()
		return step
	}}
}

func TestAMessageDuringATurnSteersItsNextStep(t *testing.T) {
	for _, api := range []string{"chat", "responses", "anthropic"} {
		t.Run(api, func(t *testing.T) {
			h := newHost(t, modeltest.StartAs(t, modeltest.Options{API: api}))
			var first, second <-chan chat.QueueOutcome
			write := use("write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, h.path("a.txt")))
			h.say("Write it",
				while(func() { first = h.queue(t.Context(), "In French") }, write),
				while(func() { second = h.queue(t.Context(), "And thank you") }, say("Voilà.")), say("De rien."))
			assert.Equal(t, chat.Taken, <-first)
			assert.Equal(t, chat.Taken, <-second)
			assert.Equal(t, []string{"Write it", "In French"}, h.mock.Requests()[1].Texts("user"))
			assert.Equal(t, []string{
				"user: Write it", "write_file succeeded", "user: In French", "assistant: Voilà.", "user: And thank you", "assistant: De rien.",
				"apply_changes succeeded", "finished",
			}, h.outline())
			assert.Equal(t, 1, h.asked, "the whole task takes one review")
		})
	}
}

func TestAMessageThatIsNotTakenComesBack(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	delivery, err := h.Queue(t.Context(), h.id, chat.Message{Text: "Nothing runs"})
	require.NoError(t, err)
	assert.Equal(t, chat.Returned, delivery)

	h.say("Go", while(func() {
		ctx, withdraw := context.WithCancel(t.Context())
		delivered := h.queue(ctx, "Withdrawn")
		withdraw()
		assert.Equal(t, chat.Returned, <-delivered)
	}, say("Done.")))

	var delivered <-chan chat.QueueOutcome
	ctx, stop := context.WithCancel(t.Context())
	h.send(ctx, chat.Message{Text: "Again"}, while(func() {
		delivered = h.queue(t.Context(), "Stopped")
		stop()
	}, modeltest.Step{End: modeltest.Hang}))
	assert.Equal(t, chat.Returned, <-delivered)

	var late <-chan chat.QueueOutcome
	h.onUpdate = func(u chat.Update) {
		if u.Item != nil && u.Item.Call != nil && u.Item.Call.Tool == "apply_changes" && late == nil {
			late = h.queue(t.Context(), "During the review")
		}
	}
	h.say("Write", use("write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, h.path("a.txt"))), say("Done."))
	assert.Equal(t, chat.Late, <-late)
	assert.NotRegexp(t, "Withdrawn|Stopped|During", strings.Join(h.outline(), "\n"))
}

func TestASummaryKeepsTheChecklistAndAllThatTheUserAsked(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.model.Context = 8000
	reads := h.contracts(14, 100)
	h.endless(func(_ int, r modeltest.Request) modeltest.Step {
		switch {
		case len(r.Tools) == 0:
			return say("So far, reads.")
		case len(r.Messages) == 1:
			h.queue(t.Context(), "In French")
			return together(use("checklist", `{"items":[{"text":"Find\nthem","done":true},{"text":"Read them"}]}`),
				use("checklist", `{"items":[{"text":" "}]}`))
		case len(reads) == 0:
			return say("Done.")
		}
		read := reads[0]
		read.Text, reads = strings.Repeat("Noted. ", 400), reads[1:]
		return read
	})
	h.say("Read them")
	assert.Contains(t, h.mock.Requests()[1].Results()[1], "not changed")
	assert.Equal(t, []chat.ChecklistItem{{Text: "Find them", Done: true}, {Text: "Read them"}}, h.items()[1].Checklist)
	assert.Equal(t, h.items(), h.shown())
	asked := h.mock.Last().Texts("user")
	assert.Regexp(t, `(?s)So far, reads.\s+The checklist:\n- \[x\] Find them\n- \[ \] Read them\n.*Read them$`, asked[0])
	assert.Equal(t, "In French", asked[1])
}

func TestConversationsAreMarkedRunningOrPaused(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	mark := func() chat.Mark {
		marks, err := h.Marks(store.DefaultWorkspace, nil)
		assert.NoError(t, err)
		return marks[h.id]
	}
	assert.Empty(t, mark())
	read := while(func() { assert.Equal(t, chat.Running, mark(), "as another process sees it") }, h.contracts(1, 10)[0])
	h.send(t.Context(), chat.Message{Text: "Go", Options: chat.Options{MaxSteps: 1}}, read)
	assert.Equal(t, chat.Paused, mark())
	h.goOn(say("Done."))
	assert.Empty(t, mark())
	require.NoError(t, h.store.SwitchVersion(h.id, store.VersionSwitch{From: 2}))
	assert.Equal(t, chat.Paused, mark(), "as a kill leaves it")
}

func TestAQueuedMessageOutlivesARegenerationThatFails(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.say("One", say("1"))
	var delivered <-chan chat.QueueOutcome
	h.onUpdate = func(u chat.Update) {
		if u.Kind == chat.UpdateTruncate {
			delivered = h.queue(t.Context(), "In French")
		}
	}
	assert.True(t, h.regenerate(refusal).Restored)
	require.Equal(t, chat.Taken, <-delivered)
	require.NoError(t, h.ShowVersion(h.id, 1, 2))
	assert.Equal(t, []string{"One 2/2", "In French"}, h.course())
}
