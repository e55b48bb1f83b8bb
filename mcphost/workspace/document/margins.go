package document

import (
	"bytes"
	"slices"
	"unicode"
)

// marginLines is how many lines at the top or the bottom of a page can be its header or footer.
const marginLines = 3

// withoutMargins blanks a PDF's running headers, footers and page numbers, so that a sentence goes on from one page to the next.
// They are the outer lines that have no letters, or that another page repeats but for their numbers. It returns nil if there are none.
func (t Text) withoutMargins(words []byte) []byte {
	if len(t.Parts) < 2 {
		return nil
	}
	body := bytes.Clone(words)
	pages := make([][][]byte, len(t.Parts))
	number := 0
	for line := range bytes.Lines(body) {
		number++
		if page := t.partAt(number); page >= 0 && len(bytes.TrimSpace(line)) > 0 {
			pages[page] = append(pages[page], bytes.TrimSpace(line))
		}
	}
	// Each edge has the outer lines of a page, from the outside in.
	var edges [][][]byte
	repeats := map[string]int{}
	for _, lines := range pages {
		count := min(marginLines, len(lines)/2)
		top, bottom := lines[:count], slices.Clone(lines[len(lines)-count:])
		slices.Reverse(bottom)
		edges = append(edges, top, bottom)
		for _, line := range slices.Concat(top, bottom) {
			repeats[lettersOf(line)]++
		}
	}
	found := false
	for _, edge := range edges {
		for _, line := range edge {
			if letters := lettersOf(line); letters != "" && repeats[letters] < 2 {
				break
			}
			clear(line)
			found = true
		}
	}
	if !found {
		return nil
	}
	return body
}

func lettersOf(line []byte) string {
	return string(bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, line))
}
