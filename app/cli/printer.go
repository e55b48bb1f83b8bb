package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/problem"
)

// printer writes whole pieces of text, from any goroutine, with nothing in them
// that a terminal would obey.
type printer struct {
	w io.Writer
	// onFailure, if set, is called when a write fails.
	onFailure func()

	mu  sync.Mutex
	err error
	// midLine says that the last piece did not end its line.
	midLine bool
}

// controlsTerminal reports whether a terminal would obey r, or reorder the text around it.
func controlsTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// isInvisible reports whether r controls a terminal, has no visible form, or only looks like a space.
func isInvisible(r rune) bool {
	const blankBraille = '\u2800'
	return !unicode.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// escape replaces the runes that match, and mends bytes that are not UTF-8.
func escape(text string, match func(rune) bool, format string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, match) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if match(r) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// visible returns text as one line in which every character can be seen.
func visible(text string) string { return escape(text, isInvisible, "<%U>") }

func (p *printer) write(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err != nil || text == "" {
		return
	}
	p.midLine = !strings.HasSuffix(text, "\n")
	if _, p.err = io.WriteString(p.w, text); p.err != nil && p.onFailure != nil {
		p.onFailure()
	}
}

func (p *printer) failure() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		return nil
	}
	return problem.New("Check where it goes.", "The output could not be written: %w.", p.err)
}

// endLine ends a line that is open.
func (p *printer) endLine() {
	p.mu.Lock()
	open := p.midLine
	p.mu.Unlock()
	if open {
		p.write("\n")
	}
}

// line prints exactly one line, whatever the arguments hold.
func (p *printer) line(format string, args ...any) {
	p.write(visible(fmt.Sprintf(format, args...)) + "\n")
}

// lines prints each text on a line of its own, after a label.
func (p *printer) lines(label string, texts []string) {
	for _, text := range texts {
		p.line("%s%s", label, text)
	}
}

// prose prints running text. Unlike a line, it keeps its layout and the joiners that emoji and some scripts need.
func (p *printer) prose(text string) {
	p.write(escape(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) bool { return r != '\n' && r != '\t' && controlsTerminal(r) }, "<%U>"))
}

// quote prints all of someone else's text behind a margin, so that no line of it passes for Assent's.
func (p *printer) quote(indent, text string) {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(indent + "| " + visible(strings.TrimSuffix(line, "\n")) + "\n")
	}
	p.write(b.String())
}

// field prints a labelled value in full.
func (p *printer) field(indent, label, value string) {
	const widest = 60 // Past this a value may wrap, and needs the margin.
	if len(value) <= widest && !strings.Contains(value, "\n") {
		p.line("%s%s: %s", indent, label, value)
		return
	}
	p.line("%s%s:", indent, label)
	p.quote(indent+"  ", value)
}

// json prints v on one line. What a terminal would obey is escaped, which leaves its meaning the same.
func (p *printer) json(v any) error {
	text, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		p.write(escape(string(text), controlsTerminal, `\u%04x`) + "\n")
	}
	return err
}

// table prints rows under headings, which are separated by commas.
func (p *printer) table(headings string, rows [][]string) {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{strings.Split(headings, ",")}, rows...) {
		for i, cell := range row {
			row[i] = visible(cell)
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // A builder takes everything.
	var trimmed strings.Builder
	for line := range strings.Lines(b.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	p.write(trimmed.String())
}

// list prints items as one JSON array or as a table. With none it says what to do instead.
func list[T any](c *cli, items []T, empty, headings string, row func(T) []string) error {
	if c.json {
		return c.out.json(items)
	}
	if len(items) == 0 {
		c.err.line("%s", empty)
		return nil
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	c.out.table(headings, rows)
	return nil
}

// brief cuts text down to fit a table's cell.
func brief(text string) string {
	const longest = 80
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

// textIf returns text if the condition holds.
func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
