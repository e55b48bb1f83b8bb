package gate

import (
	"context"
	"slices"

	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/problem"
)

// Run takes one step's proposals through the gate, and returns a reply to each, whatever happens.
// A call that needs real files which the conversation has changed waits for their review, and its reply holds that too.
func (t *Turn) Run(ctx context.Context, proposals []Proposal) (replies []result.Reply) {
	for len(proposals) > 0 {
		batch := t.admitBatch(ctx, proposals)
		var reviews []result.Reply
		if slices.ContainsFunc(replies, func(r result.Reply) bool { return r.Paused }) {
			for i := range batch {
				batch[i].err = t.deferBehindPaused(&batch[i].account)
			}
		} else {
			reviews = t.reviewFor(ctx, batch)
		}
		replies = append(replies, t.runStep(ctx, batch)...)
		replies[len(replies)-len(batch)].Reviews = reviews
		proposals = proposals[len(batch):]
	}
	return replies
}

// admission is what came of admitting a proposal.
type admission struct {
	admitted
	err error
}

// admitBatch admits proposals, up to one that needs real files after another has staged changes.
func (t *Turn) admitBatch(ctx context.Context, proposals []Proposal) (batch []admission) {
	stages := false
	for _, p := range proposals {
		a, err := t.admitListed(ctx, p)
		if err == nil {
			err = t.checkOnlyReads(a)
		}
		if stages && err == nil && len(a.manner.Real) > 0 {
			break
		}
		batch, stages = append(batch, admission{a, err}), stages || a.manner.Staged
	}
	return batch
}

// reviewFor has the change set reviewed if a call of the batch needs that. The calls for which it is then
// still in the way are refused, and the others are admitted anew, since the files have changed.
func (t *Turn) reviewFor(ctx context.Context, batch []admission) []result.Reply {
	if !slices.ContainsFunc(batch, t.needsReview) {
		return nil
	}
	var reviews []result.Reply
	why := blocked("Tell the user, and do not try another way round it.",
		"It needs the real files, and the changes to them still wait for review.")
	if !t.putOff.Load() {
		var err error
		if reviews, err = t.Review(ctx, true); err != nil {
			why = err
		}
	}
	if n := len(reviews); n > 0 {
		switch last := reviews[n-1]; {
		case last.Paused:
			why = &refusal{
				status: last.Status, paused: true, err: problem.New("", "It needs the real files, and the changes to them wait for review."),
			}
		case last.Status == policy.Succeeded:
			why = nil // What is left could not be applied, so the real files are as final as they can be.
		default:
			t.putOff.Store(true)
		}
	}
	for i, call := range batch {
		if batch[i].admitted, batch[i].err = t.admit(call.proposal); why != nil && t.needsReview(batch[i]) {
			batch[i].err = why
		}
	}
	return reviews
}

// needsReview reports whether a call could reach a real file that the conversation has a change for.
func (t *Turn) needsReview(call admission) bool {
	if call.err != nil || len(call.manner.Real) == 0 || t.scope.Conversation == "" {
		return false
	}
	folders := make([]string, len(call.manner.Real))
	for i, root := range call.manner.Real {
		folders[i] = root.Path
	}
	touches, err := t.changeSet().Touches(folders)
	return touches || err != nil
}
