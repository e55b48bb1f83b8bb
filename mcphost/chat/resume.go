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
	end := t.log.last(kindEnd)
	if last == nil || end != nil && end.seq > last.seq && end.End.Reason == Finished {
		return problem.New("Send a new message.", "There is nothing to continue.")
	}
	if t.resumed, err = t.inbox.Resume(t.conversation.ID, all); err != nil {
		return err
	} else if !all && len(t.resumed) == 0 {
		return problem.New("", "The conversation went on before your answer could be used.")
	}
	t.id = last.turn
	for _, e := range t.resumed {
		t.again = append(t.again, gate.Resume(e))
	}
	if len(t.again) == 0 && last.kind == kindResults {
		// Another process may have adopted them, and be waiting for this turn to end.
		if held, err := t.inbox.Holds(t.conversation.ID); err != nil || held {
			return cmp.Or[error](err, problem.New("Wait for it to finish.", "This conversation's question is being answered elsewhere."))
		}
		t.again = unanswered(t.log.last(kindAssistant), last)
	}
	t.onlyDenied = !all && !slices.ContainsFunc(t.resumed, func(e inbox.Entry) bool {
		return e.Answer == nil || e.Answer.Verdict == inbox.Approve || e.Answer.Note != ""
	})
	if last.kind == kindAssistant {
		t.record(kindNudge, entry{Message: model.Message{Text: nudge}})
	}
	return nil
}

// unanswered proposes again the calls of a step that got no answer, and whose questions are not in the inbox.
func unanswered(calls, results *entry) (proposals []gate.Proposal) {
	var reply model.Message
	for _, card := range results.Cards {
		if i := slices.Index(calls.IDs, card.ID); i >= 0 && card.Status == policy.Expired {
			reply.Calls = append(reply.Calls, calls.Message.Calls[i])
		}
	}
	return propose(reply)
}

// retry makes the resumed calls a step of their own, and says whether that ends the turn.
func (t *turn) retry(ctx context.Context) (end End, over bool) {
	var reply model.Message
	for _, p := range t.again {
		reply.Calls = append(reply.Calls, model.Call{Name: p.Alias, Arguments: string(p.Arguments)})
	}
	if end, over := t.step(ctx, reply, t.again); over {
		return end, true
	}
	held, err := t.inbox.Holds(t.conversation.ID)
	switch {
	case err != nil:
		return ending(ctx, err), true
	case held:
		return t.paused(), true
	}
	return End{Reason: Stopped}, t.onlyDenied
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
		Memory: c.memoryOf(e.Conversation, func() ([]*entry, error) { return requests, nil }),
	}).Reopen(ctx, e)
}
