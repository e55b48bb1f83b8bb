package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"assent/mcphost/workspace/internal/disk"
	"assent/mcphost/workspace/lookalike"
	"assent/policy"
	"assent/store"
)

// lookAlike returns the one name in a root's folder that looks like a name which is not there, or else
// that name. A model cannot see that a space, a dash or an accent in a name is a special one.
func (s Space) lookAlike(dir, name string) string {
	if isPlain(name) && !strings.ContainsAny(name, ` -'"`) || policy.Within(dir, s.data) || s.Blocked(dir) ||
		!slices.ContainsFunc(s.roots, func(root store.Root) bool { return policy.Within(dir, root.Path) }) {
		return name
	}
	names := s.listings.names(dir, isPlain(name))
	if s.overlay != nil {
		names = slices.Concat(names, s.overlay.In(dir))
	}
	found := ""
	for _, other := range names {
		// Two names of plain characters that differ do not look alike.
		if other == found || isPlain(name) && isPlain(other) || !lookalike.Same(name, other) {
			continue
		}
		if _, gone := s.lstat(filepath.Join(dir, other)); gone == nil && found != "" {
			return name
		} else if gone == nil {
			found = other
		}
	}
	if found == "" {
		return name
	}
	return found
}

func isPlain(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}

// listings remembers the folder that was last searched, since one call may name thousands of new files in it.
type listings struct {
	mu           sync.Mutex
	dir          string
	stamp        disk.Stamp
	all, special []string
}

// names lists a real folder, or only those of its names that are not plain.
func (l *listings) names(dir string, onlySpecial bool) []string {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if stamp := disk.StampOf(info); l.dir != dir || l.stamp != stamp {
		l.dir, l.stamp, l.all, l.special = dir, stamp, nil, nil
		if !stamp.Settled(time.Now()) {
			l.dir = ""
		}
		entries, _ := os.ReadDir(dir) // What cannot be listed has no look-alikes.
		for _, entry := range entries {
			if l.all = append(l.all, entry.Name()); !isPlain(entry.Name()) {
				l.special = append(l.special, entry.Name())
			}
		}
	}
	if onlySpecial {
		return l.special
	}
	return l.all
}
