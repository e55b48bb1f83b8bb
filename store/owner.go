package store

import (
	"log/slog"
	"strconv"

	"github.com/gofrs/flock"

	"assent/policy"
)

// A running call, or a question, names its process by a slot: a numbered lock file that the
// process holds until it ends. Whoever can take a slot knows that the calls still
// running under its number have lost their process.

// unsettled is the condition of the index of that name, which a query must repeat to use it.
const unsettled = `(status = 'running' OR status = 'unknown') AND resolution = ''`

const runningRecords = `records INDEXED BY unsettled WHERE ` + unsettled + ` AND status = 'running'`

func (s *Store) slotLock(number int) *flock.Flock {
	return s.lockFile("store/owner/" + strconv.Itoa(number))
}

// takeSlot takes the first free slot.
func (s *Store) takeSlot() (*slot, error) {
	for number := 1; ; number++ {
		lock := s.slotLock(number)
		if held, err := lock.TryLock(); err != nil {
			return nil, err
		} else if held {
			return &slot{number, lock}, nil
		}
	}
}

// ownSlot returns this process's slot, first settling what its last holder left.
func (s *Store) ownSlot(k *keys) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return 0, errClosed
	}
	if s.slot == nil {
		taken, err := s.takeSlot()
		if err != nil {
			return 0, s.explain(err)
		}
		s.slot = taken
		s.enqueue(func(t *tx) { t.abandon(k, taken.number) })
	}
	return s.slot.number, nil
}

// recoverOrphans settles the calls of dead processes. Without the key or the
// disk they stay as they are until a later try, and the profile can still be read.
func (s *Store) recoverOrphans() {
	var owners []int
	err := s.readUnqueued(func(t *tx) {
		owners = collect(t.query(`SELECT owner FROM questions WHERE owner <> 0 UNION SELECT owner FROM `+runningRecords+
			` AND NOT (owner = 0 AND `+followable+`)`, oldestTask()), itself[int])
	})
	for _, number := range owners {
		if err == nil {
			err = s.recoverSlot(number)
		}
	}
	if err != nil {
		slog.Debug("interrupted calls are not settled yet", "error", err)
	}
}

func (s *Store) recoverSlot(number int) error {
	lock := s.slotLock(number)
	if free, err := lock.TryLock(); !free {
		return err
	}
	defer func() { _ = lock.Close() }()
	return s.writeHistory(func(t *tx, k *keys) { t.abandon(k, number) })
}

// abandon ends the calls, and pauses the questions, of a slot whose holder is gone. Its tasks are
// left for another process. Under the owner 0, it ends those that have waited too long for one.
func (t *tx) abandon(k *keys, owner int) {
	if owner != 0 {
		t.exec(`UPDATE questions SET taken = 0 WHERE owner = ?`, owner)
		t.pause(`owner = ?`, owner)
	}
	mine, oldest := runningRecords+` AND owner = ?`, oldestTask()
	orphans := collect(t.query(`SELECT id, effect FROM `+mine+` AND NOT (`+followable+`)`, owner, oldest),
		func(r *Record) []any { return []any{&r.ID, &r.Effect} })
	t.exec(`UPDATE records SET owner = 0 WHERE id IN (SELECT id FROM `+mine+` AND `+followable+`)`, owner, oldest)
	for _, r := range orphans {
		outcome := Outcome{Status: policy.Unknown, Result: "Assent stopped before an answer came. This may or may not have happened."}
		if !r.Effect {
			outcome = Outcome{Status: policy.Failed, Result: "Assent stopped before an answer came."}
		}
		t.finish(k, r.ID, outcome)
	}
}
