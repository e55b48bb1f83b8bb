package gate

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/policy/limits"
	"assent/policy/redact"
)

// FuzzResult checks that whatever a server answers, the model gets bounded, valid text with no
// stored secret in it, and that keeping the result changes none of it.
func FuzzResult(f *testing.F) {
	const secret = "correct-horse-battery-staple"
	for _, seed := range []string{
		`{"content":[{"type":"text","text":"a ` + secret + ` b"}]}`,
		`{"content":[{"type":"text","text":"\ud800 \u0000"},{"type":"image","data":"iVBORw0KGgo="},{"type":"audio","data":"!"}]}`,
		`{"structuredContent":{"n":9223372036854775001,"s":"` + secret + `"},"isError":true}`,
		`{"structuredContent":{"n":"one"}}`,
		`{"contents":[{"uri":"x:` + secret + `","text":"a"},{"uri":"b","blob":"AAAA","mimeType":"audio/` + secret + `"}]}`,
		`{"messages":[{"content":{"type":"resource_link","uri":"u","name":"n","mimeType":"` + secret + `"}}]}`,
		`{"content":[{"type":"` + secret + `"}]}`,
		"{\"content\":[{\"type\":\"text\",\"text\":\"\xff\"}],\"structuredContent\":[\"\xff\"]}",
		`[]`,
	} {
		f.Add([]byte(seed))
	}
	tool := catalog.Definition{Name: "t", InputSchema: []byte(`{}`), OutputSchema: []byte(`{"properties":{"n":{"type":"integer"}}}`)}
	p := &plan{
		member: &roster.Member{}, redactor: redact.New(nil).With(redact.Private, secret),
		item: catalog.List("s", catalog.PinOf([]catalog.Definition{tool}, []catalog.Choice{{}})).Usable[0],
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		k := new(kept)
		if err := k.read(p, raw); err != nil {
			k.Call.Problem = p.problem(err)
		}
		text := k.result(0).Text
		require.True(t, utf8.ValidString(text))
		require.NotContains(t, text, secret)
		require.Less(t, len(text), 2*limits.ResultBytes)

		k.secrets = nil // Sealing them needs a profile.
		body := new(Gate).encode(k)
		require.NotContains(t, string(body), secret)
		again, err := new(Gate).decode(body)
		require.NoError(t, err)
		require.Equal(t, text, again.result(0).Text)
	})
}
