package importer

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Unpack copies a bundle's files into a new folder inside dir, and returns the
// candidate that runs them there. On failure it leaves nothing behind. A
// candidate that is not from a bundle comes back as it is.
func (c Candidate) Unpack(dir string) (Candidate, error) {
	if c.Bundle == "" {
		return c, nil
	}
	archive, err := openBundle(c.Bundle)
	if err != nil {
		return c, err
	}
	defer archive.Close()
	folder, err := unpackInto(&archive.Reader, dir, strings.TrimPrefix(c.Entry.Command, bundleFolder))
	if err != nil {
		return c, problem.New("Check that the disk has room, or download the bundle again.", "The bundle could not be unpacked: %w.", err)
	}
	texts := map[string]string{bundleFolder: escape(folder)}
	c.Entry = rewrite(c.Entry, func(_, text string) string { return substitute(text, texts) })
	c.Bundle = ""
	return c, nil
}

// openBundle refuses an archive that could write outside its folder or fill the
// disk. The sizes can be trusted: the reader fails on a file that outgrows its own.
func openBundle(name string) (*zip.ReadCloser, error) {
	archive, err := zip.OpenReader(name)
	if archive == nil {
		return nil, problem.New(bundleRemedy, "%s cannot be opened as a bundle: %w.", name, err)
	}
	if err := checkBundle(archive.File); err != nil {
		archive.Close()
		return nil, err
	}
	return archive, nil
}

func checkBundle(files []*zip.File) error {
	if len(files) > limits.BundleFiles {
		return problem.New(bundleRemedy, "The bundle holds more than %d files.", limits.BundleFiles)
	}
	room := uint64(limits.BundleBytes)
	for _, file := range files {
		if !filepath.IsLocal(nameOf(file)) {
			return problem.New(bundleRemedy, "The bundle would write outside its own folder, to %q.", file.Name)
		}
		if file.UncompressedSize64 > room {
			return problem.New(bundleRemedy, "The bundle unpacks to more than %d MiB.", limits.BundleBytes>>20)
		}
		room -= file.UncompressedSize64
	}
	return nil
}

// nameOf returns the path of an archive's entry with slashes, since some Windows programs write backslashes.
func nameOf(file *zip.File) string { return path.Clean(strings.ReplaceAll(file.Name, `\`, "/")) }

func unpackInto(archive *zip.Reader, dir, command string) (folder string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp(dir, "bundle-"); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(folder)
	if err == nil {
		err = errors.Join(unpackAll(archive, root, command), root.Close())
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(folder))
	}
	return folder, nil
}

func unpackAll(archive *zip.Reader, root *os.Root, command string) error {
	var links []string
	for _, file := range archive.File {
		name := nameOf(file)
		mode := fs.FileMode(0o600)
		// Archives made on Windows have no modes, and the command must still run.
		if file.Mode()&0o111 != 0 || "/"+name == path.Clean(command) {
			mode = 0o700
		}
		if err := unpackFile(root, file, name, mode); err != nil {
			return err
		}
		if file.Mode()&fs.ModeSymlink != 0 {
			links = append(links, name)
		}
	}
	// The sandbox follows links to find a server's program, so each must lead to the bundle's own files.
	for _, name := range links {
		_, err := root.Stat(name)
		if errors.Is(err, fs.ErrNotExist) {
			err = root.Remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unpackFile(root *os.Root, file *zip.File, name string, mode fs.FileMode) error {
	const longestLink = 4096
	if file.Mode().IsDir() || strings.HasSuffix(file.Name, `\`) {
		return root.MkdirAll(name, 0o700)
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if file.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, longestLink))
		if err != nil {
			return err
		}
		return root.Symlink(string(target), name)
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
