package server

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/server/internal/wire"
	"assent/policy/rawjson"
	"assent/store"
)

// RootsChanged brings a running server up to date with Config.Roots, and does nothing if it is.
// A sandbox is fixed at its start, so a confined server is stopped: at once if it lost anything,
// else when its calls have ended. Its next use starts it under a new epoch.
func (c *Conn) RootsChanged() {
	roots := c.config.roots()
	for _, s := range c.allSessions() {
		s.mu.Lock()
		before, ready := s.roots, s.ready
		if ready && !s.confined {
			s.roots = roots
		}
		s.mu.Unlock()
		switch {
		case !ready || slices.Equal(before, roots):
		case s.confined && slices.ContainsFunc(before, func(r store.Root) bool { return !slices.Contains(roots, r) }):
			s.peer.Close(wire.ErrClosed)
		case s.confined:
			s.peer.Retire(wire.ErrClosed)
		case s.live() && !s.stateless():
			if s.asksRoots.Load() {
				s.rootsSentAt.Store(new(time.Now()))
			}
			_ = s.peer.Notify(c.life, "notifications/roots/list_changed", nil) // A failure ends the session.
		}
	}
}

// rootsPatience is how long after its handshake a server may take to ask for roots. Some wait on purpose.
const rootsPatience = 450 * time.Millisecond

// AsksRootsLate waits out the time in which the server with this inventory may still ask for
// roots, and reports whether it did. Without a handshake, a server can ask only during a call.
func (c *Conn) AsksRootsLate(ctx context.Context, inventory Inventory) bool {
	s := c.sessionAt(inventory.Epoch)
	if s == nil || s.stateless() || inventory.AsksRoots || !wire.Sleep(ctx, rootsPatience-time.Since(inventory.listed)) {
		return false
	}
	s.catchUp(ctx)
	return s.asksRoots.Load()
}

// awaitRoots lets a server act on roots that it has only just been told of. Nothing says when it
// has, and a call that overtakes them is refused by the server.
func (s *session) awaitRoots(ctx context.Context) {
	const uptake = 100 * time.Millisecond
	if told := s.rootsSentAt.Load(); told != nil && time.Since(*told) < uptake {
		wire.Sleep(ctx, uptake-time.Since(*told))
		s.catchUp(ctx)
	}
}

// catchUp returns once a server that was short of processor time has dealt with what came before.
func (s *session) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, rootsPatience)
	defer cancel()
	_, _, _ = s.peer.Call(ctx, wire.Request{Method: "ping", Quiet: true}) // Any answer will do.
}

func (s *session) listRoots() ([]byte, error) {
	given := s.conn.config.roots()
	if !s.asksRoots.Swap(true) && len(given) == 0 {
		s.conn.log.note("It asked for your folders, and has been given none. Review can change that.")
	}
	// Servers take a list of roots in place of the folders in their arguments, so those must be in it.
	for _, extra := range s.conn.config.Entry.Reach.Extra {
		if info, err := os.Stat(extra.Path); len(given) > 0 && err == nil && info.IsDir() {
			given = append(slices.Clip(given), extra)
		}
	}
	if len(given) > 0 && !s.stateless() {
		s.rootsSentAt.Store(new(time.Now()))
	}
	roots := []map[string]string{}
	for _, root := range given {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root.Path), "/")}
		roots = append(roots, map[string]string{"uri": uri.String(), "name": filepath.Base(root.Path)})
	}
	return json.Marshal(map[string]any{"roots": roots}, rawjson.Lenient())
}
