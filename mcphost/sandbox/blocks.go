package sandbox

import (
	"slices"

	"assent/policy"
)

// chooseBlocks sorts the blocked paths inside the folders into those that the layer guards and those that it cannot.
// A folder that lies in a blocked one has been withheld or made read-only by then.
func (p *plan) chooseBlocks() {
	p.Unenforced = nil
	guardable := func(blocked []string, reached func(string) bool) (paths []string) {
		for _, named := range blocked {
			switch path, _ := trace(named); {
			case !reached(path) || policy.Within(path, p.hidden):
			case p.Layer == Landlock, p.Layer == Bubblewrap && !exists(path):
				// Landlock's rules only add up, and a mount needs something to cover.
				p.Unenforced = append(p.Unenforced, named)
			default:
				paths = append(paths, path)
			}
		}
		return paths
	}
	unreadable := traceAll(p.spec.Unreadable)
	inner := func(path string) bool {
		return slices.ContainsFunc(unreadable, func(outer string) bool { return outer != path && policy.Within(path, outer) })
	}
	p.unreadable = guardable(p.spec.Unreadable, func(path string) bool { return p.granted(path) && !inner(path) })
	p.unchangeable = guardable(p.spec.Unchangeable, func(path string) bool {
		return isWritable(path, p.Folders) && !withinAny(path, unreadable)
	})
}
