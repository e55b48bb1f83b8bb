package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Stage writes content durably to a new file beside e, to be renamed over it.
// The file gets e's owner where the system allows that, and the given mode; a
// nil mode is that of any new file.
func (e Entry) Stage(name string, content io.Reader, mode *fs.FileMode) (Entry, error) {
	return e.write(name, name, content, mode)
}

// Create makes e a new file in one step, and fails with [fs.ErrExist] rather than overwrite.
// It may use the name spare on the way.
func (e Entry) Create(spare string, content io.Reader) error {
	written, err := e.write(e.Name, spare, content, nil)
	if err == nil && written != e {
		if err = written.MoveTo(e); err != nil {
			_ = e.Dir.Remove(spare)
		}
	}
	return err
}

// write gives a file its name only once it is whole, so that a crash leaves no part of one in the
// user's folder. Where the system has no files without a name, the file is called spare instead.
func (e Entry) write(name, spare string, content io.Reader, mode *fs.FileMode) (Entry, error) {
	first := fs.FileMode(0o666)
	if mode != nil {
		first = 0o600
	}
	if file, link := openUnnamed(e.Dir, first); file != nil {
		defer file.Close()
		err := e.fill(file, content, mode)
		if err == nil {
			err = link(name)
		}
		return Entry{e.Dir, name}, err
	}
	file, err := e.Dir.OpenFile(spare, os.O_WRONLY|os.O_CREATE|os.O_EXCL, first)
	if err != nil {
		return Entry{}, err
	}
	if err := errors.Join(e.fill(file, content, mode), file.Close()); err != nil {
		return Entry{}, errors.Join(err, e.Dir.Remove(spare))
	}
	return Entry{e.Dir, spare}, nil
}

func (e Entry) fill(file *os.File, content io.Reader, mode *fs.FileMode) error {
	_, err := io.Copy(file, content)
	if old, err := e.Lstat(); err == nil {
		copyOwner(file, old)
	}
	if mode != nil {
		// A disk that has no modes refuses; the file then stays private.
		_ = file.Chmod(*mode & ModeBits)
	}
	return errors.Join(err, file.Sync())
}
