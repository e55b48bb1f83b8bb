// Package stage holds each conversation's change set: file changes that are not real yet.
//
// [Set.Edit] and [Set.Run] add to a set, and [Set.Space] shows the roots as they
// would be after it. [Set.Review] gives its net effect, and [Set.Apply] makes that
// real through package undo, whose conflict check, journal and record it shares.
//
// A set is a folder with a log of what each changed path was and is to be, and the
// new contents. It outlives its process, and any number of processes may share it.
package stage

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
)

// Store has the change sets of one data folder. It is safe for concurrent use.
type Store struct {
	dir    string
	keeper *undo.Keeper

	mu sync.Mutex
	// read has what was last read of each log, so that only the lines after that are.
	read map[string]*snapshot
}

// New returns the store in a data folder. It touches no file.
func New(data string, keeper *undo.Keeper) *Store {
	return &Store{dir: filepath.Join(data, "stage"), keeper: keeper, read: map[string]*snapshot{}}
}

// Set is one conversation's change set. It is safe for concurrent use.
type Set struct {
	store        *Store
	conversation string
	dir          string
}

// Set returns a conversation's change set, which may be empty.
func (s *Store) Set(conversation string) *Set {
	name := strings.ReplaceAll(url.QueryEscape(conversation), ".", "%2E")
	if name == "" {
		name = "%"
	}
	return &Set{store: s, conversation: conversation, dir: filepath.Join(s.dir, name)}
}

// Conversations lists the conversations that have something staged.
func (s *Store) Conversations() (conversations []string, err error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, storageProblem(err)
	}
	for _, entry := range entries {
		conversation, unnamed := url.QueryUnescape(entry.Name())
		if _, empty := os.Lstat(filepath.Join(s.dir, entry.Name(), logName)); unnamed == nil && empty == nil {
			conversations = append(conversations, conversation)
		}
	}
	return conversations, nil
}

func storageProblem(err error) error {
	return problem.New("Check that the disk has room, and that Assent's data folder can be written to.",
		"The changes that wait for review cannot be stored or read (%w).", err)
}

// Space returns the roots as they would be after the set's changes.
func (s *Set) Space(space workspace.Space) (workspace.Space, error) {
	snap, err := s.current()
	if err != nil || len(snap.entries) == 0 {
		return space, err
	}
	return space.Under(overlay{snap.table, s}), nil
}

// Pending reports whether anything may be staged. It reads nothing.
func (s *Set) Pending() bool {
	_, err := os.Lstat(s.logPath())
	return !errors.Is(err, fs.ErrNotExist)
}

// ChangedSince reports whether the set has been added to, or has gone, since a time. It reads nothing.
func (s *Set) ChangedSince(when time.Time) bool {
	info, err := os.Lstat(s.logPath())
	return err != nil || info.ModTime().After(when)
}

// Touches reports whether any of the folders holds, or lies in, a path that the set changes.
func (s *Set) Touches(folders []string) (bool, error) {
	snap, err := s.current()
	if err != nil {
		return false, err
	}
	for path := range snap.entries {
		if slices.ContainsFunc(folders, func(folder string) bool { return policy.Within(path, folder) || policy.Within(folder, path) }) {
			return true, nil
		}
	}
	return false, nil
}

// Discard drops all of the set.
func (s *Set) Discard(ctx context.Context) error {
	if _, err := os.Lstat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	release, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	return s.remove()
}

// DiscardPaths drops the changes at and under paths, with those that cannot stand without them.
func (s *Set) DiscardPaths(ctx context.Context, space workspace.Space, paths []string) error {
	return s.change(ctx, func(snap *snapshot) error {
		staged := s.staged(snap.table)
		// A flagged change can go by itself, as it can be left out by itself.
		var choice undo.Choice
		for _, path := range snap.resolveNames(paths) {
			if e := snap.entries[path]; e != nil && !e.After.IsDir() && !e.Before.IsDir() && runsInGit(path) {
				choice.Apart = append(choice.Apart, path)
			} else {
				choice.Skip = append(choice.Skip, path)
			}
		}
		tied, err := s.store.keeper.Tied(staged, space.Roots(), choice)
		if err != nil {
			return err
		}
		return s.save(snap, dropping(tied))
	})
}

// lock keeps other changes to the set out, from every process.
func (s *Set) lock(ctx context.Context) (release func(), err error) {
	return s.store.keeper.Lock(ctx, "stage "+s.conversation)
}

// change runs act on the set as it stands, with nobody else changing it. An empty set leaves no folder.
func (s *Set) change(ctx context.Context, act func(*snapshot) error) error {
	release, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	snap, err := s.load()
	if err == nil && snap.applying != nil {
		snap, err = s.conclude(ctx, snap)
	}
	if err != nil {
		return err
	}
	err = act(snap)
	if _, empty := os.Lstat(s.logPath()); errors.Is(empty, fs.ErrNotExist) {
		_ = s.remove() // What stays is no part of any set, and goes the next time.
	}
	return err
}

// current returns the set as it stands. It waits only while the set is being applied.
func (s *Set) current() (*snapshot, error) {
	snap, err := s.load()
	if err != nil || snap.applying == nil {
		return snap, err
	}
	err = s.change(context.Background(), func(settled *snapshot) error {
		snap = settled
		return nil
	})
	return snap, err
}

// remove deletes the set's folder. The log goes first, so that a kill leaves no set that names a missing file.
func (s *Set) remove() error {
	err := os.RemoveAll(s.logPath())
	if err == nil {
		err = disk.RemoveAll(s.dir)
	}
	if err != nil {
		return storageProblem(err)
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	delete(s.store.read, s.dir)
	return nil
}

func (s *Set) contentPath(name string) string { return filepath.Join(s.dir, "content", name) }

// staged returns the entries as undo takes them, sorted by path.
func (s *Set) staged(t *table) []undo.Staged {
	staged := make([]undo.Staged, 0, len(t.entries))
	for _, e := range t.entries {
		d := undo.Staged{Delta: e.Delta, Stale: e.Stale, Gist: e.Gist}
		if e.Content != "" {
			d.Content = s.contentPath(e.Content)
		}
		staged = append(staged, d)
	}
	slices.SortFunc(staged, func(a, b undo.Staged) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return staged
}
