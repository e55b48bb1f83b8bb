package stage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace/undo"
)

// tense is the ending that a verb takes in a sentence.
type tense string

const (
	present tense = "s"
	past    tense = "d"
)

// tally counts the changes of one kind.
type tally struct{ files, folders int }

// sentence sums changes up, as in "Moves 150 files into 13 folders, changes 2, deletes 1."
func sentence(changes []undo.Change, when tense) string {
	tallies := map[undo.Kind]tally{}
	destinations, repositories := map[string]bool{}, map[string]bool{}
	litter, litterKind, renames := 0, undo.Kind(""), true
	for _, c := range undo.Files(changes) {
		t := tallies[c.Kind]
		switch {
		case c.Flag == flagHistory:
			continue
		case c.GroupKind == undo.Litter:
			if litter++; litter == 1 {
				litterKind = c.Kind
			} else if litterKind != c.Kind {
				litterKind = undo.Changed
			}
			continue
		case c.GroupKind == undo.Git:
			repositories[c.Group] = true
			continue
		case c.Folder:
			t.folders++
		default:
			t.files++
		}
		if tallies[c.Kind] = t; c.Kind == undo.Moved {
			destinations[filepath.Dir(c.Path)] = true
			renames = renames && filepath.Dir(c.From) == filepath.Dir(c.Path)
		}
	}
	var parts []string
	ofFiles := false
	for _, kind := range []undo.Kind{undo.Moved, undo.Created, undo.Changed, undo.Deleted} {
		t := tallies[kind]
		if t == (tally{}) {
			continue
		}
		verb, things := strings.TrimSuffix(string(kind), "d"), t.phrase(ofFiles)
		if kind == undo.Moved && renames {
			verb = "rename"
		} else if kind == undo.Moved {
			things += " into " + undo.Counted(len(destinations), "folder")
		}
		parts, ofFiles = append(parts, verb+string(when)+" "+things), t.folders == 0
	}
	if n := len(repositories); slices.ContainsFunc(changes, func(c undo.Change) bool { return c.Flag == flagHistory }) {
		parts = append(parts, "delete"+string(when)+" git history")
	} else if n == 1 {
		parts = append(parts, "update"+string(when)+" git's records")
	} else if n > 1 {
		parts = append(parts, fmt.Sprintf("update%s git's records in %d repositories", when, n))
	}
	if litter > 0 {
		parts = append(parts, strings.TrimSuffix(string(litterKind), "d")+string(when)+" "+undo.Counted(litter, "build file"))
	}
	if len(parts) == 0 {
		parts = []string{"change" + string(when) + " nothing"}
	}
	text := strings.Join(parts, ", ")
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// phrase leaves the noun out where the words before have made it clear that files are meant.
func (t tally) phrase(ofFiles bool) string {
	if ofFiles && t.folders == 0 {
		return fmt.Sprint(t.files)
	}
	return strings.Join(slices.DeleteFunc([]string{undo.Counted(t.files, "file"), undo.Counted(t.folders, "folder")},
		func(counted string) bool { return strings.HasPrefix(counted, "0 ") }), " and ")
}
