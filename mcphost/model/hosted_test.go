package model_test

import (
	"net/http"
	"testing"

	"assent/mcphost/model"
	"assent/policy/problem"
	"assent/store"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// connectWith connects to a mock with changed settings.
func connectWith(t *testing.T, mock *modeltest.Server, change func(*store.Model)) *model.Client {
	t.Helper()
	m := mock.Model()
	change(&m)
	client, err := model.New(m, key)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestDeepSeekGetsItsReasoningOnEveryMessage(t *testing.T) {
	mock, client := connect(t, modeltest.Options{Provider: "deepseek"},
		modeltest.Step{Reasoning: "A greeting.", Text: "Hi."}, modeltest.Say("Yes."))
	first := ask(t, thread(client, user("Hello.")))
	ask(t, thread(client, user("Hello."), first, user("Are you there?"), user("Well?")))
	assert.Equal(t, "A greeting.", mock.Last().Messages[1].Signature)
}

func TestAnUnknownServerThatAsksForReasoningGetsIt(t *testing.T) {
	asks := refusal(400, "{\"error\":{\"message\":\"The `reasoning_content` in the thinking mode must be passed back to the API.\"}}")
	mock, client := connect(t, modeltest.Options{}, asks, modeltest.Say("Yes."), asks)
	history := []model.Message{user("Hello."), {Role: model.Assistant, Text: "Hi.", Reasoning: "Another model's."}, user("Well?")}
	ask(t, thread(client, history...))
	assert.NotContains(t, string(mock.Requests()[0].Body), "reasoning_content")
	assert.Contains(t, string(mock.Last().Body), `"reasoning_content":""`)
	_, err := thread(client, history...).Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "must be passed back")
}

func TestMistralAfterAStop(t *testing.T) {
	mock, client := connect(t, modeltest.Options{Provider: "mistral"}, twoCalls(), modeltest.Say("Fine."))
	calls := ask(t, thread(client, user("Go.")))
	assert.Equal(t, twoCalls().Reasoning, calls.Reasoning)
	ask(t, thread(client, user("Go."), calls, results("stopped", "stopped"), user("Never mind."), user("Hello?")))
	assert.Equal(t, []string{"Go.", "Never mind.", "Hello?"}, mock.Last().Texts("user"))
}

func TestWhatGoesWithAModelsFamily(t *testing.T) {
	sent := func(id string) string {
		mock := modeltest.StartAs(t, modeltest.Options{Provider: "openrouter", ID: id}, modeltest.Say("Done."))
		calls := model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "toolu_01", Name: "read", Arguments: "{}"}}}
		ask(t, thread(connectWith(t, mock, func(*store.Model) {}), user("Go."), calls, results("stopped"), user("Hello?")))
		return string(mock.Last().Body)
	}
	assert.Contains(t, sent("anthropic/claude-sonnet"), `"cache_control":{"type":"ephemeral"}`)
	assert.NotContains(t, sent("openai/gpt"), "cache_control")
	assert.Contains(t, sent("mistralai/devstral"), "(No answer.)")
	assert.NotContains(t, sent("openai/gpt"), "(No answer.)")
}

func TestASmallBalanceGetsAShorterReply(t *testing.T) {
	poor := refusal(402, `{"error":{"message":"You requested up to 65536 tokens, but can only afford 8000. Add credit."}}`)
	poorer := refusal(402, `{"error":{"message":"You requested up to 4000 tokens, but can only afford 3000. Add credit."}}`)
	mock, client := connect(t, modeltest.Options{Provider: "openrouter"}, poor, modeltest.Say("Done."), poorer, modeltest.Say("Done."), poorer)
	th := thread(client, user("Go."))
	ask(t, th)
	assert.Equal(t, 4000, mock.Last().MaxTokens)
	ask(t, th)
	assert.Equal(t, 1500, mock.Last().MaxTokens)
	_, err := th.Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "no credit")
}

func TestProvidersOwnRefusals(t *testing.T) {
	badCall := modeltest.Step{
		Events: []string{`{"choices":[{"delta":{},"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`, "[DONE]"},
	}
	groq := refusal(400, `{"error":{"code":"tool_use_failed"}}`)
	for _, c := range []struct {
		steps []modeltest.Step
		said  string
	}{
		{[]modeltest.Step{
			refusal(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"Bad tool.\"}}"}}}`),
		}, "“Bad tool.”"},
		{[]modeltest.Step{refusal(400, `{"error":{"message":"Provider returned error","metadata":{"raw":"Plain words."}}}`)}, "“Plain words.”"},
		{[]modeltest.Step{refusal(429, `[{"error":{"message":"Quota exceeded, limit: 0. Please retry in 57s."}}]`)}, "no quota left"},
		{[]modeltest.Step{refusal(429, `{"error":{"code":"enforced_spend_limit_reached"}}`)}, "no quota left"},
		{[]modeltest.Step{{Status: http.StatusServiceUnavailable, Header: map[string]string{"X-Should-Retry": "false"}}}, "overloaded"},
		{[]modeltest.Step{refusal(401, `{"error":{"message":"anthropic-workspace-id is required"}}`)}, "extra header"},
		{[]modeltest.Step{refusal(400, `{"error":"This model's maximum prompt length is 131072"}`)}, "longer than"},
		{[]modeltest.Step{refusal(500, `{"error":"model requires more system memory (9 GiB) than is available"}`)}, "does not fit"},
		{[]modeltest.Step{badCall, badCall}, "cannot be read"},
		{[]modeltest.Step{groq, groq}, "cannot be read"},
	} {
		mock, client := connect(t, modeltest.Options{}, c.steps...)
		_, err := thread(client, user("Go.")).Reply(t.Context(), model.Watcher{})
		require.Error(t, err)
		assert.Contains(t, problem.Of(err).Cause+problem.Of(err).Remedy, c.said)
		assert.Len(t, mock.Requests(), len(c.steps), c.said)
	}
}

func TestAzuresAddressAndExtraHeaders(t *testing.T) {
	mock, _ := connect(t, modeltest.Options{Provider: "azure"}, modeltest.Say("Done."), refusal(400, `{"error":"Bad value wrkspc_0123."}`))
	client := connectWith(t, mock, func(m *store.Model) {
		m.URL, m.Headers = m.URL+"/chat/completions?api-version=2025-04-01", "X-Workspace: wrkspc_0123\r\n\nX-Team: a"
	})
	ask(t, thread(client, user("Go.")))
	assert.Equal(t, "/v1/chat/completions?api-version=2025-04-01", mock.Last().URL.String())
	assert.Equal(t, "wrkspc_0123", mock.Last().Header.Get("X-Workspace"))
	_, err := thread(client, user("Go.")).Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "Bad value [header].")

	for cause, m := range map[string]store.Model{
		"a query":        {URL: mock.URL + "?api-version=1&key=secret"},
		"not complete":   {URL: "https://<resource>.invalid/openai/v1"},
		"cannot be sent": {URL: mock.URL, Headers: "no colon"},
	} {
		m.API = model.Chat
		_, err := model.New(m, key)
		requireProblem(t, err, cause)
	}
}

func TestAMessagesPhaseIsKept(t *testing.T) {
	_, client := connect(t, modeltest.Options{API: model.Responses}, modeltest.Step{Events: []string{
		`{"type":"response.output_text.delta","delta":"Hi."}`,
		`{"type":"response.output_item.done","item":{"type":"message","phase":"commentary"}}`, `{"type":"response.completed"}`,
	}})
	assert.Contains(t, string(ask(t, thread(client, user("Go."))).Replay), `"phase":"commentary"`)
}
