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
			if mark := word[len(stem):]; marks[string(mark)] && bytes.ContainsFunc(stem, unicode.IsLetter) {
				clear(mark)
			}
		}
		if mark := footnoteMark(line.words); mark != nil {
			marks[string(mark)] = true
		}
	}
}

// acrossFootnotes joins each sentence that a footnote seems to break off to the top of the next page.
func acrossFootnotes(pages [][]pageLine) (view View) {
	const sideLines = 3
	for p := 1; p < len(pages); p++ {
		page, top := pages[p-1], pages[p][:min(sideLines, len(pages[p]))]
		for i := 1; i < len(page); i++ {
			if footnoteMark(page[i].words) == nil || !breaksOff(page[i-1].words) {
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

func breaksOff(line []byte) bool {
	last, _ := utf8.DecodeLastRune(bytes.TrimRight(line, "\x00"))
	return last != '.' && last != '?' && last != '!'
}
