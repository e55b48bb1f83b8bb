package result

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// references gives, for the base64 of each file in a result, the words that stand for it in the result's texts.
// Servers repeat a file in their structured content, where no mask could see into it, and a model could not use it.
type references map[string]string

// shortestData is the base64 of six bytes. Less could be an ordinary word.
const shortestData = 8

func (r references) add(data, words string) {
	if len(data) >= shortestData {
		r[data] = words
	}
}

// in returns text with each file replaced. In JSON it looks at the strings, since a server may escape base64's signs.
func (r references) in(text string) string {
	if len(r) == 0 {
		return text
	}
	var out []byte
	done := 0
	dec := jsontext.NewDecoder(bytes.NewBufferString(text), rawjson.Lenient())
	for {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if err != nil { // The rest is empty, or is not JSON.
			return string(out) + r.inPlain(text[done:])
		}
		if token.Kind() != '"' {
			continue
		}
		value := token.String()
		if replaced := r.inPlain(value); replaced != value {
			start := before + strings.IndexByte(text[before:], '"')
			out, _ = jsontext.AppendQuote(append(out, text[done:start]...), replaced) // The decoder has mended bad UTF-8.
			done = int(dec.InputOffset())
		}
	}
}

// inPlain replaces a file that is all of a text, or a word of it, as in a data: address.
func (r references) inPlain(text string) string {
	if words, ok := r[text]; ok {
		return words
	}
	var out strings.Builder
	done := 0
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isBase64(text[end]) {
			end++
		}
		end += len(text[end:]) - len(strings.TrimLeft(text[end:], "="))
		if end == start {
			continue
		}
		if words, ok := r[text[start:end]]; ok {
			out.WriteString(text[done:start] + words)
			done = end
		}
		start = end - 1
	}
	return out.String() + text[done:]
}

func isBase64(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 || c == '+' || c == '/' }
