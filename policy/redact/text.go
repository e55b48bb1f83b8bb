package redact

import (
	"slices"
	"strings"
)

// run returns the offset of the first byte, from start on, for which in is false.
func run(text string, start int, in func(byte) bool) int {
	for start < len(text) && in(text[start]) {
		start++
	}
	return start
}

// until returns where the first space, control or one of stops stands, from start on. The stops are punctuation.
func until(text string, start int, stops string) int {
	for start < len(text) && (isAlnum(text[start]) || (text[start] > ' ' && !among(stops, text[start]))) {
		start++
	}
	return start
}

// runBack returns where the run of bytes that satisfy in and end at end begins, at most limit bytes back.
func runBack(text string, end, limit int, in func(byte) bool) int {
	for stop := max(end-limit, 0); end > stop && in(text[end-1]); {
		end--
	}
	return end
}

// startsWord reports whether a word begins at an offset, also after an escape such as \n or %20.
func startsWord(text string, i int) bool {
	return i == 0 || !isAlnum(text[i-1]) || (i >= 2 && text[i-2] == '\\') || (i >= 3 && text[i-3] == '%')
}

// afterEscape moves the start of a run past the letter of an escape such as \n.
func afterEscape(text string, start int) int {
	if start > 0 && text[start-1] == '\\' && among("nrt", text[start]) {
		return start + 1
	}
	return start
}

// looksRandom tells a generated value from words: it often changes between digits, capitals and small letters.
func looksRandom(value string) bool {
	changes, digits, large, small := 0, 0, 0, 0
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		switch {
		case isDigit(b):
			digits++
		case isLower(b):
			small++
		case isAlnum(b):
			large++
		}
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || (isLower(a) && !isLower(b))) {
			changes++
		}
	}
	return changes*7 >= len(value) || (changes >= 1 && digits >= 6) || min(large, small)*5 >= len(value)
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isLower(c byte) bool { return c-'a' < 26 }
func isAlnum(c byte) bool { return isDigit(c) || isLower(c|0x20) }
func isUpper(c byte) bool { return c-'A' < 26 }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isWordByte(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isBase64Byte(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }

func among(bytes string, c byte) bool { return strings.IndexByte(bytes, c) >= 0 }

func hasDigit(text string) bool { return !consistsOf(text, func(c byte) bool { return !isDigit(c) }) }

func hasSmall(text string) bool { return !consistsOf(text, func(c byte) bool { return !isLower(c) }) }

func capitals(text string) (n int) {
	for i := range len(text) {
		if isUpper(text[i]) {
			n++
		}
	}
	return n
}

func consistsOf(text string, in func(byte) bool) bool { return run(text, 0, in) == len(text) }

// mentions, endsWith and isOneOf take words in small letters, and ignore the case of text.
func mentions(text string, words ...string) bool {
	// Most words are ruled out by a byte that text lacks in either case.
	var has [256]bool
	for i := range len(text) {
		has[text[i]|0x20] = true
	}
	for _, word := range words {
		if has[word[0]|0x20] && has[word[1]|0x20] && has[word[len(word)-1]|0x20] && strings.Contains(strings.ToLower(text), word) {
			return true
		}
	}
	return false
}

func endsWith(text string, words ...string) bool {
	for _, word := range words {
		if from := len(text) - len(word); from >= 0 && text[from]|0x20 == word[0]|0x20 && strings.EqualFold(text[from:], word) {
			return true
		}
	}
	return false
}

func isOneOf(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return len(word) == len(text) && strings.EqualFold(text, word) })
}
