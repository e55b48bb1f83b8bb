// Package workspace decides which paths a workspace's roots admit.
//
// A [Space] turns a path, as a model or a person wrote it, into the one place
// that the operating system would reach by it, and refuses places that lie
// outside the roots or in Assent's own data folder.
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Space is a set of roots, less Assent's data folder. A root may name a single
// file. The zero Space admits nothing.
type Space struct {
	roots []store.Root
	data  string
	// blocked are the files and folders that the user's rules keep every tool out of.
	blocked []string
	// overlay, if any, is shown in place of the real files.
	overlay  Overlay
	listings *listings
}

// Place is a path that a [Space] admits.
type Place struct {
	// Path is absolute and clean, with links resolved.
	Path string
	// Root is the innermost root that holds Path. It says whether Path is read-only.
	Root store.Root
	// Aliases are the other paths by which it was reached: one for each link on the way.
	Aliases []string
}

// Named reports whether the place's path, or any by which it was reached, passes a test.
func (p Place) Named(test func(path string) bool) bool {
	return test(p.Path) || slices.ContainsFunc(p.Aliases, test)
}

// New returns the space of roots, in which the folder data stays hidden.
func New(roots []store.Root, data string) Space {
	return Space{roots: roots, data: realPath(data), listings: &listings{}}
}

// Blocking returns the space less some files and folders.
func (s Space) Blocking(paths []string) Space {
	s.blocked = paths
	return s
}

// Blocks returns what [Space.Blocking] took out.
func (s Space) Blocks() []string { return s.blocked }

// Blocked reports whether path is, or lies in, something that [Space.Blocking] took out.
func (s Space) Blocked(path string) bool {
	return slices.ContainsFunc(s.blocked, func(folder string) bool { return policy.Covers(folder, path) })
}

// Roots returns the roots that s was made from.
func (s Space) Roots() []store.Root { return s.roots }

// Data returns the hidden folder's path, with links resolved.
func (s Space) Data() string { return s.data }

// Resolve returns the place that path leads to, following every link, even one
// whose target does not exist yet. It takes absolute and relative paths, "~"
// and file: addresses. A name that is not there stands for the one that looks like it.
func (s Space) Resolve(path string) (Place, error) { return s.resolve(path, true) }

// ResolveEntry is [Space.Resolve] for moving and deleting: where the last
// element is a link, the place is the link itself.
func (s Space) ResolveEntry(path string) (Place, error) { return s.resolve(path, false) }

func (s Space) resolve(path string, followLast bool) (Place, error) {
	full, err := expand(path)
	if err != nil {
		return Place{}, err
	}
	if !filepath.IsAbs(full) {
		if full, err = s.anchor(full); err != nil {
			return Place{}, err
		}
	}
	full, aliases, err := s.follow(full, followLast)
	if err != nil {
		return Place{}, err
	}
	place, err := s.Locate(s.respell(full))
	place.Aliases = aliases
	return place, err
}

// Locate returns the place of a path that is already absolute and clean. It
// follows no link, so whoever opens the place must follow none either.
func (s Space) Locate(path string) (Place, error) {
	if policy.Within(path, s.data) {
		return Place{}, problem.New("Use a file in one of the workspace's folders instead.",
			"%q is in Assent's own data folder, which no tool may use.", path)
	}
	if s.Blocked(path) {
		return Place{}, problem.New("Do not try another way round it.", "A rule blocks %q.", path)
	}
	place := Place{Path: path}
	for _, root := range s.roots {
		inner := len(root.Path) > len(place.Root.Path) || root.Path == place.Root.Path && root.ReadOnly
		if inner && policy.Within(path, root.Path) {
			place.Root = root
		}
	}
	if place.Root.Path == "" {
		return Place{}, problem.New(s.outsideRootsRemedy(), "%q is outside the folders that may be used.", path)
	}
	if err := Present(place.Root); err != nil {
		return Place{}, err
	}
	return place, nil
}

// Writable refuses a place in a read-only root.
func (p Place) Writable() error {
	if p.Root.ReadOnly {
		return problem.New("Allow changes to it under Folders, or use another folder.",
			"%q cannot be changed, because the folder %q is read-only.", p.Path, p.Root.Path)
	}
	return nil
}

// Removable refuses to move or delete a place that is read-only, or that would
// take a root or the data folder with it.
func (s Space) Removable(p Place) error {
	if err := p.Writable(); err != nil {
		return err
	}
	const remedy = "Move or delete the things inside it one by one."
	if policy.Within(s.data, p.Path) {
		return problem.New(remedy, "%q holds Assent's own data folder.", p.Path)
	}
	for _, root := range s.roots {
		if root.Path == p.Path {
			return problem.New(remedy, "%q is one of the workspace's own folders.", p.Path)
		}
		if policy.Within(root.Path, p.Path) {
			return problem.New(remedy, "%q holds %q, one of the workspace's own folders.", p.Path, root.Path)
		}
	}
	return nil
}

// Present refuses a root that has gone.
func Present(root store.Root) error {
	if _, err := os.Lstat(root.Path); err != nil {
		return problem.New("Reconnect its drive, or remove it under Folders and add it again.",
			"The folder %q has gone or cannot be reached: it may have been moved, renamed or deleted.", root.Path)
	}
	return nil
}

// Pick checks a folder that the user picked, and returns the path to store as a
// root. A relative path is taken from the working folder.
func Pick(path, data string) (string, error) {
	full, err := expand(path)
	if err != nil {
		return "", err
	}
	full = Space{data: realPath(data)}.respell(realPath(full))
	info, err := os.Stat(full)
	switch {
	case policy.Within(full, realPath(data)):
		return "", problem.New("Pick another folder.", "%q is Assent's own data folder, or lies inside it.", full)
	case os.IsNotExist(err):
		return "", problem.New("Check the spelling, or create the folder first.", "The folder %q does not exist.", full)
	case err == nil && !info.IsDir():
		return "", problem.New("Pick the folder that holds it.", "%q is a file, not a folder.", full)
	}
	dir, err := os.Open(full)
	if err != nil {
		return "", problem.New("Check its permissions, or pick another folder.", "The folder cannot be opened (%w).", err)
	}
	return full, dir.Close()
}

// outsideRootsRemedy is the remedy for a path that no root holds.
func (s Space) outsideRootsRemedy() string {
	if len(s.roots) == 0 {
		return "No folder is available. Add one under Folders, and give it to this server."
	}
	return "Use a path in " + listed(s.roots) + ", or add the folder under Folders."
}

func listed(roots []store.Root) string {
	paths := make([]string, len(roots))
	for i, root := range roots {
		paths[i] = root.Path
	}
	return strings.Join(paths, " or ")
}

// realPath resolves the links in a path that need not exist.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	if full, _, err := (Space{}).follow(path, true); err == nil {
		return full
	}
	return path
}
