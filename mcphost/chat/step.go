package chat

import (
	"context"
	"errors"
	"slices"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
)

func proposal(call model.Call) gate.Proposal {
	return gate.Proposal{ID: store.NewID(), Call: inbox.Call{Alias: call.Name, Arguments: []byte(call.Arguments)}}
}

// propose returns the proposals for those of a reply's calls that go to a server.
func propose(reply model.Message) (proposals []gate.Proposal) {
	for _, call := range reply.Calls {
		if !toolbox.IsHostTool(call.Name) {
			proposals = append(proposals, proposal(call))
		}
	}
	return proposals
}

// step runs a reply's calls, and says whether that ends the turn.
func (t *turn) step(ctx context.Context, reply model.Message, proposals []gate.Proposal) (end End, over bool) {
	switch paused, times := t.act(ctx, reply, proposals); {
	case paused && (ctx.Err() == nil || errors.Is(context.Cause(ctx), inbox.ErrClosing)):
		return t.paused(), true
	case ctx.Err() != nil:
		return End{Reason: Stopped}, true
	case times >= limits.Repeats:
		return repeating(), true
	}
	return End{}, false
}

// act stores a reply, runs its calls and stores their results. The host's own tools run after the others.
// It reports whether a question was left unanswered, and how often the model has now taken this very step.
func (t *turn) act(ctx context.Context, reply model.Message, proposals []gate.Proposal) (paused bool, times int) {
	ids, next := make([]string, len(reply.Calls)), 0
	for i, call := range reply.Calls {
		if call.Name == toolbox.ForEachTool {
			ids[i] = store.NewID()
		} else if !toolbox.IsHostTool(call.Name) {
			ids[i], next = proposals[next].ID, next+1
		}
	}
	// The gate's durable intent commits this queued message with it, so a crash cannot part them.
	t.record(kindAssistant, entry{Message: reply, IDs: ids, Retries: t.retries})
	t.retries = nil
	var outcomes []result.Reply
	room := t.resultBytes(len(reply.Calls))
	if len(proposals) > 0 {
		t.calls.LimitResults(room)
		outcomes = t.calls.Run(ctx, proposals)
	}
	if slices.ContainsFunc(outcomes, leftRunning) {
		return false, 0
	}
	var results entry
	sums := make([]uint64, len(reply.Calls))
	for i, call := range reply.Calls {
		var outcome result.Reply
		switch {
		case call.Name == toolbox.ForEachTool:
			outcome = t.forEach(ctx, ids[i], call, max(room, t.stepBytes()/len(reply.Calls)))
		case ids[i] == "":
			answer := t.hostTool(ctx, call, room, &results)
			results.Message.Results, sums[i] = append(results.Message.Results, answer), t.repeats.sum(call, answer.Text)
			continue
		default:
			outcome, outcomes = outcomes[0], outcomes[1:]
			if outcome.Status == policy.Invalid && t.tools != nil { // The model may have lacked the details.
				t.tools.Expand(call.Name)
				outcome.Text += t.tools.Nearest(call.Name)
			}
		}
		results.addResult(outcome)
		sums[i] = t.repeats.sum(call, repeatableContent(outcome)...)
		paused, t.expired = paused || outcome.Paused, t.expired || outcome.Status == policy.Expired
	}
	if times = t.repeats.add(sums); times >= warnAt {
		results.Message.Results[0].Text = repeatNote + results.Message.Results[0].Text
		t.tools.OfferWait()
	}
	t.record(kindResults, results)
	return paused, times
}
