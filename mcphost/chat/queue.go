package chat

import (
	"context"
	"slices"
	"strings"
	"sync"

	"assent/mcphost/model"
	"assent/policy/problem"
)

// QueueOutcome is what became of a message that was sent during a turn.
type QueueOutcome string

// The deliveries. Only a message that was taken has been stored.
const (
	Taken    QueueOutcome = "taken"    // the model gets it with the turn's next step
	Late     QueueOutcome = "late"     // the turn had finished first, so it can begin the next
	Returned QueueOutcome = "returned" // it was withdrawn, or the turn stopped short, or none is running in this process
)

// queue holds the messages that wait for a running turn's next step.
type queue struct {
	mu       sync.Mutex
	messages []*queued
	// closed is, once the turn has ended, what becomes of a message.
	closed QueueOutcome
}

type queued struct {
	Message
	delivery QueueOutcome
	err      error
	settled  chan struct{}
}

// Queue gives a message to a conversation's running turn, and waits until that takes it or ends. Cancelling ctx withdraws it.
func (c *Chat) Queue(ctx context.Context, conversation string, m Message) (QueueOutcome, error) {
	if strings.TrimSpace(m.Text) == "" && len(m.Attachments)+len(m.Reveals) == 0 {
		return Returned, problem.New("Type a message or attach a file.", "The message is empty.")
	}
	c.mu.Lock()
	f := c.running[conversation]
	c.mu.Unlock()
	if f == nil {
		return Returned, nil
	}
	entry := f.queue.add(m)
	select {
	case <-entry.settled:
	case <-ctx.Done():
		if f.queue.remove(entry) {
			return Returned, nil
		}
		<-entry.settled // The turn has it already.
	}
	return entry.delivery, entry.err
}

func (q *queue) add(m Message) *queued {
	q.mu.Lock()
	defer q.mu.Unlock()
	entry := &queued{Message: m, settled: make(chan struct{})}
	if q.closed != "" {
		entry.settle(q.closed, nil)
	} else {
		q.messages = append(q.messages, entry)
	}
	return entry
}

func (m *queued) settle(d QueueOutcome, err error) {
	m.delivery, m.err = d, err
	close(m.settled)
}

func (q *queue) remove(entry *queued) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	before := len(q.messages)
	q.messages = slices.DeleteFunc(q.messages, func(other *queued) bool { return other == entry })
	return len(q.messages) < before
}

func (q *queue) waiting() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.messages) > 0
}

// drain empties the queue. A delivery closes it too, unless it is closed already.
func (q *queue) drain(closed QueueOutcome) (messages []*queued) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if messages, q.messages = q.messages, nil; q.closed == "" {
		q.closed = closed
	}
	return messages
}

// close gives back what the turn did not take. The conversation must be free by then, for a message that is late.
func (q *queue) close(why Reason) {
	delivery := Returned
	if why == Finished {
		delivery = Late
	}
	for _, m := range q.drain(delivery) {
		m.settle(delivery, nil)
	}
}

// takeQueued adds the waiting messages to the turn, and reports whether there were any.
func (t *turn) takeQueued(ctx context.Context) (taken bool) {
	if ctx.Err() != nil {
		return false
	}
	for _, m := range t.feed.queue.drain("") {
		if err := t.steer(ctx, m.Message); err != nil {
			m.settle(Returned, err)
		} else {
			m.settle(Taken, nil)
			taken = true
		}
	}
	return taken
}

func (t *turn) steer(ctx context.Context, m Message) error {
	files, err := t.attach(ctx, m.Attachments)
	if err != nil {
		return err
	}
	if err := t.disclose(m.Reveals); err != nil {
		return err
	}
	t.rememberAttached(files)
	t.record(kindUser, entry{
		Message: model.Message{Text: m.Text}, Attached: files, Reveals: m.Reveals,
		Steers: true, News: t.log.reviewNotes(),
	})
	t.memory.Refresh()
	t.tools.Steer(m.Text)
	t.repeats.forget()
	return nil
}

// request returns the user's message with which the latest turn began.
func request(entries []*entry) *entry {
	for _, e := range slices.Backward(entries) {
		if e.opensTurn() {
			return e
		}
	}
	return nil
}
