package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
)

// A question has one owner at a time: the process that will act on its answer. Without one it is
// paused, and whoever answers or adopts it becomes the owner. When an owner dies, its questions
// are paused again and their answers forgotten. A call's question is removed in the transaction
// that records the call, so a question that is still there has provably not led to one.
//
// A question and its answer are both sealed with the profile's key, and the answer is bound to
// that very sealing of the question. What does not open counts as absent.

// ErrSettled is the error for a question that is no longer open.
var ErrSettled = errors.New("the question is settled")

func settled() error {
	return refusal(ErrSettled, "", "That question is no longer waiting for an answer.")
}

// Question is a stored question. Its document and its answer are the caller's own encodings.
type Question struct {
	ID, Workspace string
	// Conversation and ServerID may be empty. The question is removed with what they name.
	Conversation, ServerID string
	// OutlivesOwner is false for a question that only its asker can act on.
	OutlivesOwner bool
	Document      []byte
}

// Holder says who owns a question.
type Holder int

// The holders.
const (
	Nobody Holder = iota
	ThisProcess
	OtherProcess
)

// QuestionState is where a question stands.
type QuestionState struct {
	Holder Holder
	// Answer is nil while the question is open.
	Answer []byte
	// Taken says that an owner has read the last answer, and has not died with it.
	Taken bool
}

// StoredQuestion is a question with its state.
type StoredQuestion struct {
	Question
	QuestionState
}

// questionRow is a question as it is stored.
type questionRow struct {
	id       string
	owner    int
	taken    bool
	answer   []byte
	document []byte
}

func questionPurpose(id string) string { return "question\x00" + id }

// nonceBytes of a sealed value are enough to tell it from every other sealing.
const nonceBytes = 24

func (r *questionRow) answerPurpose() string {
	return fmt.Sprintf("answer\x00%s\x00%x", r.id, r.document[:min(len(r.document), nonceBytes)])
}

// question reads a row, with only the start of its document.
func (t *tx) question(id string) (r questionRow, found bool) {
	r.id = id
	found = t.query(`SELECT owner, taken, answer, substr(document, 1, ?) FROM questions WHERE id = ?`, nonceBytes, id).
		one(&r.owner, &r.taken, &r.answer, &r.document)
	return r, found
}

// state returns a stored question's state. It must be called inside a transaction, which guards the slot.
func (s *Store) state(k *keys, r questionRow) QuestionState {
	state := QuestionState{Holder: OtherProcess, Taken: r.taken}
	switch {
	case r.owner == 0:
		return QuestionState{Holder: Nobody, Taken: r.taken}
	case s.slot != nil && s.slot.number == r.owner:
		state.Holder = ThisProcess
	}
	state.Answer, _ = k.open(r.answer, r.answerPurpose())
	return state
}

// writeOwning is [Store.writeHistory] for work that makes this process an owner.
func (s *Store) writeOwning(work func(t *tx, k *keys, owner int)) error {
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	owner, err := s.ownSlot(k)
	if err != nil {
		return err
	}
	return s.write(func(t *tx) { work(t, k, owner) })
}

// Ask durably stores a question that this process owns, with its record if that is not nil.
// It takes the place of the question that replaces names, which this process must own.
func (s *Store) Ask(q Question, record *Record, replaces string) error {
	return s.writeOwning(func(t *tx, k *keys, owner int) {
		t.consume(replaces, owner)
		t.exec(`INSERT INTO questions (id, workspace, conversation, server_id, outlives_owner, owner, document)
			VALUES (?, ?, nullif(?, ''), (SELECT id FROM servers WHERE id = ?), ?, ?, ?)`,
			q.ID, q.Workspace, q.Conversation, q.ServerID, q.OutlivesOwner, owner, k.seal(q.Document, questionPurpose(q.ID)))
		if record != nil {
			t.note(k, *record)
		}
	})
}

// consume removes a question that the owner must still hold. The empty id is no question.
func (t *tx) consume(id string, owner int) {
	if id != "" && t.exec(`DELETE FROM questions WHERE id = ? AND owner = ?`, id, owner) == 0 {
		t.fail(settled())
	}
}

// Questions returns the questions of every workspace, oldest first, answered ones included.
// With ids, it returns only those.
func (s *Store) Questions(ids ...string) ([]StoredQuestion, error) {
	s.recoverOrphans()
	if none, err := s.QuestionsMark(); err != nil || none == "" {
		return nil, err // An empty inbox does not wake the keychain.
	}
	k, err := s.loadKeys()
	if err != nil {
		return nil, err
	}
	return peeked(s, func(t *tx) (all []StoredQuestion) {
		rows := t.query(`SELECT id, workspace, coalesce(conversation, ''), coalesce(server_id, ''), outlives_owner, owner, taken, answer, document
			FROM questions WHERE ?1 = 0 OR id IN (SELECT value FROM json_each(?2)) ORDER BY rowid`, len(ids), t.encode(ids))
		var q Question
		var r questionRow
		for rows.next(&r.id, &q.Workspace, &q.Conversation, &q.ServerID, &q.OutlivesOwner, &r.owner, &r.taken, &r.answer, &r.document) {
			if document, err := k.open(r.document, questionPurpose(r.id)); err == nil {
				q.ID, q.Document = r.id, document
				all = append(all, StoredQuestion{q, s.state(k, r)})
			}
		}
		return all
	})
}

// QuestionIDs returns the ids of a conversation's questions.
func (s *Store) QuestionIDs(conversation string) ([]string, error) {
	return peeked(s, func(t *tx) []string {
		return collect(t.query(`SELECT id FROM questions WHERE conversation = ?`, conversation), itself[string])
	})
}

// QuestionsMark returns a short text that changes whenever the list of questions does. It is empty when there are none.
func (s *Store) QuestionsMark() (string, error) {
	return peeked(s, func(t *tx) string {
		var all []byte
		t.query(`SELECT group_concat(id || owner || (answer IS NULL) || hex(substr(document, 1, ?))) FROM questions`, nonceBytes).one(&all)
		if len(all) == 0 {
			return ""
		}
		return fmt.Sprintf("%x", sha256.Sum256(all))
	})
}

// QuestionState returns where a question stands, or [ErrSettled] if it has gone.
func (s *Store) QuestionState(id string) (QuestionState, error) {
	k, err := s.loadKeys()
	if err != nil {
		return QuestionState{}, err
	}
	return peeked(s, func(t *tx) QuestionState {
		r, found := t.question(id)
		if !found {
			t.fail(settled())
		}
		return s.state(k, r)
	})
}

// Answer stores answers by their questions' ids: all of them, or none with [ErrSettled].
// This process becomes the owner of those that were paused, and their ids are returned.
func (s *Store) Answer(answers map[string][]byte) (adopted []string, err error) {
	s.recoverOrphans()
	err = s.writeOwning(func(t *tx, k *keys, owner int) {
		for id, answer := range answers {
			r, found := t.question(id)
			if !found || s.state(k, r).Answer != nil {
				t.fail(settled())
			}
			if r.owner == 0 {
				r.owner, adopted = owner, append(adopted, id)
			}
			t.exec(`UPDATE questions SET owner = ?, taken = 0, answer = ? WHERE id = ?`, r.owner, k.seal(answer, r.answerPurpose()), id)
		}
	})
	if err != nil {
		return nil, err
	}
	return adopted, nil
}

// TakeAnswer tells whoever answered that the owner has read the answer. It is queued.
func (s *Store) TakeAnswer(id string) {
	s.enqueue(func(t *tx) { t.exec(`UPDATE questions SET taken = 1 WHERE id = ?`, id) })
}

// Adopt makes this process the owner of a paused question, or fails with [ErrSettled].
func (s *Store) Adopt(id string) error {
	return s.writeOwning(func(t *tx, _ *keys, owner int) {
		if t.exec(`UPDATE questions SET owner = ?, taken = 0, answer = NULL WHERE id = ? AND owner = 0`, owner, id) == 0 {
			t.fail(settled())
		}
	})
}

// Revise gives a paused question another document, or fails with [ErrSettled].
func (s *Store) Revise(id string, document []byte) error {
	return s.writeHistory(func(t *tx, k *keys) {
		if t.exec(`UPDATE questions SET document = ? WHERE id = ? AND owner = 0`, k.seal(document, questionPurpose(id)), id) == 0 {
			t.fail(settled())
		}
	})
}

// CloseQuestion stops a question of this process from taking an answer, unless it has one, which is
// then returned. With pause, the question is paused instead, for anybody to answer later.
func (s *Store) CloseQuestion(id string, pause bool) (answer []byte, err error) {
	err = s.writeOwning(func(t *tx, k *keys, owner int) {
		r, found := t.question(id)
		switch answer = s.state(k, r).Answer; {
		case !found || r.owner != owner:
			t.fail(settled())
		case answer != nil:
		case pause:
			t.pause(`id = ?`, id)
		default:
			t.consume(id, owner)
		}
	})
	return answer, err
}

// Release pauses those of the questions that this process still owns, and forgets their answers.
func (s *Store) Release(ids ...string) error {
	return s.writeOwning(func(t *tx, _ *keys, owner int) {
		t.pause(`owner = ? AND id IN (SELECT value FROM json_each(?))`, owner, t.encode(ids))
	})
}

func (t *tx) pause(condition string, args ...any) {
	t.exec(`DELETE FROM questions WHERE NOT outlives_owner AND `+condition, args...)
	t.exec(`UPDATE questions SET owner = 0, answer = NULL WHERE `+condition, args...)
}

// Withdraw removes a question, whoever owns it, and records that if it was there.
func (s *Store) Withdraw(id string, r Record) error {
	return s.writeHistory(func(t *tx, k *keys) {
		if t.exec(`DELETE FROM questions WHERE id = ?`, id) > 0 {
			t.note(k, r)
		}
	})
}
