package result

import (
	"context"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"assent/policy/args"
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
	parser := Parser{
		Redactor: redact.New(nil).With(redact.Private, secret), Schema: args.NewSchema([]byte(`{"properties":{"n":{"type":"integer"}}}`)),
		FileText: func(_ context.Context, _ string, data []byte) (string, error) {
			return strings.ToValidUTF8(string(data), ""), nil
		},
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var r Result
		r.Content, _, _ = parser.Parse(t.Context(), raw)
		text := r.Reply(r.Render(), limits.ResultBytes).Text
		require.True(t, utf8.ValidString(text))
		require.NotContains(t, text, secret)
		require.Less(t, len(text), 2*limits.ResultBytes)

		body := strings.Join(head{Result: r}.encode(nil), "")
		require.NotContains(t, body, secret)
		h, rest, err := decodeHead([]byte(body))
		require.NoError(t, err)
		again := h.Result
		again.Blocks, _, _ = h.blocks(string(rest))
		require.Equal(t, text, again.Reply(again.Render(), limits.ResultBytes).Text)
	})
}

func TestStructuredContentIsLeftOutOnlyWhereTheTextSaysTheSame(t *testing.T) {
	for _, c := range []struct {
		texts      []string
		structured string
		repeated   bool
	}{
		{[]string{"Checked the invoice."}, `{"paid":false}`, false},
		{[]string{"Nothing is owed."}, `{"owed":null,"items":[]}`, false},
		{[]string{"Alice owes Bob 5."}, `{"from":"Bob","to":"Alice","sum":5}`, false},
		{[]string{`{"n":9007199254740992}`}, `{"n":9007199254740993}`, false},
		{[]string{"{\n  \"b\": 1,\n  \"a\": [true]\n}"}, `{"a":[true],"b":1}`, true},
		{[]string{"one\ntwo"}, `{"content":"one\ntwo"}`, true},
		{[]string{"one", `{"two": 2}`}, `{"result":["one",{"two":2}]}`, true},
		{nil, `{"result":""}`, false},
	} {
		var content Content
		for _, text := range c.texts {
			content.Blocks = append(content.Blocks, Block{Kind: BlockText, Text: text})
		}
		require.Equal(t, c.repeated, content.repeats(c.structured), c.structured)
	}
}
