package undo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// listing says how [listChanges] describes steps. The zero listing has every change, and no diffs.
type listing struct {
	only func(*step) bool
	// fold counts what a moved folder carries instead of listing it.
	fold bool
	diff func(before, after State, name string) string
}

// listChanges describes steps to the user, a move as one change.
func listChanges(steps []*step, how listing) []Change {
	changes := []Change{}
	carriers := map[*step]int{}
	for _, s := range steps {
		if how.only != nil && !how.only(s) {
			continue
		}
		// Whatever left by a move is listed where it arrives.
		stays := s.before.Exists && s.to == nil
		if stays && (!s.after.Exists || s.from != nil) {
			changes = append(changes, s.change(Deleted, s, State{}, how))
		}
		i, parentListed := carriers[s.parent]
		switch {
		case s.from != nil && how.fold && parentListed && s.movesWithParent() &&
			(s.conflict == "" || s.parent.conflict != "") && !s.relativeLink():
			carriers[s] = i
			changes[i].Items++
		case s.from != nil:
			carriers[s] = len(changes)
			changes = append(changes, s.change(Moved, s.from, s.after, how))
		case !s.after.Exists || stays && s.before.Same(s.after) && s.conflict == "":
		case stays:
			changes = append(changes, s.change(Changed, s, s.after, how))
		default:
			changes = append(changes, s.change(Created, &step{done: true}, s.after, how))
		}
	}
	return changes
}

// relativeLink reports whether the step brings a link that may lead elsewhere once its folder has moved.
func (s *step) relativeLink() bool {
	return s.after.IsLink() && !filepath.IsAbs(string(s.after.Link)) && !filepath.IsLocal(string(s.after.Link)) && s.group.kind != Litter
}

// change describes how what stood at source becomes after, at the step's path.
func (s *step) change(kind Kind, source *step, after State, how listing) Change {
	before := source.before
	shown := cmp.Or(after, before)
	c := Change{
		Path: s.path, Kind: kind, Folder: shown.IsDir(), Link: string(shown.Link), Calls: s.calls,
		Group: s.group.path, GroupKind: s.group.kind, Conflict: cmp.Or(source.conflict, s.conflict),
	}
	if before.IsFile() {
		c.Before = before.Stamp.Size
	}
	if after.IsFile() {
		c.After = after.Stamp.Size
	}
	if was, now := before.Mode.Perm(), after.Mode.Perm(); before.Exists && after.Exists && was != now &&
		before.Mode.Type() == after.Mode.Type() {
		c.Permissions = was.String()[1:] + " to " + now.String()[1:]
	}
	if kind == Moved {
		c.From, c.Edited = source.path, !s.renamed && !before.matches(after)
		// What is moved into litter must not be folded away with it.
		if source.group.kind != s.group.kind {
			c.Group, c.GroupKind = "", ""
		}
	}
	c.Undone = c.Conflict == "" && s.done && source.done
	if how.diff != nil && (kind != Moved || c.Edited) {
		c.Diff = how.diff(before, after, filepath.Base(s.path))
	}
	return c
}

// Files leaves out of changes the folders that are there only for what they hold.
func Files(changes []Change) []Change {
	holders := map[string]bool{}
	for _, c := range changes {
		holders[filepath.Dir(c.Path)], holders[filepath.Dir(c.From)] = true, true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		return c.Folder && c.Kind != Changed && c.Items == 0 && holders[c.Path]
	})
}

// Count is the number of files that changes are about. A move counts once, and a folder only if it is empty.
func Count(changes []Change) (n int) {
	for _, c := range Files(changes) {
		n += max(c.Items, 1)
	}
	return n
}

// Counted writes a number with its noun.
func Counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
