package sandbox

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/policy/rawjson"
)

const (
	// linksFile lists the links that we made in a private home.
	linksFile = ".assent-links"
	// asideSuffix marks what the server had stored where something of the user's now stands.
	asideSuffix = ".set-aside"
)

// home is a server's private home. The server controls its contents, so no link is followed out of it.
type home struct{ *os.Root }

// makeHome creates the private home, and puts in it what the server would have found in the user's.
func (p *plan) makeHome() error {
	if err := os.MkdirAll(p.Home, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(p.Home)
	if err != nil {
		return err
	}
	defer root.Close()
	h := home{root}
	if err := h.Mkdir(TempFolder, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	return errors.Join(h.link(p.homeLinks()), p.copyPackage(h), p.carryData(h), p.carryGitIdentity(h), p.carryMiseVersions(h))
}

// homeLinks maps names in the private home to what the server was given under those names in the user's.
func (p *plan) homeLinks() map[string]string {
	given := slices.DeleteFunc(p.program.earlierData(), func(path string) bool { return !p.granted(path) })
	for _, f := range p.Folders {
		given = append(given, f.Path)
	}
	given = slices.DeleteFunc(given, func(path string) bool { return path == p.program.home || !policy.Within(path, p.program.home) })
	links := map[string]string{}
	for _, path := range given {
		if name, err := filepath.Rel(p.program.home, path); err == nil && !withinAny(filepath.Dir(path), given) {
			links[name] = path
		}
	}
	return links
}

// link makes the wanted links, and takes back those made earlier that are no longer wanted.
func (h home) link(wanted map[string]string) error {
	var made []string
	h.readNote(linksFile, &made)
	if len(made)+len(wanted) == 0 {
		return nil
	}
	for _, name := range made {
		if _, err := h.Readlink(name); err == nil && wanted[name] == "" && h.Remove(name) == nil {
			_ = h.Rename(name+asideSuffix, name) // Usually nothing was set aside.
		}
	}
	var now []string
	for name, target := range wanted {
		now = append(now, name)
		if was, _ := h.Readlink(name); was == target {
			continue
		}
		// A link that cannot be made costs only the shortcut: the folder is still there by its full path.
		h.setAside(name)
		_ = h.MkdirAll(filepath.Dir(name), 0o700)
		_ = h.Symlink(target, name)
	}
	if slices.Sort(now); slices.Equal(now, made) {
		return nil
	}
	return h.writeNote(linksFile, now)
}

// setAside frees a name without losing what it holds.
func (h home) setAside(name string) {
	aside := name + asideSuffix
	if _, err := h.Lstat(aside); err == nil {
		aside += "-" + rand.Text()
	}
	_ = h.Rename(name, aside) // Usually nothing is there.
}

// readNote reads a JSON file that Assent wrote in the home. If it is missing or damaged, into is left as it is.
func (h home) readNote(name string, into any) {
	const longest = 1 << 20
	if file, err := openRegular(h.Root, name); err == nil {
		defer closeAll(file)
		if text, _ := io.ReadAll(io.LimitReader(file, longest)); jsontext.Value(text).IsValid(rawjson.Lenient()) {
			_ = json.Unmarshal(text, into, rawjson.Lenient())
		}
	}
}

func (h home) writeNote(name string, note any) error {
	text, err := json.Marshal(note, rawjson.Lenient(), json.Deterministic(true))
	if err != nil {
		return err
	}
	return h.put(name, bytes.NewReader(text), 0o600)
}

// put replaces a file in one step, since another process may be starting the same server.
func (h home) put(name string, content io.Reader, mode fs.FileMode) error {
	if err := h.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	staged := name + "." + rand.Text()
	file, err := h.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = h.Rename(staged, name)
	}
	if err != nil {
		_ = h.Remove(staged)
	}
	return err
}

// copyFrom puts a copy of an ordinary file into the home.
func (h home) copyFrom(source *os.Root, from, to string) error {
	file, err := openRegular(source, from)
	if err != nil {
		return err
	}
	defer closeAll(file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := h.put(to, file, info.Mode()); err != nil {
		return err
	}
	return h.Chtimes(to, info.ModTime(), info.ModTime())
}

// openRegular opens an ordinary file. It refuses a pipe, whose reading could block for ever.
func openRegular(root *os.Root, name string) (*os.File, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		closeAll(file)
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return file, nil
}
