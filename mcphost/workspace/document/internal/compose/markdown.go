package compose

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extra "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"assent/policy/problem"
)

// parseMarkdown differs from GitHub's Markdown wherever that would drop something from a letter.
// It knows no link definitions, because a line such as "[Date]: 2026-03-14" would be taken for one.
func parseMarkdown(source []byte) (ast.Node, error) {
	inline := append(parser.DefaultInlineParsers(), util.Prioritized(extension.NewStrikethroughParser(), 500))
	for i, each := range inline {
		inline[i].Value = keepSigns{each.Value.(parser.InlineParser)}
	}
	check := &lossCheck{}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Footnote),
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(inline...),
			parser.WithASTTransformers(util.Prioritized(check, 0)),
		)))
	root := markdown.Parser().Parse(text.NewReader(source))
	return root, check.err
}

// keepSigns leaves as text the tilde of "~5 km" and the stars of "5*3*2".
type keepSigns struct{ parser.InlineParser }

func (k keepSigns) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	isTimes := len(line) > 1 && line[0] == '*' && unicode.IsDigit(block.PrecendingCharacter()) && unicode.IsDigit(rune(line[1]))
	if isTimes || bytes.HasPrefix(line, []byte("~")) && !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return k.InlineParser.Parse(parent, block, pc)
}

// CloseBlock lets the parser of links give back a bracket that was never closed.
func (k keepSigns) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := k.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// lossCheck finds text that the document would have no place for. It runs before goldmark removes the unused footnotes.
type lossCheck struct{ err error }

func (c *lossCheck) Transform(root *ast.Document, reader text.Reader, _ parser.Context) {
	c.err = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		if note, ok := n.(*extra.Footnote); ok && note.Index < 0 {
			return ast.WalkStop, problem.New("Refer to it, or leave it out.", "nothing refers to the footnote %q", note.Ref)
		}
		if n.Kind() == extra.KindTableCell && n.NextSibling() == nil && n.Lines().Len() > 0 {
			rest, _, _ := bytes.Cut(reader.Source()[n.Lines().At(0).Stop:], []byte("\n"))
			if rest = bytes.Trim(rest, "| \t"); len(rest) > 0 {
				return ast.WalkStop, problem.New(`Give each column a heading, and write a bar within a cell as \|.`,
					"a table's row has more cells than its heading, so %.40q would be lost", rest)
			}
		}
		return ast.WalkContinue, nil
	})
}

var itemNumber = regexp.MustCompile(`^\s*(\d{1,9})[.)]`)

// writtenNumberOf returns the number that an item of a list was given, or -1.
func writtenNumberOf(item ast.Node, source []byte) int {
	parts := itemNumber.FindSubmatch(source[min(max(item.Pos(), 0), len(source)):])
	if parts == nil {
		return -1
	}
	number, _ := strconv.Atoi(string(parts[1]))
	return number
}
