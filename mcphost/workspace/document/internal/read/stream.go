package read

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"github.com/orisano/gosax"
	"golang.org/x/net/html/charset"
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
	source, err := asUTF8(content)
	if err == nil {
		err = visit(source, v)
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

func asUTF8(markup io.Reader) (io.Reader, error) {
	const declarationBytes = 100
	source := bufio.NewReader(markup)
	head, _ := source.Peek(declarationBytes) // The next read fails in the same way.
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return charset.NewReader(source, "")
	} else if label := declaredEncoding.FindSubmatch(head); label != nil && !bytes.EqualFold(label[1], []byte("UTF-8")) {
		return charset.NewReaderLabel(string(label[1]), source)
	}
	return source, nil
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
