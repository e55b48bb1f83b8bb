package read

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/orisano/gosax"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A workbook's sheets and texts can hold millions of elements. They are streamed with
// gosax, which allocates nothing for each, and is several times as fast as encoding/xml.

// visitor is told of each element of a streamed part. Names have no prefix, and no argument outlasts the call.
type visitor interface {
	start(name []byte, attrs attributes)
	// end gets the text since the last start. It returns false to stop.
	end(name, text []byte) bool
}

// attributes are those of one element, as they are written.
type attributes []byte

// get returns an attribute's value, or nothing.
func (a attributes) get(name string) []byte {
	for len(a) > 0 {
		next, rest, err := gosax.NextAttribute(a)
		if err != nil {
			break
		}
		if a = rest; len(next.Value) >= len(`""`) && string(withoutPrefix(next.Key)) == name {
			return next.Value[1 : len(next.Value)-1]
		}
	}
	return nil
}

func (a attributes) number(name string, otherwise int) int {
	if value := a.get(name); value != nil {
		if number, err := strconv.Atoi(string(value)); err == nil {
			return number
		}
	}
	return otherwise
}

func withoutPrefix(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// stream goes through a part without keeping it.
func (a *archive) stream(part string, v visitor) error {
	content, err := a.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	// The format allows only UTF-8 and UTF-16.
	if err := visit(transform.NewReader(content, unicode.BOMOverride(encoding.UTF8Validator)), v); err != nil {
		return damaged(err)
	}
	return nil
}

func visit(source io.Reader, v visitor) error {
	events := gosax.NewReaderSize(source, 64<<10)
	events.EmitSelfClosingTag = true
	var text []byte
	for depth, closed := 0, false; ; {
		event, err := events.Event()
		if errors.Is(err, io.EOF) || event.Type() == gosax.EventEOF && !closed {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		switch event.Type() {
		case gosax.EventEOF:
			return nil
		case gosax.EventStart:
			name, attrs := gosax.Name(event.Bytes)
			v.start(withoutPrefix(name), attrs)
			text, depth, closed = text[:0], depth+1, false
		case gosax.EventEnd:
			if name, _ := gosax.Name(event.Bytes); !v.end(withoutPrefix(name), text) {
				return nil
			}
			depth--
			closed = depth == 0
		case gosax.EventText:
			plain, err := gosax.Unescape(event.Bytes)
			if err != nil {
				return err
			}
			text = append(text, plain...)
		case gosax.EventCData:
			text = append(text, event.Bytes[len("<![CDATA["):len(event.Bytes)-len("]]>")]...)
		}
	}
}
