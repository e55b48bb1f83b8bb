package undo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Changes lists what a call, a turn or an undo changed, with diffs and with the
// conflicts that undoing it within roots would meet now. It is empty where
// nothing is recorded.
func (k *Keeper) Changes(target Target, roots []store.Root) ([]Change, error) {
	if err := k.catchUp(context.Background(), target.part()); err != nil {
		return nil, err
	}
	p, h, err := k.planUndo(target, Options{Roots: roots})
	if err != nil {
		return nil, err
	}
	defer p.close()
	// One budget for all the diffs bounds the list, however much a call changed.
	budget := int64(2 * limits.DiffBytes)
	reverseSteps(p.steps)
	return listChanges(p.steps, listing{only: h.includes, diff: func(before, after State, name string) string {
		old, hadText := k.content(before, &budget)
		now, hasText := k.content(after, &budget)
		if !hadText || !hasText {
			return ""
		}
		return document.Diff(name, old, now)
	}}), nil
}

// content returns a state's bytes for a diff, if they are known and the budget allows.
func (k *Keeper) content(s State, budget *int64) ([]byte, bool) {
	if !s.IsFile() {
		return nil, !s.Exists
	}
	if !s.hashed() || s.Stamp.Size > min(*budget, limits.DiffBytes) {
		return nil, false
	}
	*budget -= s.Stamp.Size
	var data bytes.Buffer
	err := k.copyObject(&data, s.Hash)
	return data.Bytes(), err == nil
}

// includes reports whether a step is part of the target.
func (h history) includes(s *step) bool {
	return h.staged == "" || slices.ContainsFunc([]*step{s, s.from, s.to}, func(end *step) bool {
		return end != nil && slices.Contains(end.calls, h.staged)
	})
}

// planUndo returns the settled plan that takes a target back. The caller closes it.
func (k *Keeper) planUndo(target Target, opts Options) (*plan, history, error) {
	h, err := k.load(target)
	if err != nil {
		return nil, h, err
	}
	reverseSteps(h.steps)
	p := k.newPlan(h.steps, opts.Roots)
	for _, s := range p.steps {
		s.skipped = !h.includes(s)
	}
	if err := p.skip(p.stepPaths(opts.Skip)); err != nil && len(p.steps) > 0 {
		return nil, h, err
	}
	p.examine()
	p.settle()
	return p, h, nil
}

// stepPaths returns paths as the steps have them, where they were given through a link.
func (p *plan) stepPaths(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		for _, resolve := range []func(string) (workspace.Place, error){p.space.ResolveEntry, p.space.Resolve} {
			if p.byPath[paths[i]] != nil {
				break
			}
			if place, err := resolve(path); err == nil {
				paths[i] = place.Path
			}
		}
	}
	return paths
}

// touchedRoots returns the outermost writable roots in which any of the steps lie.
func touchedRoots(roots []store.Root, steps []*step) []string {
	return slices.DeleteFunc(outermost(writable(roots)), func(root string) bool {
		return !slices.ContainsFunc(steps, func(s *step) bool { return policy.Within(s.path, root) })
	})
}

// Undo takes back what a call, a turn or an earlier undo changed. What has changed since is
// left alone and listed as a conflict, which is not an error. After an error nothing has changed.
func (k *Keeper) Undo(ctx context.Context, target Target, opts Options) (Result, error) {
	if opts.Stop == nil {
		opts.Stop = func([]string) {}
	}
	// Locking all the roots would wait for calls that have nothing to do with this one.
	roots, err := k.rootsOf(target, opts)
	if err != nil {
		return Result{}, err
	}
	release, err := k.lockAndRecover(ctx, roots)
	if err != nil {
		return Result{}, err
	}
	defer k.tidy()
	defer release()
	p, h, err := k.planUndo(target, opts)
	if err != nil {
		return Result{}, err
	}
	if used := p.usedFiles(); len(used) > 0 {
		p.close()
		opts.Stop(used) // A server may write as it ends, so the files are looked at again.
		if p, h, err = k.planUndo(target, opts); err != nil {
			return Result{}, err
		}
		p.holdOpenFiles()
	}
	defer p.close()
	if len(p.steps) == 0 {
		return Result{}, problem.New("Check the id in History.",
			"Nothing is recorded for that id: it changed no file, or its copies were cleaned up.")
	}
	return p.undo(ctx, record{Call: "undo-" + rand.Text(), Conversation: h.conversation, Roots: texts(roots)}, opts.KeepBoth)
}

// rootsOf returns the roots that a target changed, and stops its servers if they may still be at work.
func (k *Keeper) rootsOf(target Target, opts Options) ([]string, error) {
	open, err := k.openCalls(target.part())
	if err != nil {
		return nil, err
	}
	var unfinished []string
	for _, call := range open {
		unfinished = append(unfinished, call.rec.roots()...)
	}
	if len(unfinished) > 0 {
		opts.Stop(unfinished)
	}
	h, err := k.load(target)
	return outermost(append(touchedRoots(opts.Roots, h.steps), unfinished...)), err
}

// usedFiles lists the files that undo would take from under a program that may have them open.
func (p *plan) usedFiles() (paths []string) {
	for _, s := range p.steps {
		// Looking into an open database proves nothing, so that one is closed first in any case.
		if p.use(s) != disk.Unused || s.group.kind == Database && !s.skipped && !s.done {
			paths = append(paths, s.path)
		}
	}
	return paths
}

func (p *plan) undo(ctx context.Context, rec record, keepBoth bool) (Result, error) {
	// Holding a step back can turn another from a rename into a deletion, which then needs its copy too.
	for again := true; again; {
		lost, err := p.storeDiscarded(ctx)
		if err != nil {
			return Result{}, err
		}
		for _, s := range lost {
			why := cmp.Or(tooLarge(s.path, s.now), "Undo's storage has no room for a copy of it, or it cannot be read.")
			s.refuse("%q stays as it is. %s", s.path, why)
			s.beside = true
		}
		p.settle()
		again = len(lost) > 0
	}
	result := Result{Restored: []string{}}
	recorded := slices.Clone(p.steps)
	p.makeMissing()
	if keepBoth {
		result.Copies = p.putBeside()
	}
	if slices.ContainsFunc(p.steps, (*step).due) {
		if err := p.commit(ctx, rec); err != nil {
			return Result{}, err
		}
		result.ID = rec.Call
	}
	reverseSteps(recorded)
	for _, c := range Files(listChanges(recorded, listing{only: func(s *step) bool { return s.due() || s.from != nil && s.from.due() }})) {
		result.Restored = append(result.Restored, cmp.Or(c.From, c.Path))
	}
	result.Conflicts = slices.DeleteFunc(listChanges(recorded, listing{only: func(s *step) bool { return !s.skipped }}),
		func(c Change) bool { return c.Conflict == "" })
	result.Sentence = result.sentence()
	result.Restored = append(result.Restored, result.Copies...)
	return result, nil
}

func (r Result) sentence() string {
	var parts []string
	if n := len(r.Restored); n > 0 {
		parts = append(parts, "Undid the changes to "+Counted(n, "file")+".")
	}
	if n := len(r.Copies); n > 0 {
		parts = append(parts, "Kept both versions of "+Counted(n, "file")+" that had changed since: the earlier has “(restored)” in its name.")
	}
	if n := Count(r.Conflicts); n > 0 {
		parts = append(parts, "Left "+Counted(n, "file")+" alone because of a conflict.")
	}
	return cmp.Or(strings.Join(parts, " "), "There was nothing to restore.")
}
