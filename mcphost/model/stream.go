package model

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"assent/policy/limits"
	"assent/policy/rawjson"
)

// lingerTime is how long a finished stream gets to close, which lets its connection serve again.
const lingerTime = 100 * time.Millisecond

// stream makes one request and reads its reply into d.
func (c *Client) stream(ctx context.Context, request net.Buffers, d *draft) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(limits.ModelIdle, func() { cancel(errStalled) })
	defer watchdog.Stop()

	res, err := c.send(ctx, http.MethodPost, c.dialect.path(), request)
	if err == nil {
		defer res.Body.Close()
		err = c.read(res, d, watchdog)
	}
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return errStalled
	}
	return err
}

func (c *Client) read(res *http.Response, d *draft, watchdog *time.Timer) error {
	body := &watchedBody{Reader: http.MaxBytesReader(nil, res.Body, limits.ModelStreamBytes), watchdog: watchdog}
	reply := c.dialect.decoder(d)
	for data := range events(body) {
		last, err := reply.event(data)
		if err != nil {
			return err
		}
		if d.most > 0 && d.text.Len() > d.most {
			return ErrLength
		}
		if last {
			watchdog.Reset(lingerTime)
			_, _ = io.Copy(io.Discard, res.Body) // the reply is whole whatever follows
			break
		}
	}
	if _, ok := errors.AsType[*http.MaxBytesError](body.err); ok {
		return errHuge
	}
	if reply.finish(); d.tags != nil {
		d.tags.finish()
		c.learned.opensThinking.Store(d.tags.opened)
	}
	if d.ending == endCut && d.silent() && len(d.calls) == 0 && !strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream") {
		return errNotModel
	}
	return d.failure()
}

// watchedBody is a response body that restarts the stall timer at any byte, since a server that is reading a long prompt sends
// only comments.
type watchedBody struct {
	io.Reader
	watchdog *time.Timer
	err      error
}

func (b *watchedBody) Read(p []byte) (n int, err error) {
	if n, b.err = b.Reader.Read(p); n > 0 {
		b.watchdog.Reset(limits.ModelIdle)
	}
	return n, b.err
}

// events yields the data of server-sent events, or else the JSON values of a body: Ollama
// sends one a line, and a server that does not stream sends one in all.
func events(body io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		in := bufio.NewReaderSize(body, 256) // The decoders have buffers of their own.
		if firstByte(in) == '{' {
			values := jsontext.NewDecoder(in, rawjson.Lenient())
			for {
				if value, err := values.ReadValue(); err != nil || !yield(value) {
					return
				}
			}
		}
		for sent := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(in)}); sent.Next(); {
			if data := bytes.TrimSpace(sent.Event().Data); len(data) > 0 && !yield(data) {
				return
			}
		}
	}
}

// firstByte skips white space, and returns the next byte without taking it, or zero at the end.
func firstByte(in *bufio.Reader) byte {
	for {
		b, err := in.ReadByte()
		if err != nil {
			return 0
		}
		if b > ' ' {
			_ = in.UnreadByte() // It cannot fail after a read.
			return b
		}
	}
}
