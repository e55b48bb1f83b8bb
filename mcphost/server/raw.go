package server

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/server/internal/wire"
	"assent/policy/rawjson"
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
func elements(array []byte) (list []jsontext.Value, err error) {
	if array != nil && json.Unmarshal(array, &list, rawjson.Lenient()) != nil {
		return nil, wire.ErrMalformed
	}
	return list, nil
}

func texts(array []byte) (list []string) {
	_ = json.Unmarshal(array, &list, rawjson.Lenient()) // What cannot be read is not offered.
	return list
}
