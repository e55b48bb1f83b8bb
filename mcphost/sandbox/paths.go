package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
)

const separator = string(filepath.Separator)

// maxLinks is the kernel's own bound on the links in one path.
const maxLinks = 40

// link is a symbolic link at a path that has no other link in it.
type link struct{ path, target string }

// trace resolves an absolute path as far as it exists, and returns the links on the way.
func trace(path string) (resolved string, links []link) {
	if path == "" {
		return "", nil
	}
	volume := filepath.VolumeName(path)
	resolved = volume + separator
	rest := strings.Split(path[len(volume):], separator)
	for len(rest) > 0 {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			resolved = next
			continue
		}
		links = append(links, link{next, target})
		if filepath.IsAbs(target) {
			volume = filepath.VolumeName(target)
			resolved, target = volume+separator, target[len(volume):]
		}
		rest = append(strings.Split(target, separator), rest...)
	}
	return resolved, links
}

func traceAll(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i], _ = trace(path)
	}
	return resolved
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return policy.Within(path, folder) })
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// absolute returns path as a process working in dir would find it, or "" where that is unknown.
func absolute(path, dir string) string {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case path == "" || dir == "":
		return ""
	}
	return filepath.Join(dir, path)
}
