package store

import (
	"database/sql"
	"iter"
)

// resultPiece bounds the copies that SQLite makes of a value on its way in or out.
const resultPiece = 1 << 20

// Result is a call's whole result, kept for paging, citations and origins.
type Result struct {
	CallID string
	// Conversation is empty for a call made by hand.
	Conversation string
	// Body is the caller's own encoding of the result.
	Body []byte
}

// PutResult keeps a result, in place of any for the same call, unless the call's
// record has been erased. It is queued, so the Body must not change afterwards.
func (s *Store) PutResult(r Result) {
	s.enqueue(func(t *tx) {
		if t.query(`SELECT 1 FROM records WHERE id = ? AND erasure IS NOT NULL`, r.CallID).one(new(int)) {
			return
		}
		t.exec(`DELETE FROM results WHERE call_id = ?`, r.CallID)
		for start := 0; start == 0 || start < len(r.Body); start += resultPiece {
			t.exec(`INSERT INTO results VALUES (?, ?, ?, ?)`, r.CallID, start, r.Conversation, r.Body[start:min(start+resultPiece, len(r.Body))])
		}
	})
}

// Result returns a call's kept result, or [ErrNotFound].
func (s *Store) Result(callID string) (Result, error) {
	r := Result{CallID: callID}
	err := s.read(func(t *tx) {
		var size int
		if !t.query(`SELECT conversation, start + coalesce(length(piece), 0) FROM results WHERE call_id = ? ORDER BY start DESC`, callID).one(&r.Conversation, &size) {
			t.fail(notFound("kept result for the call", callID))
		}
		r.Body = make([]byte, 0, size)
		var piece sql.RawBytes
		for rows := t.query(`SELECT piece FROM results WHERE call_id = ? ORDER BY start`, callID); rows.next(&piece); {
			r.Body = append(r.Body, piece...)
		}
	})
	return r, err
}

// Results yields a conversation's kept results, oldest first. An error comes last.
func (s *Store) Results(conversation string) iter.Seq2[Result, error] {
	return stream(func(yield func(Result) bool) error {
		var ids []string
		err := s.read(func(t *tx) {
			ids = collect(t.query(`SELECT call_id FROM results WHERE conversation = ? AND start = 0 ORDER BY rowid`, conversation), itself[string])
		})
		for _, id := range ids {
			r, err := s.Result(id)
			if err != nil || !yield(r) {
				return err
			}
		}
		return err
	})
}
