package read

import (
	"slices"
	"strconv"
	"strings"
)

const markdownNote = "This is the document's text as Markdown, without its layout. " +
	"^(…) is raised, _(…) is lowered and ~~…~~ is struck out. {+…+} and {-…-} are tracked insertions and deletions. " +
	"In a table, ← and ↑ mark a cell that is merged with its neighbour."

// The marks of a merged cell.
const mergedLeft, mergedUp = "←", "↑"

// widestTable bounds the columns that a file can claim for a merged or repeated cell.
const widestTable = 256

// look is the formatting that can change what text means.
type look struct {
	inserted, deleted, struck, bold, italic, raised, lowered, hidden bool
	link                                                             string
}

type span struct {
	look
	text string
}

// spans is a paragraph's text. Neighbours that look alike are one span, because editors split words at will.
type spans struct {
	done []span
	last look
	open strings.Builder
}

func (s *spans) add(l look, text string) {
	if text == "" {
		return
	}
	if l != s.last {
		s.done = append(s.done, span{s.last, s.open.String()})
		s.last = l
		s.open.Reset()
	}
	s.open.WriteString(text)
}

func (s *spans) String() string {
	var text strings.Builder
	for _, each := range append(slices.Clip(s.done), span{s.last, s.open.String()}) {
		text.WriteString(each.markdown())
	}
	return strings.TrimSpace(text.String())
}

func (s span) markdown() string {
	core := strings.TrimSpace(s.text)
	if core == "" {
		return s.text
	}
	before, after, _ := strings.Cut(s.text, core)
	for _, mark := range []struct {
		applies     bool
		open, close string
	}{
		{s.raised, "^(", ")"}, {s.lowered, "_(", ")"}, {s.italic, "*", "*"}, {s.bold, "**", "**"}, {s.struck, "~~", "~~"},
		{s.link != "" && s.link != core, "[", "](" + s.link + ")"}, {s.hidden, "[Hidden: ", "]"}, {s.inserted, "{+", "+}"},
		{s.deleted, "{-", "-}"},
	} {
		if mark.applies {
			core = mark.open + core + mark.close
		}
	}
	return before + core + after
}

// blocks gathers paragraphs and tables.
type blocks []string

func (b *blocks) add(text string) {
	if strings.TrimSpace(text) != "" {
		*b = append(*b, text)
	}
}

func (b blocks) String() string { return strings.Join(b, "\n\n") }

var inCell = strings.NewReplacer("\n\n", "<br>", "\n", "<br>", "|", `\|`)

// table writes rows as a Markdown table, in which every row has all the columns.
func table(rows [][]string) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	var lines []string
	for i, row := range rows {
		cells := make([]string, width)
		for column, cell := range row {
			cells[column] = inCell.Replace(strings.TrimSpace(cell))
		}
		if lines = append(lines, "| "+strings.Join(cells, " | ")+" |"); i == 0 {
			lines = append(lines, "|"+strings.Repeat(" --- |", width))
		}
	}
	return strings.Join(lines, "\n")
}

// repeated returns up to a table's width of copies of a cell.
func repeated(cell string, times int) []string {
	return slices.Repeat([]string{cell}, min(max(times, 0), widestTable))
}

func heading(level int, text string) string {
	return strings.Repeat("#", min(max(level, 1), 6)) + " " + text
}

func listItem(level int, label, text string) string {
	return strings.Repeat("  ", min(max(level, 0), 9)) + strings.TrimLeft(label+" ", " ") + text
}

// numeral writes a list's number in the style whose first number is one: "1", "01", "a", "A", "i" or "I".
func numeral(number int, one string) string {
	switch {
	case number < 1 || number > 3999:
	case one == "01" && number < 10:
		return "0" + strconv.Itoa(number)
	case one == "a" || one == "A":
		return strings.Repeat(string(rune(int(one[0])+(number-1)%26)), (number-1)/26+1)
	case one == "i":
		return strings.ToLower(numeral(number, "I"))
	case one == "I":
		letters := strings.Fields("M CM D CD C XC L XL X IX V IV I")
		roman := ""
		for i, worth := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			roman, number = roman+strings.Repeat(letters[i], number/worth), number%worth
		}
		return roman
	}
	return strconv.Itoa(number)
}
