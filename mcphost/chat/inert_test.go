package chat

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestAnExportedAnswerIsAsWritten(t *testing.T) {
	for _, answer := range []string{
		"Use **a** `List<String>`, as [the guide](call:1 \"lists\") says of `Map<K, V>`. 1 < 2, <https://example.com>.",
		"## Code\n\n```java\nList<String> a;\n```\n\nDone.",
		"1. First:\n   ```html\n   <img src=x> ![a](b)\n\n   ```\n2. Second",
		"It says:\n> Try **this**:\n> ```java\n> List<String> a;\n>\n> ```\n\nSo *do*.",
		"1. First\n\n    More of the first.\n\n[^1]: A note.\n\n    More of the note.",
		"| Type | Use |\n|---|---|\n| `List<String>` | Names |",
	} {
		assert.Equal(t, answer, inert(answer))
	}
	assert.Equal(t, `A **List\<String>** and !\[x](y)`, inert("A **List<String>** and ![x](y)"))
	assert.Equal(t, "```go\ncut\n```", inert("```go\ncut"))
}

func TestExportedCodeReadsAsItWasWritten(t *testing.T) {
	for _, answer := range []string{
		"Like this:\n\n    List<String> a;\n\n    \t![b](c)\n\nDone.",
		"\tList<String> a;",
		"- One:\n\n      List<String> a;\n\n  More.\n\n- Two",
		"- ```\n  List<String> a;\n  ```\n- Two",
		"> > ```\n> > <b>\n> > ```\n>\n>     <i>\n\n**Done.**",
	} {
		var written, exported strings.Builder
		require.NoError(t, goldmark.Convert([]byte(answer), &written))
		require.NoError(t, goldmark.Convert([]byte(inert(answer)), &exported))
		assert.Equal(t, written.String(), exported.String())
	}
	assert.Equal(t, "**Fine.**\n````\n  ```\n<b>\n````", inert("**Fine.**\n  ```\n<b>"), "only what is in doubt becomes code")
}

func TestAContinuedAnswerIsExportedAsOne(t *testing.T) {
	answer := func(text string) exportedItem { return exportedItem{Item: Item{Kind: ItemAssistant, Text: text}} }
	cut := exportedItem{Item: Item{Kind: ItemEnd, End: &End{Reason: Length}}}
	assert.Equal(t, []exportedItem{answer("Look."), answer("```go\nfunc\n```"), cut},
		joinContinued([]exportedItem{answer("Look."), answer("```go\nfu"), cut, cut, answer("nc\n```"), cut}))
}

var viewers = []goldmark.Markdown{goldmark.New(), goldmark.New(goldmark.WithExtensions(extension.GFM))}

// requireInert has real parsers read a message, and another after it that an open code block would turn inside out.
func requireInert(t *testing.T, message string) {
	t.Helper()
	document := inert(message) + "\n\n## You\n\n```\n<b>\n```\n~~~\n<b>\n~~~\n"
	for _, viewer := range viewers {
		_ = ast.Walk(viewer.Parser().Parse(text.NewReader([]byte(document))), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			if kind := n.Kind(); kind == ast.KindImage || kind == ast.KindRawHTML || kind == ast.KindHTMLBlock {
				require.Failf(t, "live markup", "%s in\n%q\nfrom\n%q", kind, document, message)
			}
			return ast.WalkContinue, nil
		})
	}
}

// markup is what Markdown's rules turn on. Random runs of it reach their corners far sooner than random bytes.
var markup = []string{
	"<b>", "<b>", "`<b>`", "![a](b)", "`", "``", "```", "~~~", "\n```\n", "\n", "\n", "\n\n",
	" ", "  ", "    ", "\t", "\r", "> ", "\n> ", "\n\n    ", "- ", "1. ", "a", "*", "# ",
	"\\", "!", "[", "]", "](", ")", "(", "\"", "[a]: ", "|", "\n|-|-|\n", "http://a.com/", "<https://a.com", ">", "<1", "@a.com>",
}

func TestNoExportHoldsLiveMarkup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	for range 20_000 {
		var message strings.Builder
		for range 1 + random.IntN(14) {
			message.WriteString(markup[random.IntN(len(markup))])
		}
		requireInert(t, message.String())
	}
}

func FuzzInert(f *testing.F) {
	f.Add(strings.Join(markup, ""))
	f.Add("[a](x \"`\") <b> `")
	f.Fuzz(requireInert)
}
