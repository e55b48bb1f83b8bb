package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/stretchr/testify/require"
)

// Valid JSON comes through as a result untouched, and its outline still finds the id.
func FuzzMessage(f *testing.F) {
	for _, seed := range []string{`{"id":1,"a":["}\\\"",{}]}`, `{"a":NaN}`, `"text"`, "\xff{", `[[[`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		readLines(bytes.NewReader(data), func(Message) {})
		if data = bytes.TrimSpace(data); !json.Valid(data) || data[0] != '{' || len(data) > 5000 {
			return
		}
		var c collector
		var o outline
		for _, piece := range [][]byte{[]byte(`{"result":`), data, []byte(`,"jsonrpc":"2.0","id":7}`)} {
			_, _ = c.Write(piece)
			o.add(piece)
		}
		require.Equal(t, Message{ID: []byte("7"), Result: data}, c.message())
		require.Equal(t, Message{ID: []byte("7"), Err: ErrTooLarge}, o.message(ErrTooLarge, nil))
	})
}

// Any text survives being sent as an event.
func FuzzEvents(f *testing.F) {
	f.Add("one\ntwo: 2\n\n")
	f.Add("id: 1\nretry: x\ndata\n\n" + strings.Repeat("long", 10_000))
	f.Fuzz(func(t *testing.T, text string) {
		var e events
		e.attach(strings.NewReader(text))
		for err := error(nil); err == nil; {
			_, _, err = e.next()
		}
		text = "x" + strings.ReplaceAll(text, "\r", "")
		e.attach(strings.NewReader(": note\r\nid: 7\r\ndata: " + strings.ReplaceAll(text, "\n", "\r\ndata: ") + "\r\n\r\nid: 8\ndata: cut"))
		_, data, err := e.next()
		require.NoError(t, err)
		require.Equal(t, text, string(data.bytes()))
		_, _, err = e.next()
		require.Error(t, err)
		require.Equal(t, "7", e.lastID)
	})
}

type deaf struct{}

func (deaf) Notice(string, []byte) {}
func (deaf) Noise([]byte)          {}
func (deaf) Ended(error)           {}

func (deaf) Answer(context.Context, any, string, []byte) ([]byte, *jsonrpc.Error) { return nil, nil }

// BenchmarkPipe is the cost of framing a call, against a server that does no work.
func BenchmarkPipe(b *testing.B) {
	requests, in := io.Pipe()
	out, answers := io.Pipe()
	go func() {
		for lines := bufio.NewScanner(requests); lines.Scan(); {
			_, _ = answers.Write(append(bytes.Replace(lines.Bytes(), []byte(`"method":"tools/call","params"`), []byte(`"result"`), 1), '\n'))
		}
	}()
	p := Pipe(in, out, func() { _, _ = in.Close(), out.Close() }, deaf{})
	defer p.Close(ErrClosed)
	for b.Loop() {
		if _, _, err := p.Call(b.Context(), Request{Method: "tools/call", Params: []byte(`{"name":"echo"}`)}); err != nil {
			b.Fatal(err)
		}
	}
}
