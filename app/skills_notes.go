package app

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"assent/mcphost/hosttool"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/suggest"
	"assent/store"
)

// NotesAPI manages the lines that every conversation of a workspace is told.
type NotesAPI interface {
	// Notes lists them, oldest first.
	Notes() ([]Note, error)
	AddNote(text string) error
	EditNote(id string, text string) error
	DeleteNote(id string) error
}

type noteService struct{ scope }

// Note is a note with its source.
type Note struct {
	store.WorkspaceNote
	// Source says in words who proposed it.
	Source string `json:"source"`
}

// Notes implements [NotesAPI]. A note's conversation is given only while that exists.
func (s noteService) Notes() ([]Note, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	notes := make([]Note, len(setup.Notes))
	for i, note := range setup.Notes {
		notes[i] = Note{note, "Written by you"}
		if note.Conversation == "" {
			continue
		}
		if c, err := s.store.Conversation(note.Conversation); err == nil {
			notes[i].Source = "Proposed in “" + c.Title + "”"
		} else {
			notes[i].Source, notes[i].Conversation = "Proposed in a conversation that was deleted", ""
		}
	}
	return notes, nil
}

// noteText returns a note as it is stored, or says why it cannot be one.
func (s scope) noteText(text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "", problem.New("Write what is to be remembered.", "The note is empty.")
	case !utf8.ValidString(text):
		return "", problem.New("Set the terminal to UTF-8, or write it in Settings.", "The note is not UTF-8 text.")
	case strings.ContainsAny(text, "\n\r\u2028\u2029") || utf8.RuneCountInString(text) > limits.NoteRunes:
		return "", problem.New("Shorten it, or make several.", "A note is one line of at most %d characters.", limits.NoteRunes)
	case len(suggest.SkillFlags(text, false)) > 0:
		return "", problem.New("Write it without them.", "The note holds characters that cannot be seen.")
	case s.mask(text) != text:
		return "", problem.New("Leave that out: notes are sent with every request.", "The note seems to hold a password or a key.")
	}
	return text, nil
}

// AddNote implements [NotesAPI]. History does not repeat a note's text, so that deleting the note deletes that.
func (s noteService) AddNote(text string) error {
	text, err := s.noteText(text)
	if err != nil {
		return err
	}
	note := store.WorkspaceNote{ID: store.NewID(), Text: text}
	return s.applyConfig(s.store.AddWorkspaceNote(s.workspace, note, s.settingRecord("You added a note.")))
}

// EditNote implements [NotesAPI].
func (s noteService) EditNote(id, text string) error {
	text, err := s.noteText(text)
	if err != nil {
		return err
	}
	return s.applyConfig(s.store.EditWorkspaceNote(s.workspace, id, text, s.settingRecord("You edited a note.")))
}

// DeleteNote implements [NotesAPI].
func (s noteService) DeleteNote(id string) error {
	return s.applyConfig(s.store.DeleteWorkspaceNote(s.workspace, id, s.settingRecord("You deleted a note.")))
}

// rememberTool is the tool with which a model saves a note. It always asks: a note instructs every later conversation, so no
// rule may cover it.
func (s *Service) rememberTool() hosttool.Tool {
	return hosttool.Tool{
		Name: "remember", Class: policy.Administrative,
		Description: "Save one line for later conversations, when the user wants something remembered.",
		Schema:      `{"type":"object","properties":{"note":{"type":"string"}},"required":["note"]}`,
		Describe: func(call hosttool.Call) (hosttool.Shown, error) {
			note, err := scope{s, call.Workspace}.proposedNote(call)
			quoted := strings.NewReplacer("“", "'", "”", "'").Replace(note.Text)
			return hosttool.Shown{
				Sentence: fmt.Sprintf("Remember “%s” in every conversation of this workspace.", quoted),
				Undo:     "You can edit or delete it in Settings.",
			}, err
		},
		Run: func(_ context.Context, call hosttool.Call) (string, error) {
			in := scope{s, call.Workspace}
			note, err := in.proposedNote(call)
			if err != nil {
				return "", err
			}
			return "The note is saved.", in.applyConfig(s.store.AddWorkspaceNote(call.Workspace, note, in.settingRecord("You agreed to a note.")))
		},
	}
}

func (s scope) proposedNote(call hosttool.Call) (note store.WorkspaceNote, err error) {
	var args struct {
		Note string `json:"note"`
	}
	if err := json.Unmarshal(call.Arguments, &args); err != nil {
		return note, err
	}
	note = store.WorkspaceNote{ID: call.ID, Conversation: call.Conversation}
	if note.Text, err = s.noteText(args.Note); err != nil {
		return note, err
	}
	setup, err := s.syncSetup()
	if err != nil {
		return note, err
	}
	return note, store.RoomForNote(setup.Notes, note)
}
