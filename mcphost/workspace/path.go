package workspace

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"assent/policy/problem"
	"assent/store"
)

const (
	separator = string(filepath.Separator)
	// These two are the bounds of Linux itself.
	maxLinks     = 40
	maxPathBytes = 4096
)

// expand rewrites "~" and file: addresses. It must not clean the path, because
// ".." after a link leads to the parent of the link's target.
func expand(path string) (string, error) {
	if len(path) > maxPathBytes {
		return "", problem.New("Give a shorter path.", "The path is longer than %d bytes.", maxPathBytes)
	}
	if len(path) > 5 && strings.EqualFold(path[:6], "file:/") {
		u, err := url.Parse(path)
		if err != nil || u.Host != "" && u.Host != "localhost" || strings.ContainsAny(path, "?#") {
			return "", problem.New("Give a plain path instead.", "%q is not the address of a file on this computer.", path)
		}
		if path = u.Path; filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" {
			path = path[1:]
		}
	}
	if path == "" || strings.ContainsRune(path, 0) {
		return "", problem.New("Give the path of a file or folder.", "%q is not a path.", path)
	}
	path = filepath.FromSlash(path)
	if path != "~" && !strings.HasPrefix(path, "~"+separator) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", problem.New("Give the full path.", "The home folder is not known (%w).", err)
	}
	return home + path[1:], nil
}

// anchor makes a relative path absolute. Among several roots it takes the one
// in which most of the path exists, or else the one that the path starts by
// naming. It never guesses between equals.
func (s Space) anchor(rel string) (string, error) {
	if len(s.roots) == 0 {
		return "", problem.New(s.outsideRootsRemedy(), "%q is outside the folders that may be used.", rel)
	}
	parts := split(rel)
	if len(s.roots) == 1 {
		return s.roots[0].Path + separator + strings.Join(parts, separator), nil
	}
	var best []store.Root
	most := 0
	for _, root := range s.roots {
		switch n := s.existing(root.Path, parts); {
		case n > most:
			best, most = []store.Root{root}, n
		case n == most:
			best = append(best, root)
		}
	}
	if most == 0 && len(parts) > 0 {
		if named := keep(best, func(r store.Root) bool { return filepath.Base(r.Path) == parts[0] }); len(named) > 0 {
			best, parts = named, parts[1:]
		}
	}
	// What exists nowhere can only be meant for writing.
	if open := keep(best, func(r store.Root) bool { return !r.ReadOnly && !isFile(r.Path) }); most < len(parts) && len(open) > 0 {
		best = open
	}
	if len(best) > 1 {
		return "", problem.New("Give the full path.", "%q could be in %s.", rel, listed(best))
	}
	return best[0].Path + separator + strings.Join(parts, separator), nil
}

func keep(roots []store.Root, wanted func(store.Root) bool) []store.Root {
	return slices.DeleteFunc(slices.Clone(roots), func(r store.Root) bool { return !wanted(r) })
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

// existing counts the leading parts that exist under dir.
func (s Space) existing(dir string, parts []string) int {
	for i, part := range parts {
		var err error
		if dir, _, err = s.follow(dir+separator+part, false); err == nil {
			_, err = s.lstat(dir)
		}
		if err != nil {
			return i
		}
	}
	return len(parts)
}

func split(path string) []string {
	return slices.DeleteFunc(strings.Split(path, separator), func(part string) bool { return part == "" || part == "." })
}

// follow resolves an absolute path as the system would. Unlike
// [filepath.EvalSymlinks], it goes on past elements that do not exist. It also
// returns the path as it stood at each link.
func (s Space) follow(path string, followLast bool) (_ string, aliases []string, _ error) {
	volume := filepath.VolumeName(path)
	at, todo := volume+separator, split(path[len(volume):])
	for links := 0; len(todo) > 0; {
		part := todo[0]
		todo = todo[1:]
		if runtime.GOOS == "windows" && part != ".." && (!filepath.IsLocal(part) || strings.TrimRight(part, ". ") != part) {
			return "", nil, problem.New("Use another name.", "Windows gives the name %q a special meaning.", part)
		}
		next := filepath.Join(at, part)
		if len(next) >= maxPathBytes {
			// The system would not say whether so long a path is a link.
			return "", nil, problem.New("Give a shorter path.", "%q leads to a path longer than %d bytes.", path, maxPathBytes)
		}
		target, err := s.readlink(next)
		if errors.Is(err, fs.ErrNotExist) {
			if other := s.lookAlike(at, part); other != part {
				next = filepath.Join(at, other)
				target, err = s.readlink(next)
			}
		}
		if err != nil || len(todo) == 0 && !followLast {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return "", nil, problem.New("Repair or remove the link.", "%q leads through a loop of links.", path)
		}
		aliases = append(aliases, filepath.Join(next, filepath.Join(todo...)))
		if v := filepath.VolumeName(target); v != "" {
			at, target = v+separator, target[len(v):]
		} else if strings.HasPrefix(target, separator) {
			at = filepath.VolumeName(at) + separator
		}
		todo = append(split(target), todo...)
	}
	return at, aliases, nil
}

// respell rewrites the start of path where that is another name for the data
// folder or a root, as on a disk that ignores case. The innermost one counts.
func (s Space) respell(path string) string {
	known := []string{s.data}
	for _, root := range s.roots {
		known = append(known, root.Path)
	}
	infos := make([]fs.FileInfo, len(known))
	for i, name := range known {
		infos[i], _ = os.Lstat(name) // What has gone matches nothing.
	}
	for dir := path; !slices.Contains(known, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		info, err := s.lstat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		if i := slices.IndexFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(info, other) }); i >= 0 {
			return known[i] + path[len(dir):]
		}
	}
	return path
}
