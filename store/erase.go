package store

import (
	"fmt"
	"time"
)

// eraseBatch bounds how long retention keeps a call waiting for the database.
const eraseBatch = 500

// erase commits work that deletes text, then empties the write-ahead log, which
// still holds the old pages. The work finds the search indexes up to date.
func (s *Store) erase(work func(*tx, *keys)) error {
	s.recoverOrphans()
	if err := s.index(); err != nil {
		return err
	}
	err := s.writeHistory(func(t *tx, k *keys) {
		for t.indexBehind() && t.err == nil {
			t.indexSome()
		}
		work(t, k)
	})
	if err != nil {
		return err
	}
	c, err := newSession(s.pool)
	if err != nil {
		return s.explain(err)
	}
	defer c.close()
	// A long read elsewhere can keep the log; then it goes when the last process closes.
	t := tx{session: c}
	t.pragma(`PRAGMA wal_checkpoint(TRUNCATE)`)
	return s.explain(t.err)
}

// eraseRecords erases the text of ended records, and the kept results that no conversation holds.
func (t *tx) eraseRecords(k *keys, seqs []int64) {
	signer := newSigner(k)
	for _, seq := range seqs {
		var r row
		t.query(`SELECT `+recordColumns+`, proposal FROM records WHERE seq = ?`, seq).one(append(r.columns(), &r.proposal)...)
		t.exec(`INSERT INTO record_search (record_search, rowid, facets, words) SELECT 'delete', `+recordEntry+` FROM records WHERE seq = ?`, seq)
		t.exec(`UPDATE records SET summary = '', arguments = '', why = '', warnings = '', result = '', proposal = NULL, erasure = ? WHERE seq = ?`,
			signer.erasure(&r), seq)
		t.exec(`INSERT INTO record_search (rowid, facets, words) SELECT `+recordEntry+` FROM records WHERE seq = ?`, seq)
		t.exec(`DELETE FROM results WHERE call_id = ? AND conversation = ''`, r.ID)
	}
}

// eraseOwned erases the records whose column, "workspace" or "conversation", has that id.
func (t *tx) eraseOwned(k *keys, column, id string) {
	if t.query(`SELECT 1 FROM `+runningRecords+` AND `+column+` = ?`, id).one(new(int)) {
		t.fail(refusal(ErrBusy, "Stop it or wait for it, and try again.", "A call is still running in this %s.", column))
	}
	t.eraseRecords(k, collect(t.query(`SELECT seq FROM record_search(?) CROSS JOIN records ON seq = record_search.rowid
		WHERE erasure IS NULL AND `+column+` = ?`, `facets: `+facet(column[:1], id), id), itself[int64]))
}

// EraseBefore erases the content of records older than cutoff, and returns how
// many there were. What was called, when and with what outcome stays, and so does
// the chain. The erasing is itself recorded, and those records are kept.
func (s *Store) EraseBefore(cutoff time.Time) (erased int, err error) {
	if err := s.index(); err != nil {
		return 0, err
	}
	var due []int64
	err = s.survey(func(t *tx) {
		_, last := t.span(Filter{Until: cutoff})
		due = collect(t.query(`SELECT seq FROM records WHERE seq <= ? AND time < ? AND erasure IS NULL AND status <> 'running' AND kind <> ?`,
			last, cutoff.UnixMicro(), KindErase), itself[int64])
	})
	if err != nil || len(due) == 0 {
		return 0, err
	}
	summary := fmt.Sprintf("Erased the content of records from before %s (%d).", cutoff.Format(time.DateOnly), len(due))
	if _, err := s.Append(Record{Kind: KindErase, Summary: summary}, nil); err != nil {
		return 0, err
	}
	if err := s.index(); err != nil {
		return 0, err
	}
	for ; len(due)-erased > eraseBatch; erased += eraseBatch {
		if err := s.writeHistory(func(t *tx, k *keys) { t.eraseRecords(k, due[erased:erased+eraseBatch]) }); err != nil {
			return erased, err
		}
	}
	if err := s.erase(func(t *tx, k *keys) { t.eraseRecords(k, due[erased:]) }); err != nil {
		return erased, err
	}
	return len(due), nil
}
