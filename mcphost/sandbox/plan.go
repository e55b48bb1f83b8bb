package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"

	"assent/mcphost/sites"
	"assent/policy"
	"assent/store"
)

// plan is a confinement with all that a layer needs to enforce it.
type plan struct {
	Confinement
	spec   Spec
	system system
	// hidden is the data folder with links resolved.
	hidden string
	// links lead to what the server sees. A layer that builds its own file tree recreates them.
	links []link
	env   []string
	dir   string
	// unreadable and unchangeable are the blocked paths that the layer has to guard inside the folders.
	unreadable, unchangeable []string

	program *program
	// installed is the package that runs from a copy, or nil.
	installed *installation
}

func gapUnconfined() Gap {
	return Gap{"unconfined",
		"This computer cannot confine servers. The server can read and change all that you can, Assent's data included, and use the network."}
}

func unconfined(spec Spec) *plan {
	return &plan{
		Confinement: Confinement{
			Layer: None, Network: true, Folders: append([]store.Root{}, spec.Folders...),
			Program: []string{}, Gaps: []Gap{}, Withheld: []Withheld{},
			Unenforced: slices.Concat(spec.Unreadable, spec.Unchangeable),
		},
		spec: spec, env: spec.Env, dir: cmp.Or(spec.Dir, userHome(spec.Env)),
	}
}

// networkGaps returns the system's gaps for a process with the network that a spec gives it.
func (s system) networkGaps(spec Spec) []Gap {
	switch {
	case spec.NoNetwork || spec.Sites == nil || s.layer == None:
		return s.gaps(!spec.NoNetwork)
	case s.holdsToSites():
		return s.gaps(false)
	}
	return append(s.gaps(true), Gap{GapSites, "This computer cannot hold a server to its sites, so the network is all or nothing. " +
		"While it is on, the server can reach any site, and the services on this computer and your local network."})
}

// planFolders is the part of a plan that does not depend on the program.
func planFolders(spec Spec, sys system) *plan {
	p := unconfined(spec)
	p.Gaps = append(p.Gaps, sys.networkGaps(spec)...)
	if sys.layer == None {
		return p
	}
	p.system, p.Layer, p.Network = sys, sys.layer, !spec.NoNetwork
	p.HeldToSites = p.Network && spec.Sites != nil && sys.holdsToSites()
	p.hidden, _ = trace(spec.Hidden)
	p.Home, _ = trace(spec.Home)
	p.dir = p.Home
	if spec.Dir != "" {
		p.dir, _ = trace(spec.Dir)
	}
	p.chooseFolders()
	p.chooseBlocks()
	return p
}

func newPlan(spec Spec, sys system) *plan {
	p := planFolders(spec, sys)
	if p.Layer == None {
		return p
	}
	if spec.Job == nil {
		p.program = findProgram(spec, p.hidden)
	} else {
		p.program = p.jobProgram()
	}
	p.Program, p.links, p.env = p.program.outermost(), p.program.links, p.confinedEnv(p.program.env)
	if p.HeldToSites && spec.Sites.Registries {
		p.Registries = sites.Registries(spec.Args, p.env)
	}
	p.Widened, p.installed = p.addedSinceReview(), p.findInstallation()
	if p.installed != nil && p.installed.modules == "" {
		p.dir = filepath.Join(p.Home, copyName)
	}
	if !sys.hasLocalSockets() {
		p.Unworkable = needsLocalSockets(spec)
	}
	return p
}

// chooseFolders leaves the folders ordered with each before those inside it.
func (p *plan) chooseFolders() {
	for i, f := range p.Folders {
		p.Folders[i].ReadOnly = f.ReadOnly || withinAny(f.Path, traceAll(p.spec.Unchangeable))
	}
	// Of two grants of one path the read-only one sorts first, and is the one kept.
	slices.SortFunc(p.Folders, func(a, b store.Root) int {
		if a.Path == b.Path && a.ReadOnly != b.ReadOnly {
			if a.ReadOnly {
				return -1
			}
			return 1
		}
		return cmp.Compare(a.Path, b.Path)
	})
	p.Folders = slices.CompactFunc(p.Folders, func(a, b store.Root) bool { return a.Path == b.Path })
	p.Folders = slices.DeleteFunc(p.Folders, func(f store.Root) bool {
		reason := p.reasonToWithhold(f.Path)
		if reason != "" {
			p.Withheld = append(p.Withheld, Withheld{f.Path, reason})
		}
		return reason != ""
	})
	if p.Layer != Landlock {
		return
	}
	// Landlock's rules only add up, so an inner folder cannot take a right away.
	for _, f := range p.Folders {
		if f.ReadOnly && isWritable(f.Path, p.Folders) {
			p.Gaps = append(p.Gaps, Gap{"read-only:" + f.Path, "The server can change " + f.Path +
				", although it is read-only, because it lies inside a folder that the server may change."})
		}
	}
}

func (p *plan) reasonToWithhold(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case err != nil || !filepath.IsAbs(path):
		return "It cannot be found."
	case resolved != filepath.Clean(path):
		// A server could otherwise swap a folder for a link, and get the target at its next start.
		return "It is now a link to " + resolved + ", which you did not allow."
	case policy.Within(path, p.hidden):
		return "It is part of Assent's own data."
	case withinAny(path, traceAll(p.spec.Unreadable)):
		return "One of your rules blocks reading it."
	case policy.Within(p.hidden, path) && p.Layer == Landlock:
		return "It holds Assent's own data, which this computer's sandbox cannot hide inside it. Allow a folder further in."
	}
	return ""
}

// isWritable reports whether path lies in any folder that is not read-only.
func isWritable(path string, folders []store.Root) bool {
	return slices.ContainsFunc(folders, func(f store.Root) bool { return !f.ReadOnly && policy.Within(path, f.Path) })
}

func (p *plan) granted(path string) bool {
	return slices.ContainsFunc(p.Folders, func(f store.Root) bool { return policy.Within(path, f.Path) })
}

// addedSinceReview returns what the program takes in now that it did not at review. A server that can change
// its own files decides what is found from them, so only the user's own runtimes may differ unasked.
func (p *plan) addedSinceReview() []string {
	added := slices.DeleteFunc(slices.Clone(p.Program), func(path string) bool {
		return p.spec.Reviewed == nil || withinAny(path, p.spec.Reviewed) || p.granted(path)
	})
	if len(added) == 0 {
		return nil
	}
	users := newProgram(p.spec, p.hidden)
	users.addRuntimes()
	users.addUV()
	users.addSettings()
	return slices.DeleteFunc(added, func(path string) bool { return withinAny(path, users.paths) })
}
