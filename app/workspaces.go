package app

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assent/mcphost/workspace"
	"assent/policy/problem"
	"assent/store"
)

const nameRunes = 100

// checkName keeps the names that the user gives fit to stand in a sentence, a terminal and a dialog.
func checkName(what, name string) error {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if name == "" || name != strings.TrimSpace(name) || utf8.RuneCountInString(name) > nameRunes || strings.ContainsFunc(name, hidden) {
		return problem.New("Use up to 100 visible characters, with no space at either end.", "%.100q cannot be the name of a %s.", name, what)
	}
	return nil
}

// AddWorkspace implements [API].
func (s *Service) AddWorkspace(name string) error {
	if err := checkName("workspace", name); err != nil {
		return err
	}
	w := store.Workspace{ID: store.NewID(), Name: name}
	record := s.setting("You made the workspace %s.", name)
	record.Workspace = w.ID
	_, err := s.store.AddWorkspace(w, record)
	return s.applied(err)
}

// SwitchWorkspace implements [API].
func (s *Service) SwitchWorkspace(name string) error {
	w, err := s.store.Workspace(name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.workspace = w.ID
	s.mu.Unlock()
	if s.options.Window {
		err = s.store.SetPreference(workspaceKey, w.ID)
		s.prepareUndo()
	}
	return s.applied(err)
}

// RemoveWorkspace implements [API]. The user's folders stay as they are.
func (s *Service) RemoveWorkspace(name string) error {
	w, err := s.store.Workspace(name)
	if err != nil {
		return err
	}
	view, err := s.roster.View(w.ID)
	if err != nil {
		return err
	}
	conversations, err := s.store.Conversations(w.ID)
	if err != nil {
		return err
	}
	if err := s.store.RemoveWorkspace(w.ID, s.setting("You removed the workspace %s.", w.Name)); err != nil {
		return err
	}
	s.roster.Forget(w.ID)
	for _, c := range conversations {
		err = errors.Join(err, s.undo.Forget(c.ID))
	}
	for _, m := range view.Members[1:] {
		err = errors.Join(err, os.RemoveAll(s.roster.Folder(m.ID)))
	}
	if s.current() == w.ID {
		err = errors.Join(err, s.SwitchWorkspace(store.DefaultWorkspace))
	}
	return s.applied(err)
}

// SetInstructions implements [API].
func (s *Service) SetInstructions(text string) error {
	w, err := s.store.Workspace(s.current())
	if err != nil || w.Instructions == text {
		return err
	}
	w.Instructions = text
	return s.applied(s.store.UpdateWorkspace(w, s.setting("You changed the workspace's instructions.")))
}

func access(readOnly bool) string {
	if readOnly {
		return "reading only"
	}
	return "reading and writing"
}

// AddRoot implements [API].
func (s *Service) AddRoot(path string, readOnly bool) error {
	path, err := workspace.Pick(path, s.store.Dir())
	if err != nil {
		return err
	}
	defer s.prepareUndo()
	return s.applied(s.store.AddRoot(s.current(), store.Root{Path: path, ReadOnly: readOnly}, s.setting("You added the folder %s, for %s.", path, access(readOnly))))
}

// SetRootReadOnly implements [API].
func (s *Service) SetRootReadOnly(path string, readOnly bool) error {
	path = s.storedRoot(path)
	defer s.prepareUndo()
	return s.applied(s.store.UpdateRoot(s.current(), store.Root{Path: path, ReadOnly: readOnly}, s.setting("You set the folder %s to %s.", path, access(readOnly))))
}

// RemoveRoot implements [API].
func (s *Service) RemoveRoot(path string) error {
	path = s.storedRoot(path)
	return s.applied(s.store.RemoveRoot(s.current(), path, s.setting("You removed the folder %s.", path)))
}

// storedRoot is the path under which a folder is stored, however it was spelt, and also if it has gone.
func (s *Service) storedRoot(path string) string {
	absolute, _ := filepath.Abs(path)
	if view, err := s.view(); err == nil && slices.ContainsFunc(view.Roots, func(r store.Root) bool { return r.Path == absolute }) {
		return absolute
	}
	picked, _ := workspace.Pick(path, s.store.Dir())
	return cmp.Or(picked, absolute, path)
}
