package model_test

import (
	"net/http"
	"strings"
	"testing"

	"assent/mcphost/model"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALocalServerIsAskedForItsSize(t *testing.T) {
	for _, c := range []struct {
		provider, api    string
		has, given, want int
	}{
		{"ollama", model.Chat, 131072, 0, 16384},
		{"ollama", model.Chat, 131072, 65536, 65536},
		{"ollama", model.Chat, 8192, 65536, 8192},
		{"ollama", model.Anthropic, 131072, 65536, 4096},
		{"ollama", model.Chat, 0, 0, 32000},
		{"lmstudio", model.Chat, 4096, 32000, 4096},
		{"llamacpp", model.Chat, 65536, 0, 65536},
		{"llamacpp", model.Chat, 65536, 8000, 8000},
	} {
		mock := modeltest.StartAs(t, modeltest.Options{API: c.api, Provider: c.provider, Context: c.has}, modeltest.Say("Hi."))
		m := mock.Model()
		m.Context = c.given
		client, err := model.New(m, key)
		require.NoError(t, err)
		client = client.Measured(t.Context())
		assert.Equal(t, c.want, client.Context(), c)
		assert.Equal(t, "Hi.", ask(t, thread(client, user("Go."))).Text)
		if c.provider == "ollama" && c.api == model.Chat && c.has > 0 {
			assert.Equal(t, c.want, mock.Last().Context)
		}
	}
}

func TestNoOtherServerIsAsked(t *testing.T) {
	for _, provider := range []string{"", "openai", "gemini", "openrouter"} {
		mock, client := connect(t, modeltest.Options{Provider: provider})
		client.Measured(t.Context())
		assert.Zero(t, mock.Connections())
	}
}

func TestOllamasOwnAPI(t *testing.T) {
	mock, client := connect(t, modeltest.Options{Provider: "ollama", Context: 8192},
		twoCalls(), modeltest.Say("Done."), modeltest.Step{Text: "So", End: modeltest.Cut})
	th := thread(client.Measured(t.Context()), user("Go."))
	calls := ask(t, th)
	require.Len(t, calls.Calls, 2)
	assert.Equal(t, twoCalls().Calls[1].Arguments, calls.Calls[1].Arguments)
	th.Add(calls)
	th.Add(model.Message{
		Role: model.Tools, Results: []model.Result{{Text: "one", Files: []model.File{{MIME: "image/png", Data: []byte("png")}}}, {Text: "two"}},
	})
	assert.Equal(t, "Done.", ask(t, th).Text)
	assert.Equal(t, twoCalls().Reasoning, mock.Last().Messages[1].Signature)
	assert.Len(t, mock.Last().Messages[4].Files, 1)

	_, err := th.Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "cut off")
	th.Add(user(strings.Repeat("word ", 8000)))
	_, err = th.Reply(t.Context(), model.Watcher{})
	assert.ErrorIs(t, err, model.ErrOverflow)
}

func TestAPromptThatAServerCutIsNoticed(t *testing.T) {
	long := strings.Repeat("word ", 8000)
	for _, step := range []modeltest.Step{twoCalls(), {}} {
		_, client := connect(t, modeltest.Options{Context: 4096}, step)
		reply, err := thread(client, user(long)).Reply(t.Context(), model.Watcher{})
		require.ErrorIs(t, err, model.ErrOverflow)
		assert.Empty(t, reply.Message.Calls)
		assert.Equal(t, 4096, client.Context())
	}

	_, client := connect(t, modeltest.Options{Context: 5000}, twoCalls(), modeltest.Say("What was the question?"))
	th := thread(client, user(long[:19500]))
	th.Add(ask(t, th))
	th.Add(results(long, "two"))
	_, err := th.Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "cannot be relied on")
}

func TestAnAnswerThatIsNotStreamed(t *testing.T) {
	call := `{"function":{"name":"read","arguments":"{}"}}`
	body := "\n" + `{"choices":[{"message":{"content":"Hi.","tool_calls":[` + call + "," + call + `]}}],"usage":{"prompt_tokens":9}}`
	_, client := connect(t, modeltest.Options{}, modeltest.Step{Status: http.StatusOK, Body: body},
		modeltest.Step{Status: http.StatusOK, Body: `{"ok":true}`})
	reply := ask(t, thread(client, user("Go.")))
	assert.Equal(t, "Hi.", reply.Text)
	assert.Len(t, reply.Calls, 2)
	_, err := thread(client, user("Go.")).Reply(t.Context(), model.Watcher{})
	requireProblem(t, err, "not as a model does")
}
