package store

import (
	"context"
	"errors"
	"os"
	"slices"

	"assent/policy/problem"
)

// Deleting has two parts. One short transaction takes the conversation or the workspace away and
// stores a Deletion; from then on no read shows any of it. [Store.FinishDeletions] erases
// what it held, in turns. A process that is killed in between leaves that to the next one.

// Deletion is something that is gone for the user, and whose content is still to be erased.
type Deletion struct {
	Workspace     string   `json:"workspace"`
	Conversations []string `json:"conversations"`
	// Whole says that the workspace itself was removed. Servers then has the id and name of each that it had.
	Whole   bool     `json:"whole,omitempty"`
	Servers []Server `json:"servers,omitempty"`
}

// deletionSetting begins the keys under which deletions are kept among the settings.
const deletionSetting = "deletion/"

// owner returns the column of the records, and the value in it, of those that go with d.
func (d Deletion) owner() (column, id string) {
	if d.Whole {
		return "workspace", d.Workspace
	}
	return "conversation", d.Conversations[0]
}

func (d Deletion) key() string {
	_, id := d.owner()
	return deletionSetting + id
}

func (d Deletion) covers(workspace, conversation string) bool {
	return d.Whole && d.Workspace == workspace || slices.Contains(d.Conversations, conversation)
}

func (t *tx) deletions() []Deletion {
	return collect(t.query(`SELECT value FROM settings WHERE key GLOB '`+deletionSetting+`*'`), asDocument[Deletion])
}

// beingDeleted reports whether the record with that id belongs to a [Deletion].
func (t *tx) beingDeleted(id string) bool {
	return slices.ContainsFunc(t.deletions(), func(d Deletion) bool {
		var workspace, conversation string
		found := t.query(`SELECT workspace, conversation FROM records WHERE id = ?`, id).one(&workspace, &conversation)
		return found && d.covers(workspace, conversation)
	})
}

// DeleteConversation takes a conversation and its grants away. Its messages, its kept results and
// the content of its records are for [Store.FinishDeletions]. It fails with [ErrBusy] while the conversation is locked.
func (s *Store) DeleteConversation(id string) error {
	unlock, err := s.LockConversation(id)
	if err != nil {
		return err
	}
	defer unlock()
	err = s.beginDeletion(func(t *tx, k *keys) Deletion {
		workspace := t.conversation(id).Workspace
		t.exec(`DELETE FROM rules WHERE document ->> 'conversation' = ?`, id)
		t.forgetRun(id)
		t.exec(`DELETE FROM conversations WHERE id = ?`, id)
		t.configured(k, workspace, Record{Kind: KindErase, Summary: "Deleted a conversation and erased the content of its records."})
		return Deletion{Workspace: workspace, Conversations: []string{id}}
	})
	if err == nil {
		_ = os.Remove(s.conversationLock(id).Path()) // An empty file is all that could stay.
	}
	return err
}

// RemoveWorkspace takes a workspace away with all that it owns. What its conversations and records
// hold is for [Store.FinishDeletions]. The record of the removal belongs to the profile.
func (s *Store) RemoveWorkspace(id string, r Record) error {
	if id == DefaultWorkspace {
		return problem.New("Remove its folders, servers and conversations instead.", "The default workspace cannot be removed.")
	}
	return s.beginDeletion(func(t *tx, k *keys) Deletion {
		t.workspace(id)
		d := Deletion{Workspace: id, Whole: true}
		d.Servers = collect(t.query(`SELECT id, name FROM servers WHERE workspace = ?`, id),
			func(v *Server) []any { return []any{&v.ID, &v.Name} })
		d.Conversations = collect(t.query(`DELETE FROM conversations WHERE workspace = ? RETURNING id`, id), itself[string])
		t.exec(`DELETE FROM secrets WHERE workspace = ?`, id)
		t.exec(`DELETE FROM usage WHERE workspace = ?`, id)
		t.exec(`DELETE FROM workspaces WHERE id = ?`, id)
		r.Workspace = ProfileScope
		t.configured(k, ProfileScope, r)
		return d
	})
}

// beginDeletion commits the first part. It does not wait for queued writes that fail, since deleting may be what makes room for them.
func (s *Store) beginDeletion(takeAway func(*tx, *keys) Deletion) error {
	k, err := s.loadKeys()
	if err != nil {
		return err
	}
	s.recoverOrphans()
	if err := s.indexBeforeErasing(); err != nil {
		return err
	}
	stuck := s.commitQueue(lazily) != nil
	return s.commitAheadOfQueue(durably, func(t *tx) {
		// A message can be indexed only while its conversation is there, and erasing takes each one to be.
		for t.indexBehind() {
			t.indexSome()
		}
		d := takeAway(t, k)
		column, id := d.owner()
		t.giveUpTasks(k, column, id)
		for _, owner := range collect(t.query(`SELECT owner FROM `+runningRecords+` AND `+column+` = ?`, id), itself[int]) {
			// The outcomes of this process's own calls may be among the writes that are stuck.
			if !stuck || s.slot == nil || owner != s.slot.number {
				t.fail(refusal(ErrBusy, "Stop it or wait for it, and try again.", "A call is still running in this %s.", column))
			}
		}
		t.exec(putSetting, d.key(), t.encode(d))
	})
}

// FinishDeletions erases what was deleted, but for what another process is erasing. For each
// deletion it first calls removeFiles, which may have been called for it before.
func (s *Store) FinishDeletions(ctx context.Context, removeFiles func(Deletion) error) error {
	all, err := peeked(s, (*tx).deletions)
	for _, d := range all {
		lock := s.lockFile("store/" + d.key())
		err = errors.Join(err, s.unlessBusy(lock, func(k *keys) error {
			unremoved := removeFiles(d) // A file that stays must not keep the text in the database.
			finished, err := s.eraseDeleted(ctx, k, d)
			if err := errors.Join(unremoved, err); err != nil || !finished {
				return err
			}
			defer os.Remove(lock.Path())
			return s.commitAheadOfQueue(durably, func(t *tx) { t.exec(`DELETE FROM settings WHERE key = ?`, d.key()) })
		}))
	}
	return err
}

// eraseDeleted reports false if some record is left because its outcome is not stored yet.
func (s *Store) eraseDeleted(ctx context.Context, k *keys, d Deletion) (finished bool, err error) {
	column, id := d.owner()
	for {
		if err := s.indexBeforeErasing(); err != nil {
			return false, err
		}
		var steps []step
		err := s.longReadCommitted(func(t *tx) {
			for _, conversation := range d.Conversations {
				steps = append(steps, t.deletingResults(conversation)...)
				for _, version := range append(t.versionsAside(conversation), conversation) {
					steps = append(steps, t.deletingMessages(d.Workspace, version, 0)...)
				}
			}
			records := `FROM record_search(?) CROSS JOIN records ON seq = record_search.rowid WHERE ` + column + ` = ?`
			steps = append(steps, t.erasing(k, records, `facets: `+facet(column[:1], id), id)...)
			finished = !t.query(`SELECT 1 FROM `+runningRecords+` AND `+column+` = ?1 UNION ALL
				SELECT 1 FROM links CROSS JOIN records ON seq = record
				WHERE n > (SELECT indexed_link FROM profile) AND `+column+` = ?1`, id).one(new(int))
		})
		if err != nil {
			return false, err
		} else if len(steps) == 0 {
			return finished, s.dropOldPages()
		}
		if err := s.commitInSlices(ctx, steps); err != nil {
			return false, err
		}
	}
}

func (t *tx) deletingResults(conversation string) []step {
	pieces := t.query(`SELECT rowid, coalesce(length(piece), 0) FROM results WHERE conversation = ?`, conversation)
	return t.batches(pieces, func(t *tx, ids string) {
		t.exec(`DELETE FROM results WHERE +conversation = ? AND rowid`+inBatch, conversation, ids)
	})
}
