package store

import (
	"slices"
	"strings"
	"time"

	"assent/policy/limits"
	"assent/policy/problem"
)

// WorkspaceNote is a line that every conversation of a workspace is told. Its JSON is its stored form.
type WorkspaceNote struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Conversation is the one whose model proposed it, which may since have been deleted. It is empty if the user wrote it.
	Conversation string    `json:"conversation,omitempty"`
	Created      time.Time `json:"created"`
	Edited       time.Time `json:"edited,omitzero"`
}

func (t *tx) workspaceNotes(workspace string) []WorkspaceNote {
	return collect(t.query(`SELECT document FROM workspace_notes WHERE workspace = ? ORDER BY rowid`, workspace), asDocument[WorkspaceNote])
}

// RoomForNote says why a note cannot join some others, or replace the one with its id.
func RoomForNote(notes []WorkspaceNote, note WorkspaceNote) error {
	others := slices.DeleteFunc(slices.Clone(notes), func(n WorkspaceNote) bool { return n.ID == note.ID })
	if slices.ContainsFunc(others, func(n WorkspaceNote) bool { return strings.EqualFold(n.Text, note.Text) }) {
		return refusal(ErrExists, "", "A note already says that.")
	} else if len(others) >= limits.Notes {
		return problem.New("Some must be deleted in Settings first.", "A workspace can have at most %d notes.", limits.Notes)
	}
	return nil
}

// AddWorkspaceNote adds a note, which must have a new id.
func (s *Store) AddWorkspaceNote(workspace string, note WorkspaceNote, r Record) error {
	note.Created = orNow(note.Created)
	return s.configure(workspace, r, func(t *tx) {
		t.workspace(workspace)
		t.fail(RoomForNote(t.workspaceNotes(workspace), note))
		t.exec(`INSERT INTO workspace_notes VALUES (?, ?, ?)`, note.ID, workspace, t.encode(note))
	})
}

// EditWorkspaceNote changes a note's text, and keeps its source.
func (s *Store) EditWorkspaceNote(workspace, id, text string, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		var note WorkspaceNote
		if !t.query(`SELECT document FROM workspace_notes WHERE workspace = ? AND id = ?`, workspace, id).one(document{&note}) {
			t.fail(notFound("note", id))
		}
		note.Text, note.Edited = text, orNow(time.Time{})
		t.fail(RoomForNote(t.workspaceNotes(workspace), note))
		t.exec(`UPDATE workspace_notes SET document = ? WHERE id = ?`, t.encode(note), id)
	})
}

// DeleteWorkspaceNote deletes a note.
func (s *Store) DeleteWorkspaceNote(workspace, id string, r Record) error {
	return s.configure(workspace, r, func(t *tx) {
		if t.exec(`DELETE FROM workspace_notes WHERE workspace = ? AND id = ?`, workspace, id) == 0 {
			t.fail(notFound("note", id))
		}
	})
}
