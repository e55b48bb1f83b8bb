package stage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/undo"
	"assent/policy/problem"
)

// ErrStale means that a set, or the files under it, changed after its review.
var ErrStale = errors.New("the changes are no longer those that were reviewed")

// Consent is the user's answer to a review. A folder in Skip or Include stands for all that it holds.
type Consent struct {
	Digest string
	Skip   []string
	// Include names the flagged changes that are wanted. Skip overrules it.
	Include []string
	// Call and Turn name the record by which the changes can be undone.
	Call, Turn string
}

// Applied is what became of a set.
type Applied struct {
	// Changes were made. Left were skipped, flagged or in conflict, or depend on one that was; they are still staged.
	Changes, Left []undo.Change
	Sentence      string
}

// Apply makes the reviewed changes real, all that the consent covers or, after an error, none.
func (s *Set) Apply(ctx context.Context, space workspace.Space, consent Consent) (applied Applied, err error) {
	err = s.change(ctx, func(snap *snapshot) error {
		if len(snap.entries) == 0 {
			return stale()
		}
		consent.Skip, consent.Include = snap.resolveNames(consent.Skip), snap.resolveNames(consent.Include)
		a := &applier{set: s, snap: snap, staged: s.staged(snap.table), space: space, consent: consent}
		scope := undo.Scope{Call: consent.Call, Turn: consent.Turn, Conversation: s.conversation, Roots: space.Roots()}
		done, err := s.store.keeper.Apply(ctx, scope, a.staged, a)
		// If this fails, the log still says that the set was being applied, and whoever comes next concludes that.
		if marked, unread := s.load(); unread == nil && marked.applying != nil {
			_, _ = s.conclude(context.WithoutCancel(ctx), marked)
		}
		if err == nil {
			applied = Applied{Changes: a.flagged(done.Changes), Left: a.flagged(done.Left)}
			applied.Sentence = sentence(applied.Changes, past)
		}
		return err
	})
	return applied, err
}

func stale() error {
	return problem.New("Review them again.", "Nothing was changed, because %w.", ErrStale)
}

// applier is a set's part in [undo.Keeper.Apply].
type applier struct {
	set     *Set
	snap    *snapshot
	staged  []undo.Staged
	space   workspace.Space
	consent Consent
	flags   map[string]string
}

func (a *applier) Choose(outlook undo.ApplyPreview) (undo.Choice, error) {
	review := a.set.review(a.space, a.snap.table, a.staged, outlook)
	if review.Digest != a.consent.Digest {
		return undo.Choice{}, stale()
	}
	included, skipped := setOf(a.consent.Include), setOf(a.consent.Skip)
	choice := undo.Choice{Skip: slices.Clone(a.consent.Skip)}
	a.flags = map[string]string{}
	for _, c := range review.Changes {
		if c.Flag == "" {
			continue
		}
		switch a.flags[c.Path] = c.Flag; {
		case !skipped[c.Path] && under(included, c.Path):
		case c.Flag == flagHistory: // It stands for all of its repository.
			choice.Skip = append(choice.Skip, c.Path)
		default:
			choice.Apart = append(choice.Apart, c.Path)
		}
	}
	return choice, nil
}

func (a *applier) Leaving(paths []string) error {
	return a.set.save(a.snap, line{Applying: &applying{Call: a.consent.Call, Left: texts(paths)}})
}

// flagged gives changes the flags that they had in the review.
func (a *applier) flagged(changes []undo.Change) []undo.Change {
	for i := range changes {
		if c := &changes[i]; a.flags[c.Path] != "" {
			c.Flag, c.Group, c.GroupKind = a.flags[c.Path], "", ""
		}
	}
	return changes
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// under reports whether a path, or a folder above it, is in set.
func under(set map[string]bool, path string) bool {
	for ; !set[path] && path != filepath.Dir(path); path = filepath.Dir(path) {
	}
	return set[path]
}

// DryRun runs edit as [Set.Edit] would, and keeps nothing. For the set of no conversation
// it does so as [Store.ApplyAtOnce] would, and says whether the changes could be undone.
func (s *Set) DryRun(ctx context.Context, call Call, edit func(*Draft) error) (undo.Coverage, error) {
	snap, err := s.current()
	if err != nil {
		return undo.Coverage{}, err
	}
	d := s.newDraft(ctx, snap.table, call)
	defer d.cursor.Close()
	d.dryRun, d.asked = true, s.conversation == ""
	if err := edit(d); err != nil || !d.asked {
		return undo.Coverage{}, err
	}
	outlook := s.store.keeper.PreviewApply(s.staged(d.table), call.Space.Roots())
	_, err = allOrNone{}.Choose(outlook)
	return outlook.Coverage, err
}

// ApplyAtOnce stages what edit does, and applies all of it or none. It is for a call
// that belongs to no conversation, and that the user has therefore seen by itself.
func (s *Store) ApplyAtOnce(ctx context.Context, call Call, turn string, edit func(*Draft) error) (Applied, error) {
	s.clearAbandoned()
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return Applied{}, storageProblem(err)
	}
	dir, err := os.MkdirTemp(s.dir, oncePrefix)
	if err != nil {
		return Applied{}, storageProblem(err)
	}
	defer func() { _ = disk.RemoveAll(dir) }()
	set := &Set{store: s, dir: dir}
	d := set.newDraft(ctx, nil, call)
	defer d.cursor.Close()
	d.asked = true
	if err := edit(d); err != nil {
		return Applied{}, err
	}
	done, err := s.keeper.Apply(ctx, undo.Scope{Call: call.ID, Turn: turn, Roots: call.Space.Roots()}, set.staged(d.table), allOrNone{})
	return Applied{Changes: done.Changes, Sentence: sentence(done.Changes, past)}, err
}

// oncePrefix starts the name of the folder of a set that belongs to no conversation.
const oncePrefix = ".once"

// clearAbandoned removes the folders of such sets that a kill has left behind.
func (s *Store) clearAbandoned() {
	dirs, _ := os.ReadDir(s.dir) // What cannot be cleared now can be later.
	for _, dir := range dirs {
		if info, err := dir.Info(); err == nil && dir.Name()[0] == oncePrefix[0] && time.Since(info.ModTime()) > 24*time.Hour {
			_ = disk.RemoveAll(filepath.Join(s.dir, dir.Name()))
		}
	}
}

// allOrNone takes all changes, or none if one has a conflict.
type allOrNone struct{}

func (allOrNone) Choose(outlook undo.ApplyPreview) (undo.Choice, error) {
	if i := slices.IndexFunc(outlook.Changes, func(c undo.Change) bool { return c.Conflict != "" }); i >= 0 {
		return undo.Choice{}, problem.New("Look at it again, and ask for the change anew.",
			"Nothing was changed. %s", outlook.Changes[i].Conflict)
	}
	return undo.Choice{}, nil
}

func (allOrNone) Leaving([]string) error { return nil }
