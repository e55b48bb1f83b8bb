package command

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"assent/mcphost/sandbox"
	"assent/policy/problem"
)

var errNoSandbox = errors.New("its sandbox could not be set up")

// task is a command or an installer that is ready to start.
type task struct {
	spec sandbox.Spec
	// reach is what the sandbox makes of the spec's folders.
	reach   sandbox.Confinement
	command []string
	// written are the folders whose growth counts towards the limit on disk space.
	written []string
	live    func(string)
	notes   []string
}

// execute runs a task to its end, within the runner's bounds.
func (r *Runner) execute(ctx context.Context, run task) (Result, error) {
	if ctx.Err() != nil {
		return Result{Status: -1}, context.Cause(ctx)
	}
	spec := run.spec
	words := r.bounds.wrap(run.command, run.reach.Layer)
	spec.Program, spec.Args = words[0], words[1:]
	for _, gap := range run.reach.Gaps {
		spec.Accepted = append(spec.Accepted, gap.ID) // Where the layer has gaps, the user has been asked about this very call.
	}
	// The system refuses to mount with a work folder that has been used.
	if err := emptyWork(spec.Job.Overlays); err != nil {
		return Result{Status: -1}, storageProblem(err)
	}
	defer func() { _ = emptyWork(spec.Job.Overlays) }() // The next command tries again.
	meter := newDiskMeter(run.written)
	process, err := sandbox.Start(spec)
	if err != nil {
		return Result{Status: -1}, setupProblem(problem.Of(err).Cause)
	}
	_ = process.Stdin.Close() // A program that asks a question gets no answer, and does not wait.

	out, setup := &output{live: run.live}, &output{}
	awaitOutput, awaitSetup := drain(process.Stdout, out), drain(process.Stderr, setup)
	err = r.bounds.supervise(ctx, process, meter)
	awaitOutput()
	awaitSetup()
	result := Result{Output: out.finish(), Status: -1}
	if err != nil {
		return result, err
	}
	if said := setup.finish(); !strings.Contains(said, startedMark) {
		return result, setupProblem(said)
	}
	result.Status, err = exitStatus(process.Wait())
	if result.Status == fileTooLarge {
		err = r.bounds.diskProblem()
	}
	return result, err
}

func setupProblem(cause string) error {
	return problem.New("Try it again.", "The command was not run, because %w: %s.", errNoSandbox, strings.TrimRight(cause, ".\n"))
}

func emptyWork(overlays []sandbox.Overlay) (err error) {
	for _, o := range overlays {
		err = errors.Join(err, makeEmpty(o.Work))
	}
	return err
}

// drain copies a pipe in the background. Call the returned function once the process has ended.
func drain(pipe io.ReadCloser, into io.Writer) (await func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(into, pipe) // It fails only when the pipe is closed below.
	}()
	return func() {
		// Without a sandbox, a detached program can outlive the tree and hold the pipe open.
		const patience = 5 * time.Second
		select {
		case <-done:
		case <-time.After(patience):
		}
		_ = pipe.Close()
		<-done
	}
}

// exitStatus reports an end by a signal as a shell does.
func exitStatus(err error) (int, error) {
	const signalled = 128
	exit, ok := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return 0, nil
	case !ok:
		return -1, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
