package store_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

func TestACallIsOneRecord(t *testing.T) {
	s := storetest.Open(t)
	r := begin(t, s, call("send"))
	assert.Equal(t, r, must(storetest.OpenDir(t, s.Dir()).Get(r.ID))(t), "a live owner's call reads as running")
	assert.Equal(t, policy.Running, r.Status)

	r.Outcome = store.Outcome{Status: policy.Succeeded, Result: "bytes \x00 and \xff survive", RunMS: 0.25}
	s.Finish(r.ID, r.Outcome)
	s.Finish(r.ID, store.Outcome{Status: policy.Failed})
	assert.Equal(t, []store.Record{r}, must(s.List(store.Filter{}))(t))
	assert.Contains(t, string(must(s.Proposal(r.ID))(t)), "proposed-4711")
	assert.NotContains(t, onDisk(t, s.Dir()), "proposed-4711")
	_, err := s.Intent(r, nil, must(s.Generation())(t))
	require.ErrorIs(t, err, store.ErrExists)
	requireIntact(t, s)
}

func TestAnUnknownCallStaysOpenUntilResolved(t *testing.T) {
	first := storetest.Open(t)
	second := storetest.OpenDir(t, first.Dir())
	read := call("look")
	read.Class, read.Effect = policy.ReadOnly, false
	sent, looked := begin(t, first, call("send")), begin(t, first, read)
	unresolved := func(workspace string) []string {
		return ids(must(second.Unresolved(workspace, "m1", "send", sent.Identity))(t))
	}
	assert.Empty(t, unresolved(home))

	require.NoError(t, first.Close())
	assert.Equal(t, []string{sent.ID}, unresolved(home))
	assert.Empty(t, unresolved("another"))
	assert.Equal(t, 1, must(second.CountUnresolved(home))(t))
	assert.Equal(t, policy.Failed, must(second.Get(looked.ID))(t).Status)

	require.ErrorContains(t, second.Resolve(looked.ID, store.Happened), "already settled")
	require.NoError(t, second.Resolve(sent.ID, store.NotHappened))
	require.ErrorContains(t, second.Resolve(sent.ID, store.Happened), "already settled")
	assert.Empty(t, unresolved(home))
	requireIntact(t, second)
}

func TestTakingADeadOwnersPlaceSettlesItsCalls(t *testing.T) {
	first := storetest.Open(t)
	second := storetest.OpenDir(t, first.Dir())
	orphan := begin(t, first, call("send"))
	require.NoError(t, first.Close())
	own := begin(t, second, call("send"))
	assert.Equal(t, policy.Unknown, must(second.Get(orphan.ID))(t).Status)
	assert.Equal(t, policy.Running, must(second.Get(own.ID))(t).Status)
}

func TestFilters(t *testing.T) {
	s := storetest.Open(t)
	day := func(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }
	add := func(r store.Record) { must(s.Append(r, nil))(t) }
	add(store.Record{ID: "a", Time: day(3), Workspace: home, Conversation: "c", Server: "mail",
		Tool: "send", Summary: "Invoice for the café", Outcome: store.Outcome{Status: policy.Denied}})
	add(store.Record{ID: "b", Time: day(1), Workspace: "work", Server: "Mail", Tool: "send_all", Summary: "Invoices"})
	add(store.Record{ID: "c", Time: day(2), Kind: store.KindSetting, Summary: "Added a model"})
	begin(t, s, store.Record{ID: "d", Time: day(4), Workspace: home, Server: "mail", Tool: "list", Summary: "Find the invoice"})

	for _, c := range []struct {
		filter store.Filter
		want   string
	}{
		{store.Filter{}, "dcba"},
		{store.Filter{Workspace: home}, "dca"},
		{store.Filter{Workspace: home, Before: 4, Limit: 1}, "c"},
		{store.Filter{Conversation: "c"}, "a"},
		{store.Filter{Kind: store.KindSetting}, "c"},
		{store.Filter{Server: "mail"}, "da"},
		{store.Filter{Tool: "send"}, "a"},
		{store.Filter{Status: policy.Running}, "d"},
		{store.Filter{Status: policy.Denied, Server: "Mail"}, ""},
		{store.Filter{Text: "INVOI"}, "dba"},
		{store.Filter{Text: "cafe invoice"}, "a"},
		{store.Filter{Text: `" OR * NEAR(`}, ""},
		{store.Filter{Since: day(2), Until: day(4)}, "ca"},
		{store.Filter{Until: day(2), Kind: store.KindCall}, "b"},
		{store.Filter{Since: day(9)}, ""},
	} {
		assert.Equal(t, c.want, strings.Join(ids(must(s.List(c.filter))(t)), ""), "%+v", c.filter)
		reversed := ""
		for r, err := range s.Records(c.filter) {
			reversed = must(r, err)(t).ID + reversed
		}
		assert.Equal(t, c.want, reversed, "%+v", c.filter)
	}
}

func TestExportsKeepTextAsText(t *testing.T) {
	s := storetest.Open(t)
	summaries := []string{"=1+1", "\t@SUM(A1)", "-2", "plain, \"quoted\"\nlines"}
	for _, summary := range summaries {
		must(s.Append(store.Record{Summary: summary}, []byte("proposed")))(t)
	}
	var out bytes.Buffer
	require.NoError(t, s.Export(&out, store.CSV, store.Filter{}))
	rows := must(csv.NewReader(&out).ReadAll())(t)
	for i, want := range []string{"summary", "'=1+1", "'\t@SUM(A1)", "'-2", summaries[3]} {
		assert.Equal(t, want, rows[i][8])
	}

	require.NoError(t, s.Export(&out, store.JSONLines, store.Filter{}))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	require.Len(t, lines, len(summaries))
	for i, line := range lines {
		var r store.Record
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		assert.Equal(t, summaries[i], r.Summary)
	}
}

func TestRetentionErasesContentAndKeepsTheChain(t *testing.T) {
	s := storetest.Open(t)
	old := call("send")
	old.Time, old.Summary = time.Now().AddDate(0, 0, -40), "Tell xylophonist."
	old = run(t, s, old)
	s.PutResult(old.ID, "", "xylophonist")
	recent := run(t, s, call("send"))
	checkpoint := must(s.Checkpoint())(t)
	require.Len(t, must(s.List(store.Filter{Text: "xylophonist"}))(t), 1)

	cutoff := time.Now().AddDate(0, 0, -30)
	assert.Equal(t, 1, must(s.EraseBefore(t.Context(), cutoff))(t))
	assert.Zero(t, must(s.EraseBefore(t.Context(), cutoff))(t))

	got := must(s.List(store.Filter{Tool: "send"}))(t)
	require.Equal(t, []string{recent.ID, old.ID}, ids(got))
	assert.False(t, got[0].Erased)
	assert.True(t, got[1].Erased)
	assert.Equal(t, policy.Succeeded, got[1].Status)
	_, err := s.Proposal(old.ID)
	require.ErrorIs(t, err, store.ErrNotFound)
	assert.Len(t, must(s.List(store.Filter{Kind: store.KindErase}))(t), 1)
	assert.Equal(t, store.Intact, must(s.Verify(checkpoint))(t).Integrity)
	assert.NotContains(t, onDisk(t, s.Dir()), "ylophonist")
}

func TestStats(t *testing.T) {
	s := storetest.Open(t)
	now := time.Now()
	for ms := 1; ms <= 20; ms++ {
		must(s.Append(store.Record{
			Time: now, Workspace: home, Server: "mail", Tool: "list", Outcome: store.Outcome{Status: policy.Succeeded, RunMS: float64(ms)},
		}, nil))(t)
	}
	for _, status := range []policy.Status{policy.Denied, policy.Failed} {
		r := call("send")
		r.Time, r.Status = now.AddDate(0, 0, -2), status
		must(s.Append(r, nil))(t)
	}
	c := must(s.CreateConversation(store.Conversation{Workspace: home}))(t)
	for _, turn := range []string{"one", "one", "two"} {
		s.AddUsage(c.ID, turn, store.Usage{Input: 10, Output: 2, Cached: 1, Definitions: 4})
	}

	total, err := s.Usage(c.ID)
	require.NoError(t, err)
	assert.Equal(t, store.Usage{Input: 30, Output: 6, Cached: 3, Definitions: 12}, total)
	stats := must(s.Stats(home, time.Time{}, "", ""))(t)
	assert.Equal(t, []store.ToolStats{
		{Server: "mail", Tool: "list", CallStats: store.CallStats{Calls: 20, MedianMS: 10, P95MS: 19}},
		{Server: "mail", Tool: "send", CallStats: store.CallStats{Calls: 2, Asked: 2, Denied: 1, Errors: 1}},
	}, stats.Tools)
	assert.Equal(t, total, stats.Days[len(stats.Days)-1].Usage)
	assert.Len(t, must(s.Stats(home, now.Add(-time.Hour), "", ""))(t).Tools, 1)
	assert.Empty(t, must(s.Stats("another", time.Time{}, "", ""))(t).Days)
	for only, want := range map[[2]string]int{{"mail", ""}: 22, {"mail", "send"}: 2, {"other", "send"}: 0} {
		calls := 0
		for _, day := range must(s.Stats(home, time.Time{}, only[0], only[1]))(t).Days {
			calls += day.Calls
		}
		assert.Equal(t, want, calls, only)
	}
}
