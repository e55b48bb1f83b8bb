package inbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/store"
)

// pollEvery is how soon a waiting call learns of an answer or a rule from another process.
const pollEvery = 100 * time.Millisecond

// The ways in which asking ends without an answer.
var (
	// ErrPaused says that nobody answered in time. An approval stays in the inbox.
	ErrPaused = errors.New("the question was not answered in time")
	// ErrObsolete says that the question was taken back, because the call no longer needs it.
	ErrObsolete = errors.New("the question no longer applies")
	// ErrClosing, as the cause of a context's end, pauses the questions that a stop would take back.
	ErrClosing = errors.New("Assent is closing.")
)

// Request is a question to ask. The record that ends its call must settle it.
type Request struct {
	Entry
	// Record says in the history that it was asked, unless it is nil.
	Record *store.Record
	// Replaces is the id of a question that this process has resumed.
	Replaces string
	// Unattended pauses the question at once.
	Unattended bool
	// OnAsked, which is optional, is called once the question can be answered.
	OnAsked func()
	// OnAnswer, which is optional, acts on the answer before the question counts as over. Its error is returned.
	OnAnswer func(Answer) error
	// Obsolete, which is optional, is asked after each change of configuration since Generation.
	// Other goroutines call it too, possibly after the question has ended.
	Obsolete   func() bool
	Generation int64
}

// waiter is a call in this process that waits for an answer.
type waiter struct {
	ctx  context.Context
	wake chan struct{}
	// done is closed when it has stopped waiting, and has acted on its answer.
	done     chan struct{}
	obsolete func() bool
}

// SetUnattended makes every later question of this process unattended.
func (in *Inbox) SetUnattended() { in.unattended.Store(true) }

// WaitsForNobody reports whether [Inbox.SetUnattended] has been called.
func (in *Inbox) WaitsForNobody() bool { return in.unattended.Load() }

// Ask stores a question, and waits for its answer, which is a yes or a no.
func (in *Inbox) Ask(ctx context.Context, r Request) (Answer, error) {
	if ctx.Err() != nil {
		return Answer{}, ctx.Err()
	}
	r.State, r.Asked, r.Unattended = Here, time.Now(), r.Unattended || in.unattended.Load()
	if r.Expires = r.Asked; !r.Unattended {
		r.Expires = r.Asked.Add(in.options.Patience())
	}
	w := &waiter{ctx, make(chan struct{}, 1), make(chan struct{}), r.Obsolete}
	in.setWaiter(r.ID, w)
	defer close(w.done)
	defer in.setWaiter(r.ID, nil)
	if r.Replaces == "" && r.Obsolete != nil && r.Obsolete() { // A rule made from now on finds the waiter.
		return Answer{}, ErrObsolete
	}
	if err := in.post(r.Entry, r.Record, r.Replaces); err != nil {
		return Answer{}, err
	}
	in.options.OnChange()
	defer in.options.OnChange()
	if !r.Unattended {
		in.options.OnQuestion(r.Question)
		defer in.options.OnSettled(r.ID)
	}
	if r.OnAsked != nil {
		r.OnAsked()
	}
	encoded, err := in.wait(w, r)
	if err != nil {
		return Answer{}, err
	}
	in.store.TakeAnswer(r.ID)
	answer, err := decodeAnswer(encoded)
	if err == nil && r.OnAnswer != nil {
		err = r.OnAnswer(*answer)
	}
	if err != nil {
		return Answer{}, err
	}
	return *answer, nil
}

// post stores a question that this process owns.
func (in *Inbox) post(e Entry, record *store.Record, replaces string) error {
	document, err := encode(e)
	if err != nil {
		return err
	}
	return in.store.Ask(store.Question{
		ID: e.ID, Workspace: e.Workspace, Conversation: e.Conversation, ServerID: e.ServerID,
		OutlivesOwner: e.Kind == AskApproval && !e.endsWithAsker(), Document: document,
	}, record, replaces)
}

func (in *Inbox) wait(w *waiter, r Request) ([]byte, error) {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		if errors.Is(context.Cause(w.ctx), ErrClosing) || (w.ctx.Err() != nil && r.IsReview()) {
			return nil, errors.Join(ErrPaused, in.store.Release(r.ID))
		} else if w.ctx.Err() != nil {
			// It must take no answer once its waiter has gone. If this fails, the call's record still settles it.
			_, _ = in.store.CloseQuestion(r.ID, false)
			return nil, w.ctx.Err()
		}
		state, err := in.store.QuestionState(r.ID)
		switch {
		case errors.Is(err, store.ErrSettled): // Its server, conversation or workspace has gone.
			return nil, ErrObsolete
		case err != nil || state.Answer != nil:
			return state.Answer, err
		// Timers stand still while the computer sleeps, so the wall clock decides.
		case !time.Now().Before(r.Expires.Round(0)):
			return in.close(r.ID, ErrPaused)
		}
		if generation, err := in.store.Generation(); err == nil && generation != r.Generation && r.Obsolete != nil {
			if r.Generation = generation; r.Obsolete() {
				return in.close(r.ID, ErrObsolete)
			}
		}
		select {
		case <-w.wake:
		case <-poll.C:
		case <-w.ctx.Done():
		}
	}
}

// close stops waiting, for a reason. An answer that came first still counts.
func (in *Inbox) close(id string, reason error) ([]byte, error) {
	answer, err := in.store.CloseQuestion(id, errors.Is(reason, ErrPaused))
	switch {
	case errors.Is(err, store.ErrSettled):
		return nil, ErrObsolete
	case err == nil && answer == nil:
		return nil, reason
	}
	return answer, err
}

func (in *Inbox) setWaiter(id string, w *waiter) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.waiters[id] = w; w == nil {
		delete(in.waiters, id)
	}
}

// waitersOf returns the calls in this process that wait for some questions, or for any if none is named.
func (in *Inbox) waitersOf(ids ...string) (waiters []*waiter) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for id, w := range in.waiters {
		if len(ids) == 0 || slices.Contains(ids, id) {
			waiters = append(waiters, w)
		}
	}
	return waiters
}

// dismissAnswered waits for some askers to make their rules, and then for the questions that those answer to
// end. So whoever puts questions one at a time never shows one that the last answer has settled.
func (in *Inbox) dismissAnswered(ctx context.Context, askers []*waiter) {
	await := func(w *waiter) {
		select {
		case <-w.done:
		case <-ctx.Done():
		}
	}
	for _, w := range askers {
		await(w)
	}
	for _, w := range in.waitersOf() {
		if w.obsolete != nil && w.obsolete() {
			await(w)
		}
	}
}

// stopped reports whether the call that asked has been stopped, though its question may not have gone yet.
func (in *Inbox) stopped(id string) bool {
	return slices.ContainsFunc(in.waitersOf(id), func(w *waiter) bool { return w.ctx.Err() != nil })
}

// Wake makes the calls that wait in this process look at their questions and the configuration at once.
func (in *Inbox) Wake() {
	for _, w := range in.waitersOf() {
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}
