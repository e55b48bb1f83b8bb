package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/store/storetest"
)

func keepFiles(store.Deletion) error { return nil }

func finishDeletions(tb testing.TB, s *store.Store) {
	tb.Helper()
	require.NoError(tb, s.FinishDeletions(tb.Context(), keepFiles))
}

// longConversation has a reply, a call and a result in each step, all about a xylophonist.
func longConversation(tb testing.TB, s *store.Store, workspace string, steps int) string {
	tb.Helper()
	id, random := converse(tb, s, workspace), rand.New(rand.NewPCG(1, 2))
	for i := range int64(steps) {
		text := "xylophonist"
		for range 40 {
			text += fmt.Sprint(" word", random.IntN(5000))
		}
		r := call("send")
		r.Workspace, r.Conversation, r.Arguments = workspace, id, text
		r = run(tb, s, r)
		body := []byte(strings.Repeat(text, 10))
		s.PutResult(r.ID, id, string(body))
		s.AppendMessage(id, store.Message{Seq: 2*i + 1, Text: text, Body: []byte(text)})
		s.AppendMessage(id, store.Message{Seq: 2*i + 2, Body: body})
	}
	require.NotEmpty(tb, must(s.Search(workspace, "xylophonist", 0))(tb))
	return id
}

// requireUnseen checks that no read shows anything of a conversation.
func requireUnseen(tb testing.TB, s *store.Store, workspace, id string) {
	tb.Helper()
	_, err := s.Conversation(id)
	require.ErrorIs(tb, err, store.ErrNotFound)
	require.Empty(tb, must(s.Messages(id, 0, 0))(tb))
	require.Empty(tb, must(s.Search(workspace, "xylophonist", 0))(tb))
	for r, err := range s.Records(store.Filter{Conversation: id}) {
		require.True(tb, must(r, err)(tb).Erased)
		require.Empty(tb, r.Arguments)
		require.ErrorIs(tb, errorOf(s.Proposal(r.ID)), store.ErrNotFound)
		require.ErrorIs(tb, errorOf(s.Result(r.ID)), store.ErrNotFound)
	}
	requireIntact(tb, s)
}

func TestAnInterruptedDeletionShowsNothingAndIsFinishedLater(t *testing.T) {
	for name, remove := range map[string]func(s *store.Store, conversation string) error{
		"conversation": (*store.Store).DeleteConversation,
		"workspace":    func(s *store.Store, _ string) error { return s.RemoveWorkspace("w", change) },
	} {
		t.Run(name, func(t *testing.T) {
			s := storetest.Open(t)
			must(s.AddWorkspace(store.Workspace{ID: "w", Name: "work"}, change))(t)
			id := longConversation(t, s, "w", 70)
			require.NoError(t, remove(s, id))
			ctx, stop := context.WithCancel(t.Context())
			require.ErrorIs(t, s.FinishDeletions(ctx, func(store.Deletion) error { stop(); return nil }), context.Canceled)
			require.NoError(t, s.Close())

			s = storetest.OpenDir(t, s.Dir())
			requireUnseen(t, s, "w", id)
			kept := converse(t, s, home, "stays here")
			require.ErrorIs(t, s.FinishDeletions(t.Context(), func(store.Deletion) error { return assert.AnError }), assert.AnError)
			assert.NotContains(t, onDisk(t, s.Dir()), "ylophonist")
			var told []string
			for range 2 {
				require.NoError(t, s.FinishDeletions(t.Context(), func(d store.Deletion) error {
					told = append(told, d.Conversations...)
					return nil
				}))
			}
			assert.Equal(t, []string{id}, told)
			requireUnseen(t, s, "w", id)
			assert.Equal(t, kept, must(s.Search(home, "stays", 0))(t)[0].Conversation)
			execute(t, s.Dir(), `INSERT INTO message_search (message_search) VALUES ('integrity-check');
				INSERT INTO record_search (record_search) VALUES ('integrity-check')`)
		})
	}
}

func TestRetentionFollowsItsSettingAndARecordFromAWrongClock(t *testing.T) {
	s := storetest.Open(t)
	aged := func(days int) string {
		r := call("send")
		r.Time = time.Now().AddDate(0, 0, -days)
		return run(t, s, r).ID
	}
	all := []string{aged(40), aged(-400), aged(35), aged(10), aged(0)}
	erasedWith := func(days string) (erased []bool) {
		require.NoError(t, s.SetPreference(store.RetentionSetting, days))
		require.NoError(t, s.ApplyRetention(t.Context()))
		for _, id := range all {
			erased = append(erased, must(s.Get(id))(t).Erased)
		}
		return erased
	}
	assert.NotContains(t, erasedWith("0"), true)
	assert.NotContains(t, erasedWith("9223372036854775807"), true)
	assert.Equal(t, []bool{true, false, true, false, false}, erasedWith("30"))
	all = append(all, aged(50))
	assert.Equal(t, []bool{true, false, true, true, false, true}, erasedWith("7"))
	requireIntact(t, s)
}

// BenchmarkDeleteConversation also reports the longest that another process's call waited meanwhile.
func BenchmarkDeleteConversation(b *testing.B) {
	var longest time.Duration
	for b.Loop() {
		b.StopTimer()
		s := storetest.Open(b)
		id, other := longConversation(b, s, home, 4000), storetest.OpenDir(b, s.Dir())
		b.StartTimer()
		require.NoError(b, s.DeleteConversation(id))
		done := make(chan error, 1)
		go func() { done <- s.FinishDeletions(b.Context(), keepFiles) }()
		for len(done) == 0 {
			began := time.Now()
			run(b, other, call("send"))
			longest = max(longest, time.Since(began))
			time.Sleep(50 * time.Millisecond)
		}
		require.NoError(b, <-done)
	}
	b.ReportMetric(float64(longest.Milliseconds()), "longest-wait-ms")
}
