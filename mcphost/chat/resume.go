package chat

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// busyRetry is how often an answer tries for a conversation whose turn has not quite ended.
const busyRetry = 100 * time.Millisecond

// Continue goes on with a turn that did not finish. Its paused questions are asked again.
func (c *Chat) Continue(ctx context.Context, conversation string, options Options, onUpdate func(Update)) (End, error) {
	return c.run(ctx, conversation, options, onUpdate, func(t *turn) error { return t.resume(true) })
}

// RunAnswered runs the calls whose paused questions were answered in this process. The turn then
// goes on, unless other questions still wait, or the user only said no.
func (c *Chat) RunAnswered(ctx context.Context, conversation string, onUpdate func(Update)) (End, error) {
	for {
		end, err := c.run(ctx, conversation, Options{}, onUpdate, func(t *turn) error { return t.resume(false) })
		if !errors.Is(err, store.ErrBusy) {
			return end, err
		}
		select {
		case <-time.After(busyRetry):
		case <-ctx.Done():
			return end, ctx.Err()
		}
	}
}

// resume opens the last turn again, and takes up its answered questions, or all of them.
func (t *turn) resume(all bool) (err error) {
	last := t.log.last(kindUser, kindAssistant, kindResults, kindNudge)
	if last == nil {
		return errNothingToContinue
	}
	review, err := t.inbox.ReviewOf(t.conversation.ID)
	if err != nil {
		return err
	}
	if t.resumed, err = t.inbox.Resume(t.conversation.ID, all); err != nil {
		return err
	}
	t.resuming = true
	t.id, t.answeredReview, t.reviewAgain = last.turn, review != nil && review.State == inbox.Here, all
	// A turn that a kill cut short has no end, and is left as if it had been stopped.
	end := End{Reason: Stopped}
	if e := t.log.last(kindEnd); e != nil && e.seq > last.seq {
		end = End{Reason: e.End.Reason, Problem: e.End.Problem}
		if !all { // To answer a question lifts no limit.
			t.options.Budget, t.options.MaxSteps = e.Budget, e.MaxSteps
		}
	}
	paused := end.Reason == Expired || end.Reason == Waiting
	switch done := end.Reason == Finished || (paused && last.kind == kindAssistant) || (last.Final && review != nil); {
	case !all && len(t.resumed) == 0 && !t.answeredReview:
		return problem.New("", "The conversation went on before your answer could be used.")
	case done && review == nil:
		return errNothingToContinue
	case done:
		t.settled = &End{Reason: Finished}
	case !all && len(t.resumed) == 0 && !paused:
		t.settled = &end // Applying its changes does not set a stopped turn going.
	case !all && !slices.ContainsFunc(append(t.resumed, answered(review)...), resumesModel):
		t.settled = &End{Reason: Stopped}
	}
	return t.proposePaused()
}

var errNothingToContinue = problem.New("Send a new message.", "There is nothing to continue.")

func answered(review *inbox.Entry) []inbox.Entry {
	if review == nil || review.Answer == nil {
		return nil
	}
	return []inbox.Entry{*review}
}

// resumesModel reports whether an answer makes the model go on. A plain denial does not: the model then waits until the user continues.
func resumesModel(e inbox.Entry) bool {
	return e.Answer == nil || e.Answer.Choice == inbox.Approve || e.Answer.Note != ""
}

// proposePaused makes the turn begin with the calls that it paused at, in their order: those whose questions it has
// resumed, and those that have none and only stood back, as far as no call before them still waits.
func (t *turn) proposePaused() error {
	waiting, err := t.inbox.Waiting(t.conversation.ID)
	behind := t.settled != nil
	for _, call := range t.log.pausedCalls() {
		i := slices.IndexFunc(t.resumed, func(e inbox.Entry) bool { return e.ID == call.ID })
		switch {
		case i >= 0:
			t.again, t.retries = append(t.again, gate.Resume(t.resumed[i])), append(t.retries, call.ID)
		case slices.Contains(waiting, call.ID):
			behind = true
		case !behind:
			t.again, t.retries = append(t.again, gate.Proposal{ID: store.NewID(), Call: call.Call}), append(t.retries, call.ID)
		}
	}
	return err
}

// pausedCalls returns the calls of the model's last step that paused, and have not been made since.
func (l *log) pausedCalls() (calls []gate.Proposal) {
	start := len(l.entries) - 1
	for ; start > 0 && l.entries[start].kind != kindUser &&
		(l.entries[start].kind != kindAssistant || len(l.entries[start].Retries) > 0); start-- {
	}
	for _, e := range l.entries[start:] {
		for i, id := range e.IDs {
			if len(e.Retries) > 0 { // It keeps its place under its new id.
				if at := slices.IndexFunc(calls, func(p gate.Proposal) bool { return p.ID == e.Retries[i] }); at >= 0 {
					calls[at].ID = id
				}
			} else if call := e.Message.Calls[i]; id != "" {
				calls = append(calls, gate.Proposal{ID: id, Call: inbox.Call{Alias: call.Name, Arguments: []byte(call.Arguments)}})
			}
		}
		for _, card := range e.Cards {
			if card.Status != policy.Expired && card.Status != policy.Waiting {
				calls = slices.DeleteFunc(calls, func(p gate.Proposal) bool { return p.ID == card.ID })
			}
		}
	}
	return calls
}

// beginResumed runs the calls that a resumed turn had paused at, as a step of their own, and says whether that ends the turn.
func (t *turn) beginResumed(ctx context.Context) (end End, over bool) {
	if !t.resuming {
		return End{}, false
	}
	if t.answeredReview && t.settled == nil {
		t.answeredReview = false
		replies, err := t.calls.Review(ctx, false)
		if t.recordReview(replies); err != nil {
			return ending(ctx, err), true
		}
	}
	last := t.log.last(kindUser, kindAssistant, kindResults, kindNudge)
	if news := t.log.reviewNotes(); t.settled == nil && last.kind == kindAssistant {
		t.record(kindNudge, entry{Message: model.Message{Text: nudge}, News: news})
	} else if t.settled == nil && len(news) > 0 {
		t.record(kindNudge, entry{Message: model.Message{Text: "Go on."}, News: news})
	}
	if len(t.again) > 0 {
		var reply model.Message
		for _, p := range t.again {
			reply.Calls = append(reply.Calls, model.Call{Name: p.Alias, Arguments: string(p.Arguments)})
		}
		if end, over := t.step(ctx, reply, t.again); over {
			return end, true
		}
	}
	if waiting, err := t.inbox.Waiting(t.conversation.ID); err != nil {
		return ending(ctx, err), true
	} else if len(waiting) > 0 {
		return t.paused(), true
	}
	return *cmp.Or(t.settled, &End{}), t.settled != nil
}

// paused is the end of a turn that has left questions in the inbox.
func (t *turn) paused() End {
	if !t.expired {
		return End{Reason: Waiting, Problem: problem.New("Answer it in the Inbox.", "A question is waiting, so the turn is paused.")}
	}
	return End{Reason: Expired, Problem: problem.New("It waits in the Inbox.", "A question went unanswered, so the turn is paused.")}
}

// Reopen judges a conversation's paused question anew. See [gate.Turn.Reopen].
func (c *Chat) Reopen(ctx context.Context, e inbox.Entry) (inbox.Entry, error) {
	requests, err := userMessages(c.store, e.Conversation, math.MaxInt64)
	if err != nil || request(requests) == nil {
		return e, err
	}
	return c.gate.Begin(gate.Scope{
		Workspace: e.Workspace, Caller: e.Caller, Redo: repeatsEffects(requests),
		Memory: c.storedMemory(e.Conversation),
	}).Reopen(ctx, e)
}
