package model_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"assent/mcphost/model"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireProblem(t *testing.T, err error, cause string) {
	t.Helper()
	require.Error(t, err)
	assert.Contains(t, problem.Of(err).Cause, cause)
	assert.NotEmpty(t, problem.Of(err).Remedy)
}

func refusal(status int, body string) modeltest.Step {
	return modeltest.Step{Status: status, Body: body, Header: map[string]string{"Retry-After": "0"}}
}

func TestAnUnfinishedReplyHasNoCalls(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		for end, cause := range map[modeltest.End]string{
			modeltest.Cut: "cut off", modeltest.Length: "length limit", modeltest.Refusal: "declined",
		} {
			step := twoCalls()
			step.Text, step.End = "So far", end
			_, client := connect(t, o, step, modeltest.Say("Again."))
			th := thread(client, user("Go."))
			reply, err := th.Reply(t.Context(), model.Watcher{})
			requireProblem(t, err, cause)
			assert.Equal(t, "So far", reply.Message.Text)
			assert.Empty(t, reply.Message.Calls)
			assert.Equal(t, "Again.", ask(t, th).Text, "the thread is still good")
		}
	})
}

func TestDoneAloneCompletesOnlyAWholeCall(t *testing.T) {
	step := func(arguments string) modeltest.Step {
		return modeltest.Step{
			Events: []string{`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"` + arguments + `"}}]}}]}`, "[DONE]"},
		}
	}
	_, client := connect(t, modeltest.Options{}, step(""), step(`{\"a\":`), step("{}"))
	for range 2 {
		reply, err := thread(client, user("Go.")).Reply(t.Context(), model.Watcher{})
		requireProblem(t, err, "cut off")
		assert.Empty(t, reply.Message.Calls)
	}
	assert.Len(t, ask(t, thread(client, user("Go."))).Calls, 1)
}

func TestStopEndsAStream(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		_, client := connect(t, o, modeltest.Step{Text: "So far", End: modeltest.Hang})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		reply, err := thread(client, user("Go.")).Reply(ctx, model.Watcher{Text: func(string) { stop() }})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, "So far", reply.Message.Text)
	})
}

func TestWrongSettingsAreNamed(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, _ := connect(t, o, modeltest.Step{Reasoning: "Hm", End: modeltest.Length})
		require.NoError(t, model.Test(t.Context(), mock.Model(), key+"\n"))

		err := model.Test(t.Context(), mock.Model(), "some-other-key")
		requireProblem(t, err, "did not accept the key")
		assert.NotContains(t, err.Error(), "some-other-key")
		requireProblem(t, model.Test(t.Context(), mock.Model(), ""), "needs a key")

		m := mock.Model()
		m.ID = "mock-2"
		requireProblem(t, model.Test(t.Context(), m, key), `no model called "mock-2"`)
		m.URL += "/elsewhere"
		requireProblem(t, model.Test(t.Context(), m, key), "no model API at that address")
	})
}

func TestWhatIsNotAModel(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<html>Welcome</html>"))
	}))
	m := store.Model{API: model.Chat, URL: site.URL, ID: "any"}
	requireProblem(t, model.Test(t.Context(), m, key), "not as a model does")
	_, err := model.List(t.Context(), m, key)
	requireProblem(t, err, "not as a model does")
	site.Close()
	requireProblem(t, model.Test(t.Context(), m, key), "Could not reach")
}

func TestBadSettingsAreRefusedAtOnce(t *testing.T) {
	const url = "http://127.0.0.1/v1"
	for cause, m := range map[string]store.Model{
		"not a web address":  {API: model.Chat, URL: "127.0.0.1:11434"},
		"holds a password":   {API: model.Chat, URL: "http://me:secret@127.0.0.1/v1"},
		"no model API":       {API: "grpc", URL: url},
		"no provider called": {API: model.Chat, URL: url, Provider: "acme"},
		"negative":           {API: model.Chat, URL: url, Context: -1},
	} {
		_, err := model.New(m, key)
		requireProblem(t, err, cause)
	}
	_, err := model.New(store.Model{API: model.Chat, URL: url}, "key\r\nX-Other: 1")
	requireProblem(t, err, "character")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		other := modeltest.StartAs(t, o)
		mock, _ := connect(t, o, modeltest.Step{Status: http.StatusTemporaryRedirect, Header: map[string]string{"Location": other.URL}})
		requireProblem(t, model.Test(t.Context(), mock.Model(), key), "redirects")
		assert.Zero(t, other.Connections())
	})
}

func TestRateLimitsAndOverloadAreRetriedVisibly(t *testing.T) {
	eachProvider(t, func(t *testing.T, o modeltest.Options) {
		mock, client := connect(t, o, refusal(429, `{"error":{"message":"Slow down."}}`), refusal(529, "<html>"), modeltest.Say("Done."))
		var causes []string
		reply, err := thread(client, user("Go.")).Reply(t.Context(),
			model.Watcher{Retry: func(cause string, _ time.Duration) { causes = append(causes, cause) }})
		require.NoError(t, err)
		assert.Equal(t, "Done.", reply.Message.Text)
		require.Len(t, causes, 2)
		assert.Contains(t, causes[0], "Slow down.")
		assert.Contains(t, causes[1], "overloaded")
		assert.Equal(t, mock.Requests()[0].Body, mock.Last().Body)
	})
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		steps []modeltest.Step
		cause string
		is    error
	}{
		{slices.Repeat([]modeltest.Step{refusal(503, "")}, limits.ModelRetries+1), "overloaded", nil},
		{[]modeltest.Step{{Status: 429, Header: map[string]string{"Retry-After": "3600"}}}, "limiting requests", nil},
		{[]modeltest.Step{{Status: 429, Body: `[{"error":{"details":[{"retryDelay": "3600s"}]}}]`}}, "limiting requests", nil},
		{[]modeltest.Step{refusal(400, `{"error":{"code":"invalid_encrypted_content"}}`)}, "earlier reasoning", model.ErrReplay},
		{[]modeltest.Step{refusal(400, `[{"error":{"message":"Corrupted thought signature."}}]`)}, "earlier reasoning", model.ErrReplay},
		{[]modeltest.Step{refusal(429, `{"error":{"code":"insufficient_quota"}}`)}, "no credit", nil},
		{[]modeltest.Step{refusal(400, `[{"error":{"message":"API key not valid."}}]`)}, "It said: “API key not valid.”", nil},
		{[]modeltest.Step{refusal(400, `{"error":"bad\u001b[2J\nthing"}`)}, "“bad [2J thing”", nil},
		{[]modeltest.Step{refusal(400, `{"error":{"code":"context_length_exceeded"}}`)}, "longer than", model.ErrOverflow},
		{[]modeltest.Step{refusal(400, `{"error":{"message":"prompt is too long: 3 tokens > 2 maximum"}}`)}, "longer than", model.ErrOverflow},
		{[]modeltest.Step{refusal(500, `{"error":{"message":"image input is not supported"}}`)}, "image", model.ErrFiles},
		{[]modeltest.Step{{Events: []string{`{"choices":[{"delta":{"content":"A"}}]}`, `{"error":{"code":502}}`}}}, "overloaded", nil},
		{[]modeltest.Step{{Events: []string{`{"choices":`}}}, "malformed", nil},
		{[]modeltest.Step{{}}, "empty answer", nil},
	} {
		mock, client := connect(t, modeltest.Options{}, c.steps...)
		message := model.Message{Role: model.User, Files: []model.File{{MIME: "image/png", Data: []byte("png")}}}
		_, err := thread(client, message).Reply(t.Context(), model.Watcher{})
		requireProblem(t, err, c.cause)
		assert.Len(t, mock.Requests(), len(c.steps), c.cause)
		if c.is != nil {
			assert.ErrorIs(t, err, c.is)
		}
	}
}

func TestAnExtraThatAModelRefusesIsDroppedForGood(t *testing.T) {
	for _, c := range []struct{ api, said, member string }{
		{model.Chat, "Unknown field: stream_options", "stream_options"},
		{model.Responses, "Encrypted content is not supported with this model.", `"include"`},
		{model.Responses, "Your organization must be verified to generate reasoning summaries.", `"summary"`},
		{model.Anthropic, "adaptive thinking is not supported on this model", `"thinking"`},
	} {
		mock, client := connect(t, modeltest.Options{API: c.api},
			refusal(400, `{"error":{"message":"`+c.said+`"}}`), modeltest.Say("A"), modeltest.Say("B"))
		ask(t, thread(client, user("Go.")))
		ask(t, thread(client, user("Go.")))
		assert.Contains(t, string(mock.Requests()[0].Body), c.member)
		assert.NotContains(t, string(mock.Last().Body), c.member)
	}
}
