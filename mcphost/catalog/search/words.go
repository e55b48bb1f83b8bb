package search

import (
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsMark(r)
}

// words splits text at punctuation and inside camelCase. In scripts that are
// written without spaces, each character is a word.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); {
			end, isWord := endOfWord(text, i)
			if isWord && !yield(text[i:end]) {
				return
			}
			i = end
		}
	}
}

// endOfWord returns the end of the word at start, or of the one character there that is no part of a word.
func endOfWord(text string, start int) (end int, isWord bool) {
	for end = start; end < len(text); {
		// Most of any catalog is lower-case ASCII.
		if text[end]-'a' < 26 {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		switch inWord := isWordRune(r); {
		case !inWord || isUnspaced(r):
			if end == start {
				return end + size, inWord
			}
			return end, true
		case end > start && text[end]-'A' < 26 && text[end-1]-'a' < 26:
			return end, true
		}
		end += size
	}
	return end, true
}

func isUnspaced(r rune) bool {
	return r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// noise holds the words of grammar and of JSON Schema, which say nothing of a task.
var noise = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(
		`an the and or but if then so of to in on at by for from with as into about is are was were be been being am
		do does did has have had it its this that these those there here me my mine we us our you your he him his she her they them their
		can could would should will shall may might must please just also very really not no any some what which who whom whose how when where why
		ll ve re don isn didn let than too still ever now up out off
		properties description required string object additional boolean integer items schema json`) {
		set[word] = true
	}
	return set
})

// term returns the form under which a word is indexed, or "" for one that is not.
func term(word string) string {
	word = strings.ToLower(word)
	if len(word) < 2 || word[0] <= '9' || noise()[word] {
		return ""
	}
	return stem(word)
}

// irregular maps the forms that no suffix rule undoes.
var irregular = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for pair := range strings.FieldsSeq(`wrote:write written:write made:make ran:run found:find told:tell said:say took:take taken:take
		gave:give given:give got:get went:go gone:go came:come kept:keep built:build bought:buy sold:sell paid:pay saw:see seen:see
		shown:show chose:choose chosen:choose forgot:forget forgotten:forget knew:know known:know thought:think
		began:begin hid:hide hidden:hide`) {
		form, plain, _ := strings.Cut(pair, ":")
		table[form] = plain
	}
	return table
})

// stem strips English inflections. The Snowball stemmer was measured in its place: it made an index about 40% slower
// to build, and gave a right tool with its parameters for 63 held-out tasks of 100, where this gives one for 67.
func stem(word string) string {
	cut := func(suffix, replacement string, least int) bool {
		base, ok := strings.CutSuffix(word, suffix)
		if ok = ok && len(base) >= least && strings.ContainsAny(base, "aeiouy"); ok {
			word = base + replacement
		}
		return ok
	}
	if plain, ok := irregular()[word]; ok {
		word = plain
	} else if word == "news" {
		return word
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") && !cut("ies", "y", 3) {
		cut("s", "", 3)
	}
	if cut("ied", "y", 3) || cut("ing", "", 3) || cut("ed", "", 3) {
		if n := len(word); n > 3 && word[n-1] == word[n-2] && !strings.Contains("lsz", word[n-1:]) {
			word = word[:n-1]
		}
	}
	_ = cut("ation", "at", 3) || cut("tion", "t", 4) || cut("ssion", "ss", 4) || cut("ment", "", 5) || cut("ise", "iz", 5) ||
		cut("ly", "", 5) || cut("er", "", 6)
	cut("e", "", 3)
	return word
}
