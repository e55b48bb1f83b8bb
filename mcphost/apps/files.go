package apps

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"assent/policy/problem"
)

// fileBytes bounds a file that is edited. Claude Code keeps some history in its own.
const fileBytes = 64 << 20

// content is what a file holds. It is nil where there is no file.
type content []byte

func (c content) same(other content) bool {
	return (c == nil) == (other == nil) && bytes.Equal(c, other)
}

func (c content) digest() string { return fmt.Sprintf("%x", sha256.Sum256(c)) }

func read(path string) (content, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > fileBytes):
		return nil, problem.New("Connect the app by hand.", "%s is not a plain file of at most %d MiB.", path, fileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("Check the file's permissions.", "%s could not be read: %w.", path, err)
	}
	return append(content{}, data...), nil
}

// write replaces a file whole, or removes it. It keeps the file's permissions, and a link to it. A new file is the owner's alone.
func write(path string, c content) error {
	if err := replace(path, c); err != nil {
		return problem.New("Check the file's permissions, and that the disk has room.", "%s could not be written: %w.", path, err)
	}
	return nil
}

func replace(path string, c content) error {
	if c == nil {
		return os.Remove(path)
	}
	mode := fs.FileMode(0o600)
	if _, err := os.Lstat(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		} else if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return errors.New("it is read-only")
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".assent-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(c)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
