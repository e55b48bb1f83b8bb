// Package rawjson reads and builds JSON without decoding its values, so that members keep
// their order and numbers keep their digits.
package rawjson

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrNotObject reports text that is not a valid JSON object.
var ErrNotObject = errors.New("the text is not a valid JSON object")

// Lenient returns the options that accept duplicate names and bad UTF-8, so that one such
// value does not spoil the document around it.
func Lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Quote returns text as a JSON string. Bad UTF-8 is replaced.
func Quote(text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}

// Text returns the string that a JSON value holds, or "" if it is not a string. Bad UTF-8 is replaced.
func Text(value []byte) string {
	if jsontext.Value(value).Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// EachMember calls visit with each member of an object, in order. The values share the object's memory.
// Where the object is broken, visit has already been given the members before the fault.
func EachMember(object []byte, visit func(name string, value []byte), options ...json.Options) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(object), options...)
	if open, err := dec.ReadToken(); err != nil || open.Kind() != '{' {
		return ErrNotObject
	}
	for dec.PeekKind() == '"' {
		token, err := dec.ReadToken()
		if err != nil {
			return ErrNotObject
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return ErrNotObject
		}
		end := int(dec.InputOffset())
		visit(name, object[end-len(value):end:end])
	}
	if _, err := dec.ReadToken(); err != nil {
		return ErrNotObject
	}
	return nil
}

// Object is a JSON object whose members keep their order.
type Object []Member

// Member is a name with its encoded value.
type Member struct {
	Name  string
	Value jsontext.Value
}

// ParseObject returns the members of raw, or none if it is not a valid object.
func ParseObject(raw []byte) (o Object) {
	if jsontext.Value(raw).Kind() != '{' {
		return nil
	}
	if EachMember(raw, func(name string, value []byte) { o = append(o, Member{name, value}) }) != nil {
		return nil
	}
	return o
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}

// Get returns a member's value, or nil.
func (o Object) Get(name string) jsontext.Value {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Set replaces a member's value in its place, or adds the member at the end.
func (o *Object) Set(name string, value []byte) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

// With appends a member, unless its value is empty. Like append, it may use o's memory.
func (o Object) With(name string, value []byte) Object {
	if len(value) == 0 {
		return o
	}
	return append(o, Member{name, value})
}

// AppendTo appends the object's JSON to b. The values are written byte for byte.
func (o Object) AppendTo(b []byte) []byte {
	b = append(b, '{')
	for i, m := range o {
		if i > 0 {
			b = append(b, ',')
		}
		b, _ = jsontext.AppendQuote(b, m.Name) // Bad UTF-8 is replaced.
		b = append(append(b, ':'), m.Value...)
	}
	return append(b, '}')
}

// Bytes returns the object's JSON.
func (o Object) Bytes() []byte { return o.AppendTo(nil) }
