package undo

import (
	"maps"
	"path/filepath"
	"slices"
)

// step is one path's change over one or more calls, and what undo makes of it.
type step struct {
	path          string
	before, after state
	// between are the states that earlier calls left, where several changed the path.
	between []state
	// broken says that something else changed the path between two of the calls.
	broken bool
	// from and to join the two ends of a move.
	from, to *step

	root     string
	now      state
	skipped  bool
	conflict string
	// beside says that the earlier version could be put next to the present one.
	beside bool
	// missing are the folders above the path that have gone since.
	missing []string
}

// newSteps joins the deltas of each path and finds the moves. Parents come first.
func newSteps(deltas []delta) []*step {
	byPath := map[string]*step{}
	for _, d := range deltas {
		s := byPath[string(d.Path)]
		if s == nil {
			byPath[string(d.Path)] = &step{path: string(d.Path), before: d.Before, after: d.After}
			continue
		}
		// An undo between two calls leads back to a state that is already known.
		s.broken = s.broken || !s.leftBy(d.Before) && !s.before.same(d.Before)
		s.between, s.after = append(s.between, s.after), d.After
	}
	maps.DeleteFunc(byPath, func(_ string, s *step) bool { return s.before.same(s.after) })
	var steps []*step
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		steps = append(steps, byPath[path])
	}
	pairMoves(steps, byPath)
	return steps
}

// leftBy reports whether one of the calls left the path in this state.
func (s *step) leftBy(now state) bool {
	return now.same(s.after) || slices.ContainsFunc(s.between, now.same)
}

// likeness is something that the two ends of a move have in common.
type likeness struct {
	hash           hash
	link           rawText
	size, modified int64
	inode          uint64
}

// likenesses returns, surest first, what shows a file to be the same one: a
// rename keeps its inode and time, and a copy followed by a deletion its content.
func likenesses(s state) []likeness {
	if s.isDir() {
		return nil
	}
	all := []likeness{{size: s.Stamp.Size, modified: s.Stamp.Modified, inode: s.Stamp.Inode}}
	if s.Kept && s.Stamp.Size > 0 {
		all = append(all, likeness{hash: s.Hash, link: s.Link})
	}
	return all
}

func pairMoves(steps []*step, byPath map[string]*step) {
	for rank := range 2 {
		gone := map[likeness][]*step{}
		for _, s := range steps {
			if keys := likenesses(s.before); !s.after.Exists && s.to == nil && rank < len(keys) {
				gone[keys[rank]] = append(gone[keys[rank]], s)
			}
		}
		for _, s := range steps {
			keys := likenesses(s.after)
			if s.before.Exists || s.from != nil || rank >= len(keys) || len(gone[keys[rank]]) == 0 {
				continue
			}
			from := gone[keys[rank]][0]
			gone[keys[rank]] = gone[keys[rank]][1:]
			// A deleted file's inode may go to a new one within the same tick.
			if !from.before.Kept || !s.after.Kept || from.before.Hash == s.after.Hash && from.before.Link == s.after.Link {
				pair(from, s, byPath)
			}
		}
	}
}

// pair joins the ends of a move, and of the folders that moved with it.
func pair(from, to *step, byPath map[string]*step) {
	from.to, to.from = to, from
	if filepath.Base(from.path) != filepath.Base(to.path) {
		return
	}
	from, to = byPath[filepath.Dir(from.path)], byPath[filepath.Dir(to.path)]
	if from != nil && from.to == nil && from.before.isDir() && !from.after.Exists &&
		to != nil && to.from == nil && to.after.isDir() && !to.before.Exists {
		pair(from, to, byPath)
	}
}

// listChanges describes steps to the user, a move as one change. Diff may be nil.
func listChanges(steps []*step, diff func(*step) string) []Change {
	changes := []Change{}
	for _, s := range steps {
		if s.to != nil {
			continue
		}
		change := Change{Path: s.path, Kind: Changed, Folder: s.after.isDir(), Conflict: s.conflict}
		switch {
		case s.from != nil:
			change.Kind, change.From = Moved, s.from.path
			if s.from.conflict != "" {
				change.Conflict = s.from.conflict
			}
		case !s.before.Exists:
			change.Kind = Created
		case !s.after.Exists:
			change.Kind, change.Folder = Deleted, s.before.isDir()
		}
		change.Undone = change.Conflict == "" && s.root != "" && s.now.same(s.before) && (s.from == nil || s.from.now.same(s.from.before))
		if diff != nil && s.from == nil {
			change.Diff = diff(s)
		}
		changes = append(changes, change)
	}
	return changes
}
