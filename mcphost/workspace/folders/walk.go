package folders

import (
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/limits"
)

// item is something that a walk comes to.
type item struct {
	place workspace.Place
	// folder holds it under entry's name. It is nil for a file that the walk starts at.
	folder *workspace.Folder
	entry  fs.DirEntry
	// left says why a search must leave it out, if it must.
	left reason
}

// walk goes through folders level by level, so that a limit cuts off the deepest. Its
// order depends only on the paths, so a later walk can go on after any of them.
type walk struct {
	space          workspace.Space
	starts         []workspace.Place
	includeIgnored bool
	// visit returns false to stop. Leave is called after a folder's last item, and closes the folder once its items are dealt with.
	visit func(item) bool
	leave func(*workspace.Folder)
}

// compare orders two paths as the walk comes to them.
func (w *walk) compare(a, b string) int {
	start := func(path string) int {
		return slices.IndexFunc(w.starts, func(p workspace.Place) bool { return policy.Within(path, p.Path) })
	}
	first, second := strings.Split(a, string(filepath.Separator)), strings.Split(b, string(filepath.Separator))
	return cmp.Or(start(a)-start(b), len(first)-len(second), slices.Compare(first, second))
}

func (w *walk) run() {
	for _, start := range w.starts {
		info, err := w.space.Lstat(start)
		if err != nil {
			if !w.visit(item{place: start, left: unreadable}) {
				return
			}
			continue
		}
		if !info.IsDir() {
			if !w.visit(item{place: start, entry: fs.FileInfoToDirEntry(info)}) {
				return
			}
			continue
		}
		for queue := []pending{{start, w.rulesAbove(start)}}; len(queue) > 0; queue = queue[1:] {
			inner, goOn := w.folder(queue[0])
			if queue = append(queue, inner...); !goOn {
				return
			}
		}
	}
}

// pending is a folder that the walk has yet to go through.
type pending struct {
	place workspace.Place
	rules ignoreRules
}

func (w *walk) folder(p pending) (inner []pending, goOn bool) {
	folder, err := w.space.OpenFolder(p.place)
	if err != nil {
		return nil, w.visit(item{place: p.place, left: unreadable})
	}
	defer w.leave(folder)
	entries, err := folder.Entries()
	if err != nil && !w.visit(item{place: p.place, left: unreadable}) {
		return nil, false
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ignoreFile }) {
		p.rules = w.addRules(p.rules, p.place)
	}
	prefix := strings.TrimSuffix(p.place.Path, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		it := item{place: workspace.Place{Path: prefix + entry.Name(), Root: p.place.Root}, folder: folder, entry: entry}
		for _, alias := range p.place.Aliases {
			it.place.Aliases = append(it.place.Aliases, filepath.Join(alias, entry.Name()))
		}
		switch {
		case w.space.Blocked(it.place.Path):
			it.left = blocked
		case p.rules.ignore(it.place.Path, entry.IsDir()):
			it.left = ignored
		case entry.IsDir() && entry.Name() != ".git":
			// Text is kept under the innermost root, so that it goes when that is removed.
			for _, root := range w.space.Roots() {
				if root.Path == it.place.Path {
					it.place.Root = root
				}
			}
			inner = append(inner, pending{it.place, p.rules})
		}
		if !w.visit(it) {
			return nil, false
		}
	}
	return inner, true
}

const ignoreFile = ".gitignore"

// ignoreRules are the .gitignore files that apply in a folder, the outermost first.
type ignoreRules []ignoreList

type ignoreList struct {
	folder string
	*gitignore.Matcher
}

// ignore lets the innermost file that says anything about a path decide.
func (r ignoreRules) ignore(path string, isFolder bool) bool {
	for _, list := range slices.Backward(r) {
		relative := strings.TrimPrefix(filepath.ToSlash(path[len(list.folder):]), "/")
		if isFolder {
			relative += "/"
		}
		if match := list.MatchDetail(relative); match.Matched {
			return match.Ignored
		}
	}
	return false
}

func (w *walk) addRules(rules ignoreRules, folder workspace.Place) ignoreRules {
	place := workspace.Place{Path: filepath.Join(folder.Path, ignoreFile), Root: folder.Root}
	if w.includeIgnored || w.space.Blocked(place.Path) {
		return rules
	}
	file, _, err := w.space.Open(place)
	if err != nil {
		return rules
	}
	defer file.Close()
	patterns, _ := io.ReadAll(io.LimitReader(file, limits.IgnoreFileBytes)) // What cannot be read skips nothing.
	matcher := gitignore.New("")
	matcher.AddPatterns(patterns, "")
	return append(slices.Clip(rules), ignoreList{folder.Path, matcher})
}

// rulesAbove returns the rules of the folders from the root down to start.
// A folder that was asked for by name is searched even if they list it.
func (w *walk) rulesAbove(start workspace.Place) (rules ignoreRules) {
	if start.Path == start.Root.Path || start.Path == filepath.Dir(start.Path) {
		return nil
	}
	parent := workspace.Place{Path: filepath.Dir(start.Path), Root: start.Root}
	if rules = w.addRules(w.rulesAbove(parent), parent); rules.ignore(start.Path, true) {
		return nil
	}
	return rules
}
