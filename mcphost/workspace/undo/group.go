package undo

import (
	"path/filepath"
	"strings"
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
