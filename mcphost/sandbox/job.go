package sandbox

import (
	"io/fs"
	"os"
	"slices"

	"assent/policy"
	"assent/store"
)

// Job is what a [Spec] needs besides to describe a command or an installer, which runs to its end and is not reviewed.
// Only bubblewrap provides Temp, Modules and Overlays, and stand-ins for what is Guarded.
type Job struct {
	// Runtimes take the place of what would be found from the spec's program.
	Runtimes Runtimes
	// Own are folders in Assent's data that the job gets, beside its home.
	Own []store.Root
	// Temp and SharedMemory are shown as /tmp and /dev/shm, so that what is put there takes no memory.
	Temp, SharedMemory string
	// Modules, if set, is shown as /node_modules, where Node looks last for any script's imports.
	Modules string
	// Overlays stage the changes to those of the spec's folders that have the same path.
	Overlays []Overlay
	// MountPoints is an empty folder in which the overlays are mounted, unseen by other programs.
	MountPoints string
	// Guarded must exist as the job sees its folders, and none may lie inside another.
	Guarded []Guarded
}

// Guarded is a file or folder that a job can neither read nor change.
type Guarded struct {
	Path string
	// StandIn is what is shown in its place, read-only. Without one it is a folder that cannot be opened.
	StandIn string
}

// job returns the spec's job, or for a server an empty one.
func (p *plan) job() *Job {
	if p.spec.Job == nil {
		return &Job{}
	}
	return p.spec.Job
}

// jobProgram returns the job's runtimes, less those that a rule blocks.
func (p *plan) jobProgram() *program {
	prog := newProgram(p.spec, p.hidden)
	unreadable := traceAll(p.spec.Unreadable)
	prog.paths = slices.DeleteFunc(slices.Clone(p.job().Runtimes.Paths), func(path string) bool { return withinAny(path, unreadable) })
	prog.links = p.job().Runtimes.links
	return prog
}

// overlayAt returns the index of the overlay through which a path is seen, or -1.
func (s Spec) overlayAt(path string) int {
	if s.Job == nil {
		return -1
	}
	var innermost string
	for _, f := range s.Folders {
		if policy.Within(path, f.Path) && len(f.Path) > len(innermost) {
			innermost = f.Path
		}
	}
	return slices.IndexFunc(s.Job.Overlays, func(o Overlay) bool { return o.Path == innermost })
}

// Lstat describes a path that has no link in it as the process would find it, were nothing guarded.
func (s Spec) Lstat(path string) (fs.FileInfo, error) {
	if i := s.overlayAt(path); i >= 0 {
		info, _, err := s.Job.Overlays[i].lookUp(path)
		return info, err
	}
	return os.Lstat(path)
}

// Usage is what a process tree takes at one moment.
type Usage struct {
	Processes int
	// Memory is in bytes.
	Memory int64
}
