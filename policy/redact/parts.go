package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// partBytes is the shortest part of a secret that is unlikely to stand in other text by chance.
const partBytes = 6

// WithParts returns a redactor that also masks the secrets and their parts, wherever they stand.
// It is for text that may quote a secret cut or changed, as the diff of an edit does.
func (r *Redactor) WithParts(secrets []Secret) *Redactor {
	if len(secrets) == 0 {
		return r
	}
	next := *r
	next.parts = slices.Clone(r.parts)
	var short []string
	for _, s := range secrets {
		if len(s.Value) < partBytes {
			short = append(short, s.Value)
		}
		for i := 0; i+partBytes <= len(s.Value); i++ {
			next.parts = append(next.parts, partAt(s.Value, i))
		}
	}
	slices.Sort(next.parts)
	return next.With(Stored, short...)
}

func partAt(text string, at int) (part uint64) {
	for _, c := range []byte(text[at : at+partBytes]) {
		part = part<<8 | uint64(c)
	}
	return part
}

// appendParts adds a span for each run of text that is made of parts of secrets. It cuts no character in two.
func (r *Redactor) appendParts(spans []span, text string) []span {
	first := len(spans)
	for i := 0; len(r.parts) > 0 && i+partBytes <= len(text); i++ {
		if _, found := slices.BinarySearch(r.parts, partAt(text, i)); !found {
			continue
		}
		s := span{i, i + partBytes, Stored}
		for s.start > 0 && !utf8.RuneStart(text[s.start]) {
			s.start--
		}
		for s.end < len(text) && !utf8.RuneStart(text[s.end]) {
			s.end++
		}
		if last := len(spans) - 1; last >= first && s.start <= spans[last].end {
			spans[last].end = s.end
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}

// Exposes reports whether text holds one of the secrets in a place where any byte of it would not be masked.
func (r *Redactor) Exposes(text string, secrets []Secret) bool {
	if len(secrets) == 0 {
		return false
	}
	masked := merge(r.spans(text))
	for _, secret := range secrets {
		for from := 0; ; {
			i := strings.Index(text[from:], secret.Value)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(secret.Value)
			next, _ := slices.BinarySearchFunc(masked, start+1, func(s span, after int) int { return s.end - after })
			if next == len(masked) || masked[next].start > start || masked[next].end < from {
				return true
			}
		}
	}
	return false
}
