package chat_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// endless makes the model answer each request with the step for its number, counting from zero.
func (h *host) endless(next func(n int, r modeltest.Request) modeltest.Step) {
	var step modeltest.Step
	n := -1
	step.Func = func(r modeltest.Request) modeltest.Step {
		h.mock.Script(step)
		n++
		return next(n, r)
	}
	h.mock.Script(step)
}

// search is a small call that differs for each number.
func search(n int, _ modeltest.Request) modeltest.Step {
	return modeltest.Use("search_files", fmt.Sprintf(`{"text":"word%d"}`, n))
}

func TestATurnPausesAtItsTokensAndContinuesWithAsManyAgain(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.endless(search)
	require.NoError(t, h.store.SetBudget(store.Budget{Tokens: 20_000}))
	end := h.send(t.Context(), chat.Message{Text: "Go"})
	require.Equal(t, chat.OverBudget, end.Reason, end.Problem)
	assert.Equal(t, "This turn has used its budget of 20,000 tokens.", end.Problem.Cause)
	assert.Equal(t, end.Usage.Input+end.Usage.Output, end.Spending.Used.Tokens)
	assert.GreaterOrEqual(t, end.Spending.Used.Tokens, 20_000)
	assert.Less(t, end.Spending.Used.Tokens-len(h.mock.Last().Body)/4-modeltest.OutputTokens, 20_000, "it overruns by one step at most")

	end, err := h.Continue(t.Context(), h.id, chat.Options{Budget: store.Budget{Tokens: 1}}, h.update)
	require.NoError(t, err)
	assert.Equal(t, chat.OverBudget, end.Reason)
	assert.Equal(t, modeltest.OutputTokens, end.Usage.Output, "the turn's own budget comes before the profile's")
}

func TestCostIsLimitedOnlyWherePricesAreKnown(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.endless(search)
	message := chat.Message{Text: "Go", Options: chat.Options{Budget: store.Budget{Dollars: 0.05}}}
	end := h.send(t.Context(), message)
	assert.Equal(t, chat.Failed, end.Reason)
	assert.Contains(t, end.Problem.Cause, "prices of the model mock are not known")
	assert.Empty(t, h.mock.Requests())

	h.model.Price = store.Price{Input: 3, Output: 15}
	end = h.send(t.Context(), message)
	require.Equal(t, chat.OverBudget, end.Reason, end.Problem)
	assert.Contains(t, end.Problem.Cause, "$0.05")
	assert.InDelta(t, float64(end.Usage.Input*3+end.Usage.Output*15)/1e6, end.Spending.Used.Dollars, 1e-9)
}

func TestRepliesWithoutACountStillUseTheBudget(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.endless(func(n int, _ modeltest.Request) modeltest.Step {
		call := fmt.Sprintf(`{"index":0,"id":"c%d","function":{"name":"folders__search_files","arguments":"{\"text\":\"w%[1]d\"}"}}`, n)
		return modeltest.Step{Events: []string{`{"choices":[{"delta":{"tool_calls":[` + call + `]},"finish_reason":"tool_calls"}]}`, "[DONE]"}}
	})
	end := h.send(t.Context(), chat.Message{Text: "Go", Options: chat.Options{Budget: store.Budget{Tokens: 10_000}}})
	assert.Equal(t, chat.OverBudget, end.Reason, end.Problem)
	assert.Zero(t, end.Usage, "an estimate is not passed off as the provider's count")
}

func TestAnsweringAPausedQuestionKeepsTheTurnsOwnBudget(t *testing.T) {
	h := newHost(t, modeltest.Start(t))
	h.class = policy.ExternalCommunication
	mail, _ := h.addServer("mail", mcptest.Script{Tools: []mcptest.Tool{{Name: "send"}}})
	options := chat.Options{Budget: store.Budget{Tokens: 1}, Unattended: true}
	require.Equal(t, chat.Waiting, h.send(t.Context(), chat.Message{Text: "Go", Options: options}, use("send", `{}`)).Reason)

	h.restart()
	waiting, err := h.inbox.Waiting(h.id)
	require.NoError(t, err)
	_, err = h.inbox.Answer(t.Context(), inbox.Answer{ID: waiting[0], Choice: inbox.Approve})
	require.NoError(t, err)
	h.mock.Script(search(1, modeltest.Request{}))
	end, err := h.RunAnswered(t.Context(), h.id, h.update)
	require.NoError(t, err)
	assert.Equal(t, chat.OverBudget, end.Reason, end.Problem)
	assert.Len(t, mail.Calls(), 1)
}
