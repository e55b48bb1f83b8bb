package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

// Between its brackets a mask has only characters that JSON, addresses and Markdown leave alone.
const (
	maskWord = "masked."
	idLetter = "m"
	idDigits = 10
)

// HasMask reports whether data holds a mask, with or without its brackets, and even if
// JSON escapes or Base64 spell it.
func HasMask(data []byte) bool {
	data = unescapeASCII(data)
	return (bytes.Contains(data, []byte(maskWord)) && len(masks(string(data))) > 0) || hasMaskInBase64(data)
}

// hasMaskInBase64 decodes only from where a group of three of the mask's first bytes stands.
// One of the first three such groups is aligned, wherever the mask starts.
func hasMaskInBase64(data []byte) bool {
	const window = 64
	for skipped := range 3 {
		group := base64.StdEncoding.AppendEncode(nil, []byte(maskWord[skipped:skipped+3]))
		for rest := data; ; rest = rest[1:] {
			i := bytes.Index(rest, group)
			if i < 0 {
				break
			}
			rest = rest[i:]
			text := string(rest[:min(len(rest), window)])
			decoded, _ := base64.RawStdEncoding.DecodeString(text[:run(text, 0, isAlnum)]) // What precedes a fault is enough.
			if len(masks(maskWord[:skipped]+string(decoded))) > 0 {
				return true
			}
		}
	}
	return false
}

// masks finds the masks in text, less their brackets.
func masks(text string) []span {
	var found []span
	for at := 0; ; {
		i := strings.Index(text[at:], maskWord)
		if i < 0 {
			return found
		}
		start := at + i
		at = start + len(maskWord)
		kindEnd := run(text, at, func(c byte) bool { return isLower(c) || c == '-' })
		id, ok := strings.CutPrefix(text[kindEnd:], "."+idLetter)
		if ok && len(id) >= idDigits && strings.Trim(id[:idDigits], "0123456789abcdef") == "" {
			found = append(found, span{start: start, end: len(text) - len(id) + idDigits})
		}
	}
}

// outsideMasks drops the spans that lie within a mask, so that redacting twice changes nothing.
func outsideMasks(spans []span, text string) []span {
	existing := masks(text)
	return slices.DeleteFunc(spans, func(s span) bool {
		i, _ := slices.BinarySearchFunc(existing, s.start, func(m span, start int) int { return m.end - start })
		return i < len(existing) && s.start >= existing[i].start-len("[") && s.end <= existing[i].end+len("]")
	})
}

// unescapeASCII replaces each \u00XX by its byte, however many times its backslash was escaped.
func unescapeASCII(data []byte) []byte {
	const escape = `\u00`
	var out []byte
	for {
		before, after, found := bytes.Cut(data, []byte(escape))
		if !found || len(after) < 2 {
			if out == nil {
				return data
			}
			return append(out, data...)
		}
		out = append(out, bytes.TrimRight(before, `\`)...)
		if decoded, err := hex.AppendDecode(out, after[:2]); err == nil {
			out, after = decoded, after[2:]
		}
		data = after
	}
}
