package document

import (
	"bytes"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"assent/mcphost/workspace/document/internal/wire"
)

// View is a text's words in one of the orders in which a person reads them. A NUL in it stands for nothing.
type View struct {
	Words []byte
	// jumps says where each stretch of Words starts, in Words and in the text. With none, their offsets are the same.
	jumps [][2]int
}

// InOrder reports whether later words also stand later in the text.
func (v View) InOrder() bool { return v.jumps == nil }

// Origin returns the offset in the text of a byte of Words.
func (v View) Origin(offset int) int {
	after, _ := slices.BinarySearchFunc(v.jumps, offset+1, func(jump [2]int, offset int) int { return jump[0] - offset })
	if after == 0 {
		return offset
	}
	return v.jumps[after-1][1] + offset - v.jumps[after-1][0]
}

// addLine adds words that stand at an offset in the text.
func (v *View) addLine(offset int, words []byte) {
	v.jumps = append(v.jumps, [2]int{len(v.Words), offset})
	v.Words = append(append(v.Words, words...), '\n')
}

// endPassage keeps a phrase from going on into the next line that is added.
func (v *View) endPassage() { v.Words = append(v.Words, "\uFFFF\n"...) }

// HasMarkup reports whether a text file's name says that its words are mixed with codes.
func HasMarkup(name string) bool { return markupOf(name) != nil }

func markupOf(name string) func([]byte) []byte {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".html", ".htm", ".xhtml":
		return withoutHTML
	case ".rtf":
		return withoutRTF
	}
	return nil
}

// Views returns what a search must look through: the text as it stands and, where
// that differs, the text without its marks, the text before its tracked changes, or a PDF's text down each column and from page to page.
func (t Text) Views(name string) []View {
	words := t.words()
	views := []View{{Words: words}}
	if plain := withoutThousands(words); plain != nil && t.Note != "" {
		views = append(views, View{Words: plain})
	}
	strip := markupOf(name)
	switch {
	case len(t.Parts) > 0 && t.Parts[0].Kind == wire.Page:
		return append(append(views, t.pageViews(words)...), columns(words))
	case t.Note != "" && !t.hasSheets():
		strip = withoutMarks
		if bytes.Contains(words, []byte("{-")) || bytes.Contains(words, []byte("{+")) {
			views = append(views, View{Words: withoutMarks(beforeChanges(words))})
		}
	}
	if strip != nil {
		views = append(views, View{Words: strip(words)})
	}
	return views
}

// withoutThousands lets 1234.50 find 1,234.50. It returns nil for a text that has no such number.
func withoutThousands(text []byte) (plain []byte) {
	digits := func(part []byte) int { return len(part) - len(bytes.TrimLeft(part, "0123456789")) }
	for i := 1; i < len(text); i++ {
		if text[i] == ',' && digits(text[i-1:i]) == 1 && digits(text[i+1:]) == 3 {
			if plain == nil {
				plain = bytes.Clone(text)
			}
			plain[i] = 0
		}
	}
	return plain
}

// overwrite replaces each match by what instead gives, padded with NULs so that no offset moves.
func overwrite(text []byte, pattern *regexp.Regexp, instead func(match string) string) []byte {
	return pattern.ReplaceAllFunc(text, func(match []byte) []byte {
		replacement := make([]byte, len(match))
		copy(replacement, instead(string(match)))
		return replacement
	})
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	marks = lazily(`\[(?:Comment|Picture)[^\]\n]*\]|\[\^\w+\]|\{-[^\n]*?-\}|\{\+|\+\}|\]\([^)\s]*\)|\[|[\^_]\([^)\n]*\)|\||\n[> ]*>`)
	edits = lazily(`\{\+[^\n]*?\+\}|\{-|-\}`)
	tags  = lazily(`<[^<>]*>|&#?\w+;`)
	codes = lazily(`\\u-?\d+ ?(?:\\'\w\w|\?)?|\\'\w\w|\\[a-z]+-?\d* ?|\\\n|[{}\r\n]`)
)

// withoutMarks leaves the sentences that a converted document's comments, deletions, links and raised letters interrupt.
func withoutMarks(text []byte) []byte {
	return overwrite(text, marks(), func(mark string) string {
		switch mark[0] {
		case '^', '_':
			return "\x00\x00" + mark[2:len(mark)-1]
		case '|', '\n':
			return " "
		}
		return ""
	})
}

// beforeChanges takes back a document's tracked changes.
func beforeChanges(text []byte) []byte {
	return overwrite(text, edits(), func(string) string { return "" })
}

func withoutHTML(text []byte) []byte {
	return overwrite(text, tags(), func(tag string) string {
		if tag[0] == '&' {
			return html.UnescapeString(tag)
		}
		return " "
	})
}

func withoutRTF(text []byte) []byte {
	return overwrite(text, codes(), func(code string) string {
		if hex, ok := strings.CutPrefix(code, `\'`); ok {
			b, _ := strconv.ParseUint(hex, 16, 8)
			return string(charmap.Windows1252.DecodeByte(byte(b)))
		}
		digits := strings.TrimPrefix(code, `\u`)
		if number, err := strconv.Atoi(digits[:len(digits)-len(strings.TrimLeft(digits, "-0123456789"))]); err == nil {
			return string(rune(uint16(number)))
		}
		return map[string]string{
			`\`: " ", `\par`: " ", `\line`: " ", `\tab`: " ", `\cell`: " ", `\lquote`: "'", `\rquote`: "'", `\ldblquote`: `"`, `\rdblquote`: `"`,
		}[strings.TrimSpace(code)]
	})
}

// cell is text on a line of a PDF that two or more spaces set apart.
type cell struct {
	// from and to are offsets in the text, and left and right count characters in the line.
	from, to, left, right int
}

func cellsOf(line []byte, offset int) (cells []cell) {
	for at, column := 0, 0; at < len(line); {
		if line[at] == ' ' || line[at] == '\n' {
			at, column = at+1, column+1
			continue
		}
		words, _, _ := bytes.Cut(bytes.TrimSuffix(line[at:], []byte("\n")), []byte("  "))
		width := utf8.RuneCount(words)
		cells = append(cells, cell{offset + at, offset + at + len(words), column, column + width})
		at, column = at+len(words), column+width
	}
	return cells
}

// columns strings together the cells that stand under each other, as an address or a table's wrapped text does beside its neighbours.
func columns(text []byte) (view View) {
	var open [][]cell
	finish := func(chain []cell) {
		if len(chain) < 2 {
			return
		}
		for _, c := range chain {
			view.addLine(c.from, text[c.from:c.to])
		}
		view.endPassage()
	}
	offset, wasWide := 0, false
	for line := range bytes.Lines(text) {
		cells := cellsOf(line, offset)
		var next [][]cell
		for _, c := range cells {
			above := slices.IndexFunc(open, func(chain []cell) bool {
				return c.left < chain[len(chain)-1].right && c.right > chain[len(chain)-1].left
			})
			// Two lines of one cell each already follow each other in the text, unless the chain began earlier.
			if above < 0 || len(cells) == 1 && !wasWide && len(open[above]) == 1 {
				next = append(next, []cell{c})
				continue
			}
			next = append(next, append(open[above], c))
			open = slices.Delete(open, above, above+1)
		}
		for _, chain := range open {
			finish(chain)
		}
		open, offset, wasWide = next, offset+len(line), len(cells) > 1
	}
	for _, chain := range open {
		finish(chain)
	}
	return view
}
