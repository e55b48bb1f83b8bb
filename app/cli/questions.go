package cli

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/inbox"
	"assent/policy"
)

// questions puts the gate's questions to the user, one at a time and in order.
type questions struct {
	*cli
	// arrived has a token when the queue may have grown.
	arrived chan struct{}

	mu    sync.Mutex
	queue []inbox.Question
	// open has the questions that still wait, each with a way to stop asking it.
	open map[string]context.CancelFunc
	// asides are held back while a prompt is on the terminal, and are nil otherwise.
	asides []func()
}

func newQuestions(c *cli) *questions {
	return &questions{cli: c, arrived: make(chan struct{}, 1), open: map[string]context.CancelFunc{}}
}

func (q *questions) add(question inbox.Question) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.queue, q.open[question.ID] = append(q.queue, question), func() {}
	select {
	case q.arrived <- struct{}{}:
	default:
	}
}

func (q *questions) settle(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if stop := q.open[id]; stop != nil {
		stop()
		delete(q.open, id)
	}
}

// take returns the next open question, with a context that ends when it is settled.
func (q *questions) take(ctx context.Context) (inbox.Question, context.Context, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.queue) > 0 && ctx.Err() == nil {
		question := q.queue[0]
		if q.queue = q.queue[1:]; q.open[question.ID] != nil {
			ctx, q.open[question.ID] = context.WithCancel(ctx)
			return question, ctx, true
		}
	}
	return inbox.Question{}, ctx, false
}

// putTo answers the invocation's questions until the function that it returns is called.
// It gives up, with the cause, where no answer at all can be stored.
func (q *questions) putTo(s invocation, giveUp func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var asking sync.WaitGroup
	asking.Go(func() {
		for ctx.Err() == nil {
			if question, waiting, ok := q.take(ctx); ok {
				if err := q.put(waiting, s, question); err != nil {
					giveUp(err)
				}
				continue
			}
			select {
			case <-q.arrived:
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		asking.Wait()
	}
}

// put gets one answer. Where none can be had, or the gate refuses it, it denies. After an error the question is still open.
func (q *questions) put(ctx context.Context, s invocation, question inbox.Question) error {
	var answer inbox.Answer
	switch {
	case q.json:
		answer = q.askScript(ctx, question)
	case q.in.interactive():
		release := q.holdAsides()
		answer = q.askPerson(ctx, s, question)
		release()
	default:
		answer.Unanswered = "Nobody could be asked: there is no terminal."
		if question.IsReview() {
			q.notice("There is no terminal to review the changes in, so they wait in the inbox: " + q.suggest("inbox", "answer", question.ID))
		} else {
			q.notice("This needs your answer, and there is no terminal to ask in, so it is denied. Use a terminal, or --json.")
		}
	}
	if ctx.Err() != nil {
		return nil // It expired or was stopped, which is not a denial.
	}
	answer.ID, answer.Choice = question.ID, cmp.Or(answer.Choice, inbox.Deny)
	refused := s.Answer(s.ctx, []inbox.Answer{answer})
	if refused == nil {
		return nil
	}
	if s.Answer(s.ctx, []inbox.Answer{{ID: question.ID, Unanswered: "The answer could not be used."}}) != nil {
		if _, settled := s.OpenQuestion(s.ctx, question.ID); settled == nil && ctx.Err() == nil {
			return refused
		}
	}
	q.notice(refused.Error())
	return nil
}

// showBetweenPrompts shows something now, or after the prompt that it would otherwise break into.
func (q *questions) showBetweenPrompts(show func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.asides != nil {
		q.asides = append(q.asides, show)
	} else {
		show()
	}
}

func (q *questions) holdAsides() (release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.asides = []func(){}
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		for _, show := range q.asides {
			show()
		}
		q.asides = nil
	}
}

// The questions as --json prints them. A question's kind is its type.
type (
	questionEvent struct {
		Type    inbox.Kind `json:"type"`
		ID      string     `json:"id"`
		Server  string     `json:"server"`
		Tool    string     `json:"tool"`
		Expires time.Time  `json:"expires"`

		Message   string         `json:"message,omitempty"`
		Schema    jsontext.Value `json:"schema,omitzero"`
		URL       string         `json:"url,omitempty"`
		MaxTokens int            `json:"maxTokens,omitzero"`
	}
	approvalEvent struct {
		questionEvent
		Class     policy.Class        `json:"class"`
		Arguments jsontext.Value      `json:"arguments"`
		Warnings  []string            `json:"warnings"`
		Sentence  string              `json:"sentence"`
		Why       string              `json:"why"`
		Targets   []inbox.Target      `json:"targets"`
		Diff      string              `json:"diff,omitempty"`
		Undoable  bool                `json:"undoable"`
		Offers    []inbox.OfferedRule `json:"offers"`
	}
)

// argumentsOf returns what an approval is about, as JSON.
func argumentsOf(a *inbox.Approval) jsontext.Value {
	if len(a.Changes) > 0 {
		return inbox.ChangeList(a.Changes)
	}
	return jsontext.Value(a.Arguments)
}

func eventOf(q inbox.Question) any {
	e := questionEvent{
		Type: q.Kind, ID: q.ID, Server: q.Server, Tool: q.Tool, Expires: q.Expires, Message: q.Message, URL: q.URL, MaxTokens: q.MaxTokens,
	}
	if q.Schema != "" {
		e.Schema = jsontext.Value(q.Schema)
	}
	if a := q.Approval; a != nil {
		return approvalEvent{e, a.Class, argumentsOf(a), a.Warnings, a.Sentence, a.Why, a.Targets, a.Diff, a.Undoable, a.Offers}
	}
	return e
}

var inputClosed = inbox.Answer{Unanswered: "Nobody could be asked: the input is closed."}

// askScript prints the question, and waits for a line that has its id.
func (c *cli) askScript(ctx context.Context, q inbox.Question) inbox.Answer {
	c.emit(eventOf(q))
	for {
		line, ok := c.in.next(ctx)
		if !ok {
			return inputClosed
		}
		var reply struct {
			ID      string         `json:"id"`
			Answer  inbox.Choice   `json:"answer"`
			Offer   string         `json:"offer"`
			Note    string         `json:"note"`
			Content jsontext.Value `json:"content"`
			Skip    []string       `json:"skip"`
			Include []string       `json:"include"`
		}
		if json.Unmarshal([]byte(line), &reply) != nil || reply.ID != q.ID {
			continue
		}
		if reply.Answer != inbox.Approve && reply.Answer != inbox.Deny && reply.Answer != inbox.Grant && reply.Answer != inbox.Later {
			return inbox.Answer{Unanswered: `The answer was none of "approve", "deny" and "grant".`}
		}
		return inbox.Answer{
			Choice: reply.Answer, Offer: reply.Offer, Note: reply.Note, Content: string(reply.Content), Skip: reply.Skip, Include: reply.Include,
		}
	}
}
