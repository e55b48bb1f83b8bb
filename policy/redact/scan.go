package redact

import (
	"strings"
	"sync"
)

// shape is a secret, or a layout that holds secrets, which one of some markers gives away.
type shape struct {
	// markers are parted by spaces. Each has at least three bytes.
	markers string
	find    finder
}

// finder adds the secrets at a marker, given where that starts and ends. It returns how far it has
// read. No marker of its shape is tried again before there, which keeps hostile text linear.
type finder func(s *scanner, start, body int) int

// scanner finds the secrets in one text that have a shape.
type scanner struct {
	text  string
	spans []span
	// read holds, for each shape, what its finder last returned.
	read []int
	// These are how far long assigned values, blocks of Base64, YAML documents and JSON strings have been read.
	valueEnd, blockEnd, documentEnd, stringEnd int
}

func (s *scanner) add(kind string, start, end int) {
	if end > start {
		s.spans = append(s.spans, span{start, end, kind})
	}
}

type marker struct {
	text  string
	shape int
}

// prefilter lets the scan pass over most bytes with one look-up. It is built on first use.
type prefilter struct {
	shapes []shape
	// slots holds, for a hash of three bytes, one more than their place in lists.
	slots [1 << slotBits]uint8
	lists [][]marker
}

const slotBits = 15

func slot(text string) uint32 {
	return hash(uint32(text[0])<<16 | uint32(text[1])<<8 | uint32(text[2]))
}

// hash mixes the three lowest bytes of window.
func hash(window uint32) uint32 { return window * (0x9e3779 << 8) >> (32 - slotBits) }

var loadPrefilter = sync.OnceValue(func() *prefilter {
	f := &prefilter{shapes: shapes()}
	for i, s := range f.shapes {
		for text := range strings.FieldsSeq(s.markers) {
			place := &f.slots[slot(text)]
			if *place == 0 {
				f.lists = append(f.lists, nil)
				*place = uint8(len(f.lists))
			}
			f.lists[*place-1] = append(f.lists[*place-1], marker{text, i})
		}
	}
	return f
})

// punctuation holds the single bytes at which a secret may start or end.
var punctuation = [256]uint8{'=': 1, ':': 1, '<': 1, '\n': 1, '\\': 1}

// next returns the first place from i on that is worth a closer look, or the length of text.
func (f *prefilter) next(text string, i int) int {
	if i+3 > len(text) {
		return len(text)
	}
	window := uint32(text[i])<<8 | uint32(text[i+1])
	for j, c := range []byte(text[i+2:]) {
		window = window<<8 | uint32(c)
		if punctuation[byte(window>>16)]|f.slots[hash(window)] != 0 {
			return i + j
		}
	}
	return len(text)
}

// appendShapes finds every secret that has a shape, in one pass.
func appendShapes(spans []span, text string) []span {
	filter := loadPrefilter()
	i := filter.next(text, 0)
	if i == len(text) {
		return spans
	}
	s := &scanner{text: text, spans: spans}
	for ; i < len(text); i = filter.next(text, i+1) {
		switch text[i] {
		case '=', ':':
			s.assigned(i)
		case '<':
			s.element(i)
		case '\n', '\\':
			s.bareKey(i)
		}
		if place := filter.slots[slot(text[i:i+3])]; place != 0 {
			s.marked(filter, filter.lists[place-1], i)
		}
	}
	return s.spans
}

func (s *scanner) marked(filter *prefilter, markers []marker, i int) {
	for _, m := range markers {
		if !strings.HasPrefix(s.text[i:], m.text) {
			continue
		}
		if s.read == nil {
			s.read = make([]int, len(filter.shapes))
		}
		if i >= s.read[m.shape] {
			s.read[m.shape] = filter.shapes[m.shape].find(s, i, i+len(m.text))
		}
	}
}
