package modeltest_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"

	"assent/test/modeltest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// expecting keeps a refusal from failing the test.
type expecting struct{ testing.TB }

func (expecting) Errorf(string, ...any) {}

func post(t *testing.T, o modeltest.Options, members string) (int, string) {
	t.Helper()
	mock := modeltest.StartAs(expecting{t}, o, modeltest.Say("OK"))
	path := map[string]string{"": "/chat/completions", "responses": "/responses", "anthropic": "/v1/messages"}[o.API]
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
		mock.URL+path, strings.NewReader(`{"model":"mock-1","stream":true,`+members+`}`))
	require.NoError(t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Anthropic-Version", "2026-10-21")
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	return res.StatusCode, string(body)
}

// claude returns the members of a request whose one message holds a file so many times.
func claude(kind, mime string, data []byte, times int) string {
	block := fmt.Sprintf(`{"type":%q,"source":{"type":"base64","media_type":%q,"data":%q}},`,
		kind, mime, base64.StdEncoding.EncodeToString(data))
	return `"max_tokens":9,"messages":[{"role":"user","content":[` + strings.Repeat(block, times) + `{"type":"text","text":"Hi"}]}]`
}

func TestTheMocksRefuse(t *testing.T) {
	images := func(width, times int) string {
		var data bytes.Buffer
		require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1))))
		return claude("image", "image/png", data.Bytes(), times)
	}
	anthropic, responses, gemini := modeltest.Options{API: "anthropic"},
		modeltest.Options{API: "responses"}, modeltest.Options{Provider: "gemini"}
	hello, user := claude("", "", nil, 0), `{"role":"user","content":"Hi"}`
	call := `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{}"}}]}`
	for reason, c := range map[string]struct {
		options modeltest.Options
		members string
	}{
		"8001 pixels":        {anthropic, images(8001, 1)},
		"with 21 images":     {anthropic, images(2001, 21)},
		"over 100 images":    {anthropic, images(1, 101)},
		"over 100 PDF pages": {anthropic, claude("document", "application/pdf", []byte("<</Type/Page>>"), 101)},
		"encrypted":          {anthropic, claude("document", "application/pdf", []byte("/Encrypt"), 1)},
		"temperature":        {anthropic, hello + `,"temperature":1`},
		"cache_control.ttl":  {anthropic, hello + `,"cache_control":{"type":"ephemeral","ttl":"2h"}`},
		"thinking.type":      {anthropic, hello + `,"thinking":{"type":"enabled"}`},
		"not blank":          {anthropic, hello + `,"system":[{"type":"text","text":" "}]`},
		"/required": {
			anthropic, hello + `,"tools":[{"name":"f","input_schema":{"type":"object","properties":{},"required":["a","a"]}}]`,
		},
		"needs its id": {
			responses, `"store":false,"input":[` + user + `,{"role":"assistant","content":[{"type":"output_text","text":"Hi"}]},` + user + `]`,
		},
		"not persisted":     {responses, `"store":false,"input":[` + user + `,{"type":"reasoning","id":"rs_1","summary":[]},` + user + `]`},
		"at least 16":       {responses, `"store":false,"max_output_tokens":15,"input":[` + user + `]`},
		"thought_signature": {gemini, `"messages":[` + user + `,` + call + `,{"role":"tool","tool_call_id":"a","content":"1"}]`},
		"image/gif": {
			gemini, `"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/gif;base64,AAAA"}}]}]`,
		},
		"have no result":       {modeltest.Options{}, `"messages":[` + user + `,` + call + `,` + user + `]`},
		"not end with":         {modeltest.Options{}, `"messages":[` + user + `,{"role":"assistant","content":"So"}]`},
		"cannot have the role": {modeltest.Options{}, `"messages":[` + user + `,{"role":"model","content":"So"},` + user + `]`},
	} {
		status, body := post(t, c.options, c.members)
		assert.Equal(t, http.StatusBadRequest, status, reason)
		assert.Contains(t, body, reason)
	}
}
