package read

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/requests"
)

// These mend what PDFium gets wrong about a page's words. A character is taken out by making it NUL, so that the others keep their numbers.

// closeFalseSpaces takes out the space that PDFium puts before the last letter of a word whose letters are set wide,
// where that letter is drawn by itself. Text recognition writes each word so, to fit it to its scan.
func (t *pageText) closeFalseSpaces() {
	isBlank := func(i int) bool { return i >= len(t.units) || t.units[i] <= ' ' }
	for i := 2; i < len(t.units); i++ {
		if t.units[i] != ' ' || isBlank(i-2) || isBlank(i-1) || isBlank(i+1) || !isBlank(i+2) ||
			!must(t.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: t.handle, Index: i})).IsGenerated {
			continue
		}
		a, b, last := t.box(i-2, 0), t.box(i-1, 0), t.box(i+1, 0)
		within, gap := (b.left-a.right)/b.height, (last.left-b.right)/b.height
		if within > 0.02 && math.Abs(gap-within) < 0.05 && gap < 0.3 && last.beside(b) {
			t.units[i] = 0
		}
	}
}

// dropShadows takes out the second printing of each letter, where a word has a shadow and would read "TToottaall".
func (t *pageText) dropShadows() {
	words := slices.DeleteFunc(t.split(stretch{0, len(t.units)}, unicode.IsSpace), func(word stretch) bool { return !t.isShadowed(word) })
	// One pair alone may be a ligature, whose letters lie over each other too.
	if !slices.ContainsFunc(words, func(word stretch) bool { return word.to-word.from > 2 }) {
		return
	}
	for _, word := range words {
		for i := word.from + 1; i < word.to; i += 2 {
			t.units[i] = 0
		}
	}
}

// isShadowed reports whether every letter of a word comes twice, and nearly in one place.
func (t *pageText) isShadowed(word stretch) bool {
	for i := word.from; i < word.to; i += 2 {
		if i+1 == word.to || t.units[i] != t.units[i+1] {
			return false
		}
	}
	for i := word.from; i < word.to; i += 2 {
		if a, b := t.box(i, 0), t.box(i+1, 0); math.Abs(a.left-b.left) >= (a.right-a.left)/2 || math.Abs(a.middle-b.middle) >= a.height*0.1 {
			return false
		}
	}
	return true
}

// turnVerticalLines makes lines of the single characters on a page that is mostly written downwards,
// as Japanese may be. They read like text that is turned. It reports whether the page is such a one.
func (t *pageText) turnVerticalLines() bool {
	const firstEastAsian = 0x2E80
	pieces, stacked := t.pieces[0], 0
	for i := 1; i < len(pieces); i++ {
		a, b := pieces[i-1], pieces[i]
		letter, size := utf8.DecodeRuneInString(b.text)
		drop := (b.middle - a.middle) / b.height
		if letter >= firstEastAsian && size == len(b.text) && math.Abs(a.left-b.left) < b.height*0.1 && drop > 0.4 && drop < 1.2 {
			stacked++
		}
	}
	if stacked*2 <= len(pieces) {
		return false
	}
	var level, vertical []piece
	for _, p := range pieces {
		if utf8.RuneCountInString(p.text) > 1 {
			level = append(level, p)
			continue
		}
		p.box, p.before = box{p.middle - p.height/2, p.middle + p.height/2, -p.left, p.height}, nothing
		vertical = append(vertical, p)
	}
	t.pieces[0], t.pieces[1] = level, append(vertical, t.pieces[1]...)
	return true
}
