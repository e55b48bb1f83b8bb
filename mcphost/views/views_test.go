package views

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOfTool(t *testing.T) {
	for meta, want := range map[string]Tool{
		`{}`:                                            {},
		`{"ui":{"resourceUri":"ui://a"}}`:               {URI: "ui://a"},
		`{"ui/resourceUri":"ui://old"}`:                 {URI: "ui://old"},
		`{"ui":{"resourceUri":"https://a"}}`:            {},
		`{"ui":{"visibility":["model","app"]}}`:         {},
		`{"ui":{"visibility":["model"]}}`:               {ModelOnly: true},
		`{"ui":{"visibility":"app"}}`:                   {ViewOnly: true, ModelOnly: true},
		`{"ui":{"resourceUri":7,"visibility":["app"]}}`: {ViewOnly: true},
	} {
		assert.Equal(t, want, OfTool([]byte(`{"name":"t","_meta":`+meta+`}`)), meta)
	}
}

func TestParseOrigin(t *testing.T) {
	for text, want := range map[string]string{
		"https://CDN.example.com/lib/": "https://cdn.example.com", "example.com": "https://example.com",
		"wss://*.example.com:8443": "wss://*.example.com:8443", "http://127.0.0.1:80": "http://127.0.0.1:80",
		"https://bücher.example": "https://xn--bcher-kva.example",
		"*":                      "", "https://*": "", "https://*.com": "", "https:": "", "'self'": "", "wails://wails": "", "data:": "",
		"https://a.example; script-src *": "", "https://a.example b.example": "", "https://me@a.example": "",
	} {
		assert.Equal(t, want, strings.Join(origins([]string{text}), ""), text)
	}
}

func TestAPublicNameIsReachedOnlyOverTLS(t *testing.T) {
	for text, want := range map[string]string{
		"http://a.example": "https://a.example", "http://a.example:80": "https://a.example", "ws://*.a.example:81": "wss://*.a.example:81",
		"http://localhost:3000": "http://localhost:3000", "ws://printer.local": "ws://printer.local", "http://10.0.0.1": "http://10.0.0.1",
	} {
		assert.Equal(t, []string{want}, origins([]string{text}), text)
	}
}

// Whatever a server asks for, the policy has the same directives, and names no site that was not given.
func FuzzRead(f *testing.F) {
	f.Add("https://*.example.com:8443", []byte(`{"contents":[{"mimeType":"text/html; profile=mcp-app","blob":"PHA+"}]}`))
	f.Add("a.example; frame-src *", []byte(`{"_meta":{"ui":{"visibility":[1]}}}`))
	closed := Summary{}.ContentPolicy(nil)
	f.Fuzz(func(t *testing.T, site string, answer []byte) {
		OfTool(answer)
		_, _ = Read("ui://a", answer)
		quoted, _ := json.Marshal(site)
		page, err := Read("ui://a", []byte(`{"contents":[{"mimeType":"text/html;profile=mcp-app","text":"x",
			"_meta":{"ui":{"csp":{"connectDomains":[`+string(quoted)+`]}}}}]}`))
		require.NoError(t, err)
		require.Equal(t, closed, page.ContentPolicy(nil))
		require.Equal(t, page.Connect, origins(page.Connect))
		require.Len(t, strings.Fields(page.ContentPolicy(page.Sites())), len(strings.Fields(closed))+len(page.Connect))
		require.False(t, strings.ContainsAny(strings.Join(page.Connect, ""), ";,'\"\r\n"))
	})
}
