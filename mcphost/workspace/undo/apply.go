package undo

import (
	"cmp"
	"context"
	"slices"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Staged is a delta that is not real yet.
type Staged struct {
	Delta
	// Content is the file that holds After's bytes. A file without one is moved here from From.
	Content string
	// Stale says that the path changed while the delta was being made, so that Before cannot be trusted.
	Stale bool
	// Gist is the [IndexDigest] of Before, where that is a git index.
	Gist Hash
}

// ApplyPreview is what applying staged deltas would do now.
type ApplyPreview struct {
	// Changes does not list what a moved folder carries, nor what is as wanted already.
	Changes  []Change
	Coverage Coverage
}

// Choice says what to leave out of an [ApplyPreview]. A folder stands for all that it holds.
type Choice struct {
	Skip []string
	// Apart is skipped too, but does not take the rest of its group with it.
	Apart []string
}

// Applied is what [Keeper.Apply] did.
type Applied struct{ Changes, Left []Change }

func (k *Keeper) planStaged(staged []Staged, roots []store.Root) *plan {
	deltas := make([]Delta, len(staged))
	for i, d := range staged {
		deltas[i] = d.Delta
	}
	p := k.newPlan(newSteps(deltas), roots)
	p.staged = true
	for _, d := range staged {
		if s := p.byPath[string(d.Path)]; s != nil {
			s.content, s.gist, s.broken, s.renamed = d.Content, d.Gist, d.Stale, s.renamed && d.Content == ""
		}
	}
	return p
}

func (p *plan) outlook() ApplyPreview {
	p.examine()
	p.settle()
	p.holdOpenFiles()
	return ApplyPreview{p.list(func(*step) bool { return true }), coverage(p.checkRoomForCopies())}
}

func (p *plan) list(only func(*step) bool) []Change {
	return listChanges(p.steps, listing{fold: true, only: func(s *step) bool { return (!s.done || s.from != nil && !s.from.done) && only(s) }})
}

// PreviewApply says what applying staged deltas within roots would do. It changes nothing and waits for nobody.
func (k *Keeper) PreviewApply(staged []Staged, roots []store.Root) ApplyPreview {
	k.tidy()
	p := k.planStaged(staged, roots)
	defer p.close()
	return p.outlook()
}

// Tied returns the staged paths that cannot stay if those at and under paths go: the other ends
// of their moves, the rest of their repository or database, and the folders that depend on them.
func (k *Keeper) Tied(staged []Staged, roots []store.Root, choice Choice) ([]string, error) {
	p := k.planStaged(staged, roots)
	defer p.close()
	for _, s := range p.steps {
		// What has become of the real files does not matter here.
		if p.locate(s); s.root != "" {
			s.group = p.groupOf(s)
		}
		s.now, s.conflict = s.before, ""
	}
	p.assumed = true
	if err := p.choose(choice); err != nil {
		return nil, err
	}
	return p.paths(func(s *step) bool { return s.skipped }), nil
}

func (p *plan) choose(choice Choice) error {
	for _, path := range choice.Apart {
		if s := p.byPath[path]; s != nil {
			s.apart = true
		}
	}
	if err := p.skip(slices.Concat(choice.Skip, choice.Apart)); err != nil {
		return err
	}
	p.settle()
	p.dropEmptyFolders()
	return nil
}

func (p *plan) paths(only func(*step) bool) (paths []string) {
	for _, s := range p.steps {
		if only(s) {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// Applier is the stage's part in [Keeper.Apply]. An error from either method ends it with nothing changed.
type Applier interface {
	// Choose sees the outlook once no other call can change it.
	Choose(ApplyPreview) (Choice, error)
	// Leaving is told, just before anything changes, the paths that will still be staged afterwards.
	Leaving(paths []string) error
}

// Apply makes staged deltas real, all that are chosen or none, and records them as the scope's call.
func (k *Keeper) Apply(ctx context.Context, scope Scope, staged []Staged, applier Applier) (Applied, error) {
	p := k.planStaged(staged, scope.Roots)
	defer p.close()
	roots := touchedRoots(scope.Roots, p.steps)
	release, err := k.lockAndRecover(ctx, roots)
	if err != nil {
		return Applied{}, err
	}
	defer k.tidy()
	defer release()
	outlook := p.outlook()
	choice, err := applier.Choose(outlook)
	if err == nil {
		err = p.choose(choice)
	}
	if err != nil {
		return Applied{}, err
	}
	lost, err := p.storeDiscarded(ctx)
	if err != nil {
		return Applied{}, err
	}
	if len(lost) > 0 && outlook.Coverage.Covered {
		return Applied{}, problem.New("Check that it can be read and that the disk has room, or leave it out.",
			"Nothing was changed, because no copy of %q could be kept for undo.", lost[0].path)
	}
	if err := applier.Leaving(p.paths((*step).held)); err != nil {
		return Applied{}, err
	}
	if slices.ContainsFunc(p.steps, (*step).due) {
		p.storeForDiffs()
		rec := k.newRecord(scope)
		rec.Roots = texts(roots)
		if err := p.commit(ctx, rec); err != nil {
			return Applied{}, err
		}
	}
	return p.applied(), nil
}

func (p *plan) applied() Applied {
	// A folder whose old place has to stay was made anew, not moved.
	for _, s := range p.steps {
		if s.from != nil && s.from.held() && !s.held() {
			s.from.to, s.from, s.renamed = nil, nil, false
		}
	}
	return Applied{Changes: p.list(func(s *step) bool { return !s.held() }), Left: p.list((*step).held)}
}

// storeForDiffs stores as much of the new content as [Keeper.Changes] would show, and what undo
// compares by meaning. Failing only costs a diff, or makes for a conflict.
func (p *plan) storeForDiffs() {
	var files []pending
	var steps []*step
	budget := int64(limits.DiffBytes)
	for _, s := range p.steps {
		shown := s.group.kind == "" && s.after.Stamp.Size <= budget && len(files) < syncedOneByOne
		if s.due() && s.content != "" && (shown || IsGitIndex(s.path) || s.group.kind == Database) {
			budget -= s.after.Stamp.Size
			files, steps = append(files, pending{watchedPath: watchedPath{s.content, s.content}, node: &node{State: s.after}, as: s.path}),
				append(steps, s)
		}
	}
	_ = p.keeper.storeFiles(context.Background(), slices.Clone(files), diffShare, nil)
	for i, s := range steps {
		s.after.Restorable = files[i].Restorable
	}
}

// RecoverCall finishes or rolls back any change that a killed process began for a call, and reports whether the changes were made.
func (k *Keeper) RecoverCall(ctx context.Context, call string) (bool, error) {
	part := Target{Call: call}.part()
	if journals, _ := k.find(journalDir, part); len(journals) > 0 {
		err := k.Recover(ctx)
		if journals, _ = k.find(journalDir, part); len(journals) > 0 {
			return false, cmp.Or(err, error(problem.New("Reconnect its drive, and try again.",
				"These changes were being applied to a folder that cannot be reached now.")))
		}
	}
	records, err := k.find(recordsDir, part)
	return len(records) > 0, err
}
