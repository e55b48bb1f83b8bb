package read

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// node is an XML element, or with no name a piece of text. Names have no prefix. Every method works on a nil node.
type node struct {
	name     string
	attrs    []xml.Attr
	children []*node
	chars    string
}

func newDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// parse returns the outermost element.
func parse(r io.Reader) (*node, error) {
	const deepest = 256
	open := []*node{{}}
	for decoder := newDecoder(r); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, damaged(io.ErrUnexpectedEOF)
		} else if err != nil {
			return nil, damaged(err)
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > deepest {
				return nil, errTooLarge
			}
			n := &node{name: token.Name.Local, attrs: token.Attr}
			parent.children, open = append(parent.children, n), append(open, n)
		case xml.CharData:
			parent.children = append(parent.children, &node{chars: string(token)})
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 1 {
				return parent, nil
			}
		}
	}
}

func attribute(attrs []xml.Attr, name string) string {
	for _, a := range attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (n *node) attr(name string) string {
	if n == nil {
		return ""
	}
	return attribute(n.attrs, name)
}

// relation returns the r:id attribute, which may stand beside a plain id.
func (n *node) relation() string {
	if n != nil {
		for _, a := range n.attrs {
			if a.Name.Local == "id" && a.Name.Space != "" {
				return a.Value
			}
		}
	}
	return ""
}

func (n *node) number(name string, otherwise int) int {
	if number, err := strconv.Atoi(n.attr(name)); err == nil {
		return number
	}
	return otherwise
}

// value returns the val attribute of the element at a path, which is how Office writes most properties.
func (n *node) value(path ...string) string { return n.child(path...).attr("val") }

// child follows a path of names, taking the first of each.
func (n *node) child(path ...string) *node {
	for _, name := range path {
		var next *node
		for next = range n.each(name) {
			break
		}
		n = next
	}
	return n
}

// each yields the children of one name, or for "" all the child elements.
func (n *node) each(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if n == nil {
			return
		}
		for _, c := range n.children {
			if c.name != "" && (c.name == name || name == "") && !yield(c) {
				return
			}
		}
	}
}

// find returns the outermost elements of a name at any depth.
func (n *node) find(name string) (found []*node) {
	for c := range n.each("") {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.find(name)...)
		}
	}
	return found
}

// first returns the first element of a name at any depth.
func (n *node) first(name string) *node {
	if found := n.find(name); len(found) > 0 {
		return found[0]
	}
	return nil
}

// text returns all the text within.
func (n *node) text() string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(n.chars)
	for _, c := range n.children {
		text.WriteString(c.text())
	}
	return text.String()
}
