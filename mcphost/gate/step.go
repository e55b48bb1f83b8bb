package gate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"assent/mcphost/result"
)

// runStep takes admitted calls through the remaining stages. Reads run side by side. A call with an effect runs after all that
// came before it, and before all that comes after. Their questions are asked together, in order.
func (t *Turn) runStep(ctx context.Context, calls []admission) []result.Reply {
	replies := make([]result.Reply, len(calls))
	var s step
	var work []func()
	for i, call := range calls {
		a, err := call.admitted, call.err
		place := s.add(a)
		t.report(a.waiting(len(place.after) > 0)) // Here, so that cards appear in the order of the proposals.
		work = append(work, func() {
			defer place.leave()
			defer func() { place.paused = replies[i].Paused }()
			if place.await(place.needs); anyPaused(place.needs) {
				err = t.deferBehindPaused(&a.account)
			} else if len(place.needs) > 0 && err == nil {
				a, err = t.admit(a.proposal)
			}
			if err != nil {
				replies[i] = t.refuse(ctx, a.account, err)
			} else {
				replies[i] = t.pass(ctx, a, place)
			}
		})
	}
	var running sync.WaitGroup
	for i, do := range work {
		if i == len(work)-1 {
			do()
		} else {
			running.Go(do)
		}
	}
	running.Wait()
	return replies
}

// step orders the calls of one model reply.
type step struct {
	slots []*slot
	// paused says that one of its questions went unanswered, so nobody is there to answer the next.
	paused atomic.Bool
}

// slot is one call's place in a step.
type slot struct {
	step *step
	call admitted
	// after are the calls that must end before this one is sent, and needs those that must end before it can even be shown.
	after, needs []*slot
	// dialog is shared by the calls that are asked about together. It is the id of the first of them.
	dialog string
	// depth counts the dialogs that must come before this call's.
	depth int
	// paused says, once the call has ended, that it waits for a question in the inbox.
	paused bool

	// These three milestones are each reached once: the call has its question or needs none, it has asked, and it has ended.
	ready, asked, ended *milestone
}

type milestone struct {
	passed chan struct{}
	pass   func()
}

func newMilestone() *milestone {
	passed := make(chan struct{})
	return &milestone{passed, sync.OnceFunc(func() { close(passed) })}
}

// add gives a call its place. One that was not admitted has no effect and no places.
func (s *step) add(call admitted) *slot {
	place := &slot{step: s, call: call, dialog: call.proposal.ID, ready: newMilestone(), asked: newMilestone(), ended: newMilestone()}
	for _, earlier := range s.slots {
		if call.Effect || earlier.call.Effect {
			place.after = append(place.after, earlier)
		}
		if earlier.call.Effect && call.dependsOn(earlier.call) {
			place.needs, place.depth = append(place.needs, earlier), max(place.depth, earlier.depth+1)
		}
	}
	if i := slices.IndexFunc(s.slots, func(other *slot) bool { return other.depth == place.depth }); i >= 0 {
		place.dialog = s.slots[i].dialog
	}
	s.slots = append(s.slots, place)
	return place
}

// dependsOn reports whether what a call will do can be known only once an earlier one has ended.
func (a admitted) dependsOn(earlier admitted) bool {
	if a.Traits.InPage {
		return a.member.ID == earlier.member.ID // The earlier call may open another page.
	}
	for _, place := range a.Places {
		for _, other := range earlier.Places {
			if a.files.DependsOn(place, other) {
				return true
			}
		}
	}
	return false
}

// await returns when some calls have ended, which each does soon after a stop.
func (*slot) await(earlier []*slot) {
	for _, other := range earlier {
		<-other.ended.passed
	}
}

func anyPaused(ended []*slot) bool {
	return slices.ContainsFunc(ended, func(s *slot) bool { return s.paused })
}

// awaitDialog returns when it is this call's turn to ask. The first dialog opens whole. A later one
// cannot wait for all its calls, since some of them may wait for its first.
func (s *slot) awaitDialog() {
	s.ready.pass()
	before := true
	for _, other := range s.step.slots {
		switch before = before && other != s; {
		case other.depth != s.depth:
		case before:
			<-other.asked.passed
		case s.depth == 0:
			<-other.ready.passed
		}
	}
}

// leaveDialog says that the call has asked its question, or has none.
func (s *slot) leaveDialog() {
	s.ready.pass()
	s.asked.pass()
}

func (s *slot) leave() {
	s.leaveDialog()
	s.ended.pass()
}
