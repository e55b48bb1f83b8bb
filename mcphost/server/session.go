package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"assent/mcphost/sandbox"
	"assent/mcphost/server/internal/wire"
	"assent/mcphost/server/oauth"
	"assent/policy/rawjson"
	"assent/store"
)

// session is one MCP session: one run of a local server's program, or one connection to a remote server.
type session struct {
	conn            *Conn
	peer            *wire.Peer
	epoch           uint64
	about           About
	expectStateless bool
	asksRoots       atomic.Bool
	// hasListed says that it has answered a listing.
	hasListed atomic.Bool
	// rootsSentAt is when it was last told of roots that it wants.
	rootsSentAt atomic.Pointer[time.Time]
	account     *oauth.Account
	// listening is closed once the server has a way to put its questions.
	listening chan struct{}

	process  *sandbox.Process
	confined bool
	// stderrDone is closed when the error output has ended. stderrTail holds its last lines.
	stderrDone chan struct{}
	stderrTail tail
	stopped    atomic.Bool

	mu    sync.Mutex
	ready bool
	// roots are those that the server knows of, or was confined to.
	roots []store.Root
	// calls are those in flight, oldest first.
	calls     []*call
	lastToken int64
	// lastBlocked is the latest call's [Request.Blocked], and connections are the server's open ones.
	lastBlocked []string
	connections map[*connection]bool
}

func (s *session) live() bool { return s != nil && s.peer.Context().Err() == nil }

// gone reports that nothing of the session is left to close.
func (s *session) gone() bool { return s.peer.Closed() && (s.process == nil || s.stopped.Load()) }

func (s *session) stateless() bool { return s.about.Protocol >= wire.Stateless }

func (s *session) offers(capability string) bool {
	return member(s.about.Capabilities, capability) != nil
}

// params finishes the parameters of a request that has no _meta of its own.
func (s *session) params(o rawjson.Object) []byte {
	if s.stateless() {
		o = o.With("_meta", statelessMeta().Bytes())
	}
	return o.Bytes()
}

// listen keeps a way open for the server's change notices, until the session ends.
func (s *session) listen() {
	if s.stateless() || s.about.Transport != HTTP {
		close(s.listening)
		s.subscribe()
		return
	}
	opened := sync.OnceFunc(func() { close(s.listening) })
	defer opened()
	// Some servers hold back the stream's headers until they have something to say.
	defer time.AfterFunc(time.Second, opened).Stop()
	s.peer.Listen(opened, s.listChanged)
}

// subscribe asks for change notices, where they come only to those who ask.
func (s *session) subscribe() {
	var wanted rawjson.Object
	for _, list := range []string{"tools", "prompts", "resources"} {
		if string(member(member(s.about.Capabilities, list), "listChanged")) == "true" {
			wanted = wanted.With(list+"ListChanged", []byte("true"))
		}
	}
	if wanted == nil || !s.stateless() {
		return
	}
	request := wire.Request{
		Method: "subscriptions/listen", Params: s.params(rawjson.Object{}.With("notifications", wanted.Bytes())), Aside: true,
	}
	var pace wire.Pace
	var busy time.Duration
	for ctx, again := s.peer.Context(), false; wire.Sleep(ctx, max(pace.Next(), busy)); again = true {
		if again {
			s.listChanged() // A notice may have fallen into the gap.
		}
		switch _, _, err := s.peer.Call(ctx, request); {
		case isTemporaryStatus(err):
			busy = min(max(2*busy, busyWait), longestBusyWait)
		case err == nil, errors.Is(err, wire.ErrCut):
			busy = 0
		default:
			return
		}
	}
}

// longestBusyWait spares a server that goes on turning a request away.
const longestBusyWait = 5 * time.Minute

// isTemporaryStatus reports an HTTP status that says to try later.
func isTemporaryStatus(err error) bool {
	status, ok := errors.AsType[*wire.StatusError](err)
	return ok && (status.Code == http.StatusTooManyRequests || status.Code == http.StatusRequestTimeout ||
		status.Code >= http.StatusInternalServerError && status.Code != http.StatusNotImplemented)
}

func (s *session) listChanged() {
	if changed := s.conn.config.OnListChanged; changed != nil {
		changed()
	}
}

// Notice implements [wire.Handler].
func (s *session) Notice(method string, params []byte) {
	switch {
	case method == "notifications/progress":
		s.progressed(params)
	case method == "notifications/message":
		data := member(params, "data")
		if text := rawjson.Text(data); text != "" {
			data = []byte(text)
		}
		s.conn.log.write(fmt.Appendf(nil, "%s: %s", rawjson.Text(member(params, "level")), data))
	case strings.HasSuffix(method, "/list_changed"):
		s.listChanged()
	}
}

// Noise implements [wire.Handler].
func (s *session) Noise(text []byte) { s.conn.log.write(text) }

// Ended implements [wire.Handler].
func (s *session) Ended(why error) {
	c := s.conn
	c.mu.Lock()
	current := c.current == s
	c.mu.Unlock()
	if !current {
		return
	}
	state := State{Phase: Idle}
	if !errors.Is(why, wire.ErrClosed) && !errors.Is(why, wire.ErrExpired) && !errors.Is(why, context.Canceled) {
		state = degraded(s.explain(why))
		c.log.note(state.Problem.Cause)
	}
	c.update(func() {
		if c.current == s {
			c.current, c.state = nil, state
			if state.Phase == Idle {
				c.pace = wire.Pace{}
			}
		}
	})
}
