package model

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// quoted appends text as a JSON string between two pieces of ready JSON.
func quoted(b []byte, before, text, after string) []byte {
	b, _ = jsontext.AppendQuote(append(b, before...), text) // it reports bad UTF-8 after replacing it
	return append(b, after...)
}

// capTokens appends the member that caps a reply, unless there is no cap.
func capTokens(b []byte, name string, tokens int) []byte {
	if tokens <= 0 {
		return b
	}
	return append(strconv.AppendInt(quoted(b, "", name, ":"), int64(tokens), 10), ',')
}

// closeList ends a list or an object whose items each have a comma after them.
func closeList(b []byte, end string) []byte {
	return append(bytes.TrimSuffix(b, []byte(",")), end...)
}

// listContents returns the items of a JSON list, or the members of an object, with a comma after them.
func listContents(b []byte, v jsontext.Value) []byte {
	if v = bytes.TrimSpace(v); len(v) <= len("[]") {
		return b
	}
	return append(append(b, v[1:len(v)-1]...), ',')
}

// dataURL appends a file as a quoted data URL. Only the fixed types that [Thread.prepare] lists come here.
func dataURL(b []byte, before string, f File, after string) []byte {
	b = append(b, before+`"data:`+f.MIME+";base64,"...)
	return append(append(base64.StdEncoding.AppendEncode(b, f.Data), '"'), after...)
}

// decode reads what a provider sent. Tool arguments travel as text inside it, and are checked strictly later.
func decode(data []byte, into any) error {
	return json.Unmarshal(data, into, rawjson.Lenient())
}

// present reports whether a member was sent with a value.
func present(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// plainName reports whether name is 1 to size ASCII letters, digits and marks.
func plainName(name string, size int, marks string) bool {
	return name != "" && len(name) <= size && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(marks, r)
	})
}

// parseList returns the items of raw, or none if it is not a valid list.
func parseList(raw jsontext.Value) []jsontext.Value {
	var items []jsontext.Value
	if raw.Kind() != '[' || decode(raw, &items) != nil {
		return nil
	}
	return items
}

func list(items []jsontext.Value) jsontext.Value {
	b := []byte{'['}
	for _, item := range items {
		b = append(append(b, item...), ',')
	}
	return closeList(b, "]")
}
