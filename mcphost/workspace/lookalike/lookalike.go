// Package lookalike compares names and text as a person sees them. A model
// writes a plain space, hyphen or quotation mark where a file has a special
// one, and cannot see how an accent is stored.
package lookalike

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Same reports whether two names look the same. Capitals do not look like small letters.
func Same(a, b string) bool {
	return a == b || utf8.ValidString(a) && utf8.ValidString(b) && string(fold(a, shape)) == string(fold(b, shape))
}

// Nearest returns up to three of the choices that are much like wanted, the likest first.
func Nearest(wanted string, choices []string) []string {
	const most, enough = 3, 0.5
	type scored struct {
		choice string
		score  float64
	}
	var near []scored
	pairs := letterPairs(wanted)
	for _, choice := range choices {
		if len(choice) > 4*len(wanted)+100 {
			continue
		}
		others, shared := letterPairs(choice), 0
		for pair := range others {
			if pairs[pair] {
				shared++
			}
		}
		if score := 2 * float64(shared) / float64(len(pairs)+len(others)+1); score >= enough {
			near = append(near, scored{choice, score})
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var nearest []string
	for _, each := range near[:min(most, len(near))] {
		nearest = append(nearest, each.choice)
	}
	return nearest
}

func letterPairs(text string) map[[2]byte]bool {
	pairs, letters := map[[2]byte]bool{}, fold(text, letter)
	for i := 1; i < len(letters); i++ {
		pairs[[2]byte{letters[i-1], letters[i]}] = true
	}
	return pairs
}

// Span is a stretch of a text, in bytes.
type Span struct{ From, To int }

// Places yields the places in text that look like part. They may overlap.
func Places(text, part string) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for span := range matches(text, fold(text, shape), fold(part, shape), shape) {
			// A letter does not look like the same letter with an accent after it.
			next, _ := utf8.DecodeRuneInString(text[span.To:])
			if !unicode.Is(unicode.Mn, next) && Same(text[span.From:span.To], part) && !yield(span) {
				return
			}
		}
	}
}

// folding appends the form in which a character is compared, which may be nothing.
type folding func(to []byte, r rune) []byte

func fold(text string, f folding) []byte {
	folded := make([]byte, 0, len(text))
	for _, r := range text {
		folded = f(folded, r)
	}
	return folded
}

// shape folds the characters that look alike.
func shape(to []byte, r rune) []byte {
	switch {
	case r == 0:
		return to
	case r < utf8.RuneSelf:
		return append(to, byte(r))
	case unicode.Is(unicode.Zs, r):
		return append(to, ' ')
	case unicode.Is(unicode.Cf, r), r == '\uFE0F': // soft hyphens, joiners and marks of direction, which have no shape
		return to
	case r >= '\u2010' && r <= '\u2015', r == '\u2212':
		return append(to, '-')
	case strings.ContainsRune("‘’‛′ʼ", r):
		return append(to, '\'')
	case strings.ContainsRune("“”‟″", r):
		return append(to, '"')
	case r == '…', r >= 'ﬀ' && r <= 'ﬆ':
		return decompose(to, r, norm.NFKD)
	}
	return decompose(to, r, norm.NFD)
}

func decompose(to []byte, r rune, form norm.Form) []byte {
	if r >= '가' && r <= '힣' { // Korean syllables are not in the tables.
		return append(to, form.String(string(r))...)
	}
	end := len(to)
	to = utf8.AppendRune(to, r)
	if parts := form.Properties(to[end:]).Decomposition(); parts != nil {
		return append(to[:end], parts...)
	}
	return to
}

// letter folds case and width as well as shape, and leaves out what typesetting and Markdown put between letters.
func letter(to []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		if b := asciiLetters[r]; b != 0 {
			return append(to, b)
		}
		return to
	}
	start := len(to)
	to = shape(to, r)
	middle := len(to)
	for _, part := range string(to[start:]) {
		to = decompose(to, part, norm.NFKD)
	}
	parts := string(to[middle:])
	to = to[:start]
	for _, part := range parts {
		if part < utf8.RuneSelf {
			to = letter(to, part)
		} else if !unicode.IsSpace(part) {
			to = utf8.AppendRune(to, unicode.ToLower(unicode.ToUpper(part)))
		}
	}
	return to
}

// asciiLetters holds each character's form as a letter, or zero.
var asciiLetters = func() (table [256]byte) {
	for b := byte('!'); b < '~'; b++ {
		table[b] = b
	}
	for b := byte('A'); b <= 'Z'; b++ {
		table[b] = b - 'A' + 'a'
	}
	table['-'], table['*'] = 0, 0
	return table
}()
