// Package command runs a model's shell commands in the sandbox, and installs packages for them.
//
// It decides nothing. The caller learns from [Runner.Ability] how a command can be run here, has the
// call judged accordingly, and passes that [Mode] to [Runner.Run], which refuses rather than do less.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"assent/mcphost/sandbox"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

var (
	// ErrWeaker is in the chain of the error when a command was not run, because its mode cannot be provided.
	ErrWeaker = errors.New("this computer cannot run it as safely as expected")
	// ErrLimit is in the chain of the error when a command or an installer was stopped at a limit.
	ErrLimit = errors.New("it reached a limit")
)

// Runner runs the commands of one profile. It is safe for concurrent use, and does no work until it is used.
type Runner struct {
	data    string
	bounds  bounds
	trials  trials
	shell   shellCache
	guarded finder
}

// New returns a runner for the profile in a data folder.
func New(data string) *Runner {
	return &Runner{data: realPath(data), bounds: bounds{
		time: limits.CommandTime, memory: limits.CommandMemory, processes: limits.CommandProcesses,
		disk: limits.CommandDisk, reserve: limits.DiskReserve,
	}}
}

// Close stops watching the folders that commands have run in.
func (r *Runner) Close() { r.guarded.close() }

// Folder is a root as a command sees it.
type Folder struct {
	Path     string
	ReadOnly bool
	// Lower are the layers of staged changes that lie over the real folder, the top one first.
	Lower []string
	// Upper takes the command's changes. Without it, the command gets the real folder.
	// Work is a folder on the same disk, which Run empties.
	Upper, Work string
}

// Request is one command. Nothing else may change its folders' layers while it runs.
type Request struct {
	Command string
	// Mode is what the call was judged by.
	Mode Mode
	// Workspace is the id of the workspace whose packages the command sees.
	Workspace string
	// Scratch is a folder in Assent's data for the command's home and /tmp, which Run creates and [RemoveAll] deletes.
	// Commands that share one take turns.
	Scratch string
	// Folders are the roots. The command starts in the first writable one.
	Folders []Folder
	// Skills are folders in Assent's data that the command can read, and not change.
	Skills []string
	// Unreadable and Unchangeable are the paths that the user's rules block.
	Unreadable, Unchangeable []string
	// Live, if set, gets the output as it comes, in whole lines and unmasked.
	Live func(lines string)
}

// Result is what came of a command.
type Result struct {
	// Output holds both of its outputs in the order of writing, unmasked. It says what was left out.
	Output string
	// Status is the exit status, or -1 if the command did not come to its own end.
	Status int
	// Notes tell the model what the sandbox had to do with the result.
	Notes []string
}

// Text is the whole result, for the model.
func (r Result) Text() string {
	lines := r.Notes
	if r.Status >= 0 {
		lines = slices.Concat([]string{fmt.Sprintf("Exit status %d.", r.Status)}, lines)
	}
	return r.Output + strings.Join(lines, "\n")
}

// Run runs a command to its end. When it returns, all that the command started has ended.
// A status other than zero is no error. After a limit or the end of ctx, the result holds the output so far.
func (r *Runner) Run(ctx context.Context, request Request) (Result, error) {
	notRun := Result{Status: -1}
	if err := request.check(); err != nil {
		return notRun, err
	}
	space, err := openScratch(ctx, request.Scratch)
	if err != nil {
		return notRun, err
	}
	defer space.close()
	run, err := r.prepare(ctx, request, space)
	if err != nil {
		return notRun, err
	}
	release, err := r.showPackages(ctx, request.Workspace, &run.spec)
	if err != nil {
		return notRun, err
	}
	defer release()

	result, err := r.execute(ctx, run)
	if errors.Is(err, errNoSandbox) && request.Mode == Staged {
		r.trials.forget()
	}
	result.Notes = append(run.notes, hints(result.Output, request.Mode)...)
	return result, err
}

func (request Request) check() error {
	switch {
	case strings.TrimSpace(request.Command) == "":
		return problem.New("Give the command to run.", "The command is empty.")
	case len(request.Command) > limits.CommandBytes:
		return problem.New("Write it to a file, and run that.", "The command is longer than %d KiB.", limits.CommandBytes>>10)
	case strings.Contains(request.Command, "\x00"):
		return problem.New("Write it as an escape, such as printf '\\0'.", "The command holds a zero byte.")
	}
	for _, f := range request.Folders {
		if staged := f.Upper != "" && f.Work != ""; !f.ReadOnly && staged != (request.Mode == Staged) {
			return fmt.Errorf("the layers of %s do not fit the command's mode", f.Path)
		}
	}
	return nil
}

// prepare works out what the command gets to see.
func (r *Runner) prepare(ctx context.Context, request Request, space *scratch) (task, error) {
	spec := space.spec(r.data)
	spec.NoNetwork, spec.Unreadable, spec.Unchangeable = true, request.Unreadable, request.Unchangeable
	for _, f := range request.Folders {
		spec.Folders = append(spec.Folders, store.Root{Path: f.Path, ReadOnly: f.ReadOnly})
	}
	for _, dir := range request.Skills {
		spec.Job.Own = append(spec.Job.Own, store.Root{Path: dir, ReadOnly: true})
	}
	reach := sandbox.PlanFolders(spec)
	if err := checkReach(request.Mode, reach); err != nil {
		return task{}, err
	}
	spec.Folders = reach.Folders
	run := task{spec: spec, reach: reach, live: request.Live, written: []string{space.dir}}
	if err := run.takeFolders(request.Folders); err != nil {
		return task{}, err
	}
	shell, runtimes, err := r.shell.find(run.spec)
	if err != nil {
		return task{}, err
	}
	run.command = shellCommand(shell, request.Command)
	run.spec.Job.Runtimes, run.spec.Env = runtimes, commandEnv(runtimes.Env)
	if reach.Layer == sandbox.Bubblewrap || reach.Layer == sandbox.Seatbelt {
		err = r.hide(ctx, &run.spec, space)
	}
	return run, err
}

// checkReach refuses a command that the sandbox at hand would let do more than the user expects.
func checkReach(mode Mode, reach sandbox.Confinement) error {
	if reach.Layer == sandbox.Bubblewrap {
		return nil
	}
	if mode != Unconfined {
		return problem.New("Try it again.", "The command was not run, because %w.", ErrWeaker)
	}
	for _, path := range reach.Unenforced {
		if _, err := os.Lstat(path); !os.IsNotExist(err) {
			return problem.New("Use the file tools instead.",
				"The command was not run, because a rule blocks %s, and this computer cannot keep a command out of it.", path)
		}
	}
	return nil
}

// takeFolders gives the command those of its folders that the sandbox lets it have, and chooses where it starts.
func (run *task) takeFolders(folders []Folder) error {
	for _, w := range run.reach.Withheld {
		run.notes = append(run.notes, fmt.Sprintf("The folder %s is left out. %s", w.Path, w.Reason))
	}
	var readOnly, writable []string
	for _, f := range folders {
		i := slices.IndexFunc(run.reach.Folders, func(given store.Root) bool { return given.Path == f.Path })
		if i < 0 {
			continue
		}
		if f.Upper != "" {
			lower := slices.DeleteFunc(slices.Clone(f.Lower), func(layer string) bool { return layer == f.Path })
			run.spec.Job.Overlays = append(run.spec.Job.Overlays, sandbox.Overlay{Path: f.Path, Lower: lower, Upper: f.Upper, Work: f.Work})
		}
		switch {
		case run.reach.Folders[i].ReadOnly:
			readOnly = append(readOnly, f.Path)
		case f.Upper != "":
			writable, run.written = append(writable, f.Path), append(run.written, f.Upper)
		default:
			writable, run.written = append(writable, f.Path), append(run.written, f.Path)
		}
	}
	if all := slices.Concat(writable, readOnly); len(all) > 0 {
		run.spec.Dir = all[0]
	} else if len(folders) > 0 {
		return problem.New("Check the workspace's folders.", "The command was not run. %s", strings.Join(run.notes, " "))
	}
	return nil
}
