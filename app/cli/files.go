package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"assent/policy/problem"
)

// create writes a new file that only its owner can read, and leaves none if that fails.
func (c *cli) create(path string, write func(io.Writer) error) error {
	ctx, stop := interruptible()
	defer stop()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return problem.New("Choose another name, or remove it first.", "%s already exists.", path)
	} else if err != nil {
		return problem.New("Choose a folder that exists and that you can write to.", "The file could not be made: %w.", err)
	}
	context.AfterFunc(ctx, func() { _ = f.Close() }) // A signal makes the next write fail.
	if err = write(f); err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if err != nil {
		_, _ = f.Close(), os.Remove(path)
		if ctx.Err() != nil {
			return errStopped
		}
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
			return unwritable(path, failed.Err)
		}
	}
	return c.confirm(err, "Wrote %s.", path)
}

func unwritable(path string, err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return problem.New("Free some space, or choose another disk.", "%s could not be written: the disk is full.", path)
	}
	return problem.New("Choose another place.", "%s could not be written: %w.", path, err)
}

// readStart returns a file's first bytes, of which there must be some.
func readStart(path string, most int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, most))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return text, unreadable(err)
}

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return problem.New("Check the name.", "The file could not be read: %w.", err)
}
