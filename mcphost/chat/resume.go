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

// Answered runs the calls whose paused questions were answered in this process. The turn then
// goes on, unless other questions still wait, or the user only said no.
func (c *Chat) Answered(ctx context.Context, conversation string, onUpdate func(Update)) (End, error) {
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
	t.id, t.answeredReview, t.reviewAgain = last.turn, review != nil && review.State == inbox.Here, all
	for _, e := range t.resumed {
		t.again = append(t.again, gate.Resume(e))
	}
	// A turn that a kill cut short has no end, and is left as if it had been stopped.
	end := End{Reason: Stopped}
	if e := t.log.last(kindEnd); e != nil && e.seq > last.seq {
		end = End{Reason: e.End.Reason, Problem: e.End.Problem}
	}
	paused := end.Reason == Expired || end.Reason == Waiting
	switch done := end.Reason == Finished || (paused && last.kind == kindAssistant); {
	case !all && len(t.resumed) == 0 && !t.answeredReview:
		return problem.New("", "The conversation went on before your answer could be used.")
	case done && review == nil:
		return errNothingToContinue
	case done:
		t.settled = &End{Reason: Finished}
	case !all && len(t.resumed) == 0 && !paused:
		t.settled = &end // Applying its changes does not set a stopped turn going.
	case !all && !slices.ContainsFunc(append(t.resumed, answered(review)...), setsToWork):
		t.settled = &End{Reason: Stopped}
	}
	return t.proposeUnanswered(last)
}

var errNothingToContinue = problem.New("Send a new message.", "There is nothing to continue.")

func answered(review *inbox.Entry) []inbox.Entry {
	if review == nil || review.Answer == nil {
		return nil
	}
	return []inbox.Entry{*review}
}

// setsToWork is false for a mere no, after which the model is not asked until the user continues.
func setsToWork(e inbox.Entry) bool {
	return e.Answer == nil || e.Answer.Verdict == inbox.Approve || e.Answer.Note != ""
}

// proposeUnanswered makes the turn begin with the calls that it paused at, where they have no questions of their own.
func (t *turn) proposeUnanswered(last *entry) error {
	if len(t.again) > 0 || t.settled != nil || last.kind != kindResults {
		return nil
	}
	held, err := t.inbox.Holds(t.conversation.ID)
	if held && !t.answeredReview { // Another process has adopted them, and waits for this turn to end.
		return problem.New("Wait for it to finish.", "This conversation's question is being answered elsewhere.")
	} else if !held {
		t.again = unanswered(t.log.last(kindAssistant), last)
	}
	return err
}

// unanswered proposes again the calls of a step that got no answer, and whose questions are not in the inbox.
func unanswered(calls, results *entry) (proposals []gate.Proposal) {
	var reply model.Message
	for _, card := range results.Cards {
		if i := slices.Index(calls.IDs, card.ID); i >= 0 && (card.Status == policy.Expired || card.Status == policy.Waiting) {
			reply.Calls = append(reply.Calls, calls.Message.Calls[i])
		}
	}
	return propose(reply)
}

// takeUp does what a resumed turn begins with, and says whether that ends it. The calls become a step of their own.
func (t *turn) takeUp(ctx context.Context) (end End, over bool) {
	answered := t.answeredReview
	if answered && t.settled == nil {
		t.answeredReview = false
		replies, err := t.calls.Review(ctx, false)
		if t.reviewed(replies); err != nil {
			return ending(ctx, err), true
		}
	}
	last := t.log.last(kindUser, kindAssistant, kindResults, kindNudge)
	if news := t.log.news(); t.settled == nil && last.kind == kindAssistant {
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
	if len(t.again) > 0 || answered {
		if held, err := t.inbox.Holds(t.conversation.ID); err != nil {
			return ending(ctx, err), true
		} else if held {
			return t.paused(), true
		}
	}
	return *cmp.Or(t.settled, &End{}), t.settled != nil
}

// paused is the end of a turn that has left questions in the inbox.
func (t *turn) paused() End {
	if t.options.Unattended {
		return End{Reason: Waiting, Problem: problem.New("Answer it in the Inbox.", "A question is waiting, so the turn is paused.")}
	}
	return End{Reason: Expired, Problem: problem.New("It waits in the Inbox.", "A question went unanswered, so the turn is paused.")}
}

// Reopen judges a conversation's paused question anew. See [gate.Turn.Reopen].
func (c *Chat) Reopen(ctx context.Context, e inbox.Entry) (inbox.Entry, error) {
	requests, err := userMessages(c.store, e.Conversation, math.MaxInt64)
	if err != nil || len(requests) == 0 {
		return e, err
	}
	return c.gate.Begin(gate.Scope{
		Workspace: e.Workspace, Caller: e.Caller, Redo: len(requests[len(requests)-1].Effects) > 0,
		Memory: c.storedMemory(e.Conversation),
	}).Reopen(ctx, e)
}
