package server

import (
	"context"
	"slices"

	"assent/mcphost/sites"
)

// sitePolicy is the configured policy, with its questions put through the latest call in flight, where there is one.
// Nothing says which call a connection is for, so the idle clocks of all stand still.
func (s *session) sitePolicy() *sites.Policy {
	if s.conn.config.Sites == nil {
		return nil
	}
	policy := *s.conn.config.Sites
	policy.Log = s.conn.log.note
	if betweenCalls := policy.Ask; betweenCalls != nil {
		policy.Ask = func(ctx context.Context, contact sites.Contact) {
			s.mu.Lock()
			calls := slices.Clone(s.calls)
			s.mu.Unlock()
			defer s.pause(calls...)()
			if last := len(calls) - 1; last >= 0 && calls[last].AskSite != nil {
				calls[last].AskSite(ctx, contact)
			} else {
				betweenCalls(ctx, contact)
			}
		}
	}
	return &policy
}
