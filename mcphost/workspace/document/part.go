package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assent/mcphost/workspace/document/internal/wire"
	"assent/mcphost/workspace/lookalike"
	"assent/policy/problem"
)

// Lines is a range of a text's lines. They count from 1, and a Last of zero is the end.
type Lines struct{ First, Last int }

// linesOf returns the lines from one part to another, by their indexes.
func (t Text) linesOf(first, last int) Lines {
	if last+1 < len(t.Parts) {
		return Lines{t.Parts[first].Line, t.Parts[last+1].Line - 1}
	}
	return Lines{First: t.Parts[first].Line}
}

// Within returns the text with only those of its parts that have any of the lines.
func (t Text) Within(lines Lines) Text {
	first, last := max(t.partAt(lines.First), 0), len(t.Parts)
	if lines.Last > 0 {
		last = t.partAt(lines.Last) + 1
	}
	t.Parts = t.Parts[first:max(first, last)]
	return t
}

// partAt returns the index of the part that holds a line, or -1.
func (t Text) partAt(line int) int {
	after, _ := slices.BinarySearchFunc(t.Parts, line+1, func(p wire.Part, line int) int { return p.Line - line })
	return after - 1
}

func (t Text) hasSheets() bool { return len(t.Parts) > 0 && t.Parts[0].Kind == wire.Sheet }

// parseRange reads "3", "2-5" or "2-".
func parseRange(text string, end int) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(lookalike.Lower(text), " ", ""), "-")
	first, err := strconv.Atoi(from)
	if last = first; isRange && to == "" {
		last = end
	} else if isRange && err == nil {
		last, err = strconv.Atoi(to)
	}
	return first, min(last, end), err == nil && first >= 1 && first <= min(last, end)
}

// Pages returns the lines of some pages or slides, such as "3" or "2-5".
func (t Text) Pages(pages string) (Lines, error) {
	if len(t.Parts) == 0 || t.hasSheets() {
		return Lines{}, problem.New("Give lines instead, or for a workbook a sheet.",
			"Only PDFs and presentations have pages that can be counted.")
	}
	first, last, ok := parseRange(pages, len(t.Parts))
	if !ok {
		return Lines{}, problem.New(`Give one number, or a range such as "2-5".`, "There is no %[1]s %[2]q: the last %[1]s is %[3]d.",
			t.Parts[0].Kind, pages, len(t.Parts))
	}
	return t.linesOf(first-1, last-1), nil
}

// SheetNames takes the names from the sheets' headings.
func (t Text) SheetNames() (names []string) {
	number := 0
	for line := range strings.Lines(t.Content) {
		if !t.hasSheets() || len(names) == len(t.Parts) {
			break
		}
		if number++; number == t.Parts[len(names)].Line {
			quoted, _ := strconv.QuotedPrefix(strings.TrimPrefix(line, "[Sheet "))
			name, _ := strconv.Unquote(quoted)
			names = append(names, name)
		}
	}
	return names
}

// Sheet returns the lines of a sheet, or of some of its rows, such as "100-200". With no name, it takes the first sheet.
func (t Text) Sheet(name, rows string) (Lines, error) {
	names := t.SheetNames()
	at := slices.IndexFunc(names, func(other string) bool { return name == "" || lookalike.Lower(other) == lookalike.Lower(name) })
	if len(names) == 0 {
		return Lines{}, problem.New("Give lines or pages instead.", "Only a workbook has sheets and rows.")
	} else if at < 0 {
		return Lines{}, problem.New(fmt.Sprintf("Its sheets are %q.", names), "The workbook has no sheet %q.", name)
	}
	sheet := t.linesOf(at, at)
	if rows == "" {
		return sheet, nil
	}
	first, last, ok := parseRange(rows, 1<<30)
	var found Lines
	number, highest := 0, 0
	for line := range strings.Lines(t.Content) {
		if number++; number <= sheet.First {
			continue
		}
		// Comments come after the rows, and name their cells too.
		row, _ := strconv.Atoi(strings.TrimLeft(address(line), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		if row <= highest || number > sheet.Last && sheet.Last > 0 {
			break
		}
		if highest = row; ok && row >= first && row <= last {
			if found.Last = number; found.First == 0 {
				found.First = number
			}
		}
	}
	if found.First == 0 {
		return Lines{}, problem.New(`Give a range such as "1-100".`, "Nothing is in the rows %q of %q, whose last filled row is %d.", rows,
			names[at], highest)
	}
	return found, nil
}

// address returns the address that a cell starts with, or nothing.
func address(cell string) string {
	const longest = len("XFD1048576: ")
	name, _, ok := strings.Cut(cell[:min(len(cell), longest)], ": ")
	row := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if !ok || row == name || row == "" || strings.Trim(row, "0123456789") != "" {
		return ""
	}
	return name
}

// words returns Content with spaces in the place of what Assent put between the
// document's own words: the headings of pages and slides, and the addresses of cells.
func (t Text) words() []byte {
	if t.Note == "" {
		return []byte(t.Content)
	}
	words := []byte(strings.ReplaceAll(t.Content, "<br>", "    "))
	blank := func(from, length int) {
		for i := range length {
			words[from+i] = ' '
		}
	}
	offset, number, next := 0, 0, 0
	for line := range strings.Lines(t.Content) {
		if number++; t.hasSheets() {
			at := offset
			for cell := range strings.SplitAfterSeq(line, "\t") {
				if name := address(cell); name != "" {
					blank(at, len(name)+1)
				}
				at += len(cell)
			}
		} else if next < len(t.Parts) && t.Parts[next].Line == number {
			blank(offset, len(line)-1)
			next++
		}
		offset += len(line)
	}
	return words
}

// Locator names places in a text as a person would look them up.
type Locator struct {
	text   Text
	sheets []string
}

// Locator prepares to name places.
func (t Text) Locator() Locator { return Locator{t, t.SheetNames()} }

// At names the place at an offset in a line, such as `page 3` or `sheet "Costs", cell B7`. A text without parts has no such names.
func (l Locator) At(line, offset int) string {
	at := l.text.partAt(line)
	if at < 0 {
		return ""
	} else if at >= len(l.sheets) {
		return fmt.Sprintf("%s %d", l.text.Parts[at].Kind, l.text.Parts[at].Number)
	}
	place := fmt.Sprintf("sheet %q", l.sheets[at])
	if cell := address(l.text.Content[strings.LastIndexAny(l.text.Content[:offset], "\t\n")+1:]); cell != "" {
		place += ", cell " + cell
	}
	return place
}

// Extent says how many pages or slides the text has, or which sheets.
func (t Text) Extent() string {
	switch {
	case len(t.Parts) < 2:
		return ""
	case t.hasSheets():
		return fmt.Sprintf("Its sheets are %q.", t.SheetNames())
	}
	return fmt.Sprintf("It has %d %ss.", len(t.Parts), t.Parts[0].Kind)
}

// PageNumbers returns the numbers of a PDF's pages.
func (t Text) PageNumbers() (pages []int) {
	for _, part := range t.Parts {
		if part.Kind == wire.Page {
			pages = append(pages, part.Number)
		}
	}
	return pages
}

// LinesDiffer reports whether some lines differ between two texts that have the same number of lines.
func LinesDiffer(a, b string, lines Lines) bool {
	pick := func(text string) []string {
		all := strings.Split(text, "\n")
		return all[lines.First-1 : cmp.Or(lines.Last, len(all))]
	}
	return a != b && !slices.Equal(pick(a), pick(b))
}
