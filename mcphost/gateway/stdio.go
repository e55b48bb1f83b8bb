package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assent/policy/limits"
	"assent/policy/rawjson"
)

// messageBytes leaves room for the escapes in the largest arguments that the gate takes.
const messageBytes = 4 * limits.ArgumentBytes

// input gives the SDK only lines that it can read, and refuses the others itself. One bad line would end the SDK's connection,
// and with it the conversation.
type input struct {
	lines *bufio.Reader
	out   io.Writer
	// onEnd is called before the SDK learns of the end. It then cancels the open requests, which is no wish of the app's to stop them.
	onEnd  func()
	unread []byte
}

func (in *input) Read(p []byte) (int, error) {
	for len(in.unread) == 0 {
		line, err := in.readLine()
		size := len(line)
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0 && err != nil:
			in.onEnd()
			return 0, err
		case len(line) == 0:
		case size > messageBytes:
			in.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("The message is larger than %d MiB.", messageBytes>>20))
		case !jsontext.Value(line).IsValid(rawjson.Lenient()):
			in.refuse(nil, jsonrpc.CodeParseError, "The line is not JSON.")
		case !isMessage(line):
			in.refuse(line, jsonrpc.CodeInvalidRequest, "The line is not one JSON-RPC message.")
		default:
			in.unread = append(line, '\n')
		}
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// readLine keeps little more of a line than a message may have.
func (in *input) readLine() (line []byte, _ error) {
	for {
		part, err := in.lines.ReadSlice('\n')
		if len(line) <= messageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}

// refuse answers a line with an error, under its id if that can be found, so that its sender does not wait.
func (in *input) refuse(line []byte, code int, message string) {
	var request struct {
		ID jsontext.Value `json:"id"`
	}
	_ = json.Unmarshal(line, &request) // A line that was cut short still gives the members before the cut.
	if kind := request.ID.Kind(); kind != '"' && kind != '0' {
		request.ID = jsontext.Value("null")
	}
	fmt.Fprintf(in.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", request.ID, code, message)
}

func (*input) Close() error { return nil }

// output keeps the SDK's lines and the refusals apart.
type output struct {
	mu sync.Mutex
	to io.Writer
}

func (out *output) Write(line []byte) (int, error) {
	out.mu.Lock()
	defer out.mu.Unlock()
	return out.to.Write(line)
}

func (*output) Close() error { return nil }
