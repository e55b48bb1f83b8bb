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
	policy.Log = s.conn.log.note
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
