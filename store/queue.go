package store

import (
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// queueDelay is the longest that a queued write waits for a commit to join.
	queueDelay = 5 * time.Millisecond
	// settleDelay is how long indexing and anchoring trail a write.
	settleDelay = 2 * time.Second
	// retryDelay is the pause before background work that failed is tried again.
	retryDelay = 5 * time.Second
)

// durability says whether a commit waits for the disk.
type durability bool

const (
	durably durability = true
	// lazily survives the death of the process at once, and a power cut from the
	// next durable commit on, which settling makes within [settleDelay].
	lazily durability = false
)

// queue holds writes that nobody waits for. One leaves only once it is committed.
type queue struct {
	mu     sync.Mutex
	writes []func(*tx)
	alarm  alarm
}

func (q *queue) pending() []func(*tx) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.writes)
}

func (q *queue) drop(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.writes = slices.Delete(q.writes, 0, n)
}

// enqueue takes a write that must fail only when the disk does.
func (s *Store) enqueue(write func(*tx)) {
	s.queue.mu.Lock()
	s.queue.writes = append(s.queue.writes, write)
	s.queue.mu.Unlock()
	s.queue.alarm.set(queueDelay, s.flushInBackground)
}

// Flush commits the queued writes, or says why it cannot.
func (s *Store) Flush() error { return s.commitQueue(durably) }

// FlushSoon starts to commit the queued writes, and does not wait.
func (s *Store) FlushSoon() { s.queue.alarm.set(0, s.flushInBackground) }

func (s *Store) flushInBackground() {
	if err := s.commitQueue(lazily); err != nil && s.queue.alarm.set(retryDelay, s.flushInBackground) {
		slog.Warn("queued writes are kept for another try", "error", err)
	}
}

func (s *Store) commitQueue(d durability) error { return s.commit(d, nil) }

// write commits the queue and then work, durably.
func (s *Store) write(work func(*tx)) error { return s.commit(durably, work) }

func (s *Store) commit(d durability, work func(*tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commitAfter(s.queue.pending(), d, work)
}

// commitAheadOfQueue commits work ahead of the queue. It is for deleting and upkeep, which queued writes allow for.
func (s *Store) commitAheadOfQueue(d durability, work func(*tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commitAfter(nil, d, work)
}

// commitAfter commits the first writes of the queue, and then work. The caller holds the lock.
func (s *Store) commitAfter(queued []func(*tx), d durability, work func(*tx)) error {
	if s.conn == nil {
		return errClosed
	}
	if len(queued) == 0 && work == nil {
		return nil
	}
	if d == lazily {
		(&tx{dbConn: s.conn}).pragma(`PRAGMA synchronous = NORMAL`)
		defer (&tx{dbConn: s.conn}).pragma(`PRAGMA synchronous = FULL`)
	}
	t, err := s.conn.transact(`BEGIN IMMEDIATE`, func(t *tx) {
		for _, write := range queued {
			write(t)
		}
		if work != nil && t.err == nil {
			work(t)
		}
	})
	if err != nil {
		return s.explain(err)
	}
	s.queue.drop(len(queued))
	if t.chain != nil {
		s.unanchored.Store(true)
	}
	if t.chain != nil || len(queued) > 0 {
		s.settler.set(settleDelay, s.settleInBackground)
	}
	return nil
}

// readUnqueued runs a short read of things that are never queued.
func (s *Store) readUnqueued(work func(*tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return errClosed
	}
	_, err := s.conn.transact(`BEGIN`, work)
	return s.explain(err)
}

// read runs a short read that sees the queued writes.
func (s *Store) read(work func(*tx)) error {
	if err := s.commitQueue(lazily); outOfRoom(err) {
		return s.readWithQueueInMemory(work)
	} else if err != nil {
		return err
	}
	return s.readUnqueued(work)
}

var errRehearsed = errors.New("the transaction was only to be read")

// readWithQueueInMemory runs a read after the queued writes, in memory, and takes them back.
// So a user whose disk is full can still find what to delete.
func (s *Store) readWithQueueInMemory(work func(*tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return errClosed
	}
	(&tx{dbConn: s.conn}).pragma(`PRAGMA cache_spill = OFF`)
	defer (&tx{dbConn: s.conn}).pragma(`PRAGMA cache_spill = ON`)
	_, err := s.conn.transact(`BEGIN IMMEDIATE`, func(t *tx) {
		for _, write := range append(s.queue.pending(), work) {
			write(t)
		}
		t.fail(errRehearsed)
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return s.explain(err)
}

// longRead runs a long read on a connection of its own.
func (s *Store) longRead(work func(*tx)) error {
	if err := s.commitQueue(lazily); err != nil {
		return err
	}
	return s.longReadCommitted(work)
}

// longReadCommitted is [Store.longRead] for what is committed already.
func (s *Store) longReadCommitted(work func(*tx)) error {
	c, err := newSession(s.pool)
	if err != nil {
		return s.explain(err)
	}
	defer c.close()
	_, err = c.transact(`BEGIN`, work)
	return s.explain(err)
}

// anchorAndIndex does what trails behind writes: it anchors the history and feeds the search indexes.
func (s *Store) anchorAndIndex() error {
	s.settleMu.Lock()
	defer s.settleMu.Unlock()
	var head anchor
	anchoring := s.unanchored.Swap(false)
	err := s.write(func(t *tx) { head = t.durableHead() })
	if err == nil && anchoring {
		err = s.advanceAnchor(head)
	}
	if err != nil {
		s.unanchored.CompareAndSwap(false, anchoring)
		return err
	}
	return s.index()
}

func (s *Store) settleInBackground() {
	if err := s.anchorAndIndex(); err != nil && s.settler.set(retryDelay, s.settleInBackground) {
		slog.Warn("the history is not anchored yet", "error", err)
	}
}

// alarm runs a function once, at the earliest time asked for. Unset, it holds no timer.
type alarm struct {
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time
	stopped bool
}

// set reports false once the alarm has been stopped.
func (a *alarm) set(delay time.Duration, ring func()) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	due := time.Now().Add(delay)
	switch {
	case a.stopped:
		return false
	case a.timer == nil:
		a.due, a.timer = due, time.AfterFunc(delay, func() {
			a.mu.Lock()
			a.timer = nil
			a.mu.Unlock()
			ring()
		})
	case due.Before(a.due) && a.timer.Stop():
		a.due = due
		a.timer.Reset(delay)
	}
	return true
}

// stop ends the alarm for good, and reports whether it was set.
func (a *alarm) stop() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = true
	return a.timer != nil && a.timer.Stop()
}
