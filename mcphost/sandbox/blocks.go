package sandbox

import (
	"io/fs"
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
			case p.Layer == Landlock, p.Layer == Bubblewrap && !p.canMountOver(path):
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
	p.unreadable = guardable(p.spec.Unreadable, func(path string) bool { return p.mayRead(path) && !inner(path) })
	p.unchangeable = guardable(p.spec.Unchangeable, func(path string) bool {
		return isWritable(path, p.Folders) && !withinAny(path, unreadable)
	})
}

// mayRead reports whether the process could still read a blocked path. For a job that
// includes its runtimes, since no review has shown them.
func (p *plan) mayRead(path string) bool {
	job := p.spec.Job
	if job == nil {
		return p.granted(path)
	}
	return (p.granted(path) || withinAny(path, job.Runtimes.Paths) || withinAny(path, systemPaths())) &&
		!slices.ContainsFunc(job.Guarded, func(g Guarded) bool { return policy.Within(path, g.Path) })
}

// canMountOver reports whether a mount could cover a path. A staged link there would lead the mount elsewhere.
func (p *plan) canMountOver(path string) bool {
	info, err := p.spec.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink == 0
}
