package stage

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// A log is refused or read, and reading it in two parts gives what reading it at once does.
func FuzzLog(f *testing.F) {
	f.Add([]byte("id\n"+`{"put":[{"path":"\"/a/b\"","after":{"exists":true},"content":"x"}]}`+"\n"+`{"drop":["\"/a\""]}`+"\n"), 80)
	f.Fuzz(func(t *testing.T, data []byte, cut int) {
		whole, err := readLines(bytes.NewReader(data), nil)
		if err != nil || cut < 0 || cut > len(data) {
			return
		}
		start, err := readLines(bytes.NewReader(data[:cut]), nil)
		require.NoError(t, err)
		rest, err := readLines(bytes.NewReader(data), start)
		require.NoError(t, err)
		require.Equal(t, whole.entries, rest.entries)
		require.ElementsMatch(t, whole.names("/"), rest.names("/"))
	})
}
