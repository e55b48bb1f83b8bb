package app

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"assent/policy/problem"
)

// save writes an owner-only file whole, or leaves what was at path as it was.
func save(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".assent-*")
	if err == nil {
		defer os.Remove(file.Name())
		buffered := bufio.NewWriter(file)
		if err = errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err == nil {
			err = os.Rename(file.Name(), path)
		}
	}
	if _, named := errors.AsType[*problem.Problem](err); err == nil || named {
		return err
	}
	return problem.New("Choose another place, or make room there.", "%s could not be written: %w.", path, err)
}
