package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"assent/mcphost/inbox"
	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// consented is a call that may run: by its class, by a rule, or by the user's yes.
type consented struct {
	judged
	// approvedAt is zero unless the user said yes.
	approvedAt time.Time
	// skip and include are the paths of a change set that the user left out, and the flagged ones that the user took in.
	skip, include []string
	// gives are the sites that came with the user's yes.
	gives []sites.Site
	// keptFrom is nil until the call is sent.
	keptFrom *unreachedSites
}

func (c consented) approved() bool { return !c.approvedAt.IsZero() }

var errRepeated = &refusal{
	status: policy.Denied, forUser: "This very call was already denied in this turn.",
	err: problem.New("Do not propose it again.", "This very call was already denied in this turn."),
}

// ask gets consent. It asks the user where nothing else gives that.
func (t *Turn) ask(ctx context.Context, j judged, place *slot) (_ consented, err error) {
	defer place.leaveDialog()
	if earlier := j.proposal.Resumes; earlier != nil && earlier.Answer != nil {
		// A no to a call holds whatever has changed since. Any other answer holds only for the very thing that was shown.
		seen := earlier.Answer.Version == earlier.Version && earlier.Covers(t.question(j, ""))
		if seen || (earlier.Answer.Choice == inbox.Deny && j.Review == nil) {
			if err := t.makeRule(j, *earlier, *earlier.Answer); err != nil {
				return consented{judged: j}, err
			}
			return t.applyAnswer(ctx, j, *earlier, *earlier.Answer)
		}
	}
	for j.decision.Verdict == policy.Ask {
		if denied, err := t.scope.Memory.Denied(t.denialDigest(j)); err != nil || denied {
			return consented{judged: j}, cmp.Or[error](err, errRepeated)
		}
		if t.view != nil && !t.viewMayAsk {
			return consented{judged: j}, errViewMayNotAsk
		}
		// The server is listed first, so that nobody is asked about a tool that has changed.
		if _, err := t.roster.Open(ctx, j.member, t.firstCall(j.member.ID)); err != nil {
			return consented{judged: j}, err
		}
		place.awaitDialog()
		if j, err = t.rejudge(ctx, j, false); err != nil || j.decision.Verdict != policy.Ask {
			break
		}
		if c, err := t.putQuestion(ctx, j, place); !errors.Is(err, inbox.ErrObsolete) {
			return c, err
		}
		j.proposal.Resumes = nil // Its question has been replaced.
		if j, err = t.rejudge(ctx, j, true); err != nil {
			break
		}
	}
	return consented{judged: j}, err
}

// putQuestion shows a call to the user, and waits.
func (t *Turn) putQuestion(ctx context.Context, j judged, place *slot) (consented, error) {
	q := t.question(j, place.dialog)
	unattended := t.scope.Unattended || place.step.paused.Load()
	t.report(j.card(policy.Asking))
	answer, err := t.inbox.Ask(ctx, inbox.Request{
		Entry: q, Replaces: j.record.Settles, Unattended: unattended, OnAsked: place.leaveDialog,
		Record: j.askedRecord(unattended), OnAnswer: func(answer inbox.Answer) error { return t.makeRule(j, q, answer) },
		Generation: j.config.Generation, Obsolete: t.obsoleteCheck(ctx, j),
	})
	j.record.Asked, j.record.Settles = true, q.ID
	switch {
	case errors.Is(err, inbox.ErrPaused):
		place.step.paused.Store(true)
		j.record.Settles = "" // The question outlives this call.
		return consented{judged: j}, t.unanswered(ctx)
	case err != nil:
		return consented{judged: j}, err
	}
	q.Asked = j.request.Now
	return t.applyAnswer(ctx, j, q, answer)
}

// obsoleteCheck returns a function that reports whether a call no longer needs its question.
// It has its own copy of j, because whoever answers another question may run it while the call goes on.
func (t *Turn) obsoleteCheck(ctx context.Context, j judged) func() bool {
	return func() bool {
		now, err := t.rejudge(ctx, j, false)
		return err != nil || now.decision.Verdict != policy.Ask
	}
}

// askedRecord is the record that says that the user was asked about a call, or that the question was only left for them.
func (j judged) askedRecord(left bool) *store.Record {
	r, lead := j.record, "You were asked: "
	if left {
		lead = "Left in the Inbox: "
	}
	return &store.Record{
		Kind: store.KindQuestion, Workspace: r.Workspace, Conversation: r.Conversation, Turn: r.Turn, ServerID: r.ServerID, Server: r.Server,
		Summary: lead + r.Summary,
	}
}

func (t *Turn) unanswered(ctx context.Context) error {
	why := &refusal{status: policy.Waiting, err: errUnanswered, paused: true}
	switch {
	case t.scope.Unattended:
		why.forUser = "Nobody was there to ask."
	case errors.Is(context.Cause(ctx), inbox.ErrClosing):
		why.forUser = closedUnanswered
	case ctx.Err() != nil:
		why.forUser = "It was stopped before you answered."
	default:
		why.status, why.forUser = policy.Expired, "You did not answer in time."
	}
	return why
}

// applyAnswer acts on the user's answer to a question.
func (t *Turn) applyAnswer(ctx context.Context, j judged, q inbox.Entry, answer inbox.Answer) (consented, error) {
	j.record.Asked, j.record.Rule, j.record.WaitMS = true, "", milliseconds(max(answer.At.Sub(q.Asked), 0))
	if answer.Choice == inbox.Approve {
		if j.record.Why = "You approved it."; j.leavesOut(answer) {
			j.record.Summary = "In part: " + j.record.Summary
		}
		return consented{judged: j, approvedAt: answer.At, skip: answer.Skip, include: answer.Include, gives: j.sitesToGive()}, nil
	}
	if j.Review != nil {
		return t.decline(ctx, j, q, answer)
	}
	if answer.Unanswered != "" && j.proposal.Resumes != nil { // It has waited so far, and can wait for somebody who can answer.
		j.record.Settles = ""
		return consented{judged: j}, cmp.Or[error](t.inbox.Release(q.ID),
			&refusal{status: policy.Waiting, paused: true, err: errUnanswered, forUser: answer.Unanswered})
	}
	t.scope.Memory.Deny(t.denialDigest(j), answer.Unanswered == "")
	denial := &refusal{status: policy.Denied, err: problem.New("", "The user said no."), forUser: "You said no."}
	if answer.Unanswered != "" {
		denial.err, denial.forUser = problem.New("", "%s", answer.Unanswered), ""
	} else if answer.Note != "" {
		denial.err = problem.New("", "The user said no, with this note: %s", answer.Note)
	}
	return consented{judged: j}, denial
}

// denialDigest is the same for the calls of one turn that would do the same.
func (t *Turn) denialDigest(j judged) string {
	// Admitting used the key.
	digest, _ := t.store.Digest(fmt.Appendf(nil, "%q %q %q %q", t.scope.Turn, j.member.ID, j.Tool, j.Arguments.Identity()))
	return digest
}

// makeRule makes the rule that an answer names, provided that it is still on offer in the same words.
func (t *Turn) makeRule(j judged, q inbox.Entry, answer inbox.Answer) error {
	shown := slices.IndexFunc(q.Approval.Offers, func(o inbox.OfferedRule) bool { return o.ID == answer.Offer })
	if shown < 0 {
		return nil
	}
	for _, offer := range policy.RuleOffers(j.request) {
		if offer.Label == q.Approval.Offers[shown].Label {
			return t.AddRule(j.member.Server, t.scope.Conversation, offer)
		}
	}
	return blocked("Propose it again.", "The rule that went with the answer no longer fits this call, so it was not made.")
}

// AddRule makes an offered rule, and records it.
func (g *Gate) AddRule(server store.Server, conversation string, offer policy.RuleOffer) error {
	offer.Rule.Workspace = server.Workspace
	_, err := g.store.AddRule(offer.Rule, store.Record{
		Kind: store.KindRule, Workspace: server.Workspace, Conversation: conversation, ServerID: server.ID,
		Server: server.Name, Tool: offer.Rule.Tool, Summary: g.roster.Mask(server.Workspace, "You made a rule: "+offer.Label+"."),
	})
	g.inbox.Wake() // It may answer other questions.
	return err
}
