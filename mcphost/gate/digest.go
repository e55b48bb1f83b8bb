package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"assent/mcphost/hosttool"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
)

// Digest is work that the proposer does itself, and that only puts the results of other calls into other words.
// It reaches no server, so there is nothing to judge: each of those calls passes the gate in its own right.
type Digest struct {
	Summary string
	// Label names its text in a warning.
	Label string
	// Invalid, unless it is nil, says why the proposal cannot be carried out.
	Invalid error
	Run     func(progress func(result.Progress)) Digested
}

// Digested is how a [Digest] ended.
type Digested struct {
	Status  policy.Status
	Text    string
	Notices []string
	Err     error
}

// RunDigest records a digest like a call, and keeps its text like a file's: masked, untrusted, and private.
func (t *Turn) RunDigest(ctx context.Context, p Proposal, d Digest) result.Reply {
	a, err := t.intendDigest(ctx, p, d)
	if err != nil {
		return t.refuse(ctx, a, err)
	}
	t.report(a.waiting(false))
	began := time.Now()
	end := d.Run(func(progress result.Progress) {
		card := a.waiting(false)
		progress.Message = a.mask(progress.Message)
		card.Progress = &progress
		t.report(card)
	})
	r := result.Result{Card: a.card(end.Status), Source: result.Source{ServerID: hosttool.Name, Label: d.Label, File: true, Sensitive: true}}
	r.Card.RunMS = milliseconds(time.Since(began))
	if end.Text != "" {
		r.Add(a.redactor, result.Block{Kind: result.BlockText, Text: end.Text})
	}
	for _, notice := range end.Notices {
		r.Card.Notices = append(r.Card.Notices, a.mask(notice))
	}
	if end.Err != nil {
		r.Card.Problem = a.problem(end.Err)
	}
	return t.recordOutcome(r)
}

func (t *Turn) intendDigest(ctx context.Context, p Proposal, d Digest) (a account, err error) {
	a = t.openAccount(p)
	a.record.ServerID, a.record.Server, a.record.Tool, a.record.Class = hosttool.Name, hosttool.Name, p.Alias, policy.ReadOnly
	for range rechecks {
		config, failure := t.SyncConfig()
		if failure != nil {
			return a, failure
		}
		if a.redactor, err = config.Redactor(); err != nil {
			return a, err
		}
		if a.redactor, err = t.scope.Memory.Redactor(a.redactor); err != nil {
			return a, err
		}
		a.record.Summary = limits.Clip(a.mask(d.Summary), excerptBytes)
		if d.Invalid != nil {
			return a, invalid(d.Invalid)
		}
		arguments, _ := a.redactor.RedactJSON(p.Arguments)
		a.record.Arguments = limits.Clip(string(arguments), argumentBytes)
		if a.record.Digest, err = t.store.Digest(p.Arguments); cmp.Or(err, ctx.Err()) != nil {
			return a, cmp.Or(err, ctx.Err())
		}
		if _, err = t.store.Intent(a.record, a.sealed, config.Generation); !errors.Is(err, store.ErrStale) {
			break
		}
	}
	return a, err
}

// checkOnlyReads refuses what a scope that only reads may not do. It comes before the call could bring a review forward or start a server.
func (t *Turn) checkOnlyReads(a admitted) error {
	if t.scope.OnlyReads && (a.Effect || !a.member.BuiltIn || a.member.Host != nil) {
		return blocked("Answer from what you can read.", "Only the user's files can be read here.")
	}
	return nil
}

// checkReading refuses a reading that would ask. A scope that only reads runs many calls that nobody watches, so it asks nothing.
func (t *Turn) checkReading(j judged) error {
	if t.scope.OnlyReads && j.decision.Verdict != policy.Run {
		return blocked("It can be read with a call of its own, which asks the user.", "Reading it needs the user's approval.")
	}
	return nil
}
