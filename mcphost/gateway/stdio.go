package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/policy/limits"
	"assent/policy/rawjson"
)

// messageBytes leaves room for the escapes in the largest arguments that the gate takes.
const messageBytes = 4 * limits.ArgumentBytes

// stdio is a transport that gives the SDK only messages, and refuses other lines itself. With the SDK's own, one bad line would
// end the connection, and with it the conversation.
type stdio struct {
	lines *bufio.Reader
	// onEnd is called before the SDK learns of the end. It then cancels the open requests, which is no wish of the app's to stop them.
	onEnd    func()
	messages chan jsonrpc.Message
	// ended is done, with the cause, when no more messages come.
	ended context.Context
	end   context.CancelCauseFunc

	writing sync.Mutex
	out     io.Writer
}

func newStdio(in io.Reader, out io.Writer, onEnd func()) *stdio {
	s := &stdio{lines: bufio.NewReader(in), out: out, onEnd: onEnd, messages: make(chan jsonrpc.Message)}
	s.ended, s.end = context.WithCancelCause(context.Background())
	return s
}

// Connect reads on a goroutine of its own, since closing cannot interrupt a read of standard input.
func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go func() {
		for s.ended.Err() == nil {
			line, err := s.readLine()
			if message := s.decode(line); message != nil {
				select {
				case s.messages <- message:
				case <-s.ended.Done():
				}
			}
			if err != nil {
				s.onEnd()
				s.end(err)
			}
		}
	}()
	return s, nil
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.ended.Done():
		return nil, context.Cause(s.ended)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	return s.writeLine(line)
}

func (s *stdio) writeLine(line []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err := s.out.Write(append(line, '\n'))
	return err
}

func (s *stdio) Close() error {
	s.end(io.EOF)
	return nil
}

func (*stdio) SessionID() string { return "" }

// decode parses one line. It returns nil for an empty line, and for one that it has answered with an error.
func (s *stdio) decode(line []byte) jsonrpc.Message {
	size := len(line)
	switch line = bytes.TrimSpace(line); {
	case len(line) == 0:
	case size > messageBytes:
		s.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("The message is larger than %d MiB.", messageBytes>>20))
	case !jsontext.Value(line).IsValid(rawjson.Lenient()):
		s.refuse(nil, jsonrpc.CodeParseError, "The line is not JSON.")
	default:
		if message, err := jsonrpc.DecodeMessage(line); err == nil {
			return message
		}
		s.refuse(line, jsonrpc.CodeInvalidRequest, "The line is not one JSON-RPC message.")
	}
	return nil
}

// readLine reads one line. Of a line that is longer than a message may be, it keeps only the start.
func (s *stdio) readLine() (line []byte, _ error) {
	for {
		part, err := s.lines.ReadSlice('\n')
		if len(line) <= messageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// refuse answers a line with an error, under its id if that can be found, so that its sender does not wait.
func (s *stdio) refuse(line []byte, code int, message string) {
	var request struct {
		ID jsontext.Value `json:"id"`
	}
	_ = json.Unmarshal(line, &request) // A line that was cut short still gives the members before the cut.
	if kind := request.ID.Kind(); kind != '"' && kind != '0' {
		request.ID = jsontext.Value("null")
	}
	// An app that cannot be reached ends the connection.
	_ = s.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, request.ID, code, message))
}
