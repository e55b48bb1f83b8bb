package store

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// serversName is the folder that has one folder for each server, with its private home and its unpacked bundle.
const serversName = "servers"

// notBackedUp are patterns, within a server's folder, for logs and for what is fetched or made again.
// The rest of .npm is kept: packages that npx runs store their data beside their code.
var notBackedUp = []string{"log", "log.*", "home/.tmp", "home/.npm/_cacache", "home/.npm/_logs", "home/.cache/uv", "home/.cache/pip"}

// archiver copies servers' folders into a backup. A server controls its own and may be
// running, so no link is followed, and anything may change or go at any moment.
type archiver struct {
	*tar.Writer
	// unread and changed name the files that the backup lacks, and those of which it may have a mixed copy.
	unread, changed []string
}

// add copies the entry of dir that has the archive's name, with all below it. Only a failure to write is an error.
func (a *archiver) add(dir *os.Root, name string) error {
	if slices.ContainsFunc(notBackedUp, func(pattern string) bool {
		matches, _ := path.Match(serversName+"/*/"+pattern, name)
		return matches
	}) {
		return nil
	}
	info, err := dir.Lstat(path.Base(name))
	switch {
	case err != nil:
		return a.miss(name, err)
	case info.IsDir():
		return a.addFolder(dir, name)
	case info.Mode().IsRegular():
		return a.addFile(dir, name)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := dir.Readlink(path.Base(name))
		if err != nil {
			return a.miss(name, err)
		}
		return a.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target})
	}
	return nil // Sockets and pipes hold nothing.
}

func (a *archiver) miss(name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		a.unread = append(a.unread, name)
	}
	return nil
}

func (a *archiver) addFolder(parent *os.Root, name string) error {
	dir, err := parent.OpenRoot(path.Base(name))
	if err != nil {
		return a.miss(name, err)
	}
	defer dir.Close()
	entries, err := fs.ReadDir(dir.FS(), ".")
	if err != nil {
		return a.miss(name, err)
	}
	err = a.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o700})
	for _, entry := range entries {
		if err == nil {
			err = a.add(dir, name+"/"+entry.Name())
		}
	}
	return err
}

func (a *archiver) addFile(dir *os.Root, name string) error {
	f, err := dir.OpenFile(path.Base(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return a.miss(name, err)
	}
	defer f.Close()
	before, err := f.Stat()
	if err != nil || !before.Mode().IsRegular() {
		return a.miss(name, err)
	}
	// Exact times, which PAX keeps, are how the sandbox tells a package's data from its code.
	header := &tar.Header{Name: name, Size: before.Size(), Mode: int64(before.Mode().Perm()), ModTime: before.ModTime(), Format: tar.FormatPAX}
	if err := a.WriteHeader(header); err != nil {
		return err
	}
	if _, err := io.CopyN(a, io.MultiReader(f, zeros{}), before.Size()); err != nil {
		return err
	}
	if after, err := f.Stat(); err != nil || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		a.changed = append(a.changed, name)
	}
	return nil
}

// zeros fill up a file that shrinks while it is copied, since its size is written first.
type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// extract fills dir from a backup. No name in the archive can lead out of it.
func extract(archive *tar.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for n := 0; ; n++ {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && n >= firstReleaseFiles:
			return nil
		case err != nil:
			return err
		case !allowedInBackup(n, header):
			return tar.ErrHeader
		}
		if err := extractEntry(archive, root, header); err != nil {
			return err
		}
	}
}

// allowedInBackup reports whether a backup can have that entry in that place.
func allowedInBackup(n int, header *tar.Header) bool {
	if n < len(backupFiles) {
		return header.Name == backupFiles[n] && header.Typeflag == tar.TypeReg
	}
	parts := strings.Split(header.Name, "/")
	const firstLinkDepth = 4 // A link can lie only within a home or a bundle.
	return parts[0] == serversName && !slices.Contains(parts, "..") && path.Clean(header.Name) == header.Name &&
		(header.Typeflag != tar.TypeSymlink || len(parts) >= firstLinkDepth)
}

func extractEntry(archive *tar.Reader, root *os.Root, header *tar.Header) error {
	name := filepath.FromSlash(header.Name)
	switch header.Typeflag {
	case tar.TypeDir:
		return root.Mkdir(name, 0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm()|0o600)
		if err != nil {
			return err
		}
		_, err = f.ReadFrom(archive)
		return errors.Join(err, f.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
	}
	return tar.ErrHeader
}
