package server

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/server/internal/wire"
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
			_ = s.peer.Notify(c.life, "notifications/roots/list_changed", nil) // A failure ends the session.
		}
	}
}

func (s *session) listRoots() ([]byte, error) {
	s.asksRoots.Store(true)
	roots := []map[string]string{}
	for _, root := range s.conn.config.roots() {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root.Path), "/")}
		roots = append(roots, map[string]string{"uri": uri.String(), "name": filepath.Base(root.Path)})
	}
	return json.Marshal(map[string]any{"roots": roots}, wire.Lenient())
}
