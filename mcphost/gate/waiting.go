package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"assent/policy"
	"assent/policy/problem"
)

// moot settles a question that a new rule has answered.
const moot Verdict = "moot"

// waiter is a question that waits. It is settled once: by an answer, a rule, a stop or time.
type waiter struct {
	question Question
	// posted and moot are optional. take checks an answer and acts on it; its error leaves the question waiting.
	posted func()
	moot   func() bool
	take   func(*Answer) error

	ctx     context.Context
	mu      sync.Mutex
	settled bool
	answer  chan Answer
}

var (
	errExpired    = refuse(policy.Expired, "", "The user did not answer in time.")
	errNotWaiting = problem.New("", "That question is no longer waiting for an answer.")
)

func (r *run) question(id string, kind QuestionKind) Question {
	return Question{ID: id, Kind: kind, Conversation: r.turn.scope.Conversation, Step: r.step, Server: r.plan.member.Name, Tool: r.plan.key.Name}
}

func (g *Gate) wait(ctx context.Context, w *waiter) (Answer, error) {
	if ctx.Err() != nil {
		return Answer{}, errStopped
	}
	if w.moot != nil && w.moot() {
		return Answer{Verdict: moot}, nil
	}
	w.ctx, w.answer, w.question.Expires = ctx, make(chan Answer, 1), time.Now().Add(g.options.QuestionLife())
	g.mu.Lock()
	g.waiting = append(g.waiting, w)
	g.mu.Unlock()
	g.options.OnQuestion(w.question)
	if w.posted != nil {
		w.posted()
	}
	expiry := time.NewTimer(time.Until(w.question.Expires))
	defer expiry.Stop()
	var err error
	select {
	case answer := <-w.answer:
		return answer, nil
	case <-expiry.C:
		err = errExpired
	case <-ctx.Done():
		err = errStopped
	}
	if g.settle(w, Answer{}, nil) != nil {
		return <-w.answer, nil // An answer came first.
	}
	return Answer{}, err
}

// settle ends a question with an answer, unless it has ended or check refuses.
func (g *Gate) settle(w *waiter, answer Answer, check func(*Answer) error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.settled {
		return errNotWaiting
	}
	if check != nil {
		if err := check(&answer); err != nil {
			return err
		}
	}
	w.settled = true
	g.mu.Lock()
	g.waiting = slices.DeleteFunc(g.waiting, func(other *waiter) bool { return other == w })
	g.mu.Unlock()
	g.options.OnSettled(w.question.ID)
	w.answer <- answer
	return nil
}

func (g *Gate) waiters() []*waiter {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.waiting)
}

// Questions returns the questions that wait, oldest first.
func (g *Gate) Questions() []Question {
	var questions []Question
	for _, w := range g.waiters() {
		questions = append(questions, w.question)
	}
	return questions
}

// Answer answers a waiting question. An answer to any other is refused, and changes nothing.
func (g *Gate) Answer(answer Answer) error {
	waiters := g.waiters()
	i := slices.IndexFunc(waiters, func(w *waiter) bool { return w.question.ID == answer.ID })
	if i < 0 {
		return errNotWaiting
	}
	if answer.Verdict != Approve && answer.Verdict != Grant {
		answer.Verdict = Deny
	}
	w := waiters[i]
	err := g.settle(w, answer, func(answer *Answer) error {
		// Timers stand still while the computer sleeps, so the wall clock has the last word.
		if w.ctx.Err() != nil || !time.Now().Before(w.question.Expires.Round(0)) {
			return errNotWaiting
		}
		return w.take(answer)
	})
	if err != nil {
		return err
	}
	for _, other := range g.waiters() {
		if other.moot != nil && other.moot() {
			_ = g.settle(other, Answer{Verdict: moot}, nil) // It may have been settled meanwhile.
		}
	}
	return nil
}
