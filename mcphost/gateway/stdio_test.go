package gateway

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// FuzzLines checks that each line from an app is either passed on or answered with one line of JSON, so that its sender never waits.
func FuzzLines(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"id":"a\nb"}`, "{\"id\":\r7}", `[{"id":1}]`, "{\"id\":\"\xff\"}", `{"id":`, "a\n\n b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		var answer bytes.Buffer
		s := newStdio(strings.NewReader(input), &answer, func() {})
		for want := range strings.Lines(input) {
			answer.Reset()
			line, _ := s.readLine()
			require.Equal(t, want, string(line))
			if s.decode(line) != nil || strings.TrimSpace(want) == "" {
				require.Zero(t, answer.Len())
			} else {
				require.True(t, jsontext.Value(answer.Bytes()).IsValid(), answer.String())
				require.Equal(t, 1, strings.Count(answer.String(), "\n"))
			}
		}
	})
}
