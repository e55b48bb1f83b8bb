package undo

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// plan decides, from the files as they are now, which steps can be taken.
type plan struct {
	keeper *Keeper
	space  workspace.Space
	steps  []*step
	byPath map[string]*step
	// staged says that the steps are a change set's, and not a record's read backwards.
	staged bool
	// assumed says that the files are taken to be as the steps expect, and not looked at.
	assumed bool

	cursor  disk.Cursor
	folders map[string]*folder
	// unknownNames has, for a folder that is to go, a name in it that no step knows.
	unknownNames map[*step]string
	scratch      string
	// storage describes the folder that holds undo's storage.
	storage func() (fs.FileInfo, error)
}

// folder is what a plan has found out about a folder that holds some of its steps.
type folder struct {
	place          workspace.Place
	refused        error
	state          State
	writable, mine bool
}

// newPlan returns a plan that has not looked at any file yet. The caller closes it.
func (k *Keeper) newPlan(steps []*step, roots []store.Root) *plan {
	p := &plan{
		keeper: k, space: workspace.New(roots, k.data()), steps: steps,
		byPath: make(map[string]*step, len(steps)), folders: map[string]*folder{}, unknownNames: map[*step]string{},
		storage: sync.OnceValues(func() (fs.FileInfo, error) { return os.Stat(filepath.Dir(k.dir)) }),
	}
	for _, s := range steps {
		p.byPath[s.path] = s
	}
	return p
}

func (p *plan) close() {
	p.cursor.Close()
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}

// add puts a step among the others, in order.
func (p *plan) add(s *step) {
	i, _ := slices.BinarySearchFunc(p.steps, s.path, func(other *step, path string) int { return strings.Compare(other.path, path) })
	p.steps, p.byPath[s.path] = slices.Insert(slices.Clip(p.steps), i, s), s
	if s.parent = p.byPath[filepath.Dir(s.path)]; s.parent != nil {
		s.parent.kids = append(s.parent.kids, s)
	}
}

// due reports whether the plan will change the step's path.
func (s *step) due() bool { return !s.held() && !s.done }

func (s *step) held() bool { return s.skipped || s.conflict != "" }

// renames reports whether the step is taken by renaming what stands at the start of its move.
func (s *step) renames() bool { return s.renamed && s.due() && s.from.due() && s.from.now.Exists }

// leaves reports whether what stands at the step's path now has to go from there.
func (s *step) leaves() bool { return s.due() && s.now.Exists && (!s.now.IsDir() || !s.after.IsDir()) }

// discards reports whether the step replaces or deletes what stands at its path.
func (s *step) discards() bool { return s.leaves() && (s.to == nil || !s.to.renames()) }

// arrives reports whether something new comes to the step's path.
func (s *step) arrives() bool {
	return s.due() && s.after.Exists && (!s.now.IsDir() || !s.after.IsDir())
}

func (s *step) refuse(format string, args ...any) { s.conflict = fmt.Sprintf(format, args...) }

func (p *plan) changedSince(path string) string {
	if p.staged {
		return fmt.Sprintf("%q has changed since this was prepared, so it stays as it is.", path)
	}
	return fmt.Sprintf("%q has changed since, so it stays as it is.", path)
}

// examine looks at every path, and holds back the steps that cannot be taken.
func (p *plan) examine() {
	for _, s := range p.steps {
		if p.locate(s); s.conflict == "" {
			s.group = p.groupOf(s)
			p.look(s)
			p.ignoreIndexRefresh(s)
		}
	}
	if !p.staged {
		p.compareDatabases()
		p.spareGitObjects()
	}
	for _, s := range p.steps {
		s.done = s.conflict == "" && (s.done || s.now.matches(s.after) && !s.movePending() && (s.to == nil || !s.to.movePending()))
	}
	for _, s := range p.steps {
		if s.conflict == "" && !s.done {
			p.judge(s)
		}
	}
}

// movePending reports whether a move has yet to be made. It is needed where the files at both ends look alike.
func (s *step) movePending() bool {
	return s.renamed && !s.after.IsDir() && s.from.now.identical(s.from.before) && s.now.matches(s.before)
}

func (p *plan) locate(s *step) {
	place, err := p.folder(filepath.Dir(s.path)).place, error(nil)
	isRoot := slices.ContainsFunc(p.space.Roots(), func(root store.Root) bool { return root.Path == s.path })
	if place.Path = s.path; isRoot || s.path == p.space.Data() || p.folder(filepath.Dir(s.path)).refused != nil {
		place, err = p.space.Locate(s.path)
	}
	if err == nil {
		err = place.Writable()
	}
	if err == nil && isRoot && (!s.after.Exists || s.loses()) {
		err = p.space.Removable(place)
	}
	if err != nil {
		s.conflict = problem.Of(err).Cause
		return
	}
	s.root = watchedPath{place.Root.Path, s.path}.base()
}

func (p *plan) folder(path string) *folder {
	f := p.folders[path]
	if f != nil {
		return f
	}
	f = &folder{}
	p.folders[path] = f
	if f.place, f.refused = p.space.Locate(path); f.refused != nil {
		return f
	}
	var info fs.FileInfo
	if f.state, info, _ = p.stateAt(f.place.Root.Path, path); info != nil { // What cannot be read counts as no folder.
		f.writable, f.mine = disk.Writable(path), disk.OwnedByUser(info)
	}
	return f
}

func (p *plan) stateAt(root, path string) (State, fs.FileInfo, error) {
	entry, err := p.cursor.Reach(root, path)
	if Absent(err) {
		return State{}, nil, nil
	} else if err != nil {
		return State{}, nil, err
	}
	return StateOf(entry)
}

// look finds out what stands at a step's path. It reads a file only where its size and time do not tell enough.
func (p *plan) look(s *step) {
	var err error
	s.now, _, err = p.stateAt(s.root, s.path)
	comparable := func(other State) bool { return other.hashed() && other.Stamp.Size == s.now.Stamp.Size }
	switch {
	case !s.now.IsFile():
	case p.staged && s.now.Stamp == s.before.Stamp && s.before.hashed(), s.to != nil && s.to.renamed && s.now.identical(s.before):
		s.now.Hash = s.before.Hash
	case comparable(s.before) || comparable(s.after) || slices.ContainsFunc(s.between, comparable):
		s.now.Hash, err = p.hashAt(s)
	}
	if err != nil {
		s.refuse("%q cannot be read (%v).", s.path, err)
	}
}

func (p *plan) hashAt(s *step) (Hash, error) {
	entry, err := p.cursor.Reach(s.root, s.path)
	if err != nil {
		return Hash{}, err
	}
	file, _, err := entry.Open()
	if err != nil {
		return Hash{}, err
	}
	defer file.Close()
	return HashOf(file)
}

// judge looks at one step by itself.
func (p *plan) judge(s *step) {
	// An earlier call's version cannot stand for the file that a later one moved here.
	expected := s.now.matches(s.before) || s.to == nil && slices.ContainsFunc(s.between, s.now.matches)
	switch {
	case s.broken && len(s.between) > 0:
		s.refuse("Something else changed %q between two of these calls, so it stays as it is.", s.path)
		s.beside = true
	case s.now.IsDir() && s.loses() && !s.broken:
		// Whether a folder may go depends on what it holds, not on its mode.
		p.findStranger(s)
	case p.staged && s.now.IsDir() && s.gains() && !s.before.Exists:
		s.done = true // Somebody else has made the same folder.
	case s.broken || !expected:
		s.conflict, s.beside = p.changedSince(s.path), true
	case s.now.IsFile() && s.after.IsFile() && s.to == nil:
		p.judgeReplacing(s)
	}
	if s.conflict != "" || s.done || s.to != nil && s.to.movesWithParent() || s.now.IsDir() && s.after.IsDir() {
		return
	}
	if f := p.folder(filepath.Dir(s.path)); f.state.IsDir() && !f.writable && (s.parent == nil || !f.mine) {
		s.refuse("The system does not allow changes in the folder %q.", filepath.Dir(s.path))
	}
}

// judgeReplacing refuses to put a new file in the place of one where more than the content would change.
func (p *plan) judgeReplacing(s *step) {
	if _, info, _ := p.stateAt(s.root, s.path); info != nil && !disk.OwnedByUser(info) && !s.renamed {
		s.refuse("%q belongs to another user, and replacing it would make it yours.", s.path)
	}
	if p.byPath[s.path+logSuffix] != nil {
		return
	}
	if log, _, _ := p.stateAt(s.root, s.path+logSuffix); log.IsFile() && log.Stamp.Size > 0 {
		s.conflict = p.changedSince(s.path)
	}
}

func (p *plan) findStranger(s *step) {
	dir, err := disk.OpenFolder(s.root, s.path)
	var names []string
	if err == nil {
		names, err = dir.Names()
		dir.Close()
	}
	if err != nil {
		s.refuse("%q cannot be read (%v).", s.path, err)
	}
	slices.Sort(names)
	if i := slices.IndexFunc(names, func(name string) bool { return p.byPath[filepath.Join(s.path, name)] == nil }); i >= 0 {
		p.unknownNames[s] = names[i]
	}
}

// use reports whether other programs have a step's file open, and how.
func (p *plan) use(s *step) disk.Use {
	// The user agreed to a deletion even if the file is open. Replacing an open file is
	// different: its program would never see the new version.
	if !s.discards() || !s.now.IsFile() || p.staged && (!s.after.Exists || s.group.kind == Litter) {
		return disk.Unused
	}
	entry, err := p.cursor.Reach(s.root, s.path)
	if err != nil {
		return disk.MaybeUsed
	}
	return entry.Use()
}

// openPatience is the longest single wait for a file to be closed.
const openPatience = 150 * time.Millisecond

// holdOpenFiles leaves the files that a program is writing, whose later writes would go to a file with no name.
func (p *plan) holdOpenFiles() {
	open := slices.Clone(p.steps)
	// A file is also open for a moment while it is being saved, or while a process that inherited it starts.
	for wait := 5 * time.Millisecond; ; wait *= 3 {
		if open = slices.DeleteFunc(open, func(s *step) bool { return p.use(s) != disk.Written }); len(open) == 0 || wait > openPatience {
			break
		}
		time.Sleep(wait)
	}
	for _, s := range open {
		s.refuse("Another program has %q open for writing, so it stays as it is. Close it there, and try again.", s.path)
		s.beside = true
	}
	p.settle()
}

// tooLarge says why a file cannot be kept whatever room there is, or nothing.
func tooLarge(path string, s State) string {
	if s.IsFile() && s.Stamp.Size > limits.UndoFileBytes {
		return fmt.Sprintf("%q is larger than %d MiB, too large to keep a copy of.", path, limits.UndoFileBytes>>20)
	}
	return ""
}
