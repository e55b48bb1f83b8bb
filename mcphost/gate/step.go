package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/policy"
	"assent/policy/problem"
)

// run is one proposal on its way through the gate.
type run struct {
	turn     *Turn
	proposal Proposal
	step     string
	// key is the idempotency key, the same for every sending.
	key string
	// plan is the latest judgement of the proposal, as far as it got.
	plan *plan
	// approved is the plan that the user said yes to.
	approved *plan
	asked    bool
	waited   time.Duration
	// unanswered says that it was denied without the user's having said no.
	unanswered bool

	// after are the calls of the step that must end before this one is sent.
	after []*run
	// earlier must each have asked its question, or have none, before this one asks.
	earlier []*run
	posted  chan struct{}
	post    func()
	done    chan struct{}
}

// refusal ends a proposal before it is sent.
type refusal struct {
	status policy.Status
	err    error
}

func (r *refusal) Error() string { return r.err.Error() }
func (r *refusal) Unwrap() error { return r.err }

func refuse(status policy.Status, remedy, format string, args ...any) error {
	return &refusal{status, problem.New(remedy, format, args...)}
}

// Run takes one step's proposals through the gate, and returns a result for each, whatever
// happens. Reads run side by side. A call with an effect runs after all that came before it,
// and before all that comes after. Their questions share a dialog.
func (t *Turn) Run(ctx context.Context, proposals []Proposal) []Result {
	results := make([]Result, len(proposals))
	var earlier, writers []*run
	var effects []*plan
	var running sync.WaitGroup
	for i, proposal := range proposals {
		r := &run{turn: t, proposal: proposal, step: proposals[0].ID, posted: make(chan struct{}), done: make(chan struct{})}
		r.post = sync.OnceFunc(func() { close(r.posted) })
		r.earlier = earlier
		err := r.admit()
		r.report(r.card(policy.Running)) // Here, so that cards appear in the order of the proposals.
		// What a call will do to a file can be shown only once the earlier changes to it are made.
		late := err == nil && slices.ContainsFunc(effects, r.plan.overlaps)
		r.after = writers
		if err == nil && r.plan.hasEffect() {
			r.after, effects, writers = earlier, append(effects, r.plan), append(writers, r)
		}
		earlier = append(earlier, r)
		finish := func() {
			defer close(r.done)
			defer r.post()
			results[i] = r.finish(ctx, err, late)
		}
		if i == len(proposals)-1 {
			finish()
		} else {
			running.Go(finish)
		}
	}
	running.Wait()
	return results
}

func (p *plan) overlaps(other *plan) bool {
	for _, a := range p.places {
		for _, b := range other.places {
			if policy.Within(b, a) || policy.Within(a, b) {
				return true
			}
		}
	}
	return false
}

// finish takes a proposal from its first admission, which ended in err, to its result.
func (r *run) finish(ctx context.Context, err error, late bool) Result {
	if late {
		r.post()
		r.step = r.proposal.ID
		err = r.awaitTurn(ctx)
	}
	if err == nil || r.mayBeNew(err) {
		err = r.consent(ctx, late)
	}
	r.post()
	if err == nil {
		var result Result
		if result, err = r.dispatch(ctx); err == nil {
			return result
		}
	}
	if _, refused := errors.AsType[*refusal](err); !refused && ctx.Err() != nil {
		err = errStopped
	}
	return r.refused(err)
}

var errStopped = refuse(policy.Cancelled, "", "It was stopped before it was sent.")

// mayBeNew reports whether a call by hand names something that a fresh listing could show to be withheld.
func (r *run) mayBeNew(err error) bool {
	return errors.Is(err, errNoSuchItem) && r.plan.member != nil && r.plan.member.Active() && r.plan.key.Kind == catalog.KindTool
}

// consent ends without error only for a call that may run: by its class, a rule or the user's yes.
// The server is listed first, so that nobody is asked about a tool that has changed.
func (r *run) consent(ctx context.Context, again bool) error {
	if ctx.Err() != nil {
		return errStopped
	}
	if _, err := r.open(ctx, r.turn.firstCall(r.plan.member.ID)); err != nil {
		return err
	}
	if err := r.refresh(ctx, again); err != nil {
		return err
	}
	if r.plan.decision.Verdict == policy.Run {
		return nil
	}
	for _, earlier := range r.earlier {
		<-earlier.posted
	}
	return r.ask(ctx)
}

func (r *run) open(ctx context.Context, since roster.Moment) (roster.Session, error) {
	return r.turn.gate.roster.Open(ctx, r.plan.member, since)
}

// refresh makes the plan a judgement under the current configuration, and refuses what it forbids.
// With again, it looks at the files anew too.
func (r *run) refresh(ctx context.Context, again bool) error {
	view, _, err := r.turn.current()
	if err != nil {
		return err
	}
	if again || view != r.plan.view || r.plan.frozen == nil {
		if err := r.admit(); err != nil {
			return err
		}
	}
	if r.plan.decision.Verdict == "" {
		return r.judge(ctx)
	}
	return nil
}

func (r *run) awaitTurn(ctx context.Context) error {
	for _, earlier := range r.after {
		<-earlier.done // Each ends soon after a stop.
	}
	if ctx.Err() != nil {
		return errStopped
	}
	return nil
}

// report updates the call's card.
func (r *run) report(card Call) {
	if onCall := r.turn.scope.OnCall; onCall != nil {
		onCall(card)
	}
}
