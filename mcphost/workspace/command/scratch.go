package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"assent/mcphost/sandbox"
	"assent/policy/problem"
)

// lockRetry is how often a lock that another command holds is tried again.
const lockRetry = 20 * time.Millisecond

// scratch is the folder that commands keep their own files in. A command can change only its home, tmp and shm.
type scratch struct {
	dir  string
	lock *flock.Flock
}

// openScratch waits for its turn in the folder, in any process.
func openScratch(ctx context.Context, dir string) (*scratch, error) {
	if !filepath.IsAbs(dir) {
		return nil, errors.New("a command needs the full path of a scratch folder")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, storageProblem(err)
	}
	s := &scratch{dir: realPath(dir), lock: flock.New(filepath.Join(dir, "lock"))}
	if _, err := s.lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	err := errors.Join(makeEmpty(s.path("mounts")), makeEmpty(s.path("shm")))
	for _, name := range []string{"home", "tmp"} {
		// The last command may have taken the permissions away.
		err = errors.Join(err, os.MkdirAll(s.path(name), 0o700), os.Chmod(s.path(name), 0o700))
	}
	if err != nil {
		s.close()
		return nil, storageProblem(err)
	}
	return s, nil
}

func (s *scratch) close() { _ = s.lock.Close() }

// dropTemporary deletes what a stopped program has left in its temporary folders.
func (s *scratch) dropTemporary() {
	_ = errors.Join(RemoveAll(s.path("tmp")), RemoveAll(filepath.Join(s.path("home"), sandbox.TempFolder))) // It only takes room.
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

func (s *scratch) spec(data string) sandbox.Spec {
	return sandbox.Spec{
		Hidden: data, Home: s.path("home"),
		Job: &sandbox.Job{Temp: s.path("tmp"), SharedMemory: s.path("shm"), MountPoints: s.path("mounts")},
	}
}

func storageProblem(err error) error {
	return problem.New("Check that Assent's data folder can be written, and that its disk has room.",
		"The files that a command needs could not be prepared: %w.", err)
}

// RemoveAll is [os.RemoveAll] for what a command has written, which may hold folders without permissions.
func RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // Removing reports what still stands in the way.
		}
		return nil
	})
	return os.RemoveAll(path)
}

func makeEmpty(dir string) error {
	if err := RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}

// realPath resolves the links in a path that exists, since the sandbox shows nothing under another name.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
