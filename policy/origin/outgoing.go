package origin

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assent/policy"
)

const (
	// passageBytes is the shortest run of shared text that is unlikely to be chance: about six words.
	passageBytes = 32
	// passageVariety is how many different bytes it takes, which rules out rulers and indentation.
	passageVariety = 10
	tokenBytes     = 6
	// wholeBytes is the shortest result that counts when it is sent whole.
	wholeBytes = 8
)

// sourceOfText returns the first private result that the call's text draws on, or nil.
func (x *Index) sourceOfText(call Call) *Result {
	var text *outgoing
	for i, r := range x.results {
		if !r.File && (!r.Sensitive || r.ServerID == call.ServerID) {
			continue
		}
		if text == nil {
			text = newOutgoing(outgoingText(call), x.typed)
		}
		if text.drawsOn(r.text()) {
			return &x.results[i]
		}
	}
	return nil
}

// outgoingText returns the text that a call carries, beside where it goes, with encodings undone.
func outgoingText(call Call) string {
	var parts []string
	for _, f := range call.Fields {
		if f.Role == policy.RoleRecipient || f.Role == policy.RoleIdempotencyKey || (f.Role == policy.RolePath && call.LocalPaths[f.Value]) {
			continue
		}
		text := f.Value
		// Where a schema lists no names, the model chooses those too.
		if strings.ContainsFunc(f.Name, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("_.-", r) }) {
			text = f.Name + "\n" + text
		}
		parts = append(parts, text)
		if decoded, err := url.QueryUnescape(text); err == nil && decoded != text {
			text = decoded
			parts = append(parts, text)
		}
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \n\"=&?.", r) }) {
			if len(word) < 2*tokenBytes {
				continue
			}
			if decoded, err := base64.RawStdEncoding.DecodeString(word); err == nil && utf8.Valid(decoded) {
				parts = append(parts, string(decoded))
			}
		}
	}
	return strings.Join(parts, "\x00")
}

// outgoing is a call's text, less what the user typed, ready to compare with results.
type outgoing struct {
	text     string
	typed    []string
	passages *grams
	// tokens is nil where the text has no distinctive token. tokenAt gives the one that holds each byte.
	tokens  *grams
	tokenAt []int32
	spans   [][2]int
}

func newOutgoing(text string, typed []string) *outgoing {
	o := &outgoing{text: text, typed: typed, passages: newGrams(len(text), 8, passageBytes)}
	o.passages.add(text, 0, len(text))
	untyped := []byte(text)
	for _, message := range typed {
		o.passages.scan(message, func(at, sourceAt int) bool {
			if untyped[at] != 0 {
				if start, end := o.shared(message, at, sourceAt, len(text)); end-start >= passageBytes {
					clear(untyped[start:end])
				}
			}
			return false
		})
	}
	o.text = string(untyped)
	for start := 0; start < len(o.text); start++ {
		end := start
		for end < len(o.text) && inToken(o.text, end) {
			end++
		}
		if token := o.text[start:end]; isDistinctive(token) {
			o.addToken(start, end)
		}
		start = end
	}
	return o
}

func (o *outgoing) addToken(start, end int) {
	if o.tokens == nil {
		o.tokens, o.tokenAt = newGrams(len(o.text), 4, tokenBytes), make([]int32, len(o.text))
	}
	o.tokens.add(o.text, start, end)
	for i := start; i < end; i++ {
		o.tokenAt[i] = int32(len(o.spans))
	}
	o.spans = append(o.spans, [2]int{start, end})
}

// inToken reports whether the i-th byte is a letter, a digit, or a joiner between two of them.
func inToken(text string, i int) bool {
	return isAlnum(text[i]) || (i > 0 && i+1 < len(text) && isAlnum(text[i-1]) && isAlnum(text[i+1]) && strings.IndexByte("-_@", text[i]) >= 0)
}

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// isDistinctive reports whether a token is unlikely to be in two texts by chance:
// a code, an account number or an address, but not a word, a date or a round number.
func isDistinctive(token string) bool {
	if len(token) < tokenBytes {
		return false
	}
	digits := countDigits(token)
	switch {
	case len(token) >= len("2006-01-02") && token[4] == '-' && token[7] == '-' && countDigits(token[:10]) == 8:
		return false
	case digits == len(token):
		return len(strings.TrimRight(token, "0")) > 3
	}
	return digits >= 5 || (digits >= 3 && !strings.Contains(token, "-") && !isSuffixed(token)) ||
		(digits >= 1 && len(token) >= 12) || len(token) >= 20 || strings.Contains(token, "@") ||
		(len(token) >= 12 && token == strings.ToUpper(token) && strings.Contains(token, "-"))
}

// isSuffixed recognises a word with a small number after it, such as sha256.
func isSuffixed(token string) bool {
	return len(token) < 8 && countDigits(strings.TrimRight(token, "0123456789")) == 0
}

func (o *outgoing) drawsOn(source string) bool {
	if whole := strings.TrimSpace(source); len(whole) >= wholeBytes && len(whole) < passageBytes && strings.Contains(o.text, whole) &&
		!o.wasTyped(whole) {
		return true
	}
	return o.passages.scan(source, func(at, sourceAt int) bool {
		start, end := o.shared(source, at, sourceAt, 2*passageBytes)
		return end-start >= passageBytes && variety(o.text[start:end]) >= passageVariety
	}) || (o.tokens != nil && o.tokens.scan(source, func(at, sourceAt int) bool { return o.sharesToken(source, at, sourceAt) }))
}

func (o *outgoing) sharesToken(source string, at, sourceAt int) bool {
	span := &o.spans[o.tokenAt[at]]
	token, start := o.text[span[0]:span[1]], sourceAt-(at-span[0])
	if token == "" || start < 0 || !strings.HasPrefix(source[start:], token) {
		return false
	}
	// Digits inside a longer number are another number.
	if end := start + len(token); countDigits(source[max(0, start-1):start]+source[end:min(end+1, len(source))]) > 0 {
		return false
	}
	if o.wasTyped(token) {
		span[1] = span[0]
		return false
	}
	return true
}

func (o *outgoing) wasTyped(text string) bool {
	return slices.ContainsFunc(o.typed, func(message string) bool { return strings.Contains(message, text) })
}

// shared returns the run around o.text[at] that equals the run around source[sourceAt],
// looking at most reach bytes each way.
func (o *outgoing) shared(source string, at, sourceAt, reach int) (start, end int) {
	shift := sourceAt - at
	start, end = at, at
	for start > max(0, -shift, at-reach) && o.text[start-1] == source[start-1+shift] {
		start--
	}
	for end < min(len(o.text), len(source)-shift, at+reach) && o.text[end] == source[end+shift] {
		end++
	}
	return start, end
}

func variety(text string) int {
	var seen [256]bool
	n := 0
	for _, c := range []byte(text) {
		if !seen[c] {
			seen[c] = true
			n++
		}
	}
	return n
}
