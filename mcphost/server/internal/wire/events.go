package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// events reads server-sent events. Data goes straight into a collector, so an
// event of any size takes bounded memory.
type events struct {
	lines *bufio.Reader
	// lastID and retry outlive one response: they say how to resume.
	lastID string
	retry  time.Duration
}

func (e *events) attach(body io.Reader) { e.lines = bufio.NewReaderSize(body, 16<<10) }

// next gathers the next event's data and returns its name. An event that is cut off is dropped.
func (e *events) next() (name string, data *collector, err error) {
	data = new(collector)
	id := e.lastID
	for {
		line, more, err := e.lines.ReadLine()
		if err != nil {
			return "", nil, err
		}
		if len(line) == 0 {
			e.lastID = id
			return name, data, nil
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\uFEFF")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		rest := io.Discard
		switch string(field) {
		case "data":
			if data.size > 0 {
				_, _ = data.Write([]byte("\n"))
			}
			_, _ = data.Write(value)
			rest = data
		case "event":
			name = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				e.retry = time.Duration(ms) * time.Millisecond
			}
		}
		for more {
			if line, more, err = e.lines.ReadLine(); err != nil {
				return "", nil, err
			}
			_, _ = rest.Write(line)
		}
	}
}

// ErrCut reports a response that ended before its answer.
var ErrCut = errors.New("the connection was cut")

// relay hands messages to the peer until the stream ends, or has answered its request.
func (e *events) relay(p *Peer, stream *sending) {
	for stream == nil || !stream.answered() {
		name, data, err := e.next()
		if err != nil {
			return
		}
		if data.size > 0 && (name == "" || name == "message") {
			p.receive(data.message(), stream)
		}
	}
}
