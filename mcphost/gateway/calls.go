package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
)

const (
	// quiet is the pause after which an app's next call begins a new turn, and its change set is left in the inbox. Assent cannot
	// see where the app's own turns end.
	quiet = 15 * time.Second
	// listingLife is how long calls may share one listing of their servers' tools.
	listingLife = time.Second
)

// conversation is the calls of one connection. It is stored when the first is made.
type conversation struct {
	Gateway
	// life ends, with [inbox.ErrClosing], when the connection does.
	life      context.Context
	workspace string
	app       string
	work      sync.WaitGroup

	mu     sync.Mutex
	caller inbox.Caller
	unlock func()
	seen   *memory.Memory
	turn   *gate.Turn
	listed time.Time
	// running holds the calls that have not ended, by id, and lastEnd is when the last one did.
	running map[string]*call
	lastEnd time.Time
	// left names, by key, the conversations of the uncollected calls that this process is not running.
	left map[string]string
	// unshelved says that the inbox may not hold the change set as it stands.
	unshelved bool
}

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
	made, err := c.attach(key, proposed, r)
	if err != nil {
		return outcome{err: err}
	}
	limit := time.NewTimer(wait)
	defer limit.Stop()
	select {
	case <-made.done:
	case <-ctx.Done():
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
func (c *conversation) attach(key string, proposed inbox.Call, r *request) (*call, error) {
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
	if err := c.begin(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(c.life)
	made := &call{id: store.NewID(), key: key, stop: stop, done: make(chan struct{}), request: r}
	leftIn := c.left[key]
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

// begin stores the conversation before its first call, and starts a new turn after a pause. The caller holds the lock.
func (c *conversation) begin() error {
	if c.unlock == nil {
		left, err := c.leftBehind(c.workspace, c.app)
		if err != nil {
			return err
		}
		title := c.app + ", " + time.Now().Format("2 Jan 15:04")
		stored, err := c.Store.CreateConversation(store.Conversation{Workspace: c.workspace, Title: title, App: c.app})
		if err != nil {
			return err
		}
		// The lock tells other processes that the connection lives.
		if c.unlock, err = c.Store.LockConversation(stored.ID); err != nil {
			return err
		}
		c.caller, c.seen = inbox.Caller{Conversation: stored.ID, App: c.app}, c.memory(stored.ID)
		c.running, c.left = map[string]*call{}, left
	}
	if len(c.running) == 0 && time.Since(c.lastEnd) > quiet {
		c.caller.Turn, c.turn = store.NewID(), nil
	}
	return nil
}

// currentTurn returns the gate as a call that is made now sees it.
func (c *conversation) currentTurn() *gate.Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil || time.Since(c.listed) > listingLife {
		scope := c.scope(c.workspace, c.caller, c.seen)
		scope.OnCard = c.onCard
		c.turn, c.listed = c.Gate.Begin(scope), time.Now()
	}
	return c.turn
}

// stored returns the conversation's id and its memory. Both are zero before its first call.
func (c *conversation) stored() (string, *memory.Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.caller.Conversation, c.seen
}

// run takes a call through the gate, unless the same call has been there and its result was never collected.
func (c *conversation) run(ctx context.Context, made *call, proposed inbox.Call, leftIn string) outcome {
	proposal := gate.Proposal{ID: made.id, Call: proposed}
	if leftIn != "" {
		found, err := c.follow(ctx, leftIn, made.key)
		if err != nil {
			c.leave(made.key, leftIn)
			return outcome{err: err}
		}
		id, _ := c.stored()
		if c.noteCollected(leftIn, found.id); found.answers(id) {
			return outcome{replies: []result.Reply{*found.reply}, made: found.record.Time, err: c.inherit(leftIn, found.id)}
		} else if found.question != nil {
			proposal.Call, proposal.Resumes = found.question.Call, found.question
		}
	}
	o := outcome{replies: c.currentTurn().Run(ctx, []gate.Proposal{proposal})}
	if proposal.Resumes != nil {
		o.err = c.Inbox.Release(proposal.Resumes.ID)
	}
	return o
}

func (c *conversation) leave(key, conversation string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.left[key] = conversation
}

// inherit makes the memory hold a result that another process may have stored.
func (c *conversation) inherit(from, call string) error {
	id, _ := c.stored()
	if from != id {
		c.Store.AddNote(id, store.Note{Kind: noteInherited, Body: []byte(call)})
	}
	seen := c.memory(id)
	err := seen.Attach(call)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen, c.turn = seen, nil; errors.Is(err, store.ErrNotFound) { // A call that a crash cut short has no result.
		return nil
	}
	return err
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
	if !made.noted && made.key != applyKey {
		c.noteUncollected(c.caller.Conversation, made.key, made.id)
		made.noted = true
	}
}

// detach lets a call go on without its request, and says how far it has come. It returns zero if it has ended.
func (c *conversation) detach(made *call) progress {
	id, _ := c.stored()
	review, _ := c.Inbox.ReviewOf(id) // If that cannot be read, the call is said not to have finished, which is true.
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running[made.id] == nil {
		return 0
	}
	made.request = nil
	c.note(made)
	if made.asking || (review != nil && review.State == inbox.Here && review.Answer == nil && (made.key == applyKey || !made.admitted)) {
		return awaitsAnswer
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
	heard := made.request != nil && c.life.Err() == nil
	switch {
	case last.ID != "" && (last.Paused || !heard):
		c.noteUncollected(id, made.key, last.ID)
		c.left[made.key] = id
	case made.noted:
		c.noteCollected(id, made.id)
	}
	delete(c.running, made.id)
	c.Store.TouchConversation(id)
	made.outcome, c.lastEnd, c.unshelved = o, time.Now(), true
	close(made.done)
}

// shelveWhenQuiet leaves the change set in the inbox once the app has paused, since its model may never ask for the review.
func (c *conversation) shelveWhenQuiet() error {
	c.mu.Lock()
	due := c.unshelved && len(c.running) == 0 && time.Since(c.lastEnd) > quiet
	c.unshelved = c.unshelved && !due
	c.mu.Unlock()
	if !due {
		return nil
	}
	return c.currentTurn().Shelve()
}

// close waits for the calls, which the end of its life has stopped, and leaves the change set in the inbox.
func (c *conversation) close() error {
	if id, _ := c.stored(); id == "" {
		return nil
	}
	c.work.Wait()
	defer c.unlock()
	return c.currentTurn().Shelve()
}
