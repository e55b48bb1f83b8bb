package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
)

// mount is one step in building the server's file tree.
type mount struct {
	option, path string
	// source is what a scratch folder or a stand-in shows at path.
	source string
}

const (
	bindRead  = "--ro-bind"
	bindWrite = "--bind"
	emptyDir  = "--tmpfs"
	devices   = "--dev"
	// The rest are no options of bubblewrap's. A closed file or folder cannot be opened.
	closed  = "closed"
	scratch = "scratch"
	standIn = "stand-in"
)

func bind(path string, readOnly bool) mount {
	if readOnly {
		return mount{option: bindRead, path: path}
	}
	return mount{option: bindWrite, path: path}
}

// mounts orders the steps so that an inner path overrides the folder around it.
func (p *plan) mounts(system []string) []mount {
	mounts := []mount{{option: emptyDir, path: "/tmp"}, {option: "--proc", path: "/proc"}, {option: devices, path: "/dev"}}
	if job := p.spec.Job; job != nil {
		mounts = append(mounts[1:], mount{scratch, "/tmp", job.Temp}, mount{scratch, "/dev/shm", job.SharedMemory})
	}
	for _, path := range slices.Concat(system, p.Program) {
		// A program inside a granted folder is already seen, and that folder's rights hold.
		if policy.Within(path, p.hidden) || !p.granted(path) {
			mounts = append(mounts, bind(path, true))
		}
	}
	for _, f := range p.Folders {
		mounts = append(mounts, bind(f.Path, f.ReadOnly))
	}
	for _, path := range p.unchangeable {
		mounts = append(mounts, bind(path, true))
	}
	for _, path := range p.unreadable {
		mounts = append(mounts, mount{option: closed, path: path})
	}
	if mountOptionAt(mounts, p.hidden) != "" {
		mounts = append(mounts, mount{option: emptyDir, path: p.hidden})
	}
	mounts = p.renameGuards(append(mounts, p.guards(mounts)...))
	mounts = append(mounts, bind(p.Home, false))
	for _, f := range p.job().Own {
		mounts = append(mounts, bind(f.Path, f.ReadOnly))
	}
	// The private /tmp can be written, but the way through it to a real folder must not.
	for _, path := range mountPointsInTemp(mounts) {
		if !slices.ContainsFunc(mounts, func(m mount) bool { return m.path == path }) && mountOptionAt(mounts, path) == "" {
			mounts = append(mounts, mount{option: emptyDir, path: path})
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(a.path, b.path) })
	return mounts
}

// guards covers those of a job's guarded paths that the mounts show.
func (p *plan) guards(mounts []mount) (guards []mount) {
	for _, g := range p.job().Guarded {
		switch {
		case mountOptionAt(mounts, g.Path) == "":
		case g.StandIn == "":
			guards = append(guards, mount{option: closed, path: g.Path})
		default:
			guards = append(guards, mount{standIn, g.Path, g.StandIn})
		}
	}
	return guards
}

// mountPointsInTemp returns the entries of /tmp that are mount points or lead to one.
func mountPointsInTemp(mounts []mount) (ways []string) {
	for _, m := range mounts {
		if rest, ok := strings.CutPrefix(m.path, "/tmp/"); ok {
			if first, _, _ := strings.Cut(rest, "/"); !slices.Contains(ways, "/tmp/"+first) {
				ways = append(ways, "/tmp/"+first)
			}
		}
	}
	return ways
}

// clearMountPoints removes what an earlier job left in its lasting /tmp where a mount point goes: bubblewrap might follow a link there.
func (p *plan) clearMountPoints(mounts []mount) {
	for _, way := range mountPointsInTemp(mounts) {
		_ = os.Remove(filepath.Join(p.job().Temp, filepath.Base(way))) // What stays is a folder, which can be covered.
	}
}

// renameGuards makes mount points, which cannot be renamed, of the folders around a hidden or
// read-only one. A server could otherwise move them, and find it unguarded at its next start.
func (p *plan) renameGuards(mounts []mount) []mount {
	for _, m := range slices.Clone(mounts) {
		for dir := filepath.Dir(m.path); m.option != bindWrite && dir != "/" && mountOptionAt(mounts, dir) == bindWrite; dir = filepath.Dir(dir) {
			// Files cannot be renamed across a mount point, so none is added where an overlay already prevents the rename.
			if pin := bind(dir, false); !slices.Contains(mounts, pin) && p.canRename(dir) {
				mounts = append(mounts, pin)
			}
		}
	}
	return mounts
}

// canRename is false for a folder of an overlay that does not lie in its upper layer alone.
func (p *plan) canRename(dir string) bool {
	i := p.spec.overlayAt(dir)
	if i < 0 {
		return true
	}
	overlay := p.job().Overlays[i]
	_, merged, err := overlay.lookUp(dir)
	return err != nil || len(merged) == 1 && policy.Within(merged[0], overlay.Upper)
}

// mountOptionAt returns the option by which the real path appears in the tree, or "" if it does not.
func mountOptionAt(mounts []mount, path string) string {
	var innermost mount
	for _, m := range mounts {
		if policy.Within(path, m.path) && len(m.path) >= len(innermost.path) {
			innermost = m
		}
	}
	if innermost.option == bindRead || innermost.option == bindWrite {
		return innermost.option
	}
	return ""
}

func (p *plan) mountOptions(m mount, all []mount) []string {
	switch m.option {
	case bindRead, bindWrite:
		return []string{m.option, p.source(m.path), m.path}
	case scratch:
		return []string{bindWrite, m.source, m.path}
	case standIn:
		return []string{bindRead, m.source, m.path}
	case closed:
		if info, err := p.spec.Lstat(m.path); err == nil && !info.IsDir() {
			// Bubblewrap binds without devices, so opening this is refused.
			return []string{bindRead, os.DevNull, m.path}
		}
		if slices.ContainsFunc(all, func(inner mount) bool { return inner.path != m.path && policy.Within(inner.path, m.path) }) {
			// The way to the private home has to stay open.
			return []string{"--perms", "0111", emptyDir, m.path}
		}
		// An empty folder would tell git, and any other program, that its files have been deleted.
		return []string{"--perms", "0000", emptyDir, m.path}
	}
	return []string{m.option, m.path}
}
