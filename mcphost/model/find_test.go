package model_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"assent/mcphost/model"
	"assent/store"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// answering serves fixed answers, each under a request's path and body.
func answering(t *testing.T, answers map[string]string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		fmt.Fprint(w, answers[req.URL.Path+string(body)])
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestAListGivesSizesAndOnlyModelsThatChat(t *testing.T) {
	url := answering(t, map[string]string{"/v1/models": `{"data":[{"id":"b","context_length":64000},{"id":"text-embedding-3"},
		{"id":"a","max_input_tokens":null},{"id":"c","context_window":8192}]}`})
	models, err := model.List(t.Context(), store.Model{API: model.Chat, URL: url}, key)
	require.NoError(t, err)
	assert.Equal(t, []model.Listed{{ID: "a"}, {ID: "b", Context: 64000}, {ID: "c", Context: 8192}}, models)
}

func TestOllamasModelsThatUseToolsComeFirst(t *testing.T) {
	find := func(list string) model.Local {
		url := answering(t, map[string]string{
			"/v1/models":                 `{"object":"list","data":` + list + "}",
			`/api/show{"model":"a"}`:     `{"capabilities":["embedding"]}`,
			`/api/show{"model":"cloud"}`: `{"capabilities":["completion","tools"],"remote_host":"https://cloud.invalid"}`,
			`/api/show{"model":"b"}`:     `{"capabilities":["completion"]}`,
			`/api/show{"model":"c"}`:     `{"capabilities":["completion","tools"]}`,
		})
		found := model.FindLocal(t.Context(), []model.Preset{{ID: "ollama", API: model.Chat, URL: url, Local: true}})
		require.Len(t, found, 1)
		return found[0]
	}
	stocked := find(`[{"id":"a"},{"id":"b"},{"id":"c"},{"id":"cloud"}]`)
	assert.Equal(t, []model.Listed{{ID: "c"}, {ID: "b"}}, stocked.Models)
	assert.Nil(t, stocked.Starter)
	assert.NotNil(t, find(`[{"id":"a"}]`).Starter)
	assert.NotNil(t, find("null").Starter)
}

func TestPull(t *testing.T) {
	const layers = `{"status":"pulling manifest"}
		{"digest":"a","total":90,"completed":10}
		{"digest":"a","total":90,"completed":90}
		{"digest":"b","total":10}`
	url := answering(t, map[string]string{
		`/api/pull{"model":"whole"}`: layers + `{"status":"success"}`,
		`/api/pull{"model":"cut"}`:   layers,
		`/api/pull{"model":"full"}`:  layers + `{"error":"no space left on device"}`,
	})
	var seen []model.Download
	pull := func(id string) error {
		return model.Pull(t.Context(), store.Model{API: model.Chat, URL: url, ID: id}, key, func(d model.Download) { seen = append(seen, d) })
	}
	require.NoError(t, pull("whole"))
	assert.Equal(t, []model.Download{{Done: 10, Total: 90}, {Done: 90, Total: 90}, {Done: 90, Total: 100}}, seen)
	requireProblem(t, pull("cut"), "stopped before")
	requireProblem(t, pull("full"), "no space left")
}
