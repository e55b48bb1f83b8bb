package model

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object that keeps its members' order and its numbers' digits.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

// parseObject returns the members of raw, or none if it is not a valid object.
func parseObject(raw jsontext.Value) object {
	if raw.Kind() != '{' {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw))
	if _, err := dec.ReadToken(); err != nil {
		return nil
	}
	var o object
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return nil
		}
		end := int(dec.InputOffset())
		o = append(o, member{name, raw[end-len(value) : end : end]})
	}
	return o
}

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

func (o object) get(name string) jsontext.Value {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o *object) set(name string, value jsontext.Value) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{name, value})
}

func (o object) appendTo(b []byte) []byte {
	b = append(b, '{')
	for _, m := range o {
		b = append(append(quoted(b, "", m.name, ":"), m.value...), ',')
	}
	return closeList(b, "}")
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
