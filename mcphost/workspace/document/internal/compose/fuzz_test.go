package compose_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"assent/mcphost/workspace/document/internal/compose"
	"assent/mcphost/workspace/document/internal/read"
)

// FuzzWhatIsMadeCanBeRead takes the same text as Markdown and as CSV.
func FuzzWhatIsMadeCanBeRead(f *testing.F) {
	f.Add([]byte("# a\x01\n\n1. <b>[c](http://d)[^1]\n\n|e|\n|-|\n\n[^1]: f"))
	f.Add([]byte("a;\"b\n\"\n\n1.5%;2026-03-14"))
	f.Fuzz(func(t *testing.T, text []byte) {
		word, _ := compose.Word(text)
		excel, _ := compose.Excel(nil, text)
		for _, made := range [][]byte{word, excel} {
			_, _, err := read.File{Data: made, Progress: func(string) {}}.Text()
			require.NoError(t, err)
		}
	})
}
