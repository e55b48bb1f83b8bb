package lookalike_test

import (
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/workspace/lookalike"
)

func TestSame(t *testing.T) {
	for a, b := range map[string]string{
		"Screenshot 9.41\u202FAM.png": "Screenshot 9.41 AM.png", "Cafe\u0301": "Café", "Bo’s – ﬁle…": "Bo's - file...",
		"\u200Ea\u00ADb": "ab", "\u1112\u1161\u11AB": "한",
	} {
		assert.True(t, lookalike.Same(a, b), a)
	}
	for a, b := range map[string]string{"Report": "report", "Café": "Cafe", "m²": "m2", "a b": "ab", "caf\xe9": "caf\xe8"} {
		assert.False(t, lookalike.Same(a, b), a)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"notes.md", "Invoice 2025.pdf", "invoice-2026.pdf"}
	assert.Equal(t, []string{"invoice-2026.pdf", "Invoice 2025.pdf"}, lookalike.Nearest("Invoice 2026.pdf", names))
	assert.Empty(t, lookalike.Nearest("photo.jpg", names))
}

func TestPlaces(t *testing.T) {
	assert.Equal(t, []lookalike.Span{{From: 4, To: 10}}, slices.Collect(lookalike.Places("pay 12\u00A0EU now", "12 EU")))
	assert.Empty(t, slices.Collect(lookalike.Places("café cafe\u0301 ﬁ", "cafe")))
	assert.Empty(t, slices.Collect(lookalike.Places("ﬁ", "f")))
	assert.Len(t, slices.Collect(lookalike.Places("aaaa", "aa")), 3)
}

func FuzzPlaces(f *testing.F) {
	f.Add("a\u00A0ﬁ é\u200B", " fi e\u0301")
	f.Fuzz(func(t *testing.T, text, part string) {
		for span := range lookalike.Places(text, part) {
			assert.True(t, lookalike.Same(text[span.From:span.To], part))
			assert.True(t, !utf8.ValidString(text) || utf8.ValidString(text[:span.From]))
		}
	})
}
