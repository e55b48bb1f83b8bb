package undo

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Changes lists what a call, a turn or an undo changed, with diffs and with the
// conflicts that undoing it within roots would meet now. It is empty where
// nothing is recorded.
func (k *Keeper) Changes(target Target, roots []store.Root) ([]Change, error) {
	rec, err := k.load(target)
	if err != nil {
		return nil, err
	}
	p := k.newPlan(rec.Deltas, Options{Roots: roots})
	p.settle()
	// One budget for all the diffs bounds the list, however much a call changed.
	budget := int64(2 * limits.DiffBytes)
	return listChanges(p.steps, func(s *step) string {
		before, hadText := k.content(s.before, &budget)
		after, hasText := k.content(s.after, &budget)
		if !hadText || !hasText {
			return ""
		}
		return document.Diff(filepath.Base(s.path), before, after)
	}), nil
}

// content returns a state's bytes for a diff, if they are known and the budget allows.
func (k *Keeper) content(s state, budget *int64) ([]byte, bool) {
	if !s.isFile() {
		return nil, !s.Exists
	}
	if !s.Kept || s.Stamp.Size > min(*budget, limits.DiffBytes) {
		return nil, false
	}
	*budget -= s.Stamp.Size
	data, err := os.ReadFile(k.objectPath(s.Hash))
	return data, err == nil
}

// Undo takes back what a call, a turn or an earlier undo changed. What has
// changed since is left alone and listed as a conflict, which is not an error.
func (k *Keeper) Undo(ctx context.Context, target Target, opts Options) (Result, error) {
	rec, err := k.load(target)
	if err != nil {
		return Result{}, err
	}
	if len(rec.Deltas) == 0 {
		return Result{}, problem.New("Check the id in History.",
			"Nothing is recorded for that id: it changed no file, or its copies were cleaned up.")
	}
	roots := slices.DeleteFunc(outermost(writable(opts.Roots)), func(root string) bool {
		return !slices.ContainsFunc(rec.Deltas, func(d delta) bool { return policy.Within(string(d.Path), root) })
	})
	release, err := k.takeTurn(ctx, roots)
	if err != nil {
		return Result{}, err
	}
	defer k.tidy()
	defer release()
	p := k.newPlan(rec.Deltas, opts)
	if err := p.keepReplaced(ctx); err != nil {
		return Result{}, err
	}
	p.settle()
	undo := record{Call: "undo-" + rand.Text(), Conversation: rec.Conversation, Deltas: p.deltas()}
	for _, root := range roots {
		undo.Roots = append(undo.Roots, rawText(root))
	}
	if opts.KeepBoth {
		undo.Deltas = append(undo.Deltas, p.copies()...)
	}
	return p.carryOut(undo)
}

// keepReplaced stores each file that undo would replace, and holds back those that it cannot.
func (p *plan) keepReplaced(ctx context.Context) error {
	var files []pending
	for _, s := range p.steps {
		if s.due() && s.now.isFile() && !p.keeper.holds(s.now) {
			files = append(files, pending{spot{s.root, s.path}, &node{state: state{Stamp: s.now.Stamp}}})
		}
	}
	if err := p.keeper.keep(ctx, files, fullShare, nil); err != nil {
		return storageProblem(err)
	}
	for _, file := range files {
		if s := p.byPath[file.path]; !p.keeper.holds(s.now) {
			s.refuse("Undo's storage has no room for a copy of %q, so it stays as it is.", s.path)
			s.beside = true
		}
	}
	return context.Cause(ctx)
}

// carryOut journals an undo, applies it, and says how it went.
func (p *plan) carryOut(undo record) (Result, error) {
	result := Result{Restored: []string{}}
	var err error
	if len(undo.Deltas) > 0 {
		var journal string
		if journal, err = p.keeper.saveRecord(journalDir, undo); err != nil {
			return Result{}, storageProblem(err)
		}
		var failed map[rawText]error
		failed, err = p.keeper.finish(journal, undo)
		for _, d := range undo.Deltas {
			switch s, cause := p.byPath[string(d.Path)], failed[d.Path]; {
			case cause == nil:
				result.ID, result.Restored = undo.Call, append(result.Restored, string(d.Path))
			case s == nil: // A folder on the way: what it was to hold fails too.
			case errors.Is(cause, errChanged):
				s.refuse(changedSince, s.path)
				s.skipped = false
			default:
				s.refuse("%q could not be put back (%v).", s.path, cause)
				s.skipped = false
			}
		}
	}
	result.Conflicts = p.conflicts()
	return result, err
}

// finish applies a journalled undo, and files what it did as a record.
func (k *Keeper) finish(journal string, undo record) (failed map[rawText]error, err error) {
	failed = k.apply(undo)
	undo.Deltas = slices.DeleteFunc(slices.Clone(undo.Deltas), func(d delta) bool { return failed[d.Path] != nil })
	if len(undo.Deltas) > 0 {
		_, err = k.saveRecord(recordsDir, undo)
	}
	if err == nil {
		err = os.Remove(journal)
	}
	if err != nil {
		return failed, storageProblem(err)
	}
	return failed, nil
}

// Recover finishes each undo that a process began and did not live to end. It
// spares what has changed since. With none, it costs one look at a folder.
func (k *Keeper) Recover(ctx context.Context) error {
	journals, err := k.find(journalDir, "")
	for _, journal := range journals {
		err = errors.Join(err, k.resume(ctx, journal))
	}
	return err
}

func (k *Keeper) resume(ctx context.Context, journal string) error {
	undo, err := readRecord(journal)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return errors.Join(err, os.Remove(journal))
	}
	var roots []string
	for _, root := range undo.Roots {
		roots = append(roots, string(root))
	}
	if slices.ContainsFunc(roots, func(root string) bool { return workspace.Present(store.Root{Path: root}) != nil }) {
		return nil // The journal waits for a drive that is not connected.
	}
	release, err := k.takeTurn(ctx, roots)
	if err != nil {
		return err
	}
	defer release()
	// An undo that was still alive held these roots, and has finished by now.
	if _, err := os.Stat(journal); err == nil {
		_, err = k.finish(journal, undo)
		return err
	}
	return nil
}
