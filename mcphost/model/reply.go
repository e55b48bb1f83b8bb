package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"time"

	"assent/policy/limits"
	"assent/store"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/openai/openai-go/v3/packages/ssestream"
)

// ending is how a reply ended. The zero value is a stream that never said.
type ending int

const (
	endCut ending = iota
	endComplete
	endLength
	endRefused
	endOverflow
	endBroken
)

// draft is a reply as it comes in.
type draft struct {
	watcher         Watcher
	text, reasoning strings.Builder
	calls           []Call
	replay          jsontext.Value
	usage           store.Usage
	ending          ending
}

func (d *draft) addText(piece string)      { addPiece(&d.text, d.watcher.Text, piece) }
func (d *draft) addReasoning(piece string) { addPiece(&d.reasoning, d.watcher.Reasoning, piece) }

func addPiece(to *strings.Builder, tell func(string), piece string) {
	to.WriteString(piece)
	if piece != "" && tell != nil {
		tell(piece)
	}
}

// Reply asks the model for its next message, which it does not add to the thread.
//
// With an error, the reply holds the text that had come and never a call: a call
// from an unfinished stream must not run. The error is the context's or a problem.
func (t *Thread) Reply(ctx context.Context, w Watcher) (Reply, error) {
	c := t.client
	if w.Sent != nil {
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { w.Sent() }})
	}
	for retries := 0; ; {
		d := &draft{watcher: w}
		err := t.attempt(ctx, d)
		if err == nil {
			return t.complete(d), nil
		}
		partial := Reply{Message{Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String()}, d.usage}
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		if d.text.Len()+d.reasoning.Len() > 0 {
			return partial, c.explain(err, false)
		}
		if c.dropExtra(err) {
			continue
		}
		explained := c.explain(err, len(t.files) > t.retired)
		wait, again := retryDelay(err, retries)
		if !again || errors.Is(explained, ErrFiles) || errors.Is(explained, ErrOverflow) {
			return partial, explained
		}
		retries++
		if w.Retry != nil {
			w.Retry(explained.Cause, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return partial, ctx.Err()
		}
	}
}

// attempt sends the thread once. The request's end is written over the body's
// last comma, so that no request copies the history.
func (t *Thread) attempt(ctx context.Context, d *draft) error {
	size := len(t.body)
	last := t.body[size-1]
	request := closeList(t.body, "],")
	refused := t.client.refused.Load()
	for i, e := range t.client.dialect.extras() {
		if refused&(1<<i) == 0 {
			request = append(append(request, e.member...), ',')
		}
	}
	request = closeList(request, "}")

	err := t.client.stream(ctx, request, d)
	if err != nil {
		request = slices.Clone(request) // the transport may still be reading it
	}
	t.body = request[:size]
	t.body[size-1] = last
	return err
}

func (t *Thread) complete(d *draft) Reply {
	for i := range d.calls {
		if blank(d.calls[i].Arguments) {
			d.calls[i].Arguments = "{}"
		}
	}
	if d.usage.Input > 0 {
		t.tokens, t.counted = d.usage.Input, len(t.body)
		d.usage.Definitions = min(d.usage.Input, t.toolBytes/BytesPerToken)
	}
	return Reply{Message{
		Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String(),
		Calls: d.calls, Origin: t.origin(), Replay: d.replay,
	}, d.usage}
}

// lingerTime is how long a finished stream gets to close, which lets its connection serve again.
const lingerTime = 100 * time.Millisecond

// stream makes one request and reads its reply into d.
func (c *Client) stream(ctx context.Context, request []byte, d *draft) error {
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
	res.Body = http.MaxBytesReader(nil, res.Body, limits.ModelStreamBytes)
	events, reply := ssestream.NewDecoder(res), c.dialect.decoder(d)
	started := false
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 {
			continue
		}
		started = true
		last, err := reply.event(data)
		if err != nil {
			return err
		}
		if last {
			watchdog.Reset(lingerTime)
			_, _ = io.Copy(io.Discard, res.Body) // the reply is whole whatever follows
			break
		}
		watchdog.Reset(limits.ModelIdle)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](events.Err()); ok {
		return errHuge
	}
	if !started && !strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream") {
		return errNotModel
	}
	reply.finish()
	return d.failure()
}

// failure returns why the draft is not a whole reply, if it is not.
func (d *draft) failure() error {
	switch d.ending {
	case endComplete:
		if len(d.calls) == 0 && blank(d.text.String()) {
			return errEmpty
		}
		return nil
	case endLength:
		return ErrLength
	case endRefused:
		return errDeclined
	case endOverflow:
		return ErrOverflow
	case endBroken:
		return errBroken
	default:
		return errCut
	}
}

// dropExtra stops sending the extra that err complains of, and says whether there was one.
func (c *Client) dropExtra(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	if !ok || r.status != http.StatusBadRequest && r.status != http.StatusUnprocessableEntity {
		return false
	}
	for i, e := range c.dialect.extras() {
		if bit := uint32(1) << i; r.mentions(e.words...) && c.refused.Or(bit)&bit == 0 {
			return true
		}
	}
	return false
}
