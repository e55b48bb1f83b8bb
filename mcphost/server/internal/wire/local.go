package wire

import (
	"context"
	"io"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/policy/limits"
)

// local is the transport to a server in this process, and that server's [mcp.Connection].
type local struct {
	peer  *Peer
	inbox chan jsonrpc.Message
}

// Local connects to a server in this process.
func Local(server *mcp.Server, h Handler) (*Peer, error) {
	p := newPeer(h)
	t := &local{peer: p, inbox: make(chan jsonrpc.Message)}
	p.transport = t
	_, err := server.Connect(p.open, t, nil)
	return p, err
}

func (t *local) send(ctx context.Context, s *sending) (Delivery, error) {
	m, err := s.decoded()
	if err != nil {
		return NeverSent, err
	}
	select {
	case t.inbox <- m:
		return MayHaveCommitted, nil
	case <-ctx.Done():
		return NeverSent, context.Cause(ctx)
	case <-t.peer.open.Done():
		return NeverSent, context.Cause(t.peer.open)
	}
}

func (s *sending) decoded() (jsonrpc.Message, error) {
	if s.id == 0 {
		return jsonrpc.DecodeMessage(s.body)
	}
	id, err := jsonrpc.MakeID(float64(s.id))
	return &jsonrpc.Request{ID: id, Method: s.Method, Params: s.Params}, err
}

func (t *local) close() {}

func (t *local) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *local) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case m := <-t.inbox:
		return m, nil
	case <-t.peer.open.Done():
		return nil, io.EOF
	}
}

func (t *local) Write(_ context.Context, m jsonrpc.Message) error {
	// A result is already encoded, and is handed over as it is.
	if r, ok := m.(*jsonrpc.Response); ok && r.Error == nil && len(r.Result) <= limits.MessageBytes {
		id, _ := r.ID.Raw().(int64)
		t.peer.deliver(Message{ID: strconv.AppendInt(nil, id, 10), Result: r.Result})
		return nil
	}
	data, err := jsonrpc.EncodeMessage(m)
	if err != nil {
		return err
	}
	var whole collector
	_, _ = whole.Write(data)
	t.peer.receive(whole.message(), nil)
	return nil
}

func (t *local) Close() error {
	go t.peer.Close(ErrExited)
	return nil
}

func (t *local) SessionID() string { return "" }
