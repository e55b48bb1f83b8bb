package server

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"

	"assent/mcphost/server/internal/wire"
)

// member returns one member of a JSON object without copying it, or nil if it is absent or null.
func member(object []byte, name string) (value []byte) {
	_ = wire.Members(object, func(n string, v []byte) {
		if n == name && string(v) != "null" {
			value = v
		}
	})
	return value
}

// elements returns the elements of a JSON array, untouched.
func elements(array []byte) (list []json.RawMessage, err error) {
	if array != nil && jsonv2.Unmarshal(array, &list, wire.Lenient()) != nil {
		return nil, wire.ErrMalformed
	}
	return list, nil
}

func texts(array []byte) (list []string) {
	_ = jsonv2.Unmarshal(array, &list, wire.Lenient()) // What cannot be read is not offered.
	return list
}

// object builds a JSON object from values that are already encoded, and leaves them as they are.
type object []byte

// with adds a member, unless its value is empty.
func (o object) with(name string, value []byte) object {
	if len(value) == 0 {
		return o
	}
	return append(append(o.and(wire.Quote(name)), ':'), value...)
}

// and adds members that are already encoded.
func (o object) and(members []byte) object {
	if len(o) == 0 {
		return append(object{'{'}, members...)
	}
	return append(append(o, ','), members...)
}

func (o object) end() []byte {
	if len(o) == 0 {
		return []byte("{}")
	}
	return append(o, '}')
}
