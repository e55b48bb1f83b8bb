package chat

import (
	"context"
	"errors"
	"slices"
	"sync"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
)

// When Assent closes while a call runs as a task, the call's step is left without results, just as
// a crash would leave it. Whoever next holds the conversation follows the task, and then stores them.

func leftRunning(reply result.Reply) bool { return reply.Status == policy.Running }

// unanswered returns the last message if it has calls, and so lacks their results.
func (l *log) unanswered() *entry {
	if n := len(l.entries); n > 0 && len(l.entries[n-1].IDs) > 0 {
		return l.entries[n-1]
	}
	return nil
}

// catchUp gives results to the calls that were left without.
func (t *turn) catchUp(ctx context.Context) error {
	calls := t.log.unanswered()
	if calls == nil {
		return nil
	}
	left, err := t.store.LeftTasks()
	if err != nil {
		return err
	}
	left = slices.DeleteFunc(left, func(r store.Record) bool { return !slices.Contains(calls.IDs, r.ID) })
	replies, failures := make([]result.Reply, len(left)), make([]error, len(left))
	var following sync.WaitGroup
	for i, record := range left {
		following.Go(func() {
			scope := t.taskScope(record)
			scope.Memory, scope.OnCard, scope.Unattended = t.memory, t.feed.card, t.options.Unattended
			replies[i], failures[i] = t.gate.Begin(scope).ResumeTask(ctx, record.ID)
		})
	}
	if following.Wait(); slices.ContainsFunc(replies, leftRunning) {
		return inbox.ErrClosing
	} else if err := errors.Join(failures...); err != nil {
		return err
	}
	results := t.log.add(calls.turn, kindResults, t.recall(calls))
	if len(left) > 0 {
		t.feed.stored(results)
	} else {
		t.feed.change(func() []Update { t.feed.last = results; return nil })
	}
	return nil
}

func (c *Chat) taskScope(r store.Record) gate.Scope {
	return gate.Scope{Workspace: r.Workspace, Caller: inbox.Caller{Conversation: r.Conversation, Turn: r.Turn}, Sample: c.Sample}
}

// ResumeTask follows a task that a conversation left running, and stores its result. The model
// is not asked: the turn then stands as if it had been stopped, for the user to continue.
func (c *Chat) ResumeTask(ctx context.Context, r store.Record, onUpdate func(Update)) (End, error) {
	l, err := c.load(r.Conversation)
	if err != nil {
		return End{}, err
	}
	if calls := l.unanswered(); calls == nil || !slices.Contains(calls.IDs, r.ID) { // A view made the call, or the turn has gone on.
		scope := c.taskScope(r)
		scope.Memory = c.storedMemory(r.Conversation)
		_, err := c.gate.Begin(scope).ResumeTask(ctx, r.ID)
		return End{Reason: Stopped}, err
	}
	return c.run(ctx, r.Conversation, Options{}, onUpdate, func(t *turn) error {
		t.id, t.resuming, t.settled = r.Turn, true, &End{Reason: Stopped}
		return nil
	})
}
