package result

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

func TestAResultOfFormat1Opens(t *testing.T) {
	const body = `{"call":{"id":"c"},"parts":[{"block":{"kind":"image"},"data":4},{"block":{"kind":"text"},"text":6}]}` + "\nAAAAA map."
	h, rest, err := decodeHead([]byte(body))
	require.NoError(t, err)
	blocks, tail, whole := h.blocks(string(rest))
	require.True(t, whole)
	require.Empty(t, tail)
	require.Equal(t, []Block{{Kind: BlockImage, Data: "AAAA"}, {Kind: BlockText, Text: "A map."}}, blocks)

	start, _, _ := h.blocks(string(rest[:h.extent(5)]))
	require.Equal(t, "A map", start[1].Text)
}

// FuzzStoredForm checks that any blocks come back as they were stored, and that a damaged result is refused or cut short.
func FuzzStoredForm(f *testing.F) {
	f.Add("two\nlines", "AAAA", `{"parts":[{"block":{"kind":"text"},"text":9}]}`+"\nshort")
	f.Add("", "\xff", `{"parts":[{"block":{},"data":-1}]}`+"\n")
	f.Fuzz(func(t *testing.T, text, data, other string) {
		var stored head
		stored.Blocks = []Block{{Kind: BlockImage, Data: data}, {Kind: BlockResource, Text: text, Data: other}}
		h, rest, err := decodeHead([]byte(strings.Join(stored.encode([]byte(other)), "")))
		require.NoError(t, err)
		blocks, tail, whole := h.blocks(string(rest))
		require.True(t, whole)
		require.Equal(t, stored.Blocks, blocks)
		require.Equal(t, other, tail)

		if h, rest, err = decodeHead([]byte(other)); err == nil {
			blocks, _, _ = h.blocks(string(rest))
			require.LessOrEqual(t, len(blocks), len(h.Parts))
		}
	})
}

// FuzzReferences checks that replacing a file leaves JSON valid, and other text as it is.
func FuzzReferences(f *testing.F) {
	data := base64.StdEncoding.EncodeToString([]byte("a file???."))
	for _, seed := range []string{`{"a":["` + data + `",1]}`, `"x" ` + data, "a=" + data + "=", `{"\u0061":"====", "b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := references{data: "[file]"}.in(text)
		if !strings.Contains(got, "[file]") {
			require.Equal(t, text, got)
		}
		if jsontext.Value(text).IsValid() {
			require.True(t, jsontext.Value(got).IsValid(jsontext.AllowDuplicateNames(true)))
		}
	})
}
