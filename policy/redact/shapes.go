package redact

import (
	"strings"
	"sync"
)

// shape is a secret that starts with one of some prefixes.
type shape struct {
	kind     string
	prefixes string
	// find returns the secret's span, given where its prefix starts and ends. An empty span
	// is no secret, and then its end says how far the text is known to hold none.
	find func(text string, start, body int) (int, int)
}

func shapes() []shape {
	word := func(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
	dotted := func(c byte) bool { return word(c) || c == '.' }
	return []shape{
		{"aws-key", "AKIA ASIA", token(16, 16, func(c byte) bool { return isAlnum(c) && !isLower(c) })},
		{"github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", token(30, 0, word)},
		{"gitlab-token", "glpat- gldt- glrt- glptt-", token(20, 0, dotted)},
		{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", token(16, 0, word)},
		{"stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", token(16, 0, word)},
		{"google-key", "AIza", token(35, 35, word)},
		{"google-token", "ya29. GOCSPX-", token(24, 0, dotted)},
		{"api-key", "sk- gsk_ xai- pplx- hf_ r8_ npm_ ntn_ pypi- dop_v1_ shpat_ shpss_ lin_api_ sbp_ figd_ tvly- dckr_pat_ glsa_ sntrys_ ATATT", token(30, 0, word)},
		{"api-key", "SG. hvs. dp.pt.", token(40, 0, dotted)},
		{"private-key", "AGE-SECRET-KEY-1", token(50, 0, isAlnum)},
		{"webhook", "hooks.slack.com/services/ discord.com/api/webhooks/", token(30, 0, func(c byte) bool { return word(c) || c == '/' })},
		{"token", "eyJ", webToken(dotted)},
		{"token", "Bearer bearer Basic", credential},
		{"private-key", "-----BEGIN", privateKey},
	}
}

type prefixed struct {
	prefix string
	*shape
}

// prefilter lets the scan pass over most bytes with one look-up.
type prefilter struct {
	// slots holds, for a hash of three bytes, one more than their place in lists.
	slots [1 << 13]uint8
	lists [][]prefixed
}

func slot(text string) uint32 {
	return (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16) * 2654435761 >> 19
}

var loadPrefilter = sync.OnceValue(func() *prefilter {
	f := &prefilter{}
	for _, s := range shapes() {
		for prefix := range strings.FieldsSeq(s.prefixes) {
			place := &f.slots[slot(prefix)]
			if *place == 0 {
				f.lists = append(f.lists, nil)
				*place = uint8(len(f.lists))
			}
			f.lists[*place-1] = append(f.lists[*place-1], prefixed{prefix, &s})
		}
	}
	return f
})

// appendShapes finds prefixed tokens, named values and passwords in addresses, in one pass.
func appendShapes(spans []span, text string) []span {
	filter := loadPrefilter()
	// No shape reads the same stretch twice, which keeps hostile text linear.
	var read map[*shape]int
	valueEnd := 0
	for i := 0; i+3 <= len(text); i++ {
		if c := text[i]; c == '=' || c == ':' {
			if i < valueEnd {
				continue
			}
			s := assigned(text, i)
			if s.end > s.start {
				spans = append(spans, s)
			}
			if s.end-i > 2*longestName {
				valueEnd = s.end
			}
			continue
		}
		place := filter.slots[slot(text[i:i+3])]
		if place == 0 {
			continue
		}
		for _, p := range filter.lists[place-1] {
			if !strings.HasPrefix(text[i:], p.prefix) || i < read[p.shape] || (isAlnum(text[i]) && !startsWord(text, i)) {
				continue
			}
			start, end := p.find(text, i, i+len(p.prefix))
			if end > start {
				spans = append(spans, span{start, end, p.kind})
			}
			if read == nil {
				read = map[*shape]int{}
			}
			read[p.shape] = end
		}
	}
	return spans
}

// token finds a random run of at least least bytes and, unless most is zero, at most most.
func token(least, most int, in func(byte) bool) func(string, int, int) (int, int) {
	return func(text string, start, body int) (int, int) {
		end := body + len(strings.TrimRight(text[body:run(text, body, in)], "."))
		if n := end - body; n < least || (most > 0 && n > most) || (most == 0 && !looksRandom(text[body:end])) {
			return end, end
		}
		return start, end
	}
}

func webToken(in func(byte) bool) func(string, int, int) (int, int) {
	return func(text string, start, body int) (int, int) {
		value := strings.TrimRight(text[start:run(text, body, in)], ".")
		end := start + len(value)
		if strings.Count(value, ".") < 2 || len(value) < 40 {
			return end, end
		}
		return start, end
	}
}

// credential finds what follows an HTTP authorisation scheme.
func credential(text string, _, body int) (int, int) {
	if !strings.HasPrefix(text[body:], " ") {
		return body, body
	}
	start := body + 1
	value := strings.TrimRight(text[start:run(text, start, func(c byte) bool { return isAlnum(c) || strings.IndexByte("-._~+/=", c) >= 0 })], ".")
	if len(value) < 16 || !looksRandom(value) || isPlaceholder(value) {
		return body, body
	}
	return start, start + len(value)
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token")
}

// privateKey finds a PEM block. One that was cut short is masked as far as it looks like a key.
func privateKey(text string, start, body int) (int, int) {
	const dashes, longest, shortest = "-----", 16 << 10, 48
	label, _, ok := strings.Cut(text[body:min(len(text), body+shortest)], dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return body, body
	}
	body += len(label) + len(dashes)
	inside, _, closed := strings.Cut(text[body:min(len(text), body+longest)], dashes)
	end := body + len(inside)
	if footer := dashes + "END" + label + dashes; closed && strings.HasPrefix(text[end:], footer) {
		end += len(footer)
	} else {
		end = run(text, body, func(c byte) bool { return isAlnum(c) || strings.IndexByte("+/=\\\r\n", c) >= 0 })
		inside = text[body:end]
	}
	// Code that handles keys names both markers, with no long run of Base64 between them.
	for line := range strings.FieldsFuncSeq(inside, func(r rune) bool { return r > 'z' || (!isAlnum(byte(r)) && r != '+' && r != '/') }) {
		if len(line) >= shortest {
			return start, end
		}
	}
	return body, body
}

// run returns where the bytes from start stop being in.
func run(text string, start int, in func(byte) bool) int {
	for start < len(text) && in(text[start]) {
		start++
	}
	return start
}

// startsWord also sees the boundaries that escapes hide: \n and %20.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || (i >= 2 && text[i-2] == '\\') || (i >= 3 && text[i-3] == '%')
}

// looksRandom tells a generated value from words: it often changes between digits, capitals and small letters.
func looksRandom(value string) bool {
	changes, digits, capitals, small := 0, 0, 0, 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		switch {
		case isDigit(b):
			digits++
		case isLower(b):
			small++
		case isAlnum(b):
			capitals++
		}
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || (isLower(a) && !isLower(b))) {
			changes++
		}
	}
	return changes*7 >= len(value) || (changes >= 1 && digits >= 6) || min(capitals, small)*5 >= len(value)
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isLower(c byte) bool { return c-'a' < 26 }
func isAlnum(c byte) bool { return isDigit(c) || isLower(c|0x20) }
