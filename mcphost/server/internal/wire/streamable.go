package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Stateless is the first protocol version that has no handshake and no sessions.
const Stateless = "2026-07-28"

const (
	sessionHeader = "Mcp-Session-Id"
	// resumeAttempts bounds the tries to resume a stream that bring no new event.
	resumeAttempts = 3
	resumeWait     = 250 * time.Millisecond
	// closeTime bounds what is done only out of courtesy to the server, such as ending its session.
	closeTime = 300 * time.Millisecond
)

// streamable is the Streamable HTTP transport. The peer's lock guards url, session and token.
type streamable struct {
	peer    *Peer
	remote  Remote
	url     *url.URL
	session string
	token   string
}

// Streamable prepares a Streamable HTTP connection. It sends nothing.
func Streamable(remote Remote, h Handler) *Peer {
	p := newPeer(h)
	p.transport = &streamable{peer: p, remote: remote, url: remote.URL}
	return p
}

func (t *streamable) exchange(method string) (x *exchange, stateless bool) {
	t.peer.mu.Lock()
	defer t.peer.mu.Unlock()
	x = &exchange{method: method, url: t.url, token: t.token, header: http.Header{"Accept": {jsonType + ", " + eventsType}}}
	if t.session != "" {
		x.header.Set(sessionHeader, t.session)
	}
	if t.peer.version != "" {
		x.header.Set("Mcp-Protocol-Version", t.peer.version)
	}
	return x, t.peer.version >= Stateless
}

func (t *streamable) send(ctx context.Context, s *sending) (Delivery, error) {
	x, stateless := t.exchange(http.MethodPost)
	x.sending = *s
	if stateless {
		if s.Method == "notifications/cancelled" {
			return Answered, nil // Closing the response has said so.
		}
		x.header.Set("Mcp-Method", s.Method)
	}
	// The response outlives the caller for a moment, so that its connection can be used again.
	life, hangUp := context.WithCancel(t.peer.open)
	detach := context.AfterFunc(ctx, hangUp)
	defer detach()
	resp, delivery, err := t.remote.do(life, x) //nolint:bodyclose // drain closes it.
	if err != nil {
		hangUp()
		return t.failed(ctx, x, delivery, err)
	}
	t.remember(x, resp)
	err = t.read(life, resp, s, stateless)
	go drain(resp.Body, hangUp)
	if err != nil {
		return t.failed(ctx, x, MayHaveCommitted, err)
	}
	return Answered, nil
}

func drain(body io.ReadCloser, hangUp func()) {
	defer hangUp()
	defer time.AfterFunc(closeTime, hangUp).Stop()
	_, _ = io.CopyN(io.Discard, body, readBytes)
	_ = body.Close()
}

func (t *streamable) remember(x *exchange, resp *http.Response) {
	t.peer.mu.Lock()
	defer t.peer.mu.Unlock()
	t.url, t.token = x.url, x.token
	if x.Method == "initialize" {
		t.session = resp.Header.Get(sessionHeader)
	}
}

// failed retires the peer unless the failure is plainly about this one request.
func (t *streamable) failed(ctx context.Context, x *exchange, delivery Delivery, err error) (Delivery, error) {
	if cause := cmp.Or(context.Cause(ctx), context.Cause(t.peer.open)); cause != nil {
		return delivery, cause
	}
	if errors.Is(err, ErrRenewed) || x.Aside && errors.Is(err, ErrCut) {
		return delivery, err
	}
	if status, ok := errors.AsType[*StatusError](err); ok {
		inSession := x.header.Get(sessionHeader) != ""
		if x.Aside || sparesSession(status, x.id, inSession) {
			return delivery, err
		}
		if inSession && status.Code == http.StatusNotFound {
			delivery, err = MayHaveCommitted, ErrExpired // The session may have ended while the request ran.
		}
	}
	t.peer.Retire(err)
	return delivery, err
}

// sparesSession reports whether a failure concerns one message, and not the connection.
func sparesSession(status *StatusError, id int64, inSession bool) bool {
	switch status.Code {
	case http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
		return true
	case http.StatusUnauthorized:
		return false
	}
	if id == 0 {
		return status.Code/100 == 4 && status.Code != http.StatusNotFound
	}
	if status.Refusal == nil || status.id != id {
		return false
	}
	// Servers word a lost session in many ways, but never with these codes.
	return !inSession || slices.Contains([]int64{
		jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams, jsonrpc.CodeInternalError,
	}, status.Refusal.Code)
}

// read takes a response's messages, until the request has its answer.
func (t *streamable) read(ctx context.Context, resp *http.Response, s *sending, stateless bool) error {
	switch {
	case s.id == 0:
		return nil
	case mediaType(resp) == eventsType:
		var e events
		e.attach(resp.Body)
		e.relay(t.peer, s)
		if !stateless {
			t.resume(ctx, &e, s)
		}
		if !s.answered() {
			return ErrCut
		}
	case mediaType(resp) == jsonType:
		var body collector
		if _, err := io.Copy(&body, resp.Body); err != nil {
			return ErrCut
		}
		m := body.message()
		if m.ID == nil && m.Err != nil {
			s.answerWith(t.peer, m)
		}
		t.peer.receive(m, s)
	}
	if !s.answered() {
		return ErrNotMCP
	}
	return nil
}

// answerWith takes an error without an id for this request's answer: it came on its response.
func (s *sending) answerWith(p *Peer, m Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !s.answered() {
		s.answer <- m
	}
}

// resume asks for the rest of a stream by GET. The request itself is not sent again.
func (t *streamable) resume(ctx context.Context, e *events, s *sending) {
	for tries := 0; !s.answered() && e.lastID != "" && tries < resumeAttempts; tries++ {
		if !Sleep(ctx, cmp.Or(e.retry, resumeWait<<tries)) {
			return
		}
		before := e.lastID
		if err := t.follow(ctx, e, s, nil); statusOf(err)/100 == 4 {
			return
		}
		if e.lastID != before {
			tries = -1
		}
	}
}

// follow opens a GET stream and relays it to its end. It fails only if it cannot open it.
func (t *streamable) follow(ctx context.Context, e *events, s *sending, opened func()) error {
	x, _ := t.exchange(http.MethodGet)
	if e.lastID != "" {
		x.header.Set("Last-Event-ID", e.lastID)
	}
	body, err := t.remote.stream(ctx, x)
	if err != nil {
		return err
	}
	defer body.Close()
	if opened != nil {
		opened()
	}
	e.attach(body)
	e.relay(t.peer, s)
	return nil
}

// Listen keeps open the stream on which a session's HTTP server speaks first, until the peer
// ends. It calls opened when the stream first opens, and missed when it opens after a gap.
// Other transports need no such stream.
func (p *Peer) Listen(opened, missed func()) {
	t, ok := p.transport.(*streamable)
	if !ok {
		return
	}
	var e events
	var pace Pace
	// A server without the stream may say so with any status, 404 included.
	if t.follow(p.taking, &e, nil, opened) != nil {
		return
	}
	for Sleep(p.taking, max(e.retry, pace.Next())) {
		err := t.follow(p.taking, &e, nil, missed)
		switch code := statusOf(err); {
		case err == nil, code == http.StatusConflict, code == http.StatusTooManyRequests:
		case code == http.StatusMethodNotAllowed:
			return
		case code == http.StatusNotFound:
			p.Retire(ErrExpired)
		default:
			p.Retire(err)
		}
	}
}

func (t *streamable) close() {
	x, _ := t.exchange(http.MethodDelete)
	if x.header.Get(sessionHeader) == "" || errors.Is(context.Cause(t.peer.taking), ErrExpired) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	// With the last token: a refresh cut short by our exit would lose the sign-in.
	if resp, _, err := t.remote.once(ctx, x); err == nil {
		_ = resp.Body.Close()
	}
}
