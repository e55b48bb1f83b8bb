package server

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"assent/mcphost/server/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Conn is the connection to one server, across its restarts. It is safe for concurrent use.
type Conn struct {
	config Config
	log    *logWriter
	life   context.Context
	end    context.CancelCauseFunc
	// onStateMu is held while OnState runs, which keeps its calls in order.
	onStateMu sync.Mutex

	mu      sync.Mutex
	state   State
	current *session
	// sessions are all that may still hold a process or a request, the current one included.
	sessions []*session
	attempt  *attempt
	epoch    uint64
	hint     LastNegotiated
	pace     wire.Pace
	// challenges are those of the server's last demand for a sign-in.
	challenges []string
}

// attempt is one try at connecting, shared by all who wait for it.
type attempt struct {
	done    chan struct{}
	session *session
	err     error
}

// New returns a connection that has started nothing.
func New(config Config) *Conn {
	c := &Conn{config: config, hint: config.Hint, state: State{Phase: Idle}}
	c.log = &logWriter{path: config.LogPath, redact: config.Redact}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// Connect makes sure that there is a session, and returns its epoch: a number above zero that
// changes with each new session. After repeated failures it first waits, up to five seconds.
// A caller who gives up does not stop the attempt.
func (c *Conn) Connect(ctx context.Context) (epoch uint64, err error) {
	s, err := c.session(ctx)
	if err != nil {
		return 0, err
	}
	return s.epoch, nil
}

func (c *Conn) session(ctx context.Context) (*session, error) {
	c.mu.Lock()
	if s := c.current; s.live() {
		c.mu.Unlock()
		return s, nil
	}
	if c.life.Err() != nil {
		c.mu.Unlock()
		return nil, c.stale()
	}
	if c.attempt == nil {
		c.attempt, c.current = &attempt{done: make(chan struct{})}, nil
		go c.try(c.attempt, c.pace.Next(), c.hint)
	}
	a := c.attempt
	c.mu.Unlock()
	select {
	case <-a.done:
		return a.session, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (c *Conn) try(a *attempt, wait time.Duration, hint LastNegotiated) {
	defer close(a.done)
	c.update(func() { c.state = State{Phase: Starting} })
	a.err = c.stale()
	if wire.Sleep(c.life, wait) {
		a.session, a.err = c.establish(hint)
		c.RootsChanged() // They may have changed while it started.
	}
	if a.err != nil && c.life.Err() == nil {
		c.log.note(a.err.Error())
	}
	c.update(func() {
		c.attempt = nil
		if a.err != nil {
			c.state = degraded(a.err)
			return
		}
		c.epoch++
		a.session.epoch = c.epoch
		c.current, c.hint, c.state = a.session, a.session.about.LastNegotiated, State{Phase: Ready}
	})
	if s := a.session; s != nil {
		if !s.live() {
			s.Ended(context.Cause(s.peer.Context()))
		}
		go s.listen()
	}
}

func degraded(err error) State {
	return State{Phase: Degraded, Problem: problem.Of(err), SignIn: errors.Is(err, ErrSignIn)}
}

// update runs change under the lock, then tells the new state if there is one.
func (c *Conn) update(change func()) {
	c.onStateMu.Lock()
	defer c.onStateMu.Unlock()
	c.mu.Lock()
	before := c.state
	change()
	if c.life.Err() != nil {
		c.state = State{Phase: Idle}
	}
	after := c.state
	c.mu.Unlock()
	if after != before && c.config.OnState != nil {
		c.config.OnState(after)
	}
}

// State returns where the connection stands.
func (c *Conn) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

// sessionAt returns the session of that epoch, or nil if it has ended.
func (c *Conn) sessionAt(epoch uint64) *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.current; s.live() && s.epoch == epoch {
		return s
	}
	return nil
}

// track makes Close responsible for a session.
func (c *Conn) track(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions = append(slices.DeleteFunc(c.sessions, (*session).gone), s)
}

func (c *Conn) allSessions() []*session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.sessions)
}

// disconnect lets the calls in flight finish. The next use connects again, at once.
func (c *Conn) disconnect() {
	var s *session
	c.update(func() {
		s, c.current, c.pace = c.current, nil, wire.Pace{}
		if c.attempt == nil {
			c.state = State{Phase: Idle}
		}
	})
	if s != nil {
		s.peer.Retire(wire.ErrClosed)
	}
}

// Close gives up the calls in flight and returns once the server's processes have ended.
// The connection cannot be used again.
func (c *Conn) Close() {
	c.end(wire.ErrClosed)
	var a *attempt
	c.update(func() { a = c.attempt })
	if a != nil {
		<-a.done
	}
	var closing sync.WaitGroup
	for _, s := range c.allSessions() {
		closing.Go(func() { s.peer.Close(wire.ErrClosed) })
	}
	closing.Wait()
}

func (c *Conn) startTime() time.Duration {
	return seconds(c.config.Entry.StartSeconds, limits.StartTime)
}

func seconds(set int, otherwise time.Duration) time.Duration {
	if set <= 0 {
		return otherwise
	}
	return time.Duration(set) * time.Second
}
