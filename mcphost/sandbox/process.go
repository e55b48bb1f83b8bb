package sandbox

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"assent/policy/problem"
)

// How long Stop waits after closing the input, and then after asking the server to end.
const (
	inputGrace  = 250 * time.Millisecond
	signalGrace = 750 * time.Millisecond
)

// ErrUnaccepted is in the chain of Start's error when a gap has not been accepted.
var ErrUnaccepted = errors.New("the sandbox cannot keep all its promises here")

// Process is a running server with all its descendants.
type Process struct {
	Stdin io.WriteCloser
	// Stdout and Stderr stay readable after the process has ended, so that its
	// last output is not lost. The caller closes them.
	Stdout, Stderr io.ReadCloser
	// Confinement is what it was started with.
	Confinement Confinement

	tree *tree
	stop sync.Once
	done chan struct{}
	err  error
}

// Start runs the server as [Plan] describes. The tree ends when its first
// process does, when Stop is called, or when this program ends in any way.
func Start(spec Spec) (*Process, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	p := unconfined(spec)
	if !spec.Unconfined {
		p = newPlan(spec, cachedSystem(spec.Hidden))
	}
	if gaps := p.Unaccepted(spec.Accepted); len(gaps) > 0 {
		texts := make([]string, len(gaps))
		for i, gap := range gaps {
			texts[i] = gap.Text
		}
		return nil, problem.New("Review the server to accept this.",
			"The server was not started, because %w. %s", ErrUnaccepted, strings.Join(texts, " "))
	}
	if len(p.Widened) > 0 {
		return nil, problem.New("Review the server to allow this.",
			"The server was not started, because its program now also takes in %s.", strings.Join(p.Widened, ", "))
	}
	if p.Layer != None {
		if err := p.makeHome(); err != nil {
			return nil, problem.New("Check that Assent's data folder can be written.", "The server's private folder could not be prepared: %w.", err)
		}
	}
	process, err := p.run()
	if err != nil {
		return nil, problem.New("Check the server's command, and that its interpreter is installed.",
			"%s could not be started: %w.", spec.Program, err)
	}
	return process, nil
}

func (s Spec) check() error {
	switch {
	case !filepath.IsAbs(s.Program) || !isFile(s.Program):
		return problem.New("Check the server's command.", "There is no program at %s.", s.Program)
	case s.Dir != "" && (!filepath.IsAbs(s.Dir) || !isFolder(s.Dir)):
		return problem.New("Create it, or give the server the full path of another.", "The working folder %s cannot be found.", s.Dir)
	case !s.Unconfined && !filepath.IsAbs(s.Home):
		return errors.New("a confined server needs the full path of a private home folder")
	}
	return nil
}

func (p *plan) run() (*Process, error) {
	// Pipes of our own, because exec closes its pipes at exit, read or not.
	inR, inW, errIn := os.Pipe()
	outR, outW, errOut := os.Pipe()
	logR, logW, errLog := os.Pipe()
	defer closeAll(inR, outW, logW)

	command := p.command()
	cmd := &exec.Cmd{
		Path: command[0], Args: command,
		// A nil Env would pass on our own environment.
		Env: append([]string{}, p.env...), Dir: p.dir,
		Stdin: inR, Stdout: outW, Stderr: logW,
	}
	var t *tree
	err := errors.Join(errIn, errOut, errLog)
	if err == nil {
		t, err = startTree(p, cmd)
	}
	if err != nil {
		closeAll(inW, outR, logR)
		return nil, err
	}
	process := &Process{Stdin: inW, Stdout: outR, Stderr: logR, Confinement: p.Confinement, tree: t, done: make(chan struct{})}
	go func() {
		process.err = cmd.Wait()
		t.release()
		closeAll(inW)
		close(process.done)
	}()
	return process, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // nothing is buffered, so nothing can be lost
	}
}

// Done is closed when the server has ended and what it left running has been killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns nil or an [*exec.ExitError].
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop closes the server's input, then asks it to end, then kills it. It
// returns once the server has ended, within about a second.
func (p *Process) Stop() {
	p.stop.Do(func() {
		_ = p.Stdin.Close() // the caller may have closed it already
		if p.endsWithin(inputGrace) {
			return
		}
		p.tree.terminate()
		if !p.endsWithin(signalGrace) {
			p.tree.kill()
		}
	})
	<-p.done
}

// Kill ends the tree at once, and returns when it has ended.
func (p *Process) Kill() {
	select {
	case <-p.done:
	default:
		p.tree.kill()
		<-p.done
	}
}

func (p *Process) endsWithin(d time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(d):
		return false
	}
}
