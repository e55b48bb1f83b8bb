package app

import (
	"context"
	"io"

	"assent/mcphost/gateway"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
)

func (s *Service) gateway() gateway.Gateway {
	return gateway.Gateway{Store: s.store, Roster: s.roster, Inbox: s.inbox, Gate: s.gate, Sample: s.chat.Sample}
}

// Serve offers the workspace's tools to another app over MCP, until its input or ctx ends. It fills in the options that it knows.
func (s scope) Serve(ctx context.Context, in io.Reader, out io.Writer, options gateway.Options) error {
	ctx, done, err := s.begin(ctx, taskName{})
	if err != nil {
		return err
	}
	defer done()
	options.Workspace, options.Version, options.OnProblem = s.workspace, Version, func(err error) { s.notice(err.Error()) }
	return s.gateway().Serve(ctx, in, out, options)
}

// resumeForApp runs the calls of another app's questions that were answered in this process.
func (s *Service) resumeForApp(ctx context.Context, answered []inbox.Entry) error {
	ctx, done, err := s.begin(ctx, taskName{turnWork, answered[0].Conversation})
	if err != nil {
		return err
	}
	defer done()
	return s.gateway().RunAnswered(ctx, answered, func(card result.Card) { s.emit(Event{Type: EventCall, Call: &card}) })
}
