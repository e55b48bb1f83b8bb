package store

import (
	"context"
	"slices"
	"time"
)

// Long work takes turns at the database with the calls of every process.
const (
	turnTime = 50 * time.Millisecond
	// A step handles at most so many rows, and so many bytes unless one row has more.
	stepRows  = 16
	stepBytes = 256 << 10
)

// step is a small part of long work. It leaves the database whole, and may be done twice.
type step = func(*tx)

// commitInSlices commits steps in order, as many together as fit in a turn. It overtakes the queue.
func (s *Store) commitInSlices(ctx context.Context, steps []step) error {
	for turn := turnTime; len(steps) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		var done int
		var began time.Time
		err := s.commitAheadOfQueue(lazily, func(t *tx) {
			for began = time.Now(); done < len(steps) && (done == 0 || time.Since(began) < turn); done++ {
				steps[done](t)
			}
		})
		switch {
		case outOfRoom(err) && turn > 0:
			turn = 0 // One step at a time needs the least room in the log.
		case err != nil:
			return err
		default:
			if steps = steps[done:]; len(steps) > 0 {
				pauseAfter(began)
			}
		}
		if turn == 0 {
			_ = s.checkpoint("RESTART") // The next step then writes over the log. If it cannot, it says why.
		}
	}
	return nil
}

// pauseAfter gives other writers their turn, after one of ours that began then. SQLite has no queue:
// a writer sleeps between its tries, for about half as long as it has waited so far, and 100 ms at most.
func pauseAfter(began time.Time) {
	time.Sleep(min(time.Since(began)/2, 100*time.Millisecond) + 5*time.Millisecond)
}

// batches reads rows of an id and a size in bytes, and returns one step for each batch of them.
// The work is given the ids as a JSON array.
func (t *tx) batches(rows cursor, work func(t *tx, ids string)) (steps []step) {
	var batch []int64
	var id, size, total int64
	closeBatch := func() {
		if len(batch) > 0 {
			slices.Sort(batch) // The search indexes take rising ids much faster.
			ids := t.encode(batch)
			steps = append(steps, func(t *tx) { work(t, ids) })
		}
		batch, total = batch[:0], 0
	}
	for rows.next(&id, &size) {
		if len(batch) == stepRows || total+size > stepBytes {
			closeBatch()
		}
		batch, total = append(batch, id), total+size
	}
	closeBatch()
	return steps
}

// inBatch follows a column that must be among a batch's ids.
const inBatch = ` IN (SELECT value FROM json_each(?))`

// checkpoint folds the write-ahead log into the database. Writers wait while it waits for
// readers, so it gives up soon; the log then goes when the last process closes.
func (s *Store) checkpoint(mode string) error {
	c, err := newSession(s.pool)
	if err != nil {
		return s.explain(err)
	}
	defer c.close()
	t := tx{dbConn: c}
	var usual string
	t.fail(c.conn.QueryRowContext(context.Background(), `PRAGMA busy_timeout`).Scan(&usual))
	t.pragma(`PRAGMA busy_timeout = 250`)
	t.pragma(`PRAGMA wal_checkpoint(` + mode + `)`)
	t.pragma(`PRAGMA busy_timeout = ` + usual)
	return s.explain(t.err)
}
