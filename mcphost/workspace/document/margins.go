package document

import (
	"bytes"
	"slices"
	"unicode"
)

// marginLines is how many lines at the top or the bottom of a page can be its header or footer.
const marginLines = 3

// pageLine is a line of a page without the spaces around it. Its words are a part of the whole text's, at an offset.
type pageLine struct {
	offset int
	words  []byte
}

// pageViews returns the views in which a PDF's sentences go on past the pages' margins and footnotes.
func (t Text) pageViews(words []byte) (views []View) {
	unmarked := bytes.Clone(words)
	pages := t.linesByPage(unmarked)
	// The marks go first, since a footnote that comes on several pages, such as "Ibid.", passes for a footer.
	for _, page := range pages {
		blankReferences(page)
	}
	if !bytes.Equal(unmarked, words) { // What looked like a mark may be part of a name, such as "Q3".
		body := bytes.Clone(words)
		blankMargins(t.linesByPage(body))
		views = append(views, View{Words: body})
	}
	if blankMargins(pages); !bytes.Equal(unmarked, words) {
		views = append(views, View{Words: unmarked})
	}
	return append(views, acrossFootnotes(pages))
}

// linesByPage leaves out the empty lines.
func (t Text) linesByPage(words []byte) [][]pageLine {
	pages := make([][]pageLine, len(t.Parts))
	number, offset := 0, 0
	for line := range bytes.Lines(words) {
		number++
		if page, own := t.partAt(number), bytes.TrimSpace(line); page >= 0 && len(own) > 0 {
			pages[page] = append(pages[page], pageLine{offset + bytes.Index(line, own), own})
		}
		offset += len(line)
	}
	return pages
}

// blankMargins takes running headers, footers and page numbers out of the pages, and blanks them in the text.
// They are the outer lines that have no letters, or that another page repeats but for their numbers.
func blankMargins(pages [][]pageLine) {
	if len(pages) < 2 {
		return
	}
	// Each edge has the outer lines of a page, from the outside in.
	var edges [][]pageLine
	repeats := map[string]int{}
	for _, lines := range pages {
		count := min(marginLines, len(lines)/2)
		top, bottom := lines[:count], slices.Clone(lines[len(lines)-count:])
		slices.Reverse(bottom)
		edges = append(edges, top, bottom)
		for _, line := range slices.Concat(top, bottom) {
			repeats[lettersOf(line.words)]++
		}
	}
	for _, edge := range edges {
		for _, line := range edge {
			if letters := lettersOf(line.words); letters != "" && repeats[letters] < 2 {
				break
			}
			clear(line.words)
		}
	}
	for i, lines := range pages {
		pages[i] = slices.DeleteFunc(lines, func(line pageLine) bool { return line.words[0] == 0 })
	}
}

func lettersOf(line []byte) string {
	return string(bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, line))
}
