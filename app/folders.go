package app

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/roster"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/policy"
	"assent/store"
)

// FoldersAPI manages a workspace's roots.
type FoldersAPI interface {
	AddRoot(path string, readOnly bool) error
	SetRootReadOnly(path string, readOnly bool) error
	RemoveRoot(path string) error
	// StillReached has a sentence for each way into a folder that remains, or would remain, once it is no root.
	StillReached(path string) ([]string, error)
}

type folderService struct{ scope }

// Root is a picked folder.
type Root struct {
	store.Root
	// Missing says that the folder has gone.
	Missing bool `json:"missing,omitempty"`
	// Servers names the servers that have it.
	Servers []string `json:"servers"`
	// Preparing counts the files so far, while undo takes its first snapshot.
	Preparing int `json:"preparing,omitempty"`
}

func accessWords(readOnly bool) string {
	if readOnly {
		return "reading only"
	}
	return "reading and writing"
}

// AddRoot implements [FoldersAPI].
func (s folderService) AddRoot(path string, readOnly bool) error {
	path, err := workspace.Pick(path, s.store.Dir())
	if err != nil {
		return err
	}
	defer s.prepareUndo()
	record := s.settingRecord("You added the folder %s, for %s.", path, accessWords(readOnly))
	return s.applyConfig(s.store.AddRoot(s.workspace, store.Root{Path: path, ReadOnly: readOnly}, record))
}

// SetRootReadOnly implements [FoldersAPI].
func (s folderService) SetRootReadOnly(path string, readOnly bool) error {
	path = s.storedRoot(path)
	defer s.prepareUndo()
	record := s.settingRecord("You set the folder %s to %s.", path, accessWords(readOnly))
	return s.applyConfig(s.store.UpdateRoot(s.workspace, store.Root{Path: path, ReadOnly: readOnly}, record))
}

// RemoveRoot implements [FoldersAPI].
func (s folderService) RemoveRoot(path string) error {
	path = s.storedRoot(path)
	if err := s.applyConfig(s.store.RemoveRoot(s.workspace, path, s.settingRecord("You removed the folder %s.", path))); err != nil {
		return err
	}
	return document.Forget(s.store.Dir(), path)
}

// StillReached implements [FoldersAPI].
func (s folderService) StillReached(path string) ([]string, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	path, sentences := s.storedRoot(path), []string{}
	unreadable := setup.RuleSet.Unreadable("", time.Now())
	blocked := slices.ContainsFunc(unreadable, func(folder string) bool { return policy.Covers(folder, path) })
	for _, other := range setup.OtherWaysIn(path) {
		if !blocked || other.Unconfined() {
			sentences = append(sentences, otherWaySentence(other, path))
		}
	}
	return sentences, nil
}

func otherWaySentence(other roster.OtherWayIn, folder string) string {
	who, can := "The server "+other.Name, "read and change"
	if other.BuiltIn {
		who = "Assent itself"
	}
	if other.Through.ReadOnly {
		can = "read"
	}
	switch {
	case other.Unconfined():
		return who + " is not confined, so it can still reach any of your files."
	case other.Through.Path == folder:
		return fmt.Sprintf("%s can still %s it, because its review gave it this folder too.", who, can)
	case policy.Within(folder, other.Through.Path):
		return fmt.Sprintf("%s can still %s it, because it has %s.", who, can, other.Through.Path)
	}
	return fmt.Sprintf("%s can still %s a part of it: %s.", who, can, other.Through.Path)
}

// storedRoot is the path under which a folder is stored, however it was spelt, and also if it has gone.
func (s folderService) storedRoot(path string) string {
	absolute, _ := filepath.Abs(path)
	if setup, err := s.syncSetup(); err == nil && slices.ContainsFunc(setup.Roots, func(r store.Root) bool { return r.Path == absolute }) {
		return absolute
	}
	picked, _ := workspace.Pick(path, s.store.Dir())
	return cmp.Or(picked, absolute, path)
}

func (s folderService) rootRow(setup *roster.Setup, root store.Root) Root {
	row := Root{Root: root, Missing: workspace.Present(root) != nil}
	for _, m := range setup.Members {
		if m.Active() && slices.ContainsFunc(m.Space.Roots(), func(given store.Root) bool {
			return policy.Within(given.Path, root.Path) || policy.Within(root.Path, given.Path)
		}) {
			row.Servers = append(row.Servers, m.Name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	row.Preparing = s.preparing[root.Path]
	return row
}
