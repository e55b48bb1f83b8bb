package command

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy/limits"
)

func collect(text string, piece int) (kept string, live []string) {
	o := output{live: func(lines string) { live = append(live, lines) }}
	for part := range slices.Chunk([]byte(text), piece) {
		_, _ = o.Write(part)
	}
	return o.finish(), live
}

func TestLongOutputKeepsBothEndsAndCountsTheRest(t *testing.T) {
	const lines, width = 300_000, 8
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "%07d\n", i)
	}
	kept, live := collect(text.String(), 4099)
	each := limits.OutputBytes / width
	note := fmt.Sprintf("[%d lines with %d bytes are left out here.]\n", lines-2*each, (lines-2*each)*width)
	assert.True(t, kept == text.String()[:each*width]+note+text.String()[(lines-each)*width:])
	assert.True(t, strings.Join(live, "") == text.String()[:each*width]+liveIsEnded)
}

func TestLongLineIsCutBetweenWords(t *testing.T) {
	start := strings.Repeat("x", limits.OutputBytes-10)
	kept, _ := collect(start+" sk-0123456789abcdefghij and more\nnext", 1000)
	assert.Equal(t, cutLine+"next\n", strings.TrimPrefix(kept, start))
}

func FuzzOutput(f *testing.F) {
	f.Add("one\ntwo é\n\nthree", uint8(0))
	f.Add("\xff\n\xc3", uint8(1))
	f.Fuzz(func(t *testing.T, text string, piece uint8) {
		kept, live := collect(text, int(piece)+1)
		require.True(t, utf8.ValidString(kept))
		for _, lines := range live {
			require.True(t, strings.HasSuffix(lines, "\n"))
		}
		if utf8.ValidString(text) && len(text) < limits.OutputBytes {
			require.Equal(t, strings.TrimSuffix(text, "\n"), strings.TrimSuffix(kept, "\n"))
			require.Equal(t, kept, strings.Join(live, ""))
		}
	})
}
