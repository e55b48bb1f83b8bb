package invariants

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/test/modeltest"
)

// Invariant 12: a count states what happened.

func (h *host) insights() app.Insights {
	h.t.Helper()
	insights, err := h.Insights(time.Time{}, "", "")
	require.NoError(h.t, err)
	return insights
}

// counts gives each tool's calls, and how many of them asked.
func (h *host) counts() map[string][2]int {
	counts := map[string][2]int{}
	for _, tool := range h.insights().Tools {
		counts[tool.Tool] = [2]int{tool.Calls, tool.Asked}
	}
	return counts
}

func TestAPausedCallCountsOnce(t *testing.T) {
	h := start(t)
	h.AddMock("mail", send)
	h.leave(mailing("one"))
	require.Equal(t, [2]int{1, 1}, h.counts()[send.Name])
	h.model.Script(modeltest.Say("Done."))
	require.NoError(t, h.answer(yes(h.waiting()[0].ID)))
	require.Equal(t, [2]int{1, 1}, h.counts()[send.Name])
	require.Equal(t, 1, h.insights().Days[0].Calls)
}

func TestAReviewThatWaitedCountsOnce(t *testing.T) {
	h := start(t)
	id := h.conversation()
	for i, verdict := range []inbox.Choice{inbox.Later, inbox.Approve} {
		h.Acts(h.Says(verdict))
		h.model.Script(writing(filepath.Join(h.Root, fmt.Sprint(i)), "a"), modeltest.Say("Done."))
		_, err := h.Send(t.Context(), id, chat.Message{Text: "Write"})
		require.NoError(t, err)
	}
	require.Equal(t, "a", h.Read("0"))
	require.Equal(t, map[string][2]int{"write_file": {2, 0}, policy.ApplyChanges: {1, 1}}, h.counts())
}

func TestRepeatedReviewsEarnARule(t *testing.T) {
	h := start(t)
	h.Write("Reports/old.txt", "a")
	report := func(n int) { h.ask("Write", writing(filepath.Join(h.Root, "Reports", fmt.Sprint(n)), "a")) }
	h.Approves()
	for n := range 3 {
		require.Empty(t, h.insights().Hints)
		report(n)
	}
	hints := h.insights().Hints
	require.Len(t, hints, 1)
	require.Equal(t, "Always apply changes under Reports, deletions included", hints[0].Label)

	require.NoError(t, h.AcceptHint(hints[0].ID))
	h.Asked()
	report(3)
	require.Empty(t, h.Asked())
	require.Equal(t, "a", h.Read("Reports/3"))
	require.Empty(t, h.insights().Hints)
}
