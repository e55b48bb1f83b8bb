package undo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
	"assent/store"
)

// quickEntries is the size up to which a whole root is always looked at afresh.
const quickEntries = 20_000

func writable(roots []store.Root) (paths []string) {
	for _, root := range roots {
		if !root.ReadOnly {
			paths = append(paths, root.Path)
		}
	}
	return paths
}

// outermost returns the paths that no other holds, sorted.
func outermost(paths []string) (outer []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !slices.ContainsFunc(outer, func(dir string) bool { return policy.Within(path, dir) }) {
			outer = append(outer, path)
		}
	}
	return outer
}

// watchedPaths lists the roots to watch, and says so if there is none.
func (s Scope) watchedPaths() (spots []watchedPath, gap string) {
	for _, root := range outermost(writable(s.Roots)) {
		spots = append(spots, watchedPath{root, root})
	}
	if len(spots) == 0 {
		gap = "This call has no folder that it may change, so there is nothing that undo could watch."
	}
	return spots, gap
}

func notYet(root string, head summary) string {
	if head.Gap != "" {
		return head.Gap
	}
	return fmt.Sprintf("The first snapshot of %q is not finished yet.", root)
}

func cannotScan(path string, err error) string {
	if errors.Is(err, errTooMany) {
		return fmt.Sprintf("%q holds more than %d files, too many to keep copies of.", path, limits.UndoEntries)
	}
	return fmt.Sprintf("%q cannot be read (%v), so no copy of it can be kept.", path, err)
}

const noRoom = "Undo's storage has no room for a copy of these files. Clean it up in Settings."

// gap returns a sentence about the first thing in s that undo could not restore, or "". With assumeRoom, files that have not been copied
// yet count as restorable. Pipes and sockets are ignored, since they have no content.
func (s *snapshot) gap(assumeRoom bool) (gap string) {
	s.walk(func(dir string, n *node) {
		if gap != "" || n.Restorable || !n.IsFile() && !n.IsDir() && !n.IsLink() {
			return
		}
		path := filepath.Join(dir, n.name)
		switch {
		case tooLarge(path, n.State) != "":
			gap = tooLarge(path, n.State)
		case !n.IsFile() || !readable(watchedPath{s.root, path}):
			gap = fmt.Sprintf("%q cannot be read, so no copy of it can be kept.", path)
		case !assumeRoom:
			gap = noRoom
		}
	})
	return gap
}

func readable(at watchedPath) bool {
	file, _, err := disk.Open(at.root, at.path)
	return err == nil && file.Close() == nil
}

func coverage(gap string) Coverage { return Coverage{Covered: gap == "", Why: gap} }

// Covers says whether a call with this scope could be undone, were it to run
// now. It stores nothing and waits for nobody. For a very large root it goes by
// the last snapshot, so [Recording.Coverage] has the last word.
func (k *Keeper) Covers(scope Scope) Coverage {
	k.tidy()
	spots, gap := scope.watchedPaths()
	var needed int64
	for i := 0; i < len(spots) && gap == ""; i++ {
		var bytes int64
		bytes, gap = k.estimateRoom(spots[i])
		needed += bytes
	}
	if gap == "" && k.ledger().room(rootShare) < max(needed, 1) {
		gap = noRoom
	}
	return coverage(gap)
}

// estimateRoom returns how many bytes a copy of a watched path would take, or the reason why it cannot be copied.
func (k *Keeper) estimateRoom(at watchedPath) (bytes int64, gap string) {
	head := k.summary(at.root)
	if !head.Complete {
		return 0, notYet(at.root, head)
	}
	if head.Entries > quickEntries {
		return 0, head.Gap
	}
	snap, err := k.scan(context.Background(), at, readIndex(k.indexPath(at.root)))
	if err != nil {
		return 0, cannotScan(at.path, err)
	}
	return roomFor(snap.pending()), snap.gap(true)
}

// Recording is a call in progress. It holds the locks on the call's roots until it ends.
type Recording struct {
	// Coverage is the truth about this call. Where the user was promised undo
	// and it is not covered after all, end the recording and do not send the call.
	Coverage Coverage
	// Unfinished is for the caller to set where the server gave no answer, and so may still be at
	// work. A call whose context has ended counts as unfinished anyway.
	Unfinished bool

	keeper  *Keeper
	scope   Scope
	stopped func() error
	before  []*snapshot
	open    map[string]*openCall
	release func()
}

// Begin locks each root that the call may write to, and stores a copy of what is there. A call that undo does not cover still takes
// the locks, and as much as possible is recorded. After a nil error the caller must call [Recording.End].
func (k *Keeper) Begin(ctx context.Context, scope Scope) (*Recording, error) {
	release, err := k.lockAndRecover(ctx, outermost(writable(scope.Roots)))
	if err != nil {
		return nil, err
	}
	r := &Recording{keeper: k, scope: scope, stopped: ctx.Err, open: map[string]*openCall{}, release: release}
	spots, gap := scope.watchedPaths()
	for _, at := range spots {
		if why := r.capture(ctx, at); gap == "" {
			gap = why
		}
	}
	if ctx.Err() != nil {
		for _, snap := range r.before {
			if snap.wire != nil {
				snap.wire.Close()
			}
		}
		for _, open := range r.open {
			_ = open.close()
		}
		release()
		return nil, context.Cause(ctx)
	}
	r.Coverage = coverage(gap)
	return r, nil
}

// capture stores a copy of what is at a watched path, and returns a sentence about anything that it could not copy.
func (r *Recording) capture(ctx context.Context, at watchedPath) (gap string) {
	k := r.keeper
	head, scan := k.summary(at.root), k.scan
	if !head.Complete {
		return notYet(at.root, head)
	}
	if head.Entries > quickEntries {
		scan = k.scanAndWatch
	}
	old := readIndex(k.indexPath(at.root))
	snap, err := scan(ctx, at, old)
	if err != nil {
		return cannotScan(at.path, err)
	}
	files := snap.pending()
	err = k.storeFiles(ctx, files, rootShare, nil)
	if err == nil && ctx.Err() == nil {
		if old, err = k.refreshIndex(snap, old, files); err == nil {
			r.open[at.root], err = k.openCall(r.scope, snap, old)
		}
	}
	r.before = append(r.before, snap)
	if err != nil {
		return storageProblem(err).Error()
	}
	return snap.gap(false)
}

// End records what changed since Begin, releases the roots, and returns the changes without
// their diffs. Call it once, whatever became of the call.
func (r *Recording) End() ([]Change, error) {
	k := r.keeper
	defer k.tidy()
	defer r.release()
	var deltas []Delta
	var errs []error
	afters := map[string]*snapshot{}
	for _, before := range r.before {
		after, err := k.rescan(before)
		if err != nil {
			errs = append(errs, errors.New(cannotScan(before.path, err)))
			continue
		}
		errs = append(errs, k.storeFiles(context.Background(), filesToStore(before, after), fullShare, nil))
		deltas = append(deltas, withDatabases(compare(nil, filepath.Dir(before.path), &before.top, &after.top), after)...)
		afters[before.root] = after
	}
	if len(deltas) > 0 {
		rec := k.newRecord(r.scope)
		rec.Deltas = deltas
		errs = append(errs, k.saveRecord(rec))
	}
	for root, open := range r.open {
		if after := afters[root]; open != nil && after != nil && (r.Unfinished || r.stopped() != nil) {
			errs = append(errs, open.leave(after))
		} else {
			errs = append(errs, open.close())
		}
	}
	changes := listChanges(newSteps(deltas), listing{})
	if err := errors.Join(errs...); err != nil {
		return changes, storageProblem(err)
	}
	return changes, nil
}

// filesToStore lists the files of after to keep, less those that found no room
// before the call and have not changed since.
func filesToStore(before, after *snapshot) []pending {
	left := map[watchedPath]disk.Stamp{}
	for _, file := range before.pending() {
		left[file.watchedPath] = file.Stamp
	}
	return slices.DeleteFunc(after.pending(), func(file pending) bool { return left[file.watchedPath] == file.Stamp })
}
