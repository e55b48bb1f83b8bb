package read

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A PDF holds no lines or tables, only text at places, in any order. An invoice
// may draw all its labels before its amounts, and only its place tells a debit from a credit.

// arrange returns the lines of a page. They go from top to bottom, unless that
// would break up running text, as it would two columns. Then they stay in the order in which they were drawn.
// It also reports whether any of the text lies over other text.
func arrange(pieces []piece) (lines []string, overprinted bool) {
	cells := join(pieces)
	rows, rowOf := fromTheTop(cells)
	overprinted = slices.ContainsFunc(rows, isOverprinted)
	for i := 1; i < len(cells); i++ {
		above, below := rows[rowOf[i-1]], rows[rowOf[i]]
		if continues(cells[i-1], cells[i]) && (above[len(above)-1] != cells[i-1] || below[0] != cells[i] || rowOf[i] != rowOf[i-1]+1) {
			rows = asDrawn(cells)
			break
		}
	}
	left, letter := measure(cells)
	lines = make([]string, len(rows))
	const tallestCell = 8
	sinceWide := tallestCell
	for i, row := range rows {
		if sinceWide++; len(row) > 1 {
			sinceWide = 0
		}
		// Running text needs no indent, but a line soon after a table's row may belong to one of its cells.
		if lines[i] = row[0].text; sinceWide < tallestCell || len(lines[i]) <= 20 || !strings.ContainsFunc(lines[i], unicode.IsLetter) {
			lines[i] = pad(row, left, letter)
		}
	}
	return lines, overprinted
}

// isOverprinted reports whether some letters of a row lie over different ones, on the same line.
func isOverprinted(row []piece) bool {
	for i := 1; i < len(row); i++ {
		a, b := row[i-1], row[i]
		if min(a.right, b.right)-b.left > 1.5*max(a.height, b.height) && math.Abs(a.middle-b.middle) < a.height*0.1 &&
			!b.repeats(a) && hasWords(a.text) && hasWords(b.text) {
			return true
		}
	}
	return false
}

func hasWords(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// repeats reports whether p is another printing of the start or the end of a piece. Some programs make text bold in that way.
func (p piece) repeats(other piece) bool {
	return strings.HasPrefix(other.text, p.text) && math.Abs(p.left-other.left) < p.height*0.1 ||
		strings.HasSuffix(other.text, p.text) && math.Abs(p.right-other.right) < p.height*0.1
}

// join makes one piece of those that follow each other with no more than a wide space between them.
func join(pieces []piece) (cells []piece) {
	var text strings.Builder
	shift := ""
	for _, p := range pieces {
		if len(cells) > 0 {
			cell := &cells[len(cells)-1]
			gap := (p.left - cell.right) / cell.height
			near := gap > -0.5 && gap < 0.8 || gap < 0 && p.before == nothing && p.left >= cell.left
			mark := p.shiftMark(cell.box)
			if near && (p.beside(cell.box) || mark == raisedMark) {
				// Without a mark, a power, a base or a footnote's number would read as more digits.
				if mark != "" && mark != shift && endsInNumber(cell.text) && strings.ContainsAny(p.text, "0123456789-−") {
					text.WriteString(mark)
				} else if gap > 0.25 || p.before == space || p.before == lineEnd && !p.goesOn(*cell, shift != "") {
					text.WriteByte(' ')
				}
				text.WriteString(p.text)
				cell.text, cell.right, shift = text.String(), p.right, mark
				continue
			}
		}
		text.Reset()
		text.WriteString(p.text)
		cells, shift = append(cells, p), ""
	}
	return cells
}

const raisedMark, loweredMark = "^", "_"

// shiftMark returns the mark for a superscript or a subscript of the text in base, or "" if b is neither.
func (b box) shiftMark(base box) string {
	drop := (b.middle - base.middle) / base.height
	switch {
	case b.left-base.right >= base.height*0.15 || b.height >= base.height*0.85 || math.Abs(drop) >= 0.7:
		return ""
	case drop < -0.1:
		return raisedMark
	case b.middle+b.height/2 > base.middle+base.height/2: // Small text on the same baseline does not reach so low.
		return loweredMark
	}
	return ""
}

// goesOn reports whether p is more of the word that ends a cell. Digits of different sizes or heights are never one number.
func (p piece) goesOn(cell piece, afterShift bool) bool {
	first, _ := utf8.DecodeRuneInString(p.text)
	level := !afterShift && math.Abs(p.middle-cell.middle) < cell.height*0.05 && math.Abs(p.height-cell.height) < cell.height*0.05
	return math.Abs(p.left-cell.right) < cell.height*0.06 && (level || !endsInNumber(cell.text) || !unicode.IsDigit(first))
}

// endsInNumber reports whether a digit after the text would read as part of its last number.
func endsInNumber(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, ".,"))
	return unicode.IsDigit(last)
}

// hasFormula reports whether some of the text is in a mathematical alphabet, or has both a raised and a lowered index.
func hasFormula(pieces []piece) bool {
	for i, p := range pieces {
		if strings.ContainsFunc(p.text, func(r rune) bool { return r >= '𝐀' && r <= '𝟿' }) {
			return true
		} else if i < 2 {
			continue
		}
		base, first := pieces[i-2], pieces[i-1]
		touches := func(index piece) bool {
			return math.Abs(index.left-base.right) < base.height*0.15 && index.beside(base.box)
		}
		if touches(first) && touches(p) && math.Abs(p.middle-first.middle) > first.height*0.3 && hasWords(first.text) && hasWords(p.text) {
			return true
		}
	}
	return false
}

// fromTheTop sorts cells into rows, and also returns each cell's row.
func fromTheTop(cells []piece) (rows [][]piece, rowOf []int) {
	order := make([]int, len(cells))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cells[a].middle, cells[b].middle) })
	rowOf = make([]int, len(cells))
	for _, i := range order {
		if len(rows) == 0 || !sameRow(rows[len(rows)-1][0], cells[i]) {
			rows = append(rows, nil)
		}
		rowOf[i] = len(rows) - 1
		rows[rowOf[i]] = append(rows[rowOf[i]], cells[i])
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b piece) int { return cmp.Compare(a.left, b.left) })
	}
	return rows, rowOf
}

// sameRow goes by the smaller text, so that a large title does not gather the lines beside it.
func sameRow(a, b piece) bool { return math.Abs(a.middle-b.middle) < min(a.height, b.height)*0.5 }

func asDrawn(cells []piece) (rows [][]piece) {
	for i, cell := range cells {
		if i == 0 || !sameRow(cells[i-1], cell) || cell.left < cells[i-1].left {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], cell)
	}
	return rows
}

// continues reports whether b, which is drawn next, goes on with a's sentence on the line below.
func continues(a, b piece) bool {
	drop := (b.middle - a.middle) / a.height
	if drop < 0.5 || drop > 2.5 || b.left > a.right || b.right < a.left {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(a.text)
	first, _ := utf8.DecodeRuneInString(b.text)
	// Scripts without capitals give no sign, so there a long line is taken to go on, and so is a single character in a vertical line.
	if length := utf8.RuneCountInString(a.text); unicode.Is(unicode.Lo, last) && unicode.Is(unicode.Lo, first) {
		return length == 1 || length >= 12
	}
	words := strings.Count(a.text, " ") + 1
	return words >= 7 && b.right-b.left > (a.right-a.left)*0.9 && a.right-a.left > (b.right-b.left)*0.98 && unicode.IsLetter(last) ||
		unicode.IsLower(first) && (words >= 3 || last == '-')
}

// measure returns the left margin, and the width of a narrow letter of the page's text.
func measure(cells []piece) (left, letter float64) {
	left = math.Inf(1)
	letters := 0
	for _, cell := range cells {
		left, letter, letters = min(left, cell.left), letter+cell.right-cell.left, letters+utf8.RuneCountInString(cell.text)
	}
	return left, max(letter/float64(max(letters, 1))*0.9, 1)
}

// pad writes a row with spaces that keep its cells under those of other rows.
func pad(row []piece, left, letter float64) string {
	const widest = 300
	var line strings.Builder
	length := 0
	for i, cell := range row {
		spaces := int(min((cell.left-left)/letter, widest)) - length
		if i > 0 {
			before := row[i-1]
			if cell.repeats(before) {
				continue
			}
			if spaces = max(spaces, 2); cell.left-before.right < cell.height*0.8 {
				spaces = 1
			}
		}
		line.WriteString(strings.Repeat(" ", max(spaces, 0)) + cell.text)
		length += max(spaces, 0) + utf8.RuneCountInString(cell.text)
	}
	return line.String()
}
