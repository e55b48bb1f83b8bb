package lookalike

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Lower returns text in the form in which names are searched: by its shape, in small letters.
func Lower(text string) string { return strings.ToLower(string(fold(text, shape))) }

// Phrase is words to search for. It is found whatever its case, and across line ends, hyphenation and spacing.
type Phrase struct {
	text    string
	letters []byte
	// spaced is text with its case and its runs of spaces folded.
	spaced string
	// skips says how far the phrase can move on when a byte stands under its last letter.
	skips *[256]int
}

// NewPhrase prepares a search for text.
func NewPhrase(text string) Phrase {
	p := Phrase{strings.TrimSpace(text), fold(text, letter), spaced(text), new([256]int)}
	for b := range p.skips {
		p.skips[b] = max(len(p.letters), 1)
	}
	for i := 0; i < len(p.letters)-1; i++ {
		p.skips[p.letters[i]] = len(p.letters) - 1 - i
	}
	return p
}

func (p Phrase) String() string { return p.text }

func spaced(text string) string { return strings.Join(strings.Fields(Lower(text)), " ") }

// Letters is a text in the form in which phrases are looked for. One value can serve one text after another.
type Letters struct{ folded []byte }

// Set folds a text.
func (l *Letters) Set(text []byte) {
	to := l.folded[:0]
	for len(text) > 0 {
		// A run of ASCII is most of most files, and is folded without a branch for each byte.
		if cap(to)-len(to) < len(text) {
			to = append(make([]byte, 0, len(to)+len(text)*5/4), to...)
		}
		room, n, i := to[len(to):cap(to)], 0, 0
		for ; i < len(text) && text[i] < utf8.RuneSelf; i++ {
			b := asciiLetters[text[i]]
			room[n] = b
			n += int(b+127) >> 7
		}
		to, text = to[:len(to)+n], text[i:]
		for len(text) > 0 && text[0] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(text)
			to, text = letter(to, r), text[size:]
		}
	}
	l.folded = to
}

// MayHold is a quick test, which never fails for a text in which [Phrase.Places] would find something.
// It is Horspool's search, because [bytes.Contains] stops at each first letter, and in nothing but letters those are many.
func (l *Letters) MayHold(p Phrase) bool {
	const short = 6
	if len(p.letters) < short {
		return bytes.Contains(l.folded, p.letters)
	}
	text, last := l.folded, len(p.letters)-1
	for i := last; i < len(text); i += p.skips[text[i]] {
		if text[i] == p.letters[last] && text[i-last] == p.letters[0] && bytes.Equal(text[i-last:i+1], p.letters) {
			return true
		}
	}
	return false
}

// Places yields the places of the phrase in text, in order. Letters must have been set to that text.
func (p Phrase) Places(text string, letters *Letters) iter.Seq[Span] {
	if len(p.letters) == 0 { // It is made of signs that folding leaves out, such as "--".
		return Places(text, p.text)
	}
	return func(yield func(Span) bool) {
		for span := range matches(text, letters.folded, p.letters, letter) {
			if (p.standsAt(text, span) || p.isRespaced(text, span)) && !yield(span) {
				return
			}
		}
	}
}

var hyphenation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[-\x{2010}\x{AD}][ \t]*\r?\n\s*`) })

// standsAt reports whether the phrase is there with its own spaces and signs, perhaps as part of a word.
func (p Phrase) standsAt(text string, span Span) bool {
	if strings.EqualFold(text[span.From:span.To], p.text) {
		return true
	}
	// The signs at the phrase's ends are not in the span.
	before := len(p.spaced) - len(strings.TrimLeftFunc(p.spaced, isLeftOut))
	after := len(p.spaced) - len(strings.TrimRightFunc(p.spaced, isLeftOut))
	around := text[max(0, span.From-before*utf8.UTFMax):min(len(text), span.To+after*utf8.UTFMax)]
	return strings.Contains(spaced(around), p.spaced) || strings.Contains(spaced(hyphenation().ReplaceAllString(around, "")), p.spaced)
}

func isLeftOut(r rune) bool { return len(letter(nil, r)) == 0 }

// isRespaced reports whether whole words are there with other spacing, as in "e-mail", "I N V O I C E" or "the **tenant** shall".
func (p Phrase) isRespaced(text string, span Span) bool {
	if strings.TrimFunc(p.spaced, isLeftOut) != p.spaced {
		return false
	}
	found := text[span.From:span.To]
	first, _ := utf8.DecodeRuneInString(found)
	last, _ := utf8.DecodeLastRuneInString(found)
	before, _ := utf8.DecodeLastRuneInString(text[:span.From])
	after, _ := utf8.DecodeRuneInString(text[span.To:])
	// Figures in different columns or lines are not one number.
	return !(inWord(before) && inWord(first)) && !(inWord(last) && inWord(after)) && !partedDigits().MatchString(found)
}

var partedDigits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d(?:[\s~*]{2,}|[\n\t*])\d`) })

// inWord reports whether a character is part of a word, in a script that puts spaces between words.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
