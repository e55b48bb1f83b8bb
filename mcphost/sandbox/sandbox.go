// Package sandbox starts, confines and ends a local server's process tree.
//
// [Needs] tells review which files a command names, [Plan] tells it what the
// server would reach, and [Start] runs exactly that plan. Where the layer at
// hand cannot keep a promise, the plan has a [Gap], and Start refuses until the
// user has accepted it. With a [Job], the same plan confines a command or an installer.
package sandbox

import (
	"slices"

	"assent/mcphost/sites"
	"assent/store"
)

// Spec describes one server process. Its references are already expanded.
type Spec struct {
	// Program is an absolute path.
	Program string
	Args    []string
	// Env is the whole environment, as NAME=value. Confinement replaces HOME and TMPDIR.
	Env []string
	// Dir is the working folder. Empty means Home, or the user's home when unconfined.
	Dir string
	// Folders are the files and folders that review gave the server, with links resolved.
	Folders []store.Root
	// Unreadable and Unchangeable are the files and folders that the user's rules block, as absolute paths.
	// The server can neither read nor change the former. [Confinement.Unenforced] lists those that stay open.
	Unreadable, Unchangeable []string
	// Home is the server's private, lasting home folder. Start creates it. It may lie inside Hidden.
	Home string
	// Hidden is Assent's data folder.
	Hidden     string
	NoNetwork  bool
	Unconfined bool
	// Sites holds the server to its sites. Without it, a process that has the network has all of it.
	Sites *sites.Policy `json:"-"`
	// Accepted holds the ids of the gaps that the user accepted.
	Accepted []string
	// Reviewed is [Confinement.Program] as the user agreed to it. It is nil only while review starts the server.
	Reviewed []string
	// Job is nil for a server.
	Job *Job
}

// Layer is a means of confinement.
type Layer string

// The layers.
const (
	Bubblewrap Layer = "bubblewrap"
	Landlock   Layer = "landlock"
	Seatbelt   Layer = "seatbelt"
	None       Layer = "none"
)

// Gap is a promise that a layer cannot keep. Its id is stable, so that acceptance can be stored.
type Gap struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// The ids of the gaps that depend on whether a server is held to sites.
const (
	GapSites   = "sites"
	GapDisplay = "display"
)

// Withheld is a folder that the server does not get, although review gave it.
type Withheld struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Confinement is what a server can reach.
type Confinement struct {
	Layer Layer `json:"layer"`
	// Folders are those of the spec that it gets.
	Folders []store.Root `json:"folders"`
	// Program is what it sees read-only in order to run, beside the system's files.
	Program []string `json:"program"`
	// Widened is the part of Program that review did not show. Start refuses while there is any.
	Widened []string `json:"widened,omitempty"`
	// Home is its private home folder, or empty when it is unconfined.
	Home    string `json:"home,omitempty"`
	Network bool   `json:"network"`
	// HeldToSites says that its network leads only where [Spec.Sites] allows.
	HeldToSites bool `json:"heldToSites"`
	// Registries are the user's own package registries, where it reaches them beside its sites.
	Registries []string   `json:"-"`
	Gaps       []Gap      `json:"gaps"`
	Withheld   []Withheld `json:"withheld"`
	// Unworkable says why this layer will probably keep the command from starting, or is empty.
	Unworkable string `json:"-"`
	// Unenforced are the paths of [Spec.Unreadable] and [Spec.Unchangeable] that the server could reach all the same.
	// Start does not refuse because of them.
	Unenforced []string `json:"-"`
}

// Unaccepted returns the gaps whose ids are not among accepted.
func (c Confinement) Unaccepted(accepted []string) []Gap {
	return slices.DeleteFunc(slices.Clone(c.Gaps), func(g Gap) bool { return slices.Contains(accepted, g.ID) })
}

// Support is what this computer can do to confine servers.
type Support struct {
	Layer   Layer  `json:"layer"`
	Summary string `json:"summary"`
	// Remedy says how to get a stronger layer, where there is one.
	Remedy string `json:"remedy,omitempty"`
	// Gaps are those of a server with the network on.
	Gaps []Gap `json:"gaps"`
}

// Plan says what [Start] would let the server reach. It does not start the server.
func Plan(spec Spec) Confinement {
	if spec.Unconfined {
		return unconfined(spec).Confinement
	}
	return newPlan(spec, examine(spec.Hidden)).Confinement
}

// PlanFolders is [Plan] without what depends on the program. It starts nothing once the layer is known.
func PlanFolders(spec Spec) Confinement {
	if spec.Unconfined {
		return unconfined(spec).Confinement
	}
	return planFolders(spec, cachedSystem(spec.Hidden)).Confinement
}

// Unenforced is [Confinement.Unenforced] at less cost than [Plan].
func Unenforced(spec Spec) []string { return PlanFolders(spec).Unenforced }

// HoldsToSites reports whether this computer can hold a server to its sites. Data is Assent's data folder.
func HoldsToSites(data string) bool { return cachedSystem(data).holdsToSites() }

// Status examines this computer, for Settings and the doctor.
func Status() Support {
	sys := examine("")
	summary, remedy := sys.describe()
	return Support{Layer: sys.layer, Summary: summary, Remedy: remedy, Gaps: append([]Gap{}, sys.networkGaps(Spec{Sites: &sites.Policy{}})...)}
}
