package model_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"strings"
	"testing"

	"assent/mcphost/model"
	"assent/policy/limits"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const key = "dummy-key-for-tests"

func providers() []modeltest.Options {
	all := []modeltest.Options{{API: model.Responses, Provider: "openai"}, {API: model.Anthropic, Provider: "anthropic"}}
	for _, name := range []string{
		"", "openai", "gemini", "openrouter", "azure", "deepseek", "mistral", "groq", "xai", "ollama", "lmstudio", "llamacpp",
	} {
		all = append(all, modeltest.Options{API: model.Chat, Provider: name})
	}
	return all
}

func connect(t testing.TB, o modeltest.Options, steps ...modeltest.Step) (*modeltest.Server, *model.Client) {
	t.Helper()
	o.Key = key
	mock := modeltest.StartAs(t, o, steps...)
	client, err := model.New(mock.Model(), key)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return mock, client
}

func eachProvider(t *testing.T, test func(*testing.T, modeltest.Options)) {
	t.Helper()
	for _, o := range providers() {
		t.Run(o.API+"/"+o.Provider, func(t *testing.T) { test(t, o) })
	}
}

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }

func results(texts ...string) model.Message {
	m := model.Message{Role: model.Tools}
	for _, text := range texts {
		m.Results = append(m.Results, model.Result{Text: text})
	}
	return m
}

func thread(c *model.Client, messages ...model.Message) *model.Thread {
	schema := []byte(`{"type":"object","properties":{"path":{"type":"string"}}}`)
	th := c.Thread(model.ThreadOptions{
		System: "Be brief.", Tools: []model.Tool{c.Define("read", "Reads.", schema), c.Define("write", "Writes.", schema)},
	})
	for _, m := range messages {
		th.Add(m)
	}
	return th
}

// ask returns the next message as it is after being stored and loaded.
func ask(t *testing.T, th *model.Thread) model.Message {
	t.Helper()
	reply, err := th.Reply(t.Context(), model.Watcher{})
	require.NoError(t, err)
	stored, err := json.Marshal(reply.Message)
	require.NoError(t, err)
	var loaded model.Message
	require.NoError(t, json.Unmarshal(stored, &loaded))
	return loaded
}

func twoCalls() modeltest.Step {
	return modeltest.Step{Reasoning: "I should look at <both> files.", Calls: []modeltest.Call{
		{Name: "read", Arguments: `{"path":"é \"a\".txt"}`}, {Name: "write", Arguments: `{"path":12345678901234567890}`},
	}}
}

func TestWholeLoop(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, client := connect(t, o, twoCalls(), modeltest.Say("Both are done, and 日本語 stays whole."))
		th := thread(client, user("Go."))
		calls := ask(t, th)
		require.Len(t, calls.Calls, 2)
		for i, want := range twoCalls().Calls {
			assert.Equal(t, want.Name, calls.Calls[i].Name)
			assert.Equal(t, want.Arguments, calls.Calls[i].Arguments)
		}
		th.Add(calls)
		th.Add(results("one", ""))

		var streamed strings.Builder
		reply, err := th.Reply(t.Context(), model.Watcher{Text: func(piece string) { streamed.WriteString(piece) }})
		require.NoError(t, err)
		assert.Equal(t, "Both are done, and 日本語 stays whole.", reply.Message.Text)
		assert.Equal(t, reply.Message.Text, streamed.String())

		first, last := mock.Requests()[0], mock.Last()
		assert.Equal(t, "Be brief.", last.System)
		assert.Equal(t, []string{"one", "(No text.)"}, last.Results())
		assert.Equal(t, len(last.Body)/4, reply.Usage.Input)
		assert.Equal(t, modeltest.OutputTokens, reply.Usage.Output)
		assert.InDelta(t, last.ToolBytes/4, reply.Usage.Definitions, 1)
		assert.True(t, bytes.HasPrefix(last.Body, first.Body[:bytes.Index(first.Body, []byte("Go."))]), "the prefix is stable")
		assert.Equal(t, 1, mock.Connections())
	})
}

func TestReasoningIsReplayedAfterAReload(t *testing.T) {
	for _, o := range []modeltest.Options{
		{API: model.Responses}, {API: model.Anthropic}, {Provider: "gemini"}, {Provider: "openrouter"}, {Provider: "llamacpp"},
	} {
		mock, client := connect(t, o, twoCalls(), modeltest.Say("Done."))
		calls := ask(t, thread(client, user("Go.")))
		if o.Provider != "gemini" {
			assert.Equal(t, twoCalls().Reasoning, calls.Reasoning, o)
		}
		ask(t, thread(client, user("Go."), calls, results("one", "two")))
		assert.NotEmpty(t, mock.Last().Messages[1].Signature, o)
	}
}

func TestTheModelCanChangeMidConversation(t *testing.T) {
	eachProvider(t, func(t *testing.T, from modeltest.Options) {
		step := twoCalls()
		step.Calls[0].ID, step.Calls[1].ID = "functions.read:0", strings.Repeat("x", 50)
		_, first := connect(t, from, step)
		calls := ask(t, thread(first, user("Go.")))
		for _, to := range providers() {
			mock, second := connect(t, to, modeltest.Say("Done."))
			ask(t, thread(second, user("Go."), calls, results("one", "two")))
			assert.Len(t, mock.Last().Messages[1].Calls, 2)
			assert.Empty(t, mock.Last().Messages[1].Signature)
		}
	})
}

func TestThinkingBoundToOtherToolsIsDropped(t *testing.T) {
	mock, client := connect(t, modeltest.Options{API: model.Anthropic}, twoCalls(), modeltest.Say("Done."))
	calls := ask(t, thread(client, user("Go.")))
	th := client.Thread(model.ThreadOptions{Tools: []model.Tool{client.Define("other", "", nil)}})
	for _, m := range []model.Message{user("Go."), calls, results("one", "two")} {
		th.Add(m)
	}
	ask(t, th)
	assert.Empty(t, mock.Last().Messages[1].Signature)
}

func TestNoHistoryFailsARequest(t *testing.T) {
	odd := model.Message{Role: model.Assistant, Text: " \n", Calls: []model.Call{
		{Name: "no such tool!", Arguments: `{"path":`}, {ID: "a", Name: "read", Arguments: `[]`},
		{ID: "a", Name: "read", Arguments: `{"a":1,"a":2}`},
	}}
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, client := connect(t, o, modeltest.Say("Done."))
		ask(t, thread(client, user("bad \xff byte"), model.Message{Role: model.Assistant}, user(""),
			odd, results("1", "2", "3"), odd, results("4", "5", "6"), user("And now?")))
		assert.Equal(t, []string{"1", "2", "3", "4", "5", "6"}, mock.Last().Results())
	})
}

func TestFiles(t *testing.T) {
	var tall bytes.Buffer
	require.NoError(t, png.Encode(&tall, image.NewGray(image.Rect(0, 0, 1, 8001))))
	shot := model.File{MIME: "image/png", Data: []byte("png")}
	attached := model.Message{Role: model.User, Text: "Look.", Files: []model.File{
		shot,
		{MIME: "image/png", Data: tall.Bytes()},
		{Name: "a.pdf", MIME: "application/pdf", Data: []byte("pdf"), Text: "words of the PDF"},
		{MIME: "image/tiff", Data: []byte("tiff")},
		{MIME: "image/png", Data: make([]byte, limits.ImageBytes+1)},
	}}
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, client := connect(t, o, twoCalls(), modeltest.Say("Done."))
		th := thread(client, attached)
		th.Add(ask(t, th))
		th.Add(model.Message{Role: model.Tools, Results: []model.Result{{Text: "shot", Files: []model.File{shot}}, {Text: "no", IsError: true}}})
		ask(t, th)

		sent := mock.Last().Messages
		if o.Provider == "openai" || o.Provider == "anthropic" {
			assert.Equal(t, []string{"image/png", "application/pdf"}, sent[0].Files)
		} else {
			assert.Equal(t, []string{"image/png"}, sent[0].Files)
			assert.Contains(t, sent[0].Text, "words of the PDF")
		}
		assert.Equal(t, 3, strings.Count(sent[0].Text, "left out"))
		if o.API == model.Anthropic {
			assert.Equal(t, []string{"image/png"}, sent[2].Files)
			return
		}
		assert.Equal(t, []string{"image/png"}, sent[len(sent)-1].Files)
		assert.Contains(t, sent[len(sent)-1].Text, "tool output")
	})
}

func TestCallsAreKeptApartHoweverTheyAreNumbered(t *testing.T) {
	a, b := `"name":"read","arguments":"{\"a\":1}"`, `"name":"write","arguments":"{\"b\":2}"`
	for name, pieces := range map[string][]string{
		"no index":        {`{"id":"1","function":{` + a + `}}`, `{"id":"2","function":{` + b + `}}`},
		"no index, no id": {`{"function":{` + a + `}},{"function":{` + b + `}}`},
		"from one":        {`{"index":1,"function":{` + a + `}}`, `{"index":2,"function":{` + b + `}}`},
		"as objects":      {`{"function":{"name":"read","arguments":{"a":1}}}`, `{"function":{"name":"write","arguments":{"b":2}}}`},
		"interleaved": {
			`{"index":0,"id":"1","function":{"name":"read","arguments":"{\"a\""}}`, `{"index":1,"id":"2","function":{"name":"write"}}`,
			`{"index":0,"function":{"arguments":":1}"}}`, `{"index":1,"id":null,"function":{"name":null,"arguments":"{\"b\":2}"}}`,
		},
		"name repeated": {
			`{"index":0,"function":{"name":"read","arguments":"{\"a\""}}`, `{"index":0,"function":{"name":"read","arguments":":1}"}}`,
			`{"index":0,"function":{"name":"read","arguments":""}}`, `{"index":1,"function":{` + b + `}}`,
		},
	} {
		var events []string
		for _, piece := range pieces {
			events = append(events, `{"choices":[{"delta":{"tool_calls":[`+piece+`]}}]}`)
		}
		events = append(events, `{"choices":[{"delta":{},"finish_reason":"stop"}]}`, `{"choices":[{"delta":{},"finish_reason":null}]}`, "[DONE]")
		_, client := connect(t, modeltest.Options{}, modeltest.Step{Events: events})
		var got []string
		for _, call := range ask(t, thread(client, user("Go."))).Calls {
			got = append(got, call.Name+call.Arguments)
		}
		assert.Equal(t, []string{`read{"a":1}`, `write{"b":2}`}, got, name)
	}
}

func TestNothingFromTheEnvironmentIsSent(t *testing.T) {
	for _, name := range []string{
		"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID",
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE",
	} {
		t.Setenv(name, "leaked")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: leaked")
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: leaked")
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock := modeltest.StartAs(t, o, modeltest.Say("OK"))
		require.NoError(t, model.Test(t.Context(), mock.Model(), ""))
		var headers strings.Builder
		require.NoError(t, mock.Last().Header.Write(&headers))
		assert.NotContains(t, headers.String(), "leaked")
		assert.NotContains(t, headers.String(), "Authorization")
	})
}

func TestListAndFindLocal(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, _ := connect(t, o)
		ids, err := model.List(t.Context(), mock.Model(), key)
		require.NoError(t, err)
		assert.Equal(t, []model.Listed{{ID: modeltest.ID}}, ids)
	})

	running, remote := modeltest.Start(t), modeltest.Start(t)
	found := model.FindLocal(t.Context(), []model.Preset{
		{ID: "llamacpp", API: model.Chat, URL: running.URL + "/other", Local: true},
		{ID: "lmstudio", API: model.Chat, URL: running.URL, Local: true},
		{ID: "openai", API: model.Chat, URL: remote.URL},
	})
	require.Len(t, found, 1)
	assert.Equal(t, "lmstudio", found[0].Preset.ID)
	assert.Equal(t, []model.Listed{{ID: modeltest.ID}}, found[0].Models)
	assert.Zero(t, remote.Connections())
}
