package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// sse is the HTTP transport of 2024-11-05: all answers come on one long event stream.
type sse struct {
	peer     *Peer
	remote   Remote
	endpoint *url.URL
}

// SSE opens the event stream and waits for the address that takes messages.
func SSE(ctx context.Context, remote Remote, h Handler) (*Peer, error) {
	p := newPeer(h)
	t := &sse{peer: p, remote: remote}
	p.transport = t
	defer context.AfterFunc(ctx, func() { p.giveUp(context.Cause(ctx)) })()
	x := &exchange{url: remote.URL, header: http.Header{}}
	body, err := remote.stream(p.open, x)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	var e events
	p.shared.from = body
	e.attach(&p.shared)
	if t.endpoint, err = readEndpoint(&e, x.url); err != nil {
		_ = body.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	go func() {
		defer body.Close()
		e.relay(p, nil)
		p.Close(ErrCut)
	}()
	return p, nil
}

func readEndpoint(e *events, base *url.URL) (*url.URL, error) {
	for {
		name, data, err := e.next()
		if err != nil {
			return nil, ErrNotMCP
		}
		if name != "endpoint" {
			continue
		}
		endpoint, err := base.Parse(strings.TrimSpace(string(data.bytes())))
		if err != nil {
			return nil, ErrNotMCP
		}
		if !SameOrigin(endpoint, base) {
			return nil, fmt.Errorf("%w, %s://%s", ErrElsewhere, endpoint.Scheme, endpoint.Host)
		}
		return endpoint, nil
	}
}

func (t *sse) send(ctx context.Context, s *sending) (Delivery, error) {
	life, hangUp := context.WithCancel(t.peer.open)
	defer context.AfterFunc(ctx, hangUp)()
	post := &exchange{method: http.MethodPost, url: t.endpoint, sending: *s}
	resp, delivery, err := t.remote.do(life, post) //nolint:bodyclose // drain closes it.
	if err == nil {
		go drain(resp.Body, hangUp)
		return delivery, nil
	}
	hangUp()
	if cause := cmp.Or(context.Cause(ctx), context.Cause(t.peer.open)); cause != nil {
		return delivery, cause
	}
	if errors.Is(err, ErrRenewed) {
		return delivery, err
	}
	if statusOf(err) == http.StatusNotFound {
		delivery, err = MayHaveCommitted, ErrExpired
	}
	t.peer.Retire(err)
	return delivery, err
}

func (t *sse) close() {}
