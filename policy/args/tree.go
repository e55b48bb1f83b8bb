package args

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
)

// node is a JSON value that keeps its key order and its digits.
type node struct {
	// key is the member's name, where the parent is an object.
	key  string
	kind jsontext.Kind
	// text is a string's content, or the literal of another plain value.
	text string
	kids []*node
}

// parse reads exactly one value, nested at most depth levels.
func parse(data []byte, depth int) (*node, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	n, err := readNode(dec, depth)
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok && fault.JSONPointer != "" {
		// The library's own wording cuts the pointer, which could leave part of a secret.
		return nil, fmt.Errorf("%w after offset %d, within %s", fault.Err, fault.ByteOffset, fault.JSONPointer)
	} else if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the value")
	}
	return n, nil
}

func readNode(dec *jsontext.Decoder, depth int) (*node, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &node{kind: token.Kind()}
	if !n.isContainer() {
		n.text = token.String()
		if n.kind == '0' && !numberFits(n.text) {
			return nil, fmt.Errorf("a number has more than %d digits", limits.NumberDigits)
		}
		return n, nil
	}
	if depth == 0 {
		return nil, fmt.Errorf("the nesting is deeper than %d levels", limits.Depth)
	}
	for next := dec.PeekKind(); next != '}' && next != ']'; next = dec.PeekKind() {
		key := ""
		if n.kind == '{' {
			if token, err = dec.ReadToken(); err != nil {
				return nil, err
			}
			key = token.String()
		}
		kid, err := readNode(dec, depth-1)
		if err != nil {
			return nil, err
		}
		kid.key = key
		n.kids = append(n.kids, kid)
	}
	_, err = dec.ReadToken()
	return n, err
}

func numberFits(literal string) bool {
	if i := strings.IndexAny(literal, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(literal[i+1:])
		if err != nil || exponent > limits.NumberDigits || exponent < -limits.NumberDigits {
			return false
		}
	}
	return len(literal) <= limits.NumberDigits
}

func (n *node) isContainer() bool { return n.kind == '{' || n.kind == '[' }

// get returns an object's member, or nil. A nil node has no members.
func (n *node) get(key string) *node {
	if n != nil && n.kind == '{' {
		for _, kid := range n.kids {
			if kid.key == key {
				return kid
			}
		}
	}
	return nil
}

func (n *node) remove(key string) {
	n.kids = slices.DeleteFunc(n.kids, func(kid *node) bool { return kid.key == key })
}

// appendJSON writes n compactly.
func (n *node) appendJSON(dst []byte) []byte {
	if n.kind == '"' {
		return appendString(dst, n.text)
	}
	if !n.isContainer() {
		return append(dst, n.text...)
	}
	dst = append(dst, byte(n.kind))
	for i, kid := range n.kids {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.kind == '{' {
			dst = append(appendString(dst, kid.key), ':')
		}
		dst = kid.appendJSON(dst)
	}
	if n.kind == '{' {
		return append(dst, '}')
	}
	return append(dst, ']')
}

func appendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // It fails only for bad UTF-8, which no node holds.
	return dst
}

// plain returns n in the form that the validator takes.
func (n *node) plain() any {
	switch n.kind {
	case '{':
		object := make(map[string]any, len(n.kids))
		for _, kid := range n.kids {
			object[kid.key] = kid.plain()
		}
		return object
	case '[':
		list := make([]any, len(n.kids))
		for i, kid := range n.kids {
			list[i] = kid.plain()
		}
		return list
	case '"':
		return n.text
	case '0':
		return json.Number(n.text)
	case 'n':
		return nil
	default:
		return n.kind == 't'
	}
}

// place is where a value stands, as [policy.Field] gives it.
type place struct{ name, label string }

// at returns the place of parent's i-th child.
func (p place) at(parent *node, i int) place {
	key := parent.kids[i].key
	switch {
	case parent.kind == '[':
		return place{p.name, p.label + "[" + strconv.Itoa(i+1) + "]"}
	case p.label == "":
		return place{key, key}
	}
	return place{p.name + "." + key, p.label + "." + key}
}

// walk visits n and all within it, parents first.
func (n *node) walk(p place, visit func(*node, place) error) error {
	if err := visit(n, p); err != nil {
		return err
	}
	for i, kid := range n.kids {
		if err := kid.walk(p.at(n, i), visit); err != nil {
			return err
		}
	}
	return nil
}
