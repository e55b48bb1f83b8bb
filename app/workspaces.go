package app

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"assent/policy/problem"
	"assent/store"
)

// WorkspacesAPI adds, removes and instructs workspaces, which it names by their names.
type WorkspacesAPI interface {
	AddWorkspace(name string) error
	// SwitchWorkspace makes a workspace the one that the window opens on, and returns its id.
	SwitchWorkspace(name string) (string, error)
	RemoveWorkspace(name string) error
	SetInstructions(text string) error
}

type workspaceService struct{ scope }

const nameRunes = 100

// checkName keeps the names that the user gives fit to stand in a sentence, a terminal and a dialog.
func checkName(what, name string) error {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if name == "" || name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > nameRunes || strings.ContainsFunc(name, hidden) {
		return problem.New("Use up to 100 visible characters, with no space at either end.", "%.100q cannot be the name of a %s.", name, what)
	}
	return nil
}

// AddWorkspace implements [WorkspacesAPI].
func (s workspaceService) AddWorkspace(name string) error {
	if err := checkName("workspace", name); err != nil {
		return err
	}
	w := store.Workspace{ID: store.NewID(), Name: name}
	record := s.settingRecord("You made the workspace %s.", name)
	record.Workspace = w.ID
	_, err := s.store.AddWorkspace(w, record)
	return s.applyConfig(err)
}

// SwitchWorkspace implements [WorkspacesAPI].
func (s workspaceService) SwitchWorkspace(name string) (string, error) {
	w, err := s.store.Workspace(name)
	if err != nil {
		return "", err
	}
	s.In(w.ID).prepareUndo()
	return w.ID, s.store.SetPreference(workspaceKey, w.ID)
}

// RemoveWorkspace implements [WorkspacesAPI]. The user's folders stay as they are, and so does what its servers stored.
func (s workspaceService) RemoveWorkspace(name string) error {
	w, err := s.store.Workspace(name)
	if err != nil {
		return err
	}
	if err := s.store.RemoveWorkspace(w.ID, s.settingRecord("You removed the workspace %s.", w.Name)); err != nil {
		return err
	}
	s.roster.Forget(w.ID)
	return errors.Join(s.store.SetPreference(draftKey(w.ID), ""), s.erase(s.finishDeletions))
}

// SetInstructions implements [WorkspacesAPI].
func (s workspaceService) SetInstructions(text string) error {
	w, err := s.store.Workspace(s.workspace)
	if err != nil || w.Instructions == text {
		return err
	}
	w.Instructions = text
	return s.applyConfig(s.store.UpdateWorkspace(w, s.settingRecord("You changed the workspace's instructions.")))
}
