package roster

import (
	"slices"

	"assent/policy"
	"assent/store"
)

// OtherWayIn is a server that reaches a folder, or a part of it, by another way than that folder's being a root.
type OtherWayIn struct {
	*Member
	// Through is the folder or file that gives it the way. It is zero for a server that is not confined.
	Through store.Root
}

// OtherWaysIn returns the servers that keep a way into a folder when it is no root. One that is switched off counts,
// since it needs no review to be switched on again.
func (s *Setup) OtherWaysIn(folder string) []OtherWayIn {
	without := &Setup{store: s.store}
	without.Roots = slices.DeleteFunc(slices.Clone(s.Roots), func(root store.Root) bool { return root.Path == folder })
	var others []OtherWayIn
	for _, m := range s.Members {
		if !m.Reviewed || !m.Local() {
			continue
		}
		if m.Unconfined() {
			others = append(others, OtherWayIn{Member: m})
			continue
		}
		// The innermost way to the whole folder says whether it can be changed. Each way into a part stands by itself.
		var whole store.Root
		var parts []OtherWayIn
		for _, way := range m.reachablePaths(without.RootsOf(m.Entry.Reach)) {
			if policy.Within(folder, way.Path) && len(way.Path) > len(whole.Path) {
				whole = way
			} else if policy.Within(way.Path, folder) && way.Path != folder {
				parts = append(parts, OtherWayIn{m, way})
			}
		}
		if whole.Path != "" {
			others = append(others, OtherWayIn{m, whole})
			parts = slices.DeleteFunc(parts, func(part OtherWayIn) bool { return part.Through.ReadOnly || !whole.ReadOnly })
		}
		others = append(others, parts...)
	}
	return others
}
