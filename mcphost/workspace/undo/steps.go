package undo

import (
	"maps"
	"path/filepath"
	"slices"
)

// step is the change of one path from one state to another, with what a plan has decided about it.
type step struct {
	path          string
	before, after State
	// between are the other states that may stand for before, where several calls changed the path.
	between []State
	// broken says that something else changed the path between two of the calls, or while it was staged.
	broken bool
	calls  []string
	// content is the file that holds after's bytes, where the storage does not.
	content string
	// gist is the [IndexDigest] of before, where that is a git index of which there is no copy.
	gist Hash

	parent *step
	kids   []*step
	// from and to join the two ends of a move. A step can be the end of one move and the start of another.
	from, to *step
	// origin is the path that a record names for from.
	origin string
	// renamed says that what arrives is the very file or folder that leaves from.
	renamed bool

	root  string
	group group
	now   State
	// done says that the path is as wanted already.
	done     bool
	skipped  bool
	conflict string
	// adopted says that the present file itself is to go into the storage.
	adopted bool
	// apart says that the step's group can do without it.
	apart bool
	// beside says that the wanted version could be put next to the present one.
	beside bool
	// missing are the folders above the path that have gone since.
	missing []string
}

// newSteps joins the deltas of each path, over batches in the order that they were made, and finds the moves. Parents come first.
func newSteps(batches ...[]Delta) []*step {
	byPath := map[string]*step{}
	for _, deltas := range batches {
		join(byPath, deltas)
	}
	needed := map[string]bool{}
	for _, s := range byPath {
		if s.origin != "" && s.origin != s.path && !s.after.IsDir() {
			needed[s.path], needed[s.origin] = true, true
		}
		if db, ok := databaseOf(s.path); ok && byPath[db] != nil {
			needed[db], needed[s.path] = true, true
		}
	}
	maps.DeleteFunc(byPath, func(path string, s *step) bool { return !needed[path] && s.before.Same(s.after) })
	steps := make([]*step, 0, len(byPath))
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		s := byPath[path]
		if s.parent = byPath[filepath.Dir(path)]; s.parent != nil {
			s.parent.kids = append(s.parent.kids, s)
		}
		steps = append(steps, s)
	}
	for _, s := range steps {
		if from := byPath[s.origin]; from != nil && from != s && from.to == nil && from.before.Exists &&
			(!s.after.IsDir() || from.loses() && s.gains()) {
			pair(from, s, s.after.IsDir() || from.before.identical(s.after))
		}
	}
	pairFiles(steps)
	pairFolders(steps, byPath)
	return steps
}

func join(byPath map[string]*step, deltas []Delta) {
	origins := make([]string, len(deltas))
	for i, d := range deltas {
		if origins[i] = string(d.From); byPath[origins[i]] != nil {
			origins[i] = byPath[origins[i]].origin
		}
	}
	for i, d := range deltas {
		s := byPath[string(d.Path)]
		if s == nil {
			byPath[string(d.Path)] = &step{path: string(d.Path), before: d.Before, after: d.After, origin: origins[i], calls: d.Calls}
			continue
		}
		// An undo between two calls leads back to a state that is already known.
		known := d.Before.matches(s.after) || d.Before.matches(s.before) || slices.ContainsFunc(s.between, d.Before.matches)
		s.broken, s.between = s.broken || !known, append(s.between, s.after)
		// A file is copied only when it is replaced or deleted, which may be some calls after it was moved.
		if first := byPath[s.origin]; first != nil && !first.before.Restorable && first.before.matches(d.Before) {
			first.before.Hash, first.before.Restorable = d.Before.Hash, d.Before.Restorable
		}
		s.after, s.origin, s.calls = d.After, origins[i], slices.Concat(s.calls, d.Calls)
	}
}

// loses and gains report whether the path stops, or starts, being a folder.
func (s *step) loses() bool { return s.before.IsDir() && !s.after.IsDir() }
func (s *step) gains() bool { return s.after.IsDir() && !s.before.IsDir() }

func pair(from, to *step, renamed bool) { from.to, to.from, to.renamed = to, from, renamed }

// reverseSteps turns steps round, so that they lead from what was made to what was there before.
func reverseSteps(steps []*step) {
	renamed := make([]bool, len(steps))
	for i, s := range steps {
		renamed[i] = s.to != nil && s.to.renamed
	}
	for i, s := range steps {
		s.before, s.after, s.from, s.to, s.renamed = s.after, s.before, s.to, s.from, renamed[i]
	}
}

// moveKey is something that the two ends of a move have in common.
type moveKey struct {
	hash           Hash
	link           Text
	size, modified int64
	inode          uint64
}

// moveKeys returns, surest first, what shows a file to be the same one: a
// rename keeps its inode and time, and a copy followed by a deletion its content.
func moveKeys(s State) []moveKey {
	if !s.Exists || s.IsDir() {
		return nil
	}
	all := []moveKey{{size: s.Stamp.Size, modified: s.Stamp.Modified, inode: s.Stamp.Inode}}
	if s.Restorable && s.Stamp.Size > 0 {
		all = append(all, moveKey{hash: s.Hash, link: s.Link})
	}
	return all
}

// pairFiles finds the moves that no record names. A file that was put aside for a new one of its name
// reads better as a change, so it is a move only where no copy could bring it back.
func pairFiles(steps []*step) {
	for rank := range 2 {
		gone := map[moveKey][]*step{}
		for _, s := range steps {
			if keys := moveKeys(s.before); s.to == nil && rank < len(keys) && (!s.after.Exists || !s.before.Restorable) {
				gone[keys[rank]] = append(gone[keys[rank]], s)
			}
		}
		for _, s := range steps {
			keys := moveKeys(s.after)
			if s.before.Exists && s.after.Restorable || s.from != nil || rank >= len(keys) || len(gone[keys[rank]]) == 0 {
				continue
			}
			from := gone[keys[rank]][0]
			gone[keys[rank]] = gone[keys[rank]][1:]
			// A deleted file's inode may go to a new one within the same tick.
			if renamed := from.before.identical(s.after); from != s && (renamed || rank > 0) {
				pair(from, s, renamed)
			}
		}
	}
}

// pairFolders finds the folders that moved whole: all that one held is in a new one, under the same names.
func pairFolders(steps []*step, byPath map[string]*step) {
	tried := map[*step]bool{}
	var whole func(from, to *step) bool
	whole = func(from, to *step) bool {
		if from == nil || to == nil || !from.loses() || !to.gains() || from.to != nil || to.from != nil {
			return from != nil && to != nil && from.to == to && (to.renamed || to.origin != "")
		}
		for _, kid := range from.kids {
			if kid.before.Exists && !whole(kid, byPath[filepath.Join(to.path, filepath.Base(kid.path))]) {
				return false
			}
		}
		pair(from, to, true)
		return true
	}
	for _, s := range slices.Backward(steps) {
		if s.from != nil && filepath.Base(s.path) == filepath.Base(s.from.path) && !tried[s.from.parent] {
			tried[s.from.parent] = true
			whole(s.from.parent, s.parent)
		}
	}
}

// movesWithParent reports whether the step's file or folder only goes along with the folder that holds it.
func (s *step) movesWithParent() bool {
	return s.renamed && s.parent != nil && s.parent.from != nil && s.parent.from == s.from.parent &&
		filepath.Base(s.path) == filepath.Base(s.from.path)
}
