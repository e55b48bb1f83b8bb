package chat_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"assent/mcphost/chat"
	"assent/store"
	"assent/test/modeltest"

	"github.com/stretchr/testify/require"
)

// repeatTurn gives a new conversation about so many messages, as copies of one real turn with a call.
func (h *host) repeatTurn(messages int) {
	h.write("a.txt", strings.Repeat("apples ", 500))
	h.say("Go", h.read("a.txt"), say(strings.Repeat("Done. ", 200)))
	turn, err := h.store.Messages(h.id, 0, 0)
	require.NoError(h, err)
	for i := range messages / len(turn) * len(turn) {
		m := turn[i%len(turn)]
		m.Seq = int64(i + 1)
		h.store.AppendMessage(h.id, m)
		if i%len(turn) == 0 {
			h.store.AddUsage(h.id, fmt.Sprint(i), store.Usage{Input: 1000})
		}
	}
	require.NoError(h, h.store.Flush())
}

// chatter makes the model answer every request with a few words.
func (h *host) chatter() {
	var step modeltest.Step
	step.Func = func(modeltest.Request) modeltest.Step {
		h.mock.Script(step)
		return say("In short, apples.")
	}
	h.mock.Script(step)
}

// undone sends a message and then removes its turn, outside the timing.
func (h *host) undone(b *testing.B, steps ...modeltest.Step) {
	h.updates = nil
	h.say("Once more", steps...)
	b.StopTimer()
	require.NoError(b, h.store.SwitchVersion(h.id, store.VersionSwitch{From: h.updates[0].Item.Seq}))
	b.StartTimer()
}

func bySize(b *testing.B, usual int, run func(*testing.B, *host)) {
	for _, messages := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(messages, " messages"), func(b *testing.B) {
			h := newHost(b, modeltest.Start(b))
			h.repeatTurn(messages)
			run(b, h)
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	bySize(b, 5000, func(b *testing.B, h *host) {
		for b.Loop() {
			_, err := h.Transcript(h.id, 0)
			require.NoError(b, err)
		}
	})
}

func BenchmarkExport(b *testing.B) {
	bySize(b, 500, func(b *testing.B, h *host) {
		for b.Loop() {
			require.NoError(b, h.Export(io.Discard, h.id, chat.Markdown))
		}
	})
}

// BenchmarkCompaction summarises the whole conversation. The mock model's time is included.
func BenchmarkCompaction(b *testing.B) {
	bySize(b, 500, func(b *testing.B, h *host) {
		h.chatter()
		h.model.Context = 32_000
		for b.Loop() {
			h.undone(b)
		}
		require.True(b, slices.ContainsFunc(h.shown(), func(item chat.Item) bool { return item.Kind == chat.ItemCompaction }))
	})
}

// BenchmarkTurn is a turn with one call, in a conversation that has been compacted. The mock model's time is included.
func BenchmarkTurn(b *testing.B) {
	bySize(b, 500, func(b *testing.B, h *host) {
		h.chatter()
		h.model.Context = 32_000
		h.say("Make room")
		h.mock = modeltest.Start(b)
		h.model.URL = h.mock.URL
		for b.Loop() {
			h.undone(b, h.read("a.txt"), say("Done."))
		}
	})
}
