package lookalike_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"assent/mcphost/workspace/lookalike"
)

func finds(text, phrase string) bool {
	var letters lookalike.Letters
	letters.Set([]byte(text))
	p := lookalike.NewPhrase(phrase)
	return letters.MayHold(p) && len(slices.Collect(p.Places(text, &letters))) > 0
}

func TestAPhraseIsFoundAsAPersonWouldFindIt(t *testing.T) {
	for text, phrase := range map[string]string{
		"three months\r\n   written notice": "Months written", "early termi-\nnation": "terminat", "self-\nemployed": "self-employed",
		"I N V O I C E 42": "invoice", "the **Tenant** shall": "the tenant shall", "an e-mail": "email", "12\u00A0€": "12 €",
		"Bo’s ﬁle": "bo's file", "CAFE\u0301": "café", "請求\n書です": "請求書", "ＡＢＣ１２": "abc12", "ΟΔΟΣ": "οδος",
		"DE89 3704 0044": "DE8937040044", "f(**kwargs)": "**kwargs", "a -- b": "--", "rm --force": "--force",
	} {
		assert.True(t, finds(text, phrase), text)
	}
	for text, phrase := range map[string]string{
		"the rapid cat": "therap", "12     34": "1234", "12\n34": "1234", "kwargs": "**kwargs", "force": "--force", "~~500~~450": "500450",
	} {
		assert.False(t, finds(text, phrase), text)
	}
}

func FuzzAPhraseIsFoundInAnyTextThatHoldsIt(f *testing.F) {
	f.Add("a ", "-ﬁ É\n*", "b")
	f.Fuzz(func(t *testing.T, before, phrase, after string) {
		if phrase = strings.ToValidUTF8(phrase, ""); strings.TrimSpace(lookalike.Lower(phrase)) != "" {
			assert.True(t, finds(before+" "+phrase+" "+after, phrase))
		}
	})
}
