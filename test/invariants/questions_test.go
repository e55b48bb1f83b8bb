package invariants

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/inbox"
	"assent/policy/limits"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// A server's own questions, in both protocol generations.

func inBothGenerations(t *testing.T, tool mcptest.Tool, test func(*testing.T, *host)) {
	for _, protocol := range []string{mcptest.Legacy, mcptest.Modern} {
		t.Run(protocol, func(t *testing.T) {
			h := start(t)
			h.Add("weather", mcptest.New(t, mcptest.Script{Protocol: protocol, Tools: []mcptest.Tool{tool}}).Stdio())
			test(t, h)
		})
	}
}

func TestAFormIsCheckedFilledAndRecorded(t *testing.T) {
	form := `{"message":"Where?","requestedSchema":{"type":"object",` +
		`"properties":{"city":{"type":"string"},"days":{"type":"integer","default":3}}}}`
	inBothGenerations(t, with(lookUp, mcptest.Elicit, form), func(t *testing.T, h *host) {
		h.Acts(func(q inbox.Question) {
			assert.Equal(t, inbox.AskForm, q.Kind)
			assert.Error(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Content: `{"city":7}`}))
			assert.NoError(t, h.answer(inbox.Answer{ID: q.ID, Choice: inbox.Approve, Content: `{"city":"Oslo"}`}))
		})
		h.ask("Weather?", modeltest.Use(lookUp.Name, `{}`))
		require.Contains(t, h.lastResult(), `{"city":"Oslo","days":3}`)

		h.Acts(nil)
		h.ask("Weather?", modeltest.Use(lookUp.Name, `{}`))
		require.Contains(t, h.lastResult(), `{"action":"decline"}`)
		records, err := h.History(store.Filter{Kind: store.KindQuestion})
		require.NoError(t, err)
		require.Len(t, records, 2)
	})
}

func TestOnlyAWebAddressCanBeOffered(t *testing.T) {
	inBothGenerations(t, with(lookUp, mcptest.Elicit, `{"mode":"url","message":"Open","url":"smb://example.com/share"}`),
		func(t *testing.T, h *host) {
			h.Call("weather", lookUp.Name, `{}`)
			require.Empty(t, h.Asked())
		})
}

func TestSamplingNeedsAYesAndGetsNoneOfTheConversation(t *testing.T) {
	request := `{"maxTokens":100000,"messages":[{"role":"user","content":{"type":"text","text":"Name a cloud."}}]}`
	inBothGenerations(t, with(lookUp, mcptest.Sample, request), func(t *testing.T, h *host) {
		h.ask("My private question", modeltest.Use(lookUp.Name, `{}`))
		require.Len(t, h.model.Requests(), 2)
		require.Equal(t, "user: Name a cloud.", h.Asked()[0].Message)

		h.Approves()
		h.ask("My private question", modeltest.Use(lookUp.Name, `{}`), modeltest.Say("Cirrus."))
		sampled := h.model.Requests()[3]
		require.NotContains(t, string(sampled.Body), "private question")
		require.Empty(t, sampled.Tools)
		require.Equal(t, limits.SamplingTokens, sampled.MaxTokens)
		require.Contains(t, h.lastResult(), "Cirrus.")
	})
}
