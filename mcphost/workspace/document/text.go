package document

import (
	"fmt"
	"strconv"
	"strings"

	"assent/mcphost/workspace/document/internal/wire"
)

// Text is what could be read of a file.
type Text struct {
	// Content is valid UTF-8, with LF line endings. A document's pages, slides and sheets each start with a heading line.
	Content string
	// Whole says that Content is all of a text file, and nothing was converted or lost.
	Whole bool
	wire.Outline
}

// CanBeRewritten reports whether writing Content back would give the same file, in whatever encoding it has.
func (t Text) CanBeRewritten() bool { return t.Whole || t.Encoding != "" }

// Notices returns a sentence for each thing that is left out or doubtful. They are meant for the user as well as the model.
func (t Text) Notices() []string {
	var notices []string
	for _, doubt := range []wire.Doubt{
		wire.Scanned, wire.Pictured, wire.Struck, wire.Recognised, wire.Garbled, wire.Overprinted, wire.Vertical, wire.Damaged,
	} {
		var pages []int
		for _, part := range t.Parts {
			if part.Doubt == doubt {
				pages = append(pages, part.Number)
			}
		}
		switch {
		case len(pages) == 1:
			notices = append(notices, fmt.Sprintf("Page %d: %s.", pages[0], doubt))
		case len(pages) > 1:
			notices = append(notices, fmt.Sprintf("Each of pages %s: %s.", ranges(pages), doubt))
		}
	}
	return append(notices, t.Omissions...)
}

// DoubtfulPages returns the numbers of the pages that are better looked at as pictures.
func (t Text) DoubtfulPages() (pages []int) {
	for _, part := range t.Parts {
		if part.Doubt != "" {
			pages = append(pages, part.Number)
		}
	}
	return pages
}

// ranges writes rising numbers as "1-3, 7".
func ranges(numbers []int) string {
	const most = 20
	var runs []string
	for from := 0; from < len(numbers); {
		if len(runs) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(runs, ", "), len(numbers)-from)
		}
		to := from
		for to+1 < len(numbers) && numbers[to+1] == numbers[to]+1 {
			to++
		}
		run := strconv.Itoa(numbers[from])
		if to > from {
			run += "-" + strconv.Itoa(numbers[to])
		}
		runs, from = append(runs, run), to+1
	}
	return strings.Join(runs, ", ")
}
