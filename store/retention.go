package store

import (
	"context"
	"fmt"
	"strconv"
	"time"
)

const (
	// RetentionSetting is the key of the setting that says for how many days records keep their content.
	RetentionSetting = "retention-days"
	// retainedSetting is the Seq of the first record that retention may still have to erase.
	retainedSetting = "retained-from"
)

// ApplyRetention erases the content of the records that are older than [RetentionSetting] allows.
// With nothing due it only reads. It goes by whole hours, so that steady use does not erase at each command.
func (s *Store) ApplyRetention(ctx context.Context) error {
	days, err := peeked(s, func(t *tx) int64 { return t.numberSetting(RetentionSetting) })
	if err == nil && days > 0 {
		const farthest = 100_000 // Beyond this many days, times overflow.
		_, err = s.EraseBefore(ctx, time.Now().AddDate(0, 0, -int(min(days, farthest))).Truncate(time.Hour))
	}
	return err
}

func (t *tx) numberSetting(key string) (n int64) {
	t.query(`SELECT CAST(value AS INTEGER) FROM settings WHERE key = ?`, key).one(&n)
	return n
}

// EraseBefore erases the content of records older than cutoff, and returns how
// many there were. What was called, when and with what outcome stays, and so does
// the chain. The erasing is itself recorded, and those records are kept.
// It leaves the work to any process that is at it already.
func (s *Store) EraseBefore(ctx context.Context, cutoff time.Time) (erased int, err error) {
	if err := s.indexBeforeErasing(); err != nil {
		return 0, err
	}
	var anyDue bool
	err = s.readUnqueued(func(t *tx) {
		due, args := t.recordsBefore(cutoff)
		anyDue = t.query(`SELECT 1 `+due, args...).one(new(int))
	})
	if err != nil || !anyDue {
		return 0, err
	}
	err = s.unlessBusy(s.lockFile("store/retention"), func(k *keys) error {
		var steps []step
		err := s.longReadCommitted(func(t *tx) {
			due, args := t.recordsBefore(cutoff)
			t.query(`SELECT count(*) `+due, args...).one(&erased)
			steps = t.erasing(k, due, args...)
		})
		if err != nil || erased == 0 {
			return err
		}
		summary := fmt.Sprintf("Erased the content of records from before %s (%d).", cutoff.Format("2006-01-02 15:04"), erased)
		record := func(t *tx) { t.note(k, Record{Kind: KindErase, Summary: summary}) }
		if err := s.commitInSlices(ctx, append(append([]step{record}, steps...), (*tx).markRetained)); err != nil {
			return err
		}
		return s.dropOldPages()
	})
	return erased, err
}

// erasable is the condition of a record that retention erases once it is old enough.
const erasable = `erasure IS NULL AND kind <> '` + string(KindErase) + `'`

// recordsBefore returns a query, from its FROM on, of the records that are due to be erased.
func (t *tx) recordsBefore(cutoff time.Time) (from string, args []any) {
	_, last := t.span(Filter{Until: cutoff})
	return `FROM records WHERE seq BETWEEN ? AND ? AND time < ? AND ` + erasable + ` AND ` + indexedRecord,
		[]any{t.numberSetting(retainedSetting), last, cutoff.UnixMicro()}
}

// markRetained spares the next look all the records that are erased already.
func (t *tx) markRetained() {
	var first int64
	t.query(`SELECT coalesce((SELECT seq FROM records WHERE seq >= ? AND `+erasable+` ORDER BY seq LIMIT 1), (SELECT max(seq) FROM records))`,
		t.numberSetting(retainedSetting)).one(&first)
	t.exec(putSetting, retainedSetting, strconv.FormatInt(first, 10))
}
