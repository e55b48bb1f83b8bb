package redact

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// RedactJSON masks the secrets in a JSON text's strings and names, and leaves every other
// byte alone. A number changes, to a string, only if it is itself a stored or private value.
// Text that is not JSON is masked as plain text.
func (r *Redactor) RedactJSON(data []byte) ([]byte, []Secret) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), rawjson.Lenient())
	var (
		found findings
		out   []byte
		done  int
		// name is that of the member being read, and previous is the string before it.
		name, previous string
	)
	for {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			text, secrets := r.Redact(string(data))
			return []byte(text), secrets
		}
		if token.Kind() != '"' && token.Kind() != '0' {
			name, previous = "", ""
			continue
		}
		text := token.String()
		if masked := r.apply(text, r.tokenSpans(token.Kind(), name, text), &found); masked != text {
			end := int(dec.InputOffset())
			start := end - len(bytes.TrimLeft(data[before:end], ",: \t\r\n"))
			out, _ = jsontext.AppendQuote(append(out, data[done:start]...), masked) // The decoder has mended bad UTF-8.
			done = end
		}
		name = ""
		if kind, count := dec.StackIndex(dec.StackDepth()); kind == '{' && count%2 == 1 {
			if name = text; isOneOf(name, "value") { // As in {"name": "DB_PASSWORD", "value": "…"}.
				name = previous
			}
		}
		previous = text
	}
	if out == nil {
		return data, nil
	}
	return append(out, data[done:]...), found.list
}

// tokenSpans finds the secrets in a string or number that is the value of name, if that is not empty.
func (r *Redactor) tokenSpans(kind jsontext.Kind, name, text string) []span {
	i := slices.IndexFunc(r.known, func(k known) bool { return k.text == text })
	if i >= 0 && (!r.known[i].ordinary || r.namesSecret(name)) {
		return []span{{0, len(text), r.known[i].kind}}
	}
	if kind == '0' {
		return nil
	}
	spans := r.spans(text)
	if secretKind := kindOfName(name); secretKind != "" && looksSecret(secretKind, text, inQuotes) && !isWorkingFolder(name, text) {
		spans = append(spans, span{0, len(text), secretKind})
	}
	return spans
}
