package store

import "iter"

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
		t.exec(`INSERT OR REPLACE INTO results SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM records WHERE id = ?1 AND erasure IS NOT NULL)`,
			r.CallID, r.Conversation, r.Body)
	})
}

// Result returns a call's kept result, or [ErrNotFound].
func (s *Store) Result(callID string) (Result, error) {
	r := Result{CallID: callID}
	err := s.read(func(t *tx) {
		if !t.query(`SELECT conversation, body FROM results WHERE call_id = ?`, callID).one(&r.Conversation, &r.Body) {
			t.fail(notFound("kept result for the call", callID))
		}
	})
	return r, err
}

// Results yields a conversation's kept results, oldest first. An error comes last.
func (s *Store) Results(conversation string) iter.Seq2[Result, error] {
	return stream(func(yield func(Result) bool) error {
		var ids []string
		err := s.read(func(t *tx) {
			ids = collect(t.query(`SELECT call_id FROM results WHERE conversation = ? ORDER BY rowid`, conversation), itself[string])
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
