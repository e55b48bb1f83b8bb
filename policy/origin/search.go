package origin

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
	"unicode/utf8"
)

// occurrences yields where needle stands in text, in any case and no set order. It jumps
// between occurrences of the needle's rarest byte, so text needs no lower-case copy.
func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if needle == "" {
			return
		}
		at := rarest(needle)
		for _, anchor := range spellings(needle[at:]) {
			for from := at; from < len(text); from++ {
				i := strings.IndexByte(text[from:], anchor)
				if from += i; i < 0 || from-at+len(needle) > len(text) {
					break
				}
				if strings.EqualFold(text[from-at:from-at+len(needle)], needle) && !yield(from-at) {
					return
				}
			}
		}
	}
}

// rarest returns where the needle's least common ASCII byte is, or 0.
func rarest(needle string) int {
	const commonFirst = " etaoinsrhldcu.m0f1p2gw-y/b3v45k6789"
	best, bestRank := 0, -1
	for i, c := range []byte(lowerASCII(needle)) {
		rank := strings.IndexByte(commonFirst, c)
		if rank < 0 {
			rank = len(commonFirst)
		}
		if c < utf8.RuneSelf && rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// spellings returns the bytes with which text's first letter can start, in either case.
func spellings(text string) []byte {
	_, size := utf8.DecodeRuneInString(text)
	lower, upper := strings.ToLower(text[:size])[0], strings.ToUpper(text[:size])[0]
	if lower == upper {
		return []byte{lower}
	}
	return []byte{lower, upper}
}

// lowerASCII lowers only ASCII letters, so that offsets in the result are those of the text.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c-'A' < 26 {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

func countDigits(text string) int {
	n := 0
	for _, c := range []byte(text) {
		if c-'0' < 10 {
			n++
		}
	}
	return n
}

// grams finds what a short text shares with long ones. It indexes the short text at every
// byte, so a long one need only be sampled: a shared run of width+stride-1 bytes cannot be missed.
type grams struct {
	width, stride int
	mask          uint64
	shift         int
	// heads and next chain the places that share a hash, each as one more than its offset.
	heads, next []int32
}

// spread is the multiplier of Fibonacci hashing.
const spread = 0x9e3779b97f4a7c15

// chainSteps bounds the work on repetitive text.
const chainSteps = 16

// newGrams makes room for a text of size bytes. A gram's width is at most 8.
func newGrams(size, width, shortest int) *grams {
	order := min(max(bits.Len(uint(size))+6, 12), 22)
	return &grams{
		width: width, stride: shortest - width + 1, mask: 1<<(8*width) - 1, shift: 64 - order,
		heads: make([]int32, 1<<order), next: make([]int32, size),
	}
}

func (g *grams) slot(text string, i int) uint64 {
	var word uint64
	if i+8 <= len(text) {
		word = binary.LittleEndian.Uint64([]byte(text[i : i+8]))
	} else {
		var tail [8]byte
		copy(tail[:], text[i:])
		word = binary.LittleEndian.Uint64(tail[:])
	}
	return (word & g.mask) * spread >> (g.shift & 63)
}

// add indexes text[start:end].
func (g *grams) add(text string, start, end int) {
	for i := start; i+g.width <= end; i++ {
		head := &g.heads[g.slot(text, i)]
		g.next[i], *head = *head, int32(i+1)
	}
}

// scan calls match with each pair of places, in the indexed text and in source, whose grams
// may be equal, until it returns true.
func (g *grams) scan(source string, match func(at, sourceAt int) bool) bool {
	for i := g.skip(source, 0); i+g.width <= len(source); i = g.skip(source, i+g.stride) {
		for at, steps := g.heads[g.slot(source, i)], 0; at != 0 && steps < chainSteps; at, steps = g.next[at-1], steps+1 {
			if match(int(at-1), i) {
				return true
			}
		}
	}
	return false
}

// skip passes over the samples that match nothing. It runs millions of times, so it
// spells out slot's common case and calls nothing.
func (g *grams) skip(source string, i int) int {
	heads, stride, mask, shift := g.heads, g.stride, g.mask, g.shift&63
	for ; i+8 <= len(source); i += stride {
		s := source[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if heads[(word&mask)*spread>>shift] != 0 {
			break
		}
	}
	return i
}
