package read

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// pageText is a page's characters, in the order in which the page draws them.
// Asking where each one stands would take longer than all the rest, so only the ends of lines and words are asked for.
type pageText struct {
	*pdf
	handle references.FPDF_TEXTPAGE
	// units are UTF-16, as PDFium counts them.
	units []uint16
	// pieces holds what is found, by how many quarter turns it is rotated.
	pieces [4][]piece
	// askew holds the text that is mirrored or at another angle.
	askew []string
	// overprinted says that some of the text lies over other text.
	overprinted bool
	// formulas says that it has mathematical formulas.
	formulas bool
	// vertical says that most of it is written downwards.
	vertical bool
}

// PDFium puts either of these in the place of a hyphen that ends a line, and leaves out the line's end.
const hyphenMark, otherHyphenMark = 0x0002, 0xFFFE

func (p *pdf) loadText(handle references.FPDF_TEXTPAGE) *pageText {
	t := &pageText{pdf: p, handle: handle}
	count := must(p.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: handle})).Count
	if count <= 0 {
		return t
	}
	t.units = utf16.Encode([]rune(must(p.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: handle, Count: count})).Text))
	if len(t.units) != count { // It left out some control characters, which shifts the others' numbers.
		t.units = make([]uint16, count)
		for i := range t.units {
			t.units[i] = uint16(must(p.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: handle, Index: i})).Unicode)
		}
	}
	return t
}

// stretch is the characters from one index up to another.
type stretch struct{ from, to int }

func (t *pageText) text(s stretch) string {
	text := make([]byte, 0, s.to-s.from)
	for _, r := range utf16.Decode(t.units[s.from:s.to]) {
		switch {
		case r == 0:
		case r == hyphenMark || r == otherHyphenMark:
			text = append(text, '-')
		case r >= 'ﬀ' && r <= 'ﬆ':
			text = append(text, [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[r-'ﬀ']...)
		default:
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

// split returns the stretches between separators, without the spaces around them. A hyphen that ends a line ends a stretch too.
func (t *pageText) split(s stretch, separates func(rune) bool) (parts []stretch) {
	part := stretch{-1, -1}
	for i := s.from; i < s.to; i++ {
		r := rune(t.units[i])
		if !unicode.IsSpace(r) && r != 0 {
			if part.to = i + 1; part.from < 0 {
				part.from = i
			}
		}
		if part.from >= 0 && (separates(r) || r == hyphenMark || r == otherHyphenMark || i == s.to-1) {
			parts, part = append(parts, part), stretch{-1, -1}
		}
	}
	return parts
}

func (t *pageText) lines() []stretch {
	return t.split(stretch{0, len(t.units)}, func(r rune) bool { return r == '\n' || r == '\r' })
}

// box is where text stands once the page is turned so that it runs to the right. Middle grows downwards.
type box struct{ left, right, middle, height float64 }

func (t *pageText) box(index, turns int) box {
	r := must(t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: index})).Rect
	left, top, right, bottom := float64(r.Left), -float64(r.Top), float64(r.Right), -float64(r.Bottom)
	for range turns {
		left, top, right, bottom = top, -right, bottom, -left
	}
	return box{left, right, (top + bottom) / 2, max(bottom-top, 1)}
}

// beside reports whether two boxes are in one row.
func (b box) beside(other box) bool {
	return math.Abs(b.middle-other.middle) < max(b.height, other.height)*0.4
}

// piece is text that stands together in a row.
type piece struct {
	box
	text string
	// before is what PDFium puts before it.
	before parting
}

// parting is what stands between two characters in PDFium's text.
type parting int

const (
	nothing parting = iota
	space
	// lineEnd is also put between letters that touch, where the second has another size or a font of its own making.
	lineEnd
)

func (t *pageText) partingBefore(index int) parting {
	if index > 0 && t.units[index-1] == '\n' && (index < 3 || t.units[index-3] != ' ') {
		return lineEnd
	}
	return space
}

// layOut returns the page's text, with what stands side by side on one line.
func (t *pageText) layOut() string {
	lines := t.lines()
	if slices.ContainsFunc(t.units, func(unit uint16) bool { return runsLeftward(rune(unit)) }) {
		return t.rightToLeft(lines)
	}
	t.closeFalseSpaces()
	t.dropShadows()
	for _, line := range lines {
		t.add(line)
	}
	t.vertical = t.turnVerticalLines()
	var arranged []string
	for _, pieces := range t.pieces {
		lines, overprinted := arrange(pieces)
		arranged, t.overprinted = append(arranged, lines...), t.overprinted || overprinted
		t.formulas = t.formulas || hasFormula(pieces)
	}
	return strings.Join(append(arranged, t.askew...), "\n")
}

// quarterTurns returns how far a character is turned clockwise, or -1 if it is mirrored or not near a right angle.
func (t *pageText) quarterTurns(index int) int {
	m := must(t.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: t.handle, Index: index})).Matrix
	turns := math.Atan2(-float64(m.B), float64(m.A)) / (math.Pi / 2)
	if math.Abs(turns-math.Round(turns)) > 0.1 || m.A*m.D < m.B*m.C {
		return -1
	}
	return int(math.Round(turns)) & 3
}

// whole returns a stretch as one piece, if its ends are where those of unbroken text would be.
func (t *pageText) whole(s stretch, turns int) (piece, bool) {
	first := t.box(s.from, turns)
	p := piece{box: first, text: t.text(s), before: t.partingBefore(s.from)}
	if s.to-s.from == 1 {
		return p, true
	}
	last := t.box(s.to-1, turns)
	p.right = last.right
	letter := (last.left - first.left) / float64(s.to-s.from-1) / first.height
	widest := 1.1
	if strings.Contains(p.text, " ") { // Anything wider than ordinary print may hide a gap.
		widest = 0.5
	}
	return p, math.Abs(first.middle-last.middle) < first.height*0.1 && letter > 0.15 && letter < widest
}

// add finds the pieces of a line.
func (t *pageText) add(line stretch) {
	turns := t.quarterTurns(line.from)
	// PDFium may join text of different rotations in one line.
	mixed := line.to-line.from > 1 && t.quarterTurns(line.to-1) != turns
	if turns < 0 && !mixed {
		t.askew = append(t.askew, t.text(line))
		return
	}
	for words := t.split(line, unicode.IsSpace); len(words) > 0; {
		// Figures are what stands in columns, so each is looked at. The words between them are mostly one piece.
		count := slices.IndexFunc(words, t.hasDigit)
		if count < 0 {
			count = len(words)
		}
		run := words[:max(count, 1)]
		if words = words[len(run):]; !mixed && len(run) > 2 {
			if p, ok := t.whole(stretch{run[0].from, run[len(run)-1].to}, turns); ok {
				t.pieces[turns] = append(t.pieces[turns], p)
				continue
			}
		}
		for _, word := range run {
			if mixed {
				turns = t.quarterTurns(word.from)
			}
			t.addWord(word, turns)
		}
	}
}

func (t *pageText) hasDigit(s stretch) bool {
	return slices.ContainsFunc(t.units[s.from:s.to], func(unit uint16) bool { return unit >= '0' && unit <= '9' })
}

func (t *pageText) addWord(word stretch, turns int) {
	if turns < 0 {
		t.askew = append(t.askew, t.text(word))
		return
	}
	p, ok := t.whole(word, turns)
	if ok || strings.ContainsFunc(p.text, func(r rune) bool { return r > 0xFFFF || unicode.IsMark(r) }) {
		t.pieces[turns] = append(t.pieces[turns], p)
		return
	}
	for i, before := word.from, p.before; i < word.to; i, before = i+1, nothing {
		if t.units[i] == 0 {
			continue
		}
		own := max(t.quarterTurns(i), 0)
		t.pieces[own] = append(t.pieces[own], piece{t.box(i, own), t.text(stretch{i, i + 1}), before})
	}
}

func runsLeftward(r rune) bool {
	return r >= 0x0590 && r <= 0x08FF || r >= 0xFB1D && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC
}

// rightToLeft keeps PDFium's order, and mends the two faults that it has in Arabic and Hebrew:
// it reverses the letters within the one shape for lam and alef, and it moves the space after a Latin word.
func (t *pageText) rightToLeft(lines []stretch) string {
	for i := 1; i < len(t.units); i++ {
		if t.units[i] == 'ل' && strings.ContainsRune("اأإآ", rune(t.units[i-1])) && t.box(i, 0) == t.box(i-1, 0) {
			t.units[i-1], t.units[i] = t.units[i], t.units[i-1]
			i++
		}
	}
	var text strings.Builder
	for _, line := range lines {
		before := ' '
		for _, r := range t.text(line) {
			if unicode.Is(unicode.Latin, before) && runsLeftward(r) && unicode.IsLetter(r) {
				text.WriteByte(' ')
			}
			text.WriteRune(r)
			before = r
		}
		text.WriteByte('\n')
	}
	return strings.TrimSuffix(text.String(), "\n")
}
