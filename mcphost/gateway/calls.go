package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
)

// call is one call on its way through the gate. It outlives a request that must be answered before it ends.
type call struct {
	id, key string
	stop    context.CancelFunc
	done    chan struct{}
	// outcome is set before done is closed.
	outcome outcome

	// The conversation's lock guards the rest. request is nil while the app does not wait for the call.
	request *request
	// admitted says that no review stands before it, asking that its own question is open, and noted that it is noted as uncollected.
	admitted, asking, noted bool
	// following says that it still waits to learn what became of an earlier call, whose note it must not replace.
	following bool
	// cancelled says that the app will not read its answer.
	cancelled bool
}

// request is an app's wait for a call.
type request struct{ onProgress func(result.Progress) }

// outcome is what a request is answered with.
type outcome struct {
	// replies is empty where a review was asked for and nothing is staged. Otherwise the last one is the call's own.
	replies []result.Reply
	// made is set where the call had ended before this request came.
	made time.Time
	// unfinished says how far a call has come that goes on.
	unfinished progress
	err        error
}

type progress int

const (
	awaitsAnswer progress = iota + 1
	awaitsResult
	// awaitsFollowUp is for a call that was sent, and whose server has a question, such as one about a site.
	awaitsFollowUp
)

// do makes a call, or takes up the same one where it is uncollected. It returns within the given time.
// Cancelling ctx stops the call and withdraws its question.
func (c *conversation) do(ctx context.Context, proposed inbox.Call, wait time.Duration, r *request) outcome {
	key, err := applyKey, error(nil)
	if proposed.Alias != applyAlias {
		key, err = c.keyOf(proposed)
	}
	if err != nil {
		return outcome{err: err}
	}
	made, err := c.attach(ctx, key, proposed, r)
	if err != nil {
		return outcome{err: err}
	}
	limit := time.NewTimer(wait)
	defer limit.Stop()
	select {
	case <-made.done:
	case <-ctx.Done():
		c.mu.Lock()
		made.cancelled = true
		c.mu.Unlock()
		made.stop()
		<-made.done
	case <-limit.C:
		if unfinished := c.detach(made); unfinished != 0 {
			return outcome{unfinished: unfinished}
		}
	}
	return made.outcome
}

// attach gives a request to the same call if nobody waits for that, and otherwise starts one.
func (c *conversation) attach(waiting context.Context, key string, proposed inbox.Call, r *request) (*call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, inbox.ErrClosing
	}
	for _, other := range c.running {
		if other.key == key && other.request == nil {
			other.request = r
			return other, nil
		}
	}
	if err := c.beginTurn(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(c.life)
	if waiting.Err() != nil { // It was cancelled on its way here, and must not get a head start on that.
		stop()
	}
	leftIn := c.left[key]
	made := &call{id: store.NewID(), key: key, stop: stop, done: make(chan struct{}), request: r, following: leftIn != ""}
	delete(c.left, key)
	c.running[made.id] = made
	c.work.Go(func() {
		defer stop()
		if key == applyKey {
			c.end(made, c.review(ctx))
		} else {
			c.end(made, c.run(ctx, made, proposed, leftIn))
		}
	})
	return made, nil
}

// run takes a call through the gate, unless the same call has been there and its result was never collected.
func (c *conversation) run(ctx context.Context, made *call, proposed inbox.Call, leftIn string) outcome {
	proposal := gate.Proposal{ID: made.id, Call: proposed}
	if leftIn == "" {
		return outcome{replies: c.currentTurn().Run(ctx, []gate.Proposal{proposal})}
	}
	id, _ := c.stored()
	found, err := c.follow(ctx, leftIn, made.key)
	if err == nil && (found.question != nil || found.answers(id)) {
		err = c.inherit(leftIn, found.id)
	}
	var o outcome
	switch {
	case err != nil:
		c.leave(made.key, leftIn)
		o.err = err
	case found.answers(id):
		o.replies, o.made = []result.Reply{*found.reply}, found.record.Time
	default:
		if found.question != nil {
			proposal.Call, proposal.Resumes = found.question.Call, found.question
		}
		c.takeOver(made)
		o.replies = c.currentTurn().Run(ctx, []gate.Proposal{proposal})
	}
	if err == nil { // Only now, so that a kill cannot leave a question which the same call would not find.
		c.noteCollected(leftIn, found.id)
	}
	if found.question != nil {
		o.err = errors.Join(o.err, c.Inbox.Release(found.question.ID))
	}
	return o
}

// takeOver has a call take the place of the earlier one that it has followed.
func (c *conversation) takeOver(made *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if made.following = false; made.request == nil {
		c.note(made)
	}
}

func (c *conversation) leave(key, conversation string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left[key] = conversation
}

// review puts the change set to the user. If the user has dealt with it since the app last heard, the app is told that.
func (c *conversation) review(ctx context.Context) (o outcome) {
	id, _ := c.stored()
	for {
		if o.replies, o.err = c.currentTurn().Review(ctx, true); o.err != nil {
			return o
		}
		elsewhere, err := c.Inbox.ReviewOf(id)
		if err != nil || len(o.replies) > 0 || elsewhere == nil {
			o.err = err
			break
		}
		select { // Another process is acting on the user's answer.
		case <-time.After(followEvery):
		case <-ctx.Done():
			return outcome{err: ctx.Err()}
		}
	}
	found, err := c.follow(ctx, id, applyKey)
	if found.id != "" {
		c.noteCollected(id, found.id)
	}
	if o.err = errors.Join(o.err, err); len(o.replies) == 0 && found.reply != nil {
		o.replies, o.made = []result.Reply{*found.reply}, found.record.Time
	}
	return o
}

// onCard follows the calls, and passes on their progress.
func (c *conversation) onCard(card result.Card) {
	c.mu.Lock()
	var waiting *request
	if made := c.running[card.ID]; made != nil {
		made.admitted = true
		if waiting, made.asking = made.request, card.Status == policy.Asking; made.asking {
			c.note(made) // Now, so that a kill cannot part the question from its note.
		}
	}
	c.mu.Unlock()
	if waiting != nil && card.Progress != nil {
		waiting.onProgress(*card.Progress)
	}
}

// note notes a call as uncollected, once. The caller holds the lock.
func (c *conversation) note(made *call) {
	if !made.noted && !made.following && made.key != applyKey {
		c.noteUncollected(c.caller.Conversation, made.key, made.id)
		made.noted = true
	}
}

// detach lets a call go on without its request, and says how far it has come. It returns zero if it has ended.
func (c *conversation) detach(made *call) progress {
	open, _ := c.Inbox.OpenQuestions() // If that cannot be read, the call is said not to have finished, which is true.
	c.mu.Lock()
	defer c.mu.Unlock()
	open = slices.DeleteFunc(open, func(e inbox.Entry) bool { return e.Conversation != c.caller.Conversation || e.State != inbox.Here })
	if c.running[made.id] == nil {
		return 0
	}
	made.request = nil
	c.note(made)
	switch {
	case made.asking, (made.key == applyKey || !made.admitted) && slices.ContainsFunc(open, inbox.Entry.IsReview):
		return awaitsAnswer
	case slices.ContainsFunc(open, func(e inbox.Entry) bool { return e.Connection || e.Kind != inbox.AskApproval }):
		return awaitsFollowUp
	}
	return awaitsResult
}

// end gives a call's outcome to its request. Without one, or with only a paused question to show, the call stays uncollected.
func (c *conversation) end(made *call, o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, last := c.caller.Conversation, result.Reply{}
	if len(o.replies) > 0 {
		last = o.replies[len(o.replies)-1]
	}
	// A cancellation can come too late. The app must then learn of the effect, and not repeat it.
	tooLate := made.cancelled && last.Status == policy.Succeeded && !last.Class.IsRead()
	heard := made.request != nil && c.life.Err() == nil && !tooLate
	switch {
	case last.ID != "" && (last.Paused || !heard):
		c.noteUncollected(id, made.key, last.ID)
		c.left[made.key] = id
	case made.noted:
		c.noteCollected(id, made.id)
	}
	delete(c.running, made.id)
	c.touch()
	made.outcome, c.lastEnd = o, time.Now()
	close(made.done)
}
