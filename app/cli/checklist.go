package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/inbox"
	"assent/mcphost/workspace/undo"
	"assent/policy"
)

// checklist is a change set as numbered lines that the user can tick.
type checklist struct {
	// folder holds all the changes, which are named from there.
	folder string
	lines  []*checkLine
}

// checkLine is one change, or several that are shown and ticked as one.
type checkLine struct {
	fold    fold
	changes []undo.Change
	ticked  bool
}

// fold is what the changes of one line share: a group, a deleted folder, or the two ends of their moves.
type fold struct {
	group, deleted, from, to string
	skipped                  bool
}

func needsALook(c undo.Change) bool { return c.Flag != "" || c.Conflict != "" }

func emptied(c undo.Change) bool {
	return c.Before > 0 && c.After == 0 && c.Kind != undo.Deleted && c.Link == "" && !c.Folder
}

// rank puts what needs a closer look first, then what is lost, and groups last.
func rank(c undo.Change) int {
	return slices.Index([]bool{needsALook(c), c.Group == "" && (c.Kind == undo.Deleted || emptied(c)), c.Group == "", true}, true)
}

// pathNamesChange reports whether a path that the user gave selects a change: the change is at or under that path, or moves from it.
func pathNamesChange(path string, c undo.Change) bool {
	return policy.Within(c.Path, path) || c.From == path
}

// newChecklist ticks all but what needs a closer look, and what skip names.
func newChecklist(changes []undo.Change, skip []string) checklist {
	list := checklist{folder: commonFolder(changes)}
	deleted, listed := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		deleted[c.Path] = deleted[c.Path] || c.Kind == undo.Deleted && c.Folder && !needsALook(c)
	}
	for _, c := range undo.Files(changes) {
		listed[c.Path] = true
	}
	folded := map[fold]*checkLine{}
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b undo.Change) int { return rank(a) - rank(b) }) {
		if !listed[c.Path] && !needsALook(c) {
			continue // Such a folder comes and goes with what it holds.
		}
		skipped := slices.ContainsFunc(skip, func(path string) bool { return pathNamesChange(path, c) })
		key := foldOf(c, deleted)
		alone := key == fold{}
		key.skipped = skipped && (c.Group == "" || c.GroupKind == undo.Litter) // Any other group only goes whole.
		if alone || folded[key] == nil {
			folded[key] = &checkLine{fold: key, ticked: !needsALook(c)}
			list.lines = append(list.lines, folded[key])
		}
		line := folded[key]
		line.changes, line.ticked = append(line.changes, c), line.ticked && !skipped
	}
	return list
}

func foldOf(c undo.Change, deleted map[string]bool) (key fold) {
	switch {
	case needsALook(c):
	case c.Group != "":
		key.group = c.Group
	case c.Kind == undo.Deleted:
		for dir := filepath.Dir(c.Path); deleted[dir]; dir = filepath.Dir(dir) {
			key.deleted = dir
		}
	case c.Kind == undo.Moved && !c.Edited && !c.Folder && filepath.Base(c.From) == filepath.Base(c.Path):
		key.from, key.to = filepath.Dir(c.From), filepath.Dir(c.Path)
	}
	return key
}

func commonFolder(changes []undo.Change) string {
	folder := filepath.Dir(changes[0].Path)
	for _, c := range changes {
		for _, path := range []string{c.Path, cmp.Or(c.From, c.Path), cmp.Or(c.Group, c.Path)} {
			for !policy.Within(filepath.Dir(path), folder) && folder != filepath.Dir(folder) {
				folder = filepath.Dir(folder)
			}
		}
	}
	return folder
}

// name spells a path from the list's folder. A folder's name ends in a separator.
func (l checklist) name(path string, folder bool) string {
	if short, err := filepath.Rel(l.folder, path); err == nil {
		path = short
	}
	return path + textIf(folder, string(filepath.Separator))
}

var groupWords = map[undo.GroupKind]string{undo.Git: "git's records", undo.Litter: "build files", undo.Database: "a database"}

func (l checklist) describeLine(line *checkLine) string {
	first, files := line.changes[0], undo.Counted(undo.Count(line.changes), "file")
	switch key := line.fold; {
	case len(line.changes) == 1:
		return l.describe(first)
	case key.group != "":
		kind := first.Kind
		if slices.ContainsFunc(line.changes, func(c undo.Change) bool { return c.Kind != first.Kind }) {
			kind = undo.Changed
		}
		return fmt.Sprintf("%s %s in %s (%s)", verb(kind), files,
			l.name(key.group, first.GroupKind != undo.Database), groupWords[first.GroupKind])
	case key.deleted != "":
		return fmt.Sprintf("%s %s in %s", verb(undo.Deleted), files, l.name(key.deleted, true))
	default:
		return fmt.Sprintf("%s %s from %s to %s", verb(undo.Moved), files, l.name(key.from, true), l.name(key.to, true))
	}
}

func verb(kind undo.Kind) string {
	if kind == undo.Deleted {
		return "DELETED"
	}
	return fmt.Sprintf("%-7s", kind)
}

func (l checklist) describe(c undo.Change) string {
	text := verb(c.Kind) + " " + textIf(c.From != "", l.name(c.From, c.Folder)+" to ") + l.name(c.Path, c.Folder)
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(emptied(c), "NOW EMPTY")
	note(c.Edited, "changed too")
	note(c.Permissions != "", "permissions "+c.Permissions)
	note(c.Items > 0, "with "+undo.Counted(c.Items, "item"))
	note(c.Link != "", "a link to "+c.Link)
	return text + textIf(notes != nil, " ("+strings.Join(notes, ", ")+")")
}

func (l checklist) ticked() (changes []undo.Change) {
	for _, line := range l.lines {
		if line.ticked {
			changes = append(changes, line.changes...)
		}
	}
	return changes
}

// answer applies the ticked lines. A change with a conflict is not named, so that it stays staged.
func (l checklist) answer(offer string) inbox.Answer {
	answer := inbox.Answer{Choice: inbox.Approve, Offer: offer}
	for _, line := range l.lines {
		for _, change := range line.changes {
			switch path := string([]rune(change.Path)); { // The inbox keeps a path as JSON spells it.
			case change.Conflict != "":
			case !line.ticked:
				answer.Skip = append(answer.Skip, path)
			case change.Flag != "":
				answer.Include = append(answer.Include, path)
			}
		}
	}
	return answer
}
