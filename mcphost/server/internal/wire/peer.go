package wire

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Delivery says how far a request got. The zero value assumes the worst.
type Delivery int

const (
	// MayHaveCommitted is a request that left, or may have, and got no answer.
	MayHaveCommitted Delivery = iota
	// NeverSent is a request that provably did not leave this process whole. Nothing
	// that a server says can prove this, since it may act first and refuse afterwards.
	NeverSent
	// Answered is a request that the server answered, usably or not.
	Answered
)

func (d Delivery) String() string {
	return [...]string{"may have committed", "never sent", "answered"}[d]
}

// ErrClosed is why a peer ended that we closed ourselves.
var ErrClosed = errors.New("the connection was closed")

// noticeTime bounds the sending of a message that nobody waits for.
const noticeTime = 5 * time.Second

// Request is one sending of a request.
type Request struct {
	Method string
	Params []byte
	// Header is added where the transport is HTTP.
	Header http.Header
	// Effect marks a request that goes out once: it follows no redirect, and is not repeated with a new token.
	Effect bool
	// Quiet sends no cancellation: a server may not be told anything before its handshake.
	Quiet bool
	// Aside marks a request whose stream may be cut without harm to the connection.
	Aside bool
	// Owner comes back with what the server sends on this request's own stream.
	Owner any
}

// Handler takes what a server sends on its own. The owner is nil where the transport cannot tell.
type Handler interface {
	// Notice is called in order of arrival, and must not block.
	Notice(method string, params []byte)
	// Answer is called on its own goroutine. With neither a result nor an error, the request stays unanswered.
	Answer(ctx context.Context, owner any, method string, params []byte) ([]byte, *jsonrpc.Error)
	// Noise takes text that is not a message.
	Noise(text []byte)
	// Ended is called once, when the peer stops taking requests.
	Ended(why error)
}

// sending is a request on its way, or with no answer channel any other message.
type sending struct {
	Request
	id     int64
	body   []byte
	answer chan Message
}

func (s *sending) answered() bool { return len(s.answer) > 0 }

type transport interface {
	// send delivers one message. The delivery counts only beside an error.
	send(ctx context.Context, s *sending) (Delivery, error)
	close()
}

// Peer is one connection to a server. It is safe for concurrent use.
type Peer struct {
	handler   Handler
	transport transport
	shared    sharedStream
	// taking ends when no new request may start, and open when those in flight are given up too.
	taking, open       context.Context
	stopTaking, giveUp context.CancelCauseFunc
	endOnce, closeOnce sync.Once

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*sending
	asked   map[string]context.CancelFunc
	version string
}

func newPeer(h Handler) *Peer {
	p := &Peer{handler: h, pending: map[int64]*sending{}, asked: map[string]context.CancelFunc{}}
	p.open, p.giveUp = context.WithCancelCause(context.Background())
	p.taking, p.stopTaking = context.WithCancelCause(p.open)
	return p
}

// Context ends, with the cause, when the peer stops taking requests.
func (p *Peer) Context() context.Context { return p.taking }

// SetVersion sets the protocol version that HTTP requests name.
func (p *Peer) SetVersion(version string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.version = version
}

// Call sends a request once and waits for its answer.
func (p *Peer) Call(ctx context.Context, r Request) ([]byte, Delivery, error) {
	s, err := p.begin(ctx, r)
	if err != nil {
		return nil, NeverSent, err
	}
	defer p.finish(s)
	delivery, err := p.transport.send(ctx, s)
	if err == nil {
		delivery = MayHaveCommitted
		select {
		case m := <-s.answer:
			return m.Result, Answered, m.Err
		case <-ctx.Done():
		case <-p.open.Done():
			err = context.Cause(p.open)
		}
	}
	if s.answered() {
		m := <-s.answer
		return m.Result, Answered, m.Err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
		if delivery == MayHaveCommitted && !r.Quiet {
			p.cancel(s.id)
		}
		if p.shared.stuck() {
			p.Retire(ErrStuck)
		}
	}
	return nil, delivery, err
}

func (p *Peer) begin(ctx context.Context, r Request) (*sending, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := context.Cause(p.taking); err != nil {
		return nil, err
	}
	p.lastID++
	s := &sending{Request: r, id: p.lastID, body: encode(p.lastID, r.Method, r.Params), answer: make(chan Message, 1)}
	p.pending[s.id] = s
	return s, nil
}

func (p *Peer) finish(s *sending) {
	p.mu.Lock()
	delete(p.pending, s.id)
	p.mu.Unlock()
	p.closeIfDrained()
}

// cancel tells the server to stop. It waits a moment only: long enough that a program
// about to exit has told it, not so long that a stuck server holds up Stop.
func (p *Peer) cancel(id int64) {
	told := make(chan struct{})
	go func() {
		defer close(told)
		_ = p.Notify(p.open, "notifications/cancelled", fmt.Appendf(nil, `{"requestId":%d}`, id))
	}()
	select {
	case <-told:
	case <-time.After(50 * time.Millisecond):
	}
}

// Notify sends a notification.
func (p *Peer) Notify(ctx context.Context, method string, params []byte) error {
	return p.post(ctx, &sending{Request: Request{Method: method}, body: encode(0, method, params)})
}

func (p *Peer) post(ctx context.Context, s *sending) error {
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, noticeTime)
		defer cancel()
	}
	_, err := p.transport.send(ctx, s)
	return err
}

// receive routes one message. The stream is the request on whose response it came, if any.
func (p *Peer) receive(m Message, stream *sending) {
	if len(m.noise) > 0 {
		p.handler.Noise(m.noise)
	}
	switch {
	case m.Method == "" && m.ID == nil:
		if m.Err != nil {
			p.handler.Noise([]byte(m.Err.Error()))
		}
	case m.Method == "":
		p.deliver(m)
	case m.ID != nil:
		p.serve(m, stream)
	case m.Method == "notifications/cancelled":
		p.withdraw(m.Params)
	case m.Err == nil:
		p.handler.Notice(m.Method, m.Params)
	}
}

func (p *Peer) deliver(m Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.pending[number(m.ID)]; s != nil && !s.answered() {
		s.answer <- m
	}
}

// openQuestions bounds the requests that a server may have waiting on us. More are dropped.
const openQuestions = 64

func (p *Peer) serve(m Message, stream *sending) {
	var owner any
	if stream != nil {
		owner = stream.Owner
	}
	id := string(m.ID)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.asked) >= openQuestions || p.asked[id] != nil {
		return
	}
	ctx, cancel := context.WithCancel(p.open)
	p.asked[id] = cancel
	go func() {
		defer cancel()
		var result []byte
		refusal := &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the request is malformed or too large"}
		if m.Err == nil {
			result, refusal = p.handler.Answer(ctx, owner, m.Method, m.Params)
		}
		p.mu.Lock()
		delete(p.asked, id)
		p.mu.Unlock()
		if ctx.Err() == nil && (result != nil || refusal != nil) {
			_ = p.post(p.open, &sending{body: encodeAnswer(m.ID, result, refusal)}) // A failure ends the peer.
		}
	}()
}

// withdraw ends a request that the server no longer wants answered, or a subscription of ours that it has torn down.
func (p *Peer) withdraw(params []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = Members(params, func(name string, id []byte) {
		if cancel := p.asked[string(id)]; name == "requestId" && cancel != nil {
			cancel()
		} else if s := p.pending[number(id)]; name == "requestId" && s != nil && s.Aside && !s.answered() {
			s.answer <- Message{Err: ErrCut}
		}
	})
}

// Retire refuses new requests, and closes once those in flight have ended.
func (p *Peer) Retire(why error) {
	p.endOnce.Do(func() {
		p.stopTaking(why)
		p.handler.Ended(why)
	})
	p.closeIfDrained()
}

func (p *Peer) closeIfDrained() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taking.Err() != nil && p.open.Err() == nil && len(p.pending) == 0 {
		go p.Close(context.Cause(p.taking))
	}
}

// Close gives up the requests in flight, and returns when the transport has closed.
func (p *Peer) Close(why error) {
	p.endOnce.Do(func() {
		p.stopTaking(why)
		p.handler.Ended(why)
	})
	p.giveUp(why)
	p.closeOnce.Do(p.transport.close)
}

// Closed reports whether nothing is left in flight.
func (p *Peer) Closed() bool { return p.open.Err() != nil }
