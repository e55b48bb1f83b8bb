package gate

import (
	"bytes"
	"context"
	"errors"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/receipt"
	"assent/store"
)

const (
	// sendings bounds how often one request is sent, where sending it again is safe.
	sendings = 3
	// rechecks bounds how often a call is judged anew because the configuration keeps changing.
	rechecks = 50
)

// reply is what came of sending a request.
type reply struct {
	raw      []byte
	err      error
	answered bool
	// lost says that some sending may have reached the server, and got no answer.
	lost bool
}

// dispatch sends a call that has consent. Its error means that nothing was sent.
func (r *run) dispatch(ctx context.Context) (Result, error) {
	if err := r.awaitTurn(ctx); err != nil {
		return Result{}, err
	}
	g, consented := r.turn.gate, r.plan
	lapses := time.Now().Add(limits.ApprovalLife).Round(0)
	since := r.turn.firstCall(consented.member.ID)
	if r.approved != nil {
		since = roster.Now()
	}
	var recording *undo.Recording
	if scope := r.undoScope(); len(scope.Roots) > 0 {
		var err error
		if recording, err = g.undo.Begin(ctx, scope); err != nil {
			return Result{}, err
		}
	}
	session, err := r.commit(ctx, consented, since, lapses, recording)
	var answer reply
	began := time.Now()
	if err == nil {
		answer = r.deliver(ctx, consented, session)
	}
	took := time.Since(began)
	var changes []undo.Change
	var unrecorded error
	if recording != nil {
		recording.Unfinished = answer.lost
		changes, unrecorded = recording.End()
	}
	if err != nil {
		return Result{}, err
	}
	k := r.normalise(ctx, answer)
	k.Call.Changed, k.Call.RunMS = undo.Count(changes), milliseconds(took)
	if unrecorded != nil && k.Call.Problem == nil {
		k.Call.Problem = problem.New("", "Its changes cannot be undone: %s", problem.Of(unrecorded).Cause)
	}
	return r.conclude(k), nil
}

// commit checks the consent once more, and makes the intent durable under the very configuration
// against which it was checked.
func (r *run) commit(ctx context.Context, consented *plan, since roster.Moment, lapses time.Time, recording *undo.Recording) (roster.Session, error) {
	// Whatever waited must look at the files again: a link may have been put in the way.
	again := r.approved != nil || len(r.after) > 0 || recording != nil
	for range rechecks {
		session, err := r.recheck(ctx, consented, since, again)
		switch {
		case err != nil:
			return session, err
		case recording != nil && consented.coverage.Covered && !recording.Coverage.Covered:
			return session, refuse(policy.Blocked, "Propose it again.", "It could no longer be undone, as was promised. %s", recording.Coverage.Why)
		case r.approved != nil && !time.Now().Before(lapses):
			return session, refuse(policy.Blocked, "Propose it again.", "The approval lapsed before the call could be sent.")
		case ctx.Err() != nil:
			return session, errStopped
		}
		_, err = r.turn.gate.store.Intent(r.record(policy.Running), r.proposal.Arguments, r.plan.view.Generation)
		if !errors.Is(err, store.ErrStale) {
			return session, err
		}
	}
	return roster.Session{}, problem.New("Try again.", "The settings kept changing while the call was being checked.")
}

// recheck returns a listed session, provided that the call is still the one that has consent.
func (r *run) recheck(ctx context.Context, consented *plan, since roster.Moment, again bool) (roster.Session, error) {
	// Taking the view first ends a session whose roots or command have changed.
	if err := r.refresh(ctx, false); err != nil {
		return roster.Session{}, err
	}
	session, err := r.open(ctx, since)
	if err == nil {
		err = r.refresh(ctx, again)
	}
	if err != nil {
		return session, err
	}
	switch now := r.plan; {
	case now != consented && !now.sameAs(consented):
		err = refuse(policy.Blocked, "Propose it again.", "The tool, its server or the place that it acts on changed before the call could be sent.")
	case now.decision.Verdict != policy.Run && r.approved == nil:
		err = refuse(policy.Blocked, "Propose it again, and the user will be asked.", "It is no longer allowed without asking. %s", now.decision.Reason)
	}
	return session, err
}

// sameAs reports whether consent to one plan is consent to the other.
func (p *plan) sameAs(other *plan) bool {
	return p.member.ID == other.member.ID && p.member.Listing.Launch.Equal(other.member.Listing.Launch) &&
		p.item.Fingerprint == other.item.Fingerprint && p.decision.Class == other.decision.Class &&
		bytes.Equal(p.frozen.Bytes(), other.frozen.Bytes())
}

// repeatable goes by the call itself: a key in an absent object is not sent, and a read may save a file.
func (p *plan) repeatable() bool {
	return (p.item.SafeToRepeat() && p.traits.Class == p.item.Choice.Class) || len(p.frozen.Values(policy.RoleIdempotencyKey)) > 0
}

// deliver sends the request, and again only where that cannot repeat an effect.
func (r *run) deliver(ctx context.Context, consented *plan, session roster.Session) (answer reply) {
	sent := r.plan
	repeatable := sent.repeatable()
	for attempt := 1; ; attempt++ {
		var delivery server.Delivery
		session.Hide(sent.frozen.Values(policy.RolePrivate))
		answer.err = session.Use(func(conn *server.Conn, epoch uint64) (err error) {
			answer.raw, delivery, err = r.send(ctx, conn, epoch)
			return err
		})
		answer.answered = delivery == server.Answered
		answer.lost = answer.lost || delivery == server.MayHaveCommitted
		safe := delivery == server.NeverSent || (delivery == server.MayHaveCommitted && repeatable)
		if !safe || attempt == sendings || ctx.Err() != nil || errors.Is(answer.err, server.ErrTimeout) || errors.Is(answer.err, server.ErrSignIn) {
			return answer
		}
		var err error
		session, err = r.recheck(ctx, consented, 0, false)
		if r.plan = sent; err != nil {
			if !answer.lost {
				answer.err = err
			}
			return answer
		}
	}
}

func (r *run) send(ctx context.Context, conn *server.Conn, epoch uint64) ([]byte, server.Delivery, error) {
	p := r.plan
	running := r.card(policy.Running)
	asker := &asker{run: r, plan: p}
	request := server.Request{
		Name: p.key.Name, Arguments: p.frozen.Bytes(), Tool: []byte(p.item.Raw), Epoch: epoch,
		Meta: func() (map[string]any, error) { return r.meta(p) }, Elicit: asker.elicit, Sample: asker.sample,
		OnProgress: func(report server.Progress) {
			card := running
			card.Progress = &Progress{report.Progress, report.Total, limits.Clip(p.mask(report.Message), excerptBytes)}
			r.report(card)
		},
	}
	switch p.key.Kind {
	case catalog.KindTool:
		return conn.CallTool(ctx, request)
	case catalog.KindPrompt:
		return conn.GetPrompt(ctx, request)
	}
	request.Name, request.Arguments = p.frozen.Fields()[0].Value, nil
	return conn.ReadResource(ctx, request)
}

// meta gives each sending a fresh receipt where one is due.
func (r *run) meta(p *plan) (map[string]any, error) {
	class := p.decision.Class
	if class.IsRead() || (class == policy.ReversibleWrite && !p.member.BuiltIn) {
		return nil, nil
	}
	key, err := r.turn.gate.roster.ReceiptKey(p.member)
	if err != nil {
		return nil, err
	}
	token, err := receipt.Sign(key, receipt.Call{RequestID: r.proposal.ID, Server: p.member.Name, Tool: p.key.Name, Arguments: p.frozen.Bytes()}, time.Now())
	meta := map[string]any{receipt.MetaKey: token}
	if p.member.BuiltIn {
		meta[folders.MetaBase] = p.shown.Base
		if r.approved != nil {
			meta[folders.MetaBase] = r.approved.shown.Base
		}
	}
	return meta, err
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
