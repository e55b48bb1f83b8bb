package roster

import (
	"slices"

	"assent/policy"
	"assent/store"
)

// Keeper is a server that reaches a folder, or a part of it, by another way than that folder's being a root.
type Keeper struct {
	*Member
	// Through is the folder or file that gives it the way. It is zero for a server that is not confined.
	Through store.Root
}

// Keepers returns the servers that keep a way into a folder when it is no root. One that is switched off counts,
// since it needs no review to be switched on again.
func (v *View) Keepers(folder string) []Keeper {
	without := &View{store: v.store}
	without.Roots = slices.DeleteFunc(slices.Clone(v.Roots), func(root store.Root) bool { return root.Path == folder })
	var keepers []Keeper
	for _, m := range v.Members {
		if !m.Reviewed || !m.Local() {
			continue
		}
		if m.Unconfined() {
			keepers = append(keepers, Keeper{Member: m})
			continue
		}
		// The innermost way to the whole folder says whether it can be changed. Each way into a part stands by itself.
		var whole store.Root
		var parts []Keeper
		for _, way := range m.reachablePaths(without.Given(m.Entry.Reach)) {
			if policy.Within(folder, way.Path) && len(way.Path) > len(whole.Path) {
				whole = way
			} else if policy.Within(way.Path, folder) && way.Path != folder {
				parts = append(parts, Keeper{m, way})
			}
		}
		if whole.Path != "" {
			keepers = append(keepers, Keeper{m, whole})
			parts = slices.DeleteFunc(parts, func(part Keeper) bool { return part.Through.ReadOnly || !whole.ReadOnly })
		}
		keepers = append(keepers, parts...)
	}
	return keepers
}
