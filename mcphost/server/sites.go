package server

import (
	"context"
	"slices"

	"assent/mcphost/sites"
)

// mostAskedBetweenCalls bounds the sites that one run of a server can ask about of its own accord.
const mostAskedBetweenCalls = 10

// sitePolicy is the configured policy, with its questions put through the latest call in flight, where there is one.
// Nothing says which call a connection is for, so the idle clocks of all stand still, and all hear of a refusal.
func (s *session) sitePolicy() *sites.Policy {
	configured := s.conn.config.Sites
	if configured == nil {
		return nil
	}
	policy := *configured
	policy.Log, policy.Track = s.conn.log.note, s.track
	policy.Rules = func() sites.Rules {
		rules := configured.Rules()
		s.mu.Lock()
		defer s.mu.Unlock()
		rules.Blocked = slices.Concat(rules.Blocked, s.lastBlocked)
		for _, k := range s.calls {
			rules.Blocked = append(rules.Blocked, k.Blocked...)
		}
		return rules
	}
	policy.OnContact = func(contact sites.Contact, allowed bool) {
		if configured.OnContact != nil {
			configured.OnContact(contact, allowed)
		}
		for _, k := range s.inFlight() {
			if !allowed && k.OnKeptFrom != nil {
				k.OnKeptFrom(contact.Site)
			}
		}
	}
	if configured.Ask == nil {
		return &policy
	}
	var asked []sites.Site // Questions come one at a time, so this needs no lock.
	policy.Ask = func(ctx context.Context, contact sites.Contact) {
		calls := s.inFlight()
		defer s.pause(calls...)()
		switch last := len(calls) - 1; {
		case last >= 0 && calls[last].AskSite != nil:
			calls[last].AskSite(ctx, contact)
		// A server that keeps trying in the background would otherwise put up a dialog each time.
		case len(asked) < mostAskedBetweenCalls && !slices.Contains(asked, contact.Site):
			asked = append(asked, contact.Site)
			configured.Ask(ctx, contact)
		}
	}
	return &policy
}

func (s *session) inFlight() []*call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// connection is one that the server has opened to a site.
type connection struct {
	site sites.Site
	cut  func()
}

func (s *session) track(site sites.Site, cut func()) (ended func()) {
	c := &connection{site, cut}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.connections == nil {
		s.connections = map[*connection]bool{}
	}
	s.connections[c] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.connections, c)
	}
}

// cutBlocked ends the connections that were kept open to a site which the latest call blocks. The caller holds s.mu.
func (s *session) cutBlocked() {
	for c := range s.connections {
		if (sites.Rules{Blocked: s.lastBlocked}).Refuses(c.site) {
			c.cut()
		}
	}
}
