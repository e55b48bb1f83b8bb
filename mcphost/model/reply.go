package model

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"assent/store"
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
	endBadCall
)

// draft is a reply as it comes in.
type draft struct {
	watcher         Watcher
	text, reasoning strings.Builder
	calls           []Call
	replay          jsontext.Value
	usage           store.Usage
	ending          ending
	// tags, unless it is nil, gets the text first.
	tags *tagReader
	// most, unless it is zero, is the length of text at which reading stops. It stands in for a cap that the provider does not take.
	most int
}

func (d *draft) addText(piece string) {
	if d.tags != nil {
		d.tags.add(piece)
		return
	}
	addPiece(&d.text, d.watcher.Text, piece)
}

func (d *draft) addReasoning(piece string) { addPiece(&d.reasoning, d.watcher.Reasoning, piece) }

// silent reports whether the watcher has been given nothing.
func (d *draft) silent() bool { return d.text.Len()+d.reasoning.Len() == 0 }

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
		if c.profile.tags && c.model.API == Chat {
			d.tags = &tagReader{draft: d, tools: len(t.options.Tools) > 0, opened: c.learned.opensThinking.Load()}
		}
		if c.profile.plan {
			d.most = t.options.MaxTokens * BytesPerToken
		}
		err := t.attempt(ctx, d)
		if t.truncated(d.usage.Input) { // That is the cause of whatever else went wrong.
			err = errTruncated
		}
		if err == nil {
			return t.complete(d), nil
		}
		partial := Reply{Message{Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String()}, d.usage}
		if ctx.Err() != nil {
			return partial, ctx.Err()
		}
		if !d.silent() {
			return partial, c.explain(err, false)
		}
		if t.adapt(err) {
			continue
		}
		explained := c.explain(err, len(t.files) > t.retired)
		wait, again := retryDelay(err, retries)
		if !again || errors.Is(explained, ErrFiles) || errors.Is(explained, ErrOverflow) || errors.Is(explained, ErrTools) {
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

// attempt sends the thread once. The history and the request's end go as two pieces, so that no request copies the history.
func (t *Thread) attempt(ctx context.Context, d *draft) error {
	end := []byte("],")
	refused := t.client.learned.refused.Load()
	for i, e := range t.client.dialect.extras() {
		if refused&(1<<i) == 0 {
			end = append(append(end, e.member...), ',')
		}
	}
	return t.client.stream(ctx, net.Buffers{bytes.TrimSuffix(t.body, []byte(",")), closeList(end, "}")}, d)
}

func (t *Thread) complete(d *draft) Reply {
	for i := range d.calls {
		if blank(d.calls[i].Arguments) {
			d.calls[i].Arguments = "{}"
		}
	}
	if d.usage.Input > 0 {
		t.tokens, t.counted = d.usage.Input, len(t.body)
		t.reported, t.grown = d.usage.Input, 0
		d.usage.Definitions = min(d.usage.Input, t.toolBytes/BytesPerToken)
	}
	return Reply{Message{
		Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String(),
		Calls: d.calls, Origin: t.origin(), Replay: d.replay,
	}, d.usage}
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
	case endBadCall:
		return errBadCall
	case endBroken:
		return errBroken
	default:
		return errCut
	}
}

// leastReply is the fewest tokens that are worth asking for.
const leastReply = 1000

// adapt changes the request in the way that a refusal asks for, and reports whether it did. No change is made twice.
func (t *Thread) adapt(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return false
	case r.affordable() >= leastReply && (t.options.MaxTokens == 0 || t.options.MaxTokens > r.affordable()):
		t.options.MaxTokens = r.affordable() / 2 // The rest is for the turn's later steps.
	case t.client.model.API == Chat && !t.alwaysReasoning && r.mentions("reasoning_content") &&
		r.mentions("must be passed back", "is missing"):
		t.client.learned.alwaysReasoning.Store(true)
	default:
		return t.client.dropExtra(r)
	}
	t.rebuild()
	return true
}

// dropExtra stops sending the extra that a refusal complains of, and says whether there was one.
func (c *Client) dropExtra(r *refusal) bool {
	if r.status != http.StatusBadRequest && r.status != http.StatusUnprocessableEntity {
		return false
	}
	for i, e := range c.dialect.extras() {
		if bit := uint32(1) << i; r.mentions(e.words...) && c.learned.refused.Or(bit)&bit == 0 {
			return true
		}
	}
	return false
}
