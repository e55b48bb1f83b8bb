package limits

import "unicode/utf8"

// Clip cuts text to about n bytes, between characters, and marks the cut.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return text[:Boundary(text, n)] + "…"
}

// Boundary is the start of the character at or before offset n.
func Boundary(text string, n int) int {
	if n >= len(text) {
		return len(text)
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return n
}
