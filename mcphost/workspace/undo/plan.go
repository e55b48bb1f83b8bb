package undo

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
)

// look returns what stands at a spot, following no link. A file's hash is taken
// but its content is not stored, so here Kept only means that the hash is known.
func look(at spot) (state, error) {
	entry, err := disk.Reach(at.root, at.path)
	if absent(err) {
		return state{}, nil
	}
	if err != nil {
		return state{}, err
	}
	defer entry.Close()
	return lookAt(entry)
}

func lookAt(entry disk.Entry) (state, error) {
	var n node
	if err := inFolder(entry, func(dir disk.Folder) error { return n.describe(dir, entry.Name, nil) }); err != nil && !absent(err) {
		return state{}, err
	}
	n.Kept = n.Kept || n.isDir()
	if !n.isFile() || n.Stamp.Size > limits.UndoFileBytes {
		return n.state, nil
	}
	file, _, err := entry.Open()
	if err != nil {
		return state{}, err
	}
	defer file.Close()
	n.Hash, err = hashOf(file)
	n.Kept = true
	return n.state, err
}

// plan decides, from the files as they are now, which steps can be taken back.
type plan struct {
	keeper *Keeper
	steps  []*step
	byPath map[string]*step
}

func (k *Keeper) newPlan(deltas []delta, opts Options) *plan {
	p := &plan{keeper: k, steps: newSteps(deltas), byPath: map[string]*step{}}
	skip := map[string]bool{}
	for _, path := range opts.Skip {
		skip[path] = true
	}
	for _, s := range p.steps {
		p.byPath[s.path] = s
		for dir := s.path; dir != filepath.Dir(dir) && !s.skipped; dir = filepath.Dir(dir) {
			s.skipped = skip[dir]
		}
	}
	space := workspace.New(opts.Roots, k.data())
	for _, s := range p.steps {
		s.skipped = s.skipped || s.to != nil && s.to.skipped || s.from != nil && s.from.skipped
		p.examine(s, space)
	}
	return p
}

// due reports whether undo will change the step's path.
func (s *step) due() bool { return !s.skipped && s.conflict == "" && !s.now.same(s.before) }

func (s *step) refuse(format string, args ...any) { s.conflict = fmt.Sprintf(format, args...) }

const changedSince = "%q has changed since, so it stays as it is."

// examine looks at one path by itself.
func (p *plan) examine(s *step, space workspace.Space) {
	place, err := space.Locate(s.path)
	if err == nil {
		err = place.Writable()
	}
	if err != nil {
		s.conflict = problem.Of(err).Cause
		return
	}
	s.root = place.Root.Path
	s.now, err = look(spot{s.root, s.path})
	switch {
	case err != nil:
		s.refuse("%q cannot be read (%v).", s.path, err)
	case s.now.same(s.before):
	case s.before.Exists && !s.before.Kept && !s.now.isDir() || s.before.isFile() && !p.keeper.holds(s.before):
		s.refuse("No copy of %q was kept.", s.path)
	case s.broken:
		s.refuse("Something else changed %q between two of these calls, so it stays as it is.", s.path)
		s.beside = true
	case s.now.isDir() && s.after.isDir() && !s.before.isDir():
		// Whether a folder may go depends on what it holds, not on its mode.
	case !s.leftBy(s.now):
		s.refuse(changedSince, s.path)
		s.beside = true
	case s.now.Exists && !s.now.Kept:
		s.refuse("No copy of %q can be kept, so it stays as it is.", s.path)
		s.beside = true
	}
}

func (k *Keeper) holds(s state) bool {
	info, err := os.Lstat(k.objectPath(s.Hash))
	return s.Kept && err == nil && info.Size() == s.Stamp.Size
}

// settle holds back the steps that depend on one that will not be taken, until none does.
func (p *plan) settle() {
	for again := true; again; {
		again = false
		for _, s := range slices.Backward(p.steps) {
			if s.due() {
				p.checkMove(s)
				p.checkEmptied(s)
				p.checkParents(s)
				again = again || !s.due()
			}
		}
	}
}

// checkMove leaves a moved file where it is if it cannot go back.
func (p *plan) checkMove(s *step) {
	if s.from != nil && !s.after.isDir() && s.from.conflict != "" {
		s.conflict = s.from.conflict
	}
}

// checkEmptied leaves a folder in which something will stay.
func (p *plan) checkEmptied(s *step) {
	if !s.now.isDir() || s.before.isDir() {
		return
	}
	infos, err := listFolder(spot{s.root, s.path})
	if err != nil {
		s.refuse("%q cannot be read (%v).", s.path, err)
	}
	for _, info := range infos {
		switch kid := p.byPath[filepath.Join(s.path, info.Name())]; {
		case kid != nil && kid.due():
		case kid != nil && kid.skipped && !s.before.Exists:
			s.skipped = true
		default:
			s.refuse("The folder %q holds %q, so it stays.", s.path, info.Name())
			s.skipped, s.beside = false, true
			return
		}
	}
}

func listFolder(at spot) ([]fs.FileInfo, error) {
	entry, err := disk.Reach(at.root, at.path)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	dir, err := entry.OpenDir()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return disk.List(dir)
}

// checkParents holds back what would have to be restored through a file or a
// link. Folders that have been removed since are noted, to be made again.
func (p *plan) checkParents(s *step) {
	if !s.before.Exists || s.now.Exists {
		return
	}
	s.missing = nil
	for dir := filepath.Dir(s.path); ; dir = filepath.Dir(dir) {
		parent := p.byPath[dir]
		if parent != nil && parent.due() && parent.before.isDir() {
			return
		}
		now, err := look(spot{s.root, dir})
		if err == nil && now.isDir() {
			return
		}
		if err != nil || now.Exists || dir == s.root || parent != nil && parent.due() {
			s.refuse("%q cannot go back, because %q is no longer a folder.", s.path, dir)
			return
		}
		s.missing = append(s.missing, dir)
	}
}

// deltas returns what undo will do.
func (p *plan) deltas() (deltas []delta) {
	made := map[string]bool{}
	for _, s := range p.steps {
		if !s.due() {
			continue
		}
		for _, dir := range s.missing {
			if !made[dir] {
				deltas = append(deltas, delta{Path: rawText(dir), After: state{Exists: true, Kept: true, Mode: fs.ModeDir | 0o700}})
			}
			made[dir] = true
		}
		deltas = append(deltas, delta{Path: rawText(s.path), Before: s.now, After: s.before})
	}
	return deltas
}

// copies returns a delta for each earlier version that can stand beside a
// conflicting one, and counts those conflicts as settled.
func (p *plan) copies() (deltas []delta) {
	for _, s := range p.steps {
		if s.skipped || !s.beside || !s.before.Kept || s.before.isDir() {
			continue
		}
		if path, ok := p.freeName(s); ok {
			deltas = append(deltas, delta{Path: rawText(path), After: s.before})
			p.byPath[path] = s
			s.skipped = true
		}
	}
	return deltas
}

func (p *plan) freeName(s *step) (string, bool) {
	if dir, err := look(spot{s.root, filepath.Dir(s.path)}); err != nil || !dir.isDir() || s.path == s.root {
		return "", false
	}
	ext := filepath.Ext(strings.TrimLeft(filepath.Base(s.path), "."))
	for n, label := 2, "restored"; ; n, label = n+1, fmt.Sprint("restored ", n) {
		path := fmt.Sprintf("%s (%s)%s", strings.TrimSuffix(s.path, ext), label, ext)
		now, err := look(spot{s.root, path})
		if err != nil || !now.Exists && p.byPath[path] == nil {
			return path, err == nil
		}
	}
}

// conflicts lists the changes that were asked for and not taken back.
func (p *plan) conflicts() []Change {
	for _, s := range p.steps {
		if s.skipped {
			s.conflict = ""
		}
	}
	return slices.DeleteFunc(listChanges(p.steps, nil), func(c Change) bool { return c.Conflict == "" })
}
