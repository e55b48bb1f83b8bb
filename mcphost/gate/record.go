package gate

import (
	"cmp"
	"errors"
	"strings"

	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// What History keeps in the clear is bounded. The whole proposal is sealed beside it.
const (
	argumentBytes = 4 << 10
	excerptBytes  = 500
	nameBytes     = 256
)

// card is the call as far as its plan has got.
func (r *run) card(status policy.Status) Call {
	p := r.plan
	card := Call{ID: r.proposal.ID, Server: r.proposal.Server, Tool: limits.Clip(p.key.Name, nameBytes), Status: status, Class: p.decision.Class, Why: p.decision.Reason}
	if p.member != nil {
		card.Server = p.member.Name
	}
	if p.item != nil {
		card.Class = cmp.Or(card.Class, p.item.Choice.Class)
	} else {
		card.Tool = p.mask(card.Tool)
	}
	card.Summary = cmp.Or(p.summary, "Use "+card.Tool+prefixed(" from ", card.Server)+".")
	if card.Why = p.mask(card.Why); r.approved != nil {
		card.Why = "You approved it."
	}
	return card
}

func (r *run) record(status policy.Status) store.Record {
	p, scope, card := r.plan, r.turn.scope, r.card(status)
	record := store.Record{
		ID: card.ID, Kind: store.KindCall, Workspace: scope.Workspace, Conversation: scope.Conversation, Turn: scope.Turn,
		Server: card.Server, Tool: card.Tool, Class: card.Class, Summary: card.Summary, Identity: p.identity,
		Asked: r.asked, Why: card.Why, WaitMS: milliseconds(r.waited), Outcome: store.Outcome{Status: status},
	}
	if p.member != nil {
		record.ServerID = p.member.ID
	}
	if r.approved == nil {
		record.Rule = p.decision.Rule
	}
	for _, warning := range cmp.Or(r.approved, p).request.Warnings {
		record.Warnings = append(record.Warnings, p.mask(warning))
	}
	// Arguments that did not freeze may hold private values that nothing has told apart.
	if p.frozen != nil {
		record.Arguments = limits.Clip(string(p.masked), argumentBytes)
		record.Digest, _ = r.turn.gate.store.Digest(p.frozen.Bytes()) // Without the key, storing the record fails too.
	}
	return record
}

// refused records and reports a proposal that was not sent.
func (r *run) refused(err error) Result {
	status := policy.Failed
	if why, ok := errors.AsType[*refusal](err); ok {
		status = why.status
	}
	k := &kept{Call: r.card(status), Unsent: true, secrets: r.plan.private()}
	k.Call.Problem = r.plan.problem(err)
	k.Call.Why = k.Call.Problem.Cause
	if why, ok := map[policy.Status]string{policy.Denied: "You said no.", policy.Expired: "You did not answer in time."}[status]; ok && !r.unanswered {
		k.Call.Why = why
	}
	record := r.record(status)
	record.Why, record.Result = k.Call.Why, limits.Clip(k.Call.Problem.Cause, excerptBytes)
	proposal := r.proposal.Arguments
	if _, err := r.turn.gate.store.Append(record, proposal[:min(len(proposal), limits.ArgumentBytes)]); err != nil {
		k.Call.Problem = problem.Of(err)
	} else {
		r.turn.gate.keep(r.turn.scope.Conversation, k)
	}
	result := k.result(r.turn.resultBytes())
	if status == policy.Denied || status == policy.Expired {
		result.Problem = nil // Why says it all.
	}
	r.report(result.Call)
	return result
}

// conclude records and reports the end of a call that was sent.
func (r *run) conclude(k *kept) Result {
	g := r.turn.gate
	excerpt := k.excerpt()
	if k.Call.Problem != nil {
		excerpt = strings.TrimSpace(k.Call.Problem.Cause + " " + excerpt)
	}
	g.store.Finish(k.Call.ID, store.Outcome{Status: k.Call.Status, Result: limits.Clip(excerpt, excerptBytes), RunMS: k.Call.RunMS})
	result := k.result(r.turn.resultBytes())
	k.Whole = k.Whole && len(k.text()) <= r.turn.resultBytes() && len(k.secrets) == 0
	g.keep(r.turn.scope.Conversation, k)
	r.turn.memory.add(k)
	r.report(result.Call)
	return result
}

// problem is an error as it may be shown and stored.
func (p *plan) problem(err error) *problem.Problem {
	cause := problem.Of(err)
	return &problem.Problem{Cause: limits.Clip(p.mask(cause.Cause), argumentBytes), Remedy: p.mask(cause.Remedy)}
}
