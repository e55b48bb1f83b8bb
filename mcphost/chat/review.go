package chat

import (
	"context"
	"errors"
	"slices"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// review settles the change set as a turn ends, and returns how the turn has then ended.
// After a stop or a pause nobody is there to ask, so the set is only left in the inbox.
func (t *turn) review(ctx context.Context, end End) End {
	if ctx.Err() != nil || (!t.answeredReview && (end.Reason == Expired || end.Reason == Waiting || end.Reason == Stopped)) {
		return withError(end, t.calls.LeaveReviewInInbox())
	}
	replies, err := t.calls.Review(ctx, t.reviewAgain)
	t.recordReview(replies)
	if len(replies) == 0 || end.Reason != Finished {
		return withError(end, err)
	}
	switch last := replies[len(replies)-1]; {
	case ctx.Err() != nil && last.Status != policy.Succeeded && !errors.Is(context.Cause(ctx), inbox.ErrClosing):
		end = End{Reason: Stopped}
	case last.Paused:
		t.expired = last.Status == policy.Expired
		end = t.paused()
	case last.Status == policy.Failed || last.Status == policy.Blocked || last.Status == policy.Unknown:
		end = End{Reason: Failed, Problem: problem.New("They wait in the Inbox.", "The changes were not applied. %s", last.Problem.Cause)}
	}
	return withError(end, err)
}

// withError makes an error the end of a turn that has no problem yet.
func withError(end End, err error) End {
	if err != nil && end.Problem == nil {
		return End{Reason: Failed, Problem: problem.Of(err)}
	}
	return end
}

// recordReview stores what became of the change set. The model hears of it with the next message.
func (t *turn) recordReview(replies []result.Reply) {
	for _, reply := range replies {
		t.record(kindReview, entry{Message: model.Message{Text: reviewNote(reply)}, Cards: []result.Card{reply.Card}})
	}
}

func reviewNote(reply result.Reply) string {
	if reply.Status == policy.Succeeded {
		return "A note from Assent: your file changes were reviewed.\n" + reply.Text
	}
	return "A note from Assent: your file changes were not applied.\n" + reply.Text
}

// reviewNotes returns the notes on reviews since the last message that the model got.
func (l *log) reviewNotes() (notes []string) {
	for _, e := range slices.Backward(l.entries) {
		if e.isModelMessage() {
			break
		} else if e.kind == kindReview {
			notes = slices.Insert(notes, 0, e.Message.Text)
		}
	}
	return notes
}

// LeaveReviewInInbox leaves a conversation's change set in the inbox, where a process died before it could.
// It does nothing while the conversation runs.
func (c *Chat) LeaveReviewInInbox(id string) error {
	conversation, err := c.store.Conversation(id)
	if err != nil {
		return err
	}
	unlock, err := c.store.LockConversation(id)
	if errors.Is(err, store.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	caller := inbox.Caller{Conversation: id, App: conversation.App}
	return c.gate.Begin(gate.Scope{Workspace: conversation.Workspace, Caller: caller, Memory: c.storedMemory(id)}).LeaveReviewInInbox()
}
