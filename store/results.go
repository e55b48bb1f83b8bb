package store

import (
	"database/sql"
	"iter"
)

const (
	// resultPiece bounds the copies that SQLite makes of a value on its way in or out.
	resultPiece = 1 << 20
	// firstPiece is small, because often only the start of a result is read.
	firstPiece = 64 << 10
)

// Result is a call's whole result, kept for paging, citations and origins.
type Result struct {
	CallID string
	// Conversation is empty for a call made by hand.
	Conversation string
	// Body is the caller's own encoding of the result.
	Body []byte
}

// PutResult keeps a result, in place of any for the same call, unless the call's
// record has been erased. It is queued. The body is given in parts, so that a large one is never copied whole.
func (s *Store) PutResult(callID, conversation string, body ...string) {
	s.enqueue(func(t *tx) {
		if t.query(`SELECT 1 FROM records WHERE id = ? AND erasure IS NOT NULL`, callID).one(new(int)) || t.beingDeleted(callID) {
			return
		}
		t.exec(`DELETE FROM results WHERE call_id = ?`, callID)
		start := 0
		for piece := range pieces(body) {
			t.exec(`INSERT INTO results VALUES (?, ?, ?, ?)`, callID, start, conversation, piece)
			start += len(piece)
		}
	})
}

// pieces cuts the joined parts into the pieces that are stored: at least one. Each is valid only until the next.
func pieces(parts []string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		piece, limit := []byte{}, firstPiece
		for _, part := range parts {
			for len(piece)+len(part) > limit {
				room := limit - len(piece)
				if piece = append(piece, part[:room]...); !yield(piece) {
					return
				}
				piece, part, limit = piece[:0], part[room:], resultPiece
			}
			piece = append(piece, part...)
		}
		yield(piece)
	}
}

// Result returns a call's kept result, or [ErrNotFound].
func (s *Store) Result(callID string) (Result, error) {
	r := Result{CallID: callID}
	err := s.read(func(t *tx) {
		var size int
		last := t.query(`SELECT conversation, start + coalesce(length(piece), 0) FROM results WHERE call_id = ? ORDER BY start DESC`, callID)
		if !last.one(&r.Conversation, &size) || t.beingDeleted(callID) {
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

// ResultStart returns the start of a call's kept result: as much as enough asks for, or all of it.
func (s *Store) ResultStart(callID string, enough func(start []byte) bool) (start []byte, err error) {
	err = s.read(func(t *tx) {
		rows := t.query(`SELECT piece FROM results WHERE call_id = ? ORDER BY start`, callID)
		defer rows.close()
		var piece sql.RawBytes
		for done := false; !done && rows.next(&piece); done = enough(start) {
			start = append(start, piece...)
		}
		if start == nil || t.beingDeleted(callID) {
			t.fail(notFound("kept result for the call", callID))
		}
	})
	return start, err
}

// ResultIDs returns the ids of the calls whose results a conversation keeps, oldest first.
func (s *Store) ResultIDs(conversation string) (ids []string, err error) {
	err = s.read(func(t *tx) {
		ids = collect(t.query(`SELECT call_id FROM results WHERE conversation = ? AND start = 0 ORDER BY rowid`, conversation), itself[string])
	})
	return ids, err
}
