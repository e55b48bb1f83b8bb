package undo

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy/problem"
)

// skip leaves out the steps at and under paths, with the other ends of their moves. It refuses a path that names none.
func (p *plan) skip(paths []string) error {
	found := make(map[string]bool, len(paths))
	for _, path := range paths {
		found[path] = false
	}
	var named []*step
	for i := 0; i < len(p.steps) && len(paths) > 0; i++ {
		for dir := p.steps[i].path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, ok := found[dir]; ok {
				found[dir], named = true, append(named, p.steps[i])
			}
		}
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return !found[path] }); i >= 0 {
		return problem.New("Name a path from the list of changes.", "Nothing was changed, because %q is not among these changes.", paths[i])
	}
	for _, s := range named {
		s.skipped = true
		for _, end := range []*step{s.from, s.to} {
			if end != nil {
				end.skipped = true
			}
		}
	}
	return nil
}

// follow holds s back for the same reason as other.
func (s *step) follow(other *step) {
	if s.skipped = other.skipped; !s.skipped {
		s.conflict = other.conflict
	}
}

// settle holds back the steps that depend on one that will not be taken, until none does.
func (p *plan) settle() {
	for again := true; again; {
		again = false
		broken := map[group]*step{}
		for _, s := range p.steps {
			if s.group.indivisible() && s.held() && !s.apart && !s.done && broken[s.group] == nil {
				broken[s.group] = s
			}
		}
		check := func(s *step) {
			for _, rule := range [...]func(*plan, *step){(*plan).checkMove, (*plan).checkContent, (*plan).checkEmptied, (*plan).checkParents} {
				if s.due() {
					rule(p, s)
					again = again || !s.due()
				}
			}
		}
		// Chains of moves run either way.
		for _, s := range p.steps {
			check(s)
		}
		for _, s := range slices.Backward(p.steps) {
			if cause := broken[s.group]; cause != nil && s.due() {
				s.follow(cause)
				again = true
			}
			check(s)
		}
	}
}

// checkMove keeps the two ends of a move together. A conflict never splits a folder in two, though the
// user may. Where a moved file has changed since, undo can bring back a copy.
func (p *plan) checkMove(s *step) {
	switch {
	case s.to != nil && s.to.held():
		s.follow(s.to)
	case s.parent != nil && s.parent.from != nil && s.parent.conflict != "" && s.after.Exists:
		s.follow(s.parent)
	case s.from == nil || !s.from.held() || s.after.IsDir() && s.from.skipped:
	case s.from.skipped || p.staged || s.after.IsDir() || !p.available(s):
		s.follow(s.from)
	}
}

// available reports whether what a step wants can be made without renaming.
func (p *plan) available(s *step) bool {
	return s.after.IsDir() || s.after.IsLink() || s.content != "" || s.after.IsFile() && p.keeper.holds(s.after)
}

func (p *plan) checkContent(s *step) {
	switch {
	case !s.after.Exists || s.renames() || p.available(s) && (s.after.Restorable || !s.after.IsDir() || s.now.IsDir()):
	case s.renamed && !s.from.now.Exists:
		s.refuse("%q is no longer there.", s.from.path)
	default:
		s.refuse("No copy of %q was kept.", s.path)
	}
	if !p.staged && s.discards() && !s.now.IsFile() && !s.now.Restorable {
		s.refuse("No copy of %q can be kept, so it stays as it is.", s.path)
	}
}

// checkEmptied leaves a folder in which something will stay.
func (p *plan) checkEmptied(s *step) {
	if !s.now.IsDir() || s.after.IsDir() {
		return
	}
	name, skipped := p.unknownNames[s], false
	for _, kid := range s.kids {
		switch {
		case name != "" || kid.due() || kid.root != "" && !kid.now.Exists:
		case kid.skipped && (p.staged || !s.after.Exists):
			skipped = true
		default:
			name = filepath.Base(kid.path)
		}
	}
	if s.skipped = skipped && name == ""; name != "" {
		s.refuse("The folder %q holds %q, so it stays.", s.path, name)
		s.beside = true
	}
}

// checkParents holds back what would have to be put through a file or a link. For an undo,
// folders that have been removed since are noted, to be made again.
func (p *plan) checkParents(s *step) {
	if !s.after.Exists || s.now.Exists {
		return
	}
	s.missing = nil
	for dir := filepath.Dir(s.path); dir != s.root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		parent, now := p.byPath[dir], p.folder(dir).state
		if parent != nil {
			now = parent.now
		} else if p.assumed {
			return
		}
		switch due := parent != nil && parent.due(); {
		case due && parent.after.IsDir() || !due && now.IsDir():
			return
		case p.staged && parent != nil && parent.held():
			s.follow(parent)
			return
		case p.staged || due || now.Exists:
			s.refuse("%q has no place to go, because %q is no longer a folder.", s.path, dir)
			return
		}
		s.missing = append(s.missing, dir)
	}
}

// makeMissing adds a step for each folder that has to be made again.
func (p *plan) makeMissing() {
	for _, s := range slices.Clone(p.steps) {
		for _, dir := range slices.Backward(s.missing) {
			made := p.byPath[dir]
			switch {
			case !s.due() || made != nil && made.due():
			case made == nil:
				p.add(&step{path: dir, root: s.root, after: State{Exists: true, Restorable: true, Mode: fs.ModeDir | 0o700}})
			default:
				made.after, made.skipped, made.done, made.conflict = State{Exists: true, Restorable: true, Mode: fs.ModeDir | 0o700}, false, false, ""
				made.renamed = false
			}
		}
	}
}

// dropEmptyFolders leaves out the new folders that were to hold only what is left out.
func (p *plan) dropEmptyFolders() {
	for _, s := range slices.Backward(p.steps) {
		needed := func(kid *step) bool { return !kid.held() }
		if s.due() && !s.before.Exists && s.from == nil && len(s.kids) > 0 && !slices.ContainsFunc(s.kids, needed) {
			s.skipped = true
		}
	}
}

// putBeside adds a step for each earlier version that can stand beside a conflicting
// one, and counts those conflicts as settled. It returns the new paths.
func (p *plan) putBeside() (paths []string) {
	for _, s := range slices.Clone(p.steps) {
		if s.skipped || !s.beside || !s.after.Exists || s.after.IsDir() || s.group.kind == Git || !p.available(s) {
			continue
		}
		if path, ok := p.freeName(s); ok {
			p.add(&step{path: path, root: s.root, after: s.after, content: s.content})
			for _, other := range p.steps {
				other.skipped = other.skipped || other.conflict == s.conflict && other.group == s.group && s.group.kind == Database
			}
			if s.from != nil && s.from.conflict == s.conflict {
				s.from.skipped = true
			}
			s.skipped, paths = true, append(paths, path)
		}
	}
	return paths
}

func (p *plan) freeName(s *step) (string, bool) {
	if parent := p.byPath[filepath.Dir(s.path)]; !p.folder(filepath.Dir(s.path)).state.IsDir() || parent != nil && parent.leaves() {
		return "", false
	}
	for n := 1; ; n++ {
		path := besideName(s.path, n)
		now, _, err := p.stateAt(s.root, path)
		if err != nil || !now.Exists && p.byPath[path] == nil {
			return path, err == nil
		}
	}
}

// besideName is the nth name for another version of path.
func besideName(path string, n int) string {
	label := "restored"
	if n > 1 {
		label = fmt.Sprint(label, " ", n)
	}
	ext := filepath.Ext(strings.TrimLeft(filepath.Base(path), "."))
	return fmt.Sprintf("%s (%s)%s", strings.TrimSuffix(path, ext), label, ext)
}
