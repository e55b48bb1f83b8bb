package document

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A PDF does not say what is a footnote. Any line that starts like one is taken for one,
// which is safe, since the text is also searched as it stands.

const markSigns = "0123456789*†‡"

// footnoteMark returns the number or sign that a line starts with, if words follow it.
func footnoteMark(line []byte) []byte {
	const longest = 3
	rest := bytes.TrimLeft(line, markSigns)
	first, _ := utf8.DecodeRune(bytes.TrimLeft(rest, ` .)"'“‘[(`))
	if mark := line[:len(line)-len(rest)]; len(mark) > 0 && len(mark) <= longest && unicode.IsLetter(first) {
		return mark
	}
	return nil
}

// blankReferences blanks the marks that end a word and start a later line, so that "the tenant3 shall" reads "the tenant shall".
func blankReferences(page []pageLine) {
	marks := map[string]bool{}
	for _, line := range slices.Backward(page) {
		for word := range bytes.FieldsSeq(line.words) {
			if len(marks) == 0 {
				break
			}
			word = bytes.TrimRight(word, ".,;:)")
			stem := bytes.TrimRight(word, markSigns)
			mark := word[len(stem):]
			// After a number, only the sign of a power tells a mark from more digits.
			if stem, raised := bytes.CutSuffix(stem, []byte("^")); marks[string(mark)] && (raised || bytes.ContainsFunc(stem, unicode.IsLetter)) {
				clear(word[len(stem):])
			}
		}
		if mark := footnoteMark(line.words); mark != nil {
			marks[string(mark)] = true
		}
	}
}

// acrossFootnotes joins the lines above each footnote to the top of the next page.
func acrossFootnotes(pages [][]pageLine) (view View) {
	const sideLines = 3
	for p := 1; p < len(pages); p++ {
		page, top := pages[p-1], pages[p][:min(sideLines, len(pages[p]))]
		for i := 1; i < len(page); i++ {
			if footnoteMark(page[i].words) == nil {
				continue
			}
			for _, line := range slices.Concat(page[max(0, i-sideLines):i], top) {
				view.addLine(line.offset, line.words)
			}
			view.endPassage()
		}
	}
	return view
}
