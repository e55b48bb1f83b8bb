package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// UndoingAPI shows and takes back changes to files.
type UndoingAPI interface {
	// Changes lists what a call, a turn or an undo changed, by its id.
	Changes(id string) ([]undo.Change, error)
	Undo(ctx context.Context, request UndoRequest) (undo.Result, error)
	UndoUsage() (undo.Usage, error)
	CleanUpUndo() error
}

type undoService struct{ scope }

// UndoRequest says what to undo.
type UndoRequest struct {
	// ID is a call's, a turn's or an undo's.
	ID string `json:"id"`
	// Skip holds the paths that the user unticked.
	Skip []string `json:"skip,omitempty"`
	// KeepBoth restores a file that changed since under another name.
	KeepBoth bool `json:"keepBoth,omitempty"`
}

// progressEvery bounds how often a snapshot's progress redraws the page.
const progressEvery = 250 * time.Millisecond

// undoableFolders returns every folder in which a workspace's changes may be undone, and those of
// them that other servers can change, which therefore need a snapshot.
func (s *Service) undoableFolders(workspace string) (all, shared []store.Root, err error) {
	setup, err := s.roster.Sync(workspace)
	if err != nil {
		return nil, nil, err
	}
	all = slices.Clone(setup.Roots)
	for _, m := range setup.Members {
		if !m.BuiltIn && m.Reviewed {
			all, shared = append(all, m.Entry.Reach.Extra...), append(shared, setup.Watched(m)...)
		}
	}
	return all, shared, nil
}

// prepareUndo takes the first snapshots in the background. Where it fails, dialogs say that undo does not cover the call.
func (s scope) prepareUndo() {
	if !s.options.Window {
		return
	}
	s.background(func() {
		_, roots, err := s.undoableFolders(s.workspace)
		if err != nil || len(roots) == 0 {
			return
		}
		var shown time.Time
		_ = s.undo.Prepare(s.life, roots, func(p undo.Progress) {
			s.mu.Lock()
			s.preparing[p.Root] = p.Done
			due := time.Since(shown) > progressEvery
			if due {
				shown = time.Now()
			}
			s.mu.Unlock()
			if due {
				s.changedOnly(PartOverview)
			}
		})
		s.mu.Lock()
		clear(s.preparing)
		s.mu.Unlock()
		s.changedOnly(PartOverview)
	})
}

// undoTarget finds what an id names: a call or an undo, which has a record, or else a turn.
func (s undoService) undoTarget(id string) (undo.Target, store.Record, []store.Root, error) {
	target := undo.Target{Call: id}
	record, err := s.store.Get(id)
	if errors.Is(err, store.ErrNotFound) {
		target, record = undo.Target{Turn: id}, store.Record{Workspace: s.workspace, Summary: "the changes of a turn."}
	} else if err != nil {
		return target, record, nil, err
	}
	target.Conversation = record.Conversation
	roots, _, err := s.undoableFolders(record.Workspace)
	return target, record, roots, err
}

// Changes implements [UndoingAPI].
func (s undoService) Changes(id string) ([]undo.Change, error) {
	target, _, roots, err := s.undoTarget(id)
	if err != nil {
		return nil, err
	}
	return s.undo.Changes(target, roots)
}

// Undo implements [UndoingAPI].
func (s undoService) Undo(ctx context.Context, request UndoRequest) (undo.Result, error) {
	ctx, done, err := s.begin(ctx, taskName{kind: otherWork})
	if err != nil {
		return undo.Result{}, err
	}
	defer done()
	target, of, roots, err := s.undoTarget(request.ID)
	if err != nil {
		return undo.Result{}, err
	}
	if err := s.refuseStaged(of); err != nil {
		return undo.Result{}, err
	}
	result, err := s.undo.Undo(ctx, target, undo.Options{
		Roots: roots, Skip: request.Skip, KeepBoth: request.KeepBoth, Stop: func(paths []string) { s.stopServers(of.Workspace, paths) },
	})
	if result.ID == "" {
		return result, err
	}
	summary := "You undid: " + of.Summary
	if of.Kind == store.KindUndo {
		summary = "You took back an earlier undo, " + of.ID + "."
	}
	_, unrecorded := s.store.Append(store.Record{
		ID: result.ID, Kind: store.KindUndo, Workspace: of.Workspace, Conversation: of.Conversation, Summary: summary,
		Outcome: store.Outcome{Result: result.Sentence},
	}, nil)
	return result, errors.Join(err, unrecorded)
}

// refuseStaged refuses a call whose changes all still wait for review, so that nobody takes them for gone.
func (s undoService) refuseStaged(call store.Record) error {
	set := s.roster.BuiltIn().Stages.Set(call.Conversation)
	if call.Conversation == "" || !set.Pending() {
		return nil
	}
	setup, err := s.roster.Sync(call.Workspace)
	if err != nil {
		return err
	}
	review, err := set.Review(setup.Members[0].Space)
	if err != nil || !slices.ContainsFunc(review.Changes, func(c undo.Change) bool { return slices.Contains(c.Calls, call.ID) }) {
		return err
	}
	if applied, err := s.undo.Changes(undo.Target{Call: call.ID, Conversation: call.Conversation}, nil); err != nil || len(applied) > 0 {
		return err
	}
	return problem.New("Untick or discard them in the review, in the Inbox.",
		"This call's changes still wait for review, so no file has changed yet.")
}

// UndoUsage implements [UndoingAPI].
func (s undoService) UndoUsage() (undo.Usage, error) { return s.undo.Usage(), nil }

// CleanUpUndo implements [UndoingAPI].
func (s undoService) CleanUpUndo() error {
	inUse, err := s.snapshotRoots()
	if err != nil {
		return err
	}
	if _, err := s.store.Append(s.settingRecord("You cleaned up undo's storage. Earlier changes can no longer be undone."), nil); err != nil {
		return err
	}
	return s.applyConfig(s.undo.CleanUp(s.life, inUse))
}

// snapshotRoots returns the roots, of every workspace, that need a snapshot.
func (s *Service) snapshotRoots() (roots []store.Root, err error) {
	workspaces, err := s.store.Workspaces()
	for _, w := range workspaces {
		_, shared, err := s.undoableFolders(w.ID)
		if err != nil {
			return nil, err
		}
		roots = append(roots, shared...)
	}
	return roots, err
}

// releaseSnapshots drops the copies of folders that no server can change any more.
func (s *Service) releaseSnapshots() error {
	inUse, err := s.snapshotRoots()
	if err != nil {
		return err
	}
	return s.undo.Retain(inUse)
}

// stopServers ends a workspace's servers that can change any of the paths. Each starts again at its next call.
func (s *Service) stopServers(workspace string, paths []string) {
	setup, err := s.roster.Sync(workspace)
	if err != nil {
		return // Undo then leaves alone whatever is still open.
	}
	for _, m := range setup.Members {
		reaches := func(root store.Root) bool {
			return slices.ContainsFunc(paths, func(path string) bool { return policy.Within(path, root.Path) || policy.Within(root.Path, path) })
		}
		if !m.BuiltIn && slices.ContainsFunc(setup.Watched(m), reaches) {
			s.roster.Stop(m)
		}
	}
}
