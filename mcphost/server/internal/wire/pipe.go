package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"time"
)

var (
	// ErrExited reports that a server closed its end of the pipes.
	ErrExited = errors.New("the server's program ended")
	// ErrStuck reports that a server stopped in the middle of reading or writing a message.
	ErrStuck = errors.New("the server stopped in the middle of a message")
)

const (
	readBytes = 64 << 10
	// writeGrace lets a write finish although its caller has left, since half a line spoils the stream.
	writeGrace = 250 * time.Millisecond
)

// pipe is the stdio transport: one message to a line.
type pipe struct {
	peer *Peer
	in   io.Writer
	turn chan struct{}
	stop func()
}

// Pipe connects to a process by its input and output. Stop must end the process and unblock both.
func Pipe(in io.Writer, out io.Reader, stop func(), h Handler) *Peer {
	p := newPeer(h)
	p.transport = &pipe{peer: p, in: in, turn: make(chan struct{}, 1), stop: stop}
	p.shared.from = out
	go func() {
		readLines(&p.shared, func(m Message) { p.receive(m, nil) })
		p.Close(ErrExited)
	}()
	return p
}

func readLines(out io.Reader, receive func(Message)) {
	lines := bufio.NewReaderSize(out, readBytes)
	var line collector
	for {
		piece, err := lines.ReadSlice('\n')
		_, _ = line.Write(piece)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		receive(line.message())
		if err != nil {
			return
		}
	}
}

func (t *pipe) send(ctx context.Context, s *sending) (Delivery, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return NeverSent, context.Cause(ctx)
	case <-t.peer.open.Done():
		return NeverSent, context.Cause(t.peer.open)
	}
	// In valid JSON a raw line end can only be white space.
	for i, b := range s.body {
		if b == '\n' || b == '\r' {
			s.body[i] = ' '
		}
	}
	written := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		select {
		case <-written:
		case <-time.After(writeGrace):
			t.peer.Close(ErrStuck)
		}
	})()
	n, err := t.in.Write(append(s.body, '\n'))
	close(written)
	if err == nil {
		return MayHaveCommitted, nil
	}
	// Answers to other requests may still be on their way.
	t.peer.Retire(ErrExited)
	if n < len(s.body) {
		return NeverSent, context.Cause(t.peer.taking)
	}
	return MayHaveCommitted, context.Cause(t.peer.taking)
}

func (t *pipe) close() { t.stop() }
