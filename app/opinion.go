package app

import (
	"context"

	"assent/mcphost/catalog"
	"assent/mcphost/gate"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/suggest"
	"assent/store"
)

// SecondOpinion implements [ReviewsAPI].
func (s reviewService) SecondOpinion(ctx context.Context, name, fingerprint string) (catalog.Review, error) {
	ctx, done, err := s.begin(ctx, taskName{kind: otherWork})
	if err != nil {
		return catalog.Review{}, err
	}
	defer done()
	shown, m, err := s.pendingByFingerprint(name, fingerprint)
	if err != nil {
		return catalog.Review{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.mu.Lock()
	shown.stopAsking()
	shown.stopOpinion = stop
	draft := shown.draft
	s.mu.Unlock()

	if draft, err = s.askModel(ctx, m.Server, draft); err != nil {
		return catalog.Review{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return catalog.Review{}, err // Whoever stopped it may accept the review as it was.
	}
	shown.draft = draft
	return draft.Review, nil
}

// askModel returns the draft with the default model's opinions. After any failure it returns none of them.
func (s reviewService) askModel(ctx context.Context, server store.Server, draft *catalog.Draft) (*catalog.Draft, error) {
	requests := draft.OpinionRequests(s.mask)
	if len(requests) == 0 {
		return draft, nil
	}
	model, _, err := s.modelNamed("")
	if err != nil {
		return nil, err
	}
	record := s.serverRecord(server, "You asked the model %s for a second opinion, which sends it the tool definitions of %s.",
		model.Name, server.Name)
	record.Kind = store.KindReview
	if _, err := s.store.Append(record, nil); err != nil {
		return nil, err
	}
	for i, request := range requests {
		message := []gate.SampleMessage{{Role: "user", Text: request.Text}}
		reply, _, err := s.chat.Sample(ctx, suggest.OpinionInstructions, message, limits.OpinionTokens)
		if err != nil {
			return nil, err
		}
		// A model that cannot keep to the form is sent no more.
		if i == 0 && len(suggest.ReadOpinions(reply)) == 0 {
			return nil, problem.New("Try again, or make another model the default.", "The model %s gave no class for any tool.", model.Name)
		}
		draft = draft.WithOpinions(request, reply)
	}
	return draft, nil
}

// StopSecondOpinion implements [ReviewsAPI].
func (s reviewService) StopSecondOpinion(name string) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reviews[m.ID].stopAsking()
	return nil
}
