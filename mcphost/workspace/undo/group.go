package undo

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// group is the folder or database that a path belongs with. The zero group is none.
type group struct {
	path string
	kind GroupKind
}

// indivisible reports whether a part of the group's changes would leave it broken.
func (g group) indivisible() bool { return g.kind == Git || g.kind == Database }

// folderKind knows only names that no person gives to a folder of their own work, so "build" and "dist" are not litter.
func folderKind(name string) GroupKind {
	switch name {
	case ".git":
		return Git
	case "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".venv",
		".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".dart_tool", ".zig-cache":
		return Litter
	}
	return ""
}

// groupOf returns the outermost group of a step below its root.
func (p *plan) groupOf(s *step) group {
	end := len(s.root)
	for name := range strings.SplitAfterSeq(s.path[end:], string(filepath.Separator)) {
		end += len(name)
		inside := end < len(s.path)
		if kind := folderKind(strings.TrimSuffix(name, string(filepath.Separator))); kind != "" && (inside || s.loses() || s.after.IsDir()) {
			return group{filepath.Clean(s.path[:end]), kind}
		}
	}
	if db, ok := databaseOf(s.path); ok && (p.byPath[db] != nil || filepath.Ext(db) != "") {
		return group{db, Database}
	}
	for _, suffix := range companions {
		if p.byPath[s.path+suffix] != nil {
			return group{s.path, Database}
		}
	}
	return group{}
}

var gitObject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[/\\]objects[/\\]([0-9a-f]{2}|pack|info)([/\\]|$)`)
})

// spareGitObjects leaves a repository's new objects in place if anything else in it has been written
// since: a branch, a tag or a stash may need them, and git removes by itself those that nothing does.
func (p *plan) spareGitObjects() {
	members := map[group][]*step{}
	for _, s := range p.steps {
		if s.group.kind == Git {
			members[s.group] = append(members[s.group], s)
		}
	}
	for g, steps := range members {
		var ended int64
		for _, s := range steps {
			ended = max(ended, s.before.Stamp.Modified)
		}
		used := false
		err := p.keeper.Scan(context.Background(), steps[0].root, g.path, func(path string, now State) {
			used = used || now.IsFile() && now.Stamp.Modified >= ended && p.byPath[path] == nil
		})
		for _, s := range steps {
			if (used || err != nil) && !s.after.Exists && s.to == nil && gitObject().MatchString(s.path[len(g.path):]) {
				s.skipped, s.apart = true, true
			}
		}
	}
}
