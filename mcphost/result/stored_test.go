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
