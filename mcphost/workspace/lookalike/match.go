package lookalike

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// matches yields the places in text whose folded form is part. Folded is all of text, folded by f.
func matches(text string, folded, part []byte, f folding) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		from, to := cursor{text: text, fold: f}, cursor{text: text, fold: f}
		for at := 0; len(part) > 0; at++ {
			next := bytes.Index(folded[at:], part)
			if next < 0 {
				return
			}
			at += next
			start, _ := from.seek(at)
			_, end := to.seek(at + len(part) - 1)
			if !yield(Span{start, end}) {
				return
			}
		}
	}
}

// cursor goes through a text and its folded form together, which spares a table of offsets.
type cursor struct {
	text string
	fold folding
	// start and end bound the last character that was folded. The folded form had then grown to folded bytes.
	start, end, folded int
	scratch            []byte
}

// seek returns the bounds of the character that gave the folded form's byte at offset. Offsets must not fall.
func (c *cursor) seek(offset int) (start, end int) {
	for c.folded <= offset {
		r, size := utf8.DecodeRuneInString(c.text[c.end:])
		c.scratch = c.fold(c.scratch[:0], r)
		c.start, c.end, c.folded = c.end, c.end+size, c.folded+len(c.scratch)
	}
	return c.start, c.end
}
