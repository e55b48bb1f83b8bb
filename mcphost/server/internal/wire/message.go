// Package wire carries JSON-RPC messages to one MCP server and back.
//
// It stands in for the SDK's client session, which decodes results lossily and
// whose errors cannot tell a request that never left from one that was lost.
// Here bytes pass untouched, and every request ends with a true [Delivery].
package wire

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/policy/limits"
	"assent/policy/rawjson"
)

var (
	// ErrTooLarge reports a message over [limits.MessageBytes].
	ErrTooLarge = errors.New("the message is too large")
	// ErrMalformed reports an answer that is not valid JSON-RPC.
	ErrMalformed = errors.New("the message is not valid JSON-RPC")
)

// Message is a request, a notification or an answer. Its fields alias the bytes it was read from.
type Message struct {
	ID     []byte
	Method string
	Params []byte
	Result []byte
	// Err is the server's [*jsonrpc.Error], or why the message cannot be used.
	Err error
	// noise is the start of text that is no message at all.
	noise []byte
}

// number returns the id as one of ours, or zero. Some servers echo it as a string.
func number(id []byte) int64 {
	n, _ := strconv.ParseInt(string(bytes.Trim(id, `"`)), 10, 64)
	return n
}

// Members calls visit with each member of a JSON object, without copying the values.
func Members(object []byte, visit func(name string, value []byte)) error {
	if rawjson.EachMember(object, visit, rawjson.Lenient()) != nil {
		return ErrMalformed
	}
	return nil
}

// parse reads one message. A log line that happens to be JSON is not one.
func parse(data []byte) (m Message, ok bool) {
	var versioned bool
	err := Members(data, func(name string, value []byte) {
		if string(value) == "null" {
			return
		}
		switch name {
		case "jsonrpc":
			versioned = true
		case "id":
			m.ID = value
		case "method":
			m.Method = rawjson.Text(value)
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Err = parseError(value)
		}
	})
	if m.Method == "" && m.Result == nil && m.Err == nil {
		m.Err = ErrMalformed
	}
	return m, err == nil && versioned
}

func parseError(value []byte) error {
	var refusal jsonrpc.Error
	if json.Unmarshal(value, &refusal, rawjson.Lenient()) != nil {
		return ErrMalformed
	}
	return &refusal
}

// encode builds a request, or a notification if id is zero. The params are not re-encoded.
func encode(id int64, method string, params []byte) []byte {
	b := append(make([]byte, 0, len(params)+len(method)+64), `{"jsonrpc":"2.0"`...)
	if id != 0 {
		b = strconv.AppendInt(append(b, `,"id":`...), id, 10)
	}
	b = append(append(b, `,"method":`...), rawjson.Quote(method)...)
	if params != nil {
		b = append(append(b, `,"params":`...), params...)
	}
	return append(b, '}')
}

// encodeAnswer builds the answer to a server's request.
func encodeAnswer(id, result []byte, refusal *jsonrpc.Error) []byte {
	member := `,"result":`
	if refusal != nil {
		member = `,"error":`
		result, _ = json.Marshal(refusal, rawjson.Lenient()) // A code and a string always encode.
	}
	return bytes.Join([][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(member), result, []byte("}")}, nil)
}

// collector gathers one message from pieces. It holds at most twice the message's
// size, and past the limit only its outline.
type collector struct {
	pieces  [][]byte
	size    int
	outline outline
}

func (c *collector) Write(p []byte) (int, error) {
	if c.size += len(p); c.size <= limits.MessageBytes {
		c.pieces = append(c.pieces, bytes.Clone(p))
		return len(p), nil
	}
	for _, piece := range c.pieces {
		c.outline.add(piece)
	}
	c.pieces = nil
	c.outline.add(p)
	return len(p), nil
}

// bytes returns what was gathered, and empties the collector.
func (c *collector) bytes() []byte {
	pieces := c.pieces
	*c = collector{}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return bytes.Join(pieces, nil)
}

// message returns what was gathered, and empties the collector.
func (c *collector) message() Message {
	if c.size > limits.MessageBytes {
		m := c.outline.message(ErrTooLarge, []byte("(a line over the size limit)"))
		*c = collector{}
		return m
	}
	data := bytes.TrimSpace(bytes.TrimPrefix(c.bytes(), []byte("\uFEFF")))
	if m, ok := parse(data); ok {
		return m
	}
	// Text printed without a line end sticks to the front of the next message.
	if start := bytes.IndexByte(data, '{'); start > 0 && bytes.HasSuffix(data, []byte("}")) {
		if m, ok := parse(data[start:]); ok && m.Method == "" && m.ID != nil {
			m.noise = data[:start]
			return m
		}
	}
	var o outline
	o.add(data)
	return o.message(ErrMalformed, data)
}

// outline keeps the top level of a JSON text and drops what is nested in it. That
// finds the id of an answer that is too large or too broken to read, wherever the id stands.
type outline struct {
	top             []byte
	depth           int
	quoted, escaped bool
}

const outlineBytes = 4 << 10

func (o *outline) add(p []byte) {
	for _, b := range p {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.escaped, o.quoted = b == '\\', b != '"'
		case b == '"':
			o.quoted = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.top) < outlineBytes {
			o.top = append(o.top, b)
		}
	}
}

func (o *outline) message(why error, noise []byte) Message {
	if m, ok := parse(o.top); ok {
		return Message{ID: m.ID, Method: m.Method, Err: why}
	}
	return Message{noise: noise}
}
