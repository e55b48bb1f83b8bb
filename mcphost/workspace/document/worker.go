package document

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	// program lies beside Assent's own. It is apart from it because its libraries would slow down every launch.
	program = "assent-reader"
	// Workers is how many documents are read at once.
	Workers = 2
	// workerLife is how long a worker waits for its next job before it gives its memory back.
	workerLife = time.Minute
)

var (
	errTooLarge = problem.New("Split it, or use another program for it.", "it takes too much time or memory")
	errStopped  = errors.New("the reader stopped on it, so it may be damaged")
)

// worker is a running reader process, which does one job at a time.
type worker struct {
	cmd      *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	// retire is nil until it has done a job.
	retire *time.Timer
}

// pool keeps this process's idle workers.
var pool = struct {
	turns chan struct{}
	sync.Mutex
	idle []*worker
}{turns: make(chan struct{}, Workers)}

// ask has a worker do one job. The cause of a problem that it returns is a clause, such as "it is damaged".
func (r Reader) ask(ctx context.Context, request wire.Request, data []byte) (wire.Reply, []byte, error) {
	if len(data) > limits.DocumentBytes {
		return wire.Reply{}, nil, problem.New(errTooLarge.Remedy, "it is larger than %d MiB", limits.DocumentBytes>>20)
	}
	select {
	case pool.turns <- struct{}{}:
		defer func() { <-pool.turns }()
	case <-ctx.Done():
		return wire.Reply{}, nil, context.Cause(ctx)
	}
	request.Cache = r.cacheFolder()
	for {
		w, err := takeWorker()
		if err != nil {
			return wire.Reply{}, nil, err
		}
		reply, body, err := w.do(ctx, request, data, r.Progress)
		// The system may have ended a worker while it rested, which says nothing about this file.
		if errors.Is(err, errStopped) && w.retire != nil {
			continue
		} else if err != nil {
			return wire.Reply{}, nil, err
		}
		if w.rest(); reply.Problem != nil {
			return wire.Reply{}, nil, reply.Problem
		}
		return reply, body, nil
	}
}

// takeWorker prefers the worker that was used last, whose PDF engine is likeliest to be running.
func takeWorker() (*worker, error) {
	pool.Lock()
	defer pool.Unlock()
	for len(pool.idle) > 0 {
		w := pool.idle[len(pool.idle)-1]
		pool.idle = pool.idle[:len(pool.idle)-1]
		if w.retire.Stop() {
			return w, nil
		}
	}
	return startWorker()
}

func findProgram() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program))
	if err != nil {
		return "", problem.New("Install Assent again.", "the program %s is not in %s", program, filepath.Dir(self))
	}
	return path, nil
}

func startWorker() (*worker, error) {
	path, err := findProgram()
	if err != nil {
		return nil, err
	}
	w := &worker{cmd: exec.Command(path)}
	detach(w.cmd)
	if w.requests, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.replies = bufio.NewReader(replies)
	return w, w.cmd.Start()
}

func (w *worker) rest() {
	pool.Lock()
	defer pool.Unlock()
	w.retire = time.AfterFunc(workerLife, func() { w.end() })
	pool.idle = append(pool.idle, w)
}

// end returns the exit status.
func (w *worker) end() int {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState.ExitCode()
}

// do sends a request and waits for its last reply. After an error, the worker has ended.
func (w *worker) do(ctx context.Context, request wire.Request, data []byte, progress func(string)) (wire.Reply, []byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(limits.DocumentIdle, func() { cancel(errTooLarge) })
	defer stalled.Stop()
	spare := context.AfterFunc(ctx, func() { _ = w.cmd.Process.Kill() })
	deadline := time.Now().Add(limits.DocumentTime)

	var reply wire.Reply
	var body []byte
	err := wire.Send(w.requests, request, data)
	for err == nil {
		if reply, body, err = wire.Receive[wire.Reply](w.replies); reply.Progress == "" {
			break
		}
		stalled.Reset(min(limits.DocumentIdle, time.Until(deadline)))
		if progress != nil {
			progress(reply.Progress)
		}
	}
	if spare() && err == nil {
		return reply, body, nil
	}
	switch status := w.end(); {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case status == wire.ExitTooLarge:
		err = errTooLarge
	default:
		err = errStopped
	}
	return wire.Reply{}, nil, err
}
