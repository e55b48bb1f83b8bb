package command

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"assent/policy"
)

// finder finds the guarded files of large trees quickly. It lists a folder again only if the system
// has reported a change of its names, or cannot report one.
type finder struct {
	mu     sync.Mutex
	watch  *watch
	mounts string
	trees  map[layer]*listing
}

// layer is a folder on the disk whose content a command sees at another, or the same, path.
type layer struct {
	dir, seenAt string
	readOnly    bool
}

// listing is what one folder held.
type listing struct {
	watchID int
	// guarded holds the names of what must be hidden, and folders the other folders, in the order of their names.
	guarded []string
	folders []subfolder
	// unlisted says that nobody knows what it holds.
	unlisted bool
}

type subfolder struct {
	name string
	*listing
}

// find returns the paths, as a command sees them, that must be hidden if the layers above let them show.
func (f *finder) find(ctx context.Context, layers []layer, data string) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Nothing is reported when a disk is mounted over a folder.
	if now := mountTable(); f.watch == nil || now != f.mounts || !f.watch.catchUp() {
		f.watch.close()
		f.watch, f.mounts, f.trees = newWatch(), now, map[layer]*listing{}
	}
	maps.DeleteFunc(f.trees, func(l layer, _ *listing) bool {
		_, err := os.Lstat(l.dir)
		return err != nil
	})
	var found []string
	for _, l := range layers {
		s := search{ctx: ctx, watch: f.watch, layer: l, data: data, helpers: make(chan struct{}, runtime.GOMAXPROCS(0))}
		f.trees[l] = s.visit("", f.trees[l], true)
		found = f.trees[l].collect(l.seenAt, found)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return found, nil
}

func (f *finder) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watch.close()
	f.watch, f.trees = nil, nil
}

// search brings the listings of one layer up to date.
type search struct {
	ctx   context.Context
	watch *watch
	layer
	data string
	// helpers has a place for each goroutine that may list a new folder alongside.
	helpers chan struct{}
}

// visit returns the listing of the folder at rel, which is empty or starts with a separator.
// With mayBeAnother, a different folder may have taken the place of the one that old describes.
func (s *search) visit(rel string, old *listing, mayBeAnother bool) *listing {
	now := old
	if mayBeAnother || old == nil || !s.watch.quiet(old.watchID) {
		// The watch comes first, so that no change falls between it and the listing.
		if id := s.watch.add(s.dir + rel); old == nil || id != old.watchID || !s.watch.quiet(id) {
			now = s.list(rel, id, old)
		}
	}
	var helped sync.WaitGroup
	for i, inner := range now.folders {
		if inner.listing != nil && now == old && len(inner.folders) == 0 && s.watch.quiet(inner.watchID) {
			continue
		}
		visit := func() {
			now.folders[i].listing = s.visit(rel+string(filepath.Separator)+inner.name, inner.listing, now != old)
		}
		if inner.listing == nil && s.takeHelper() {
			helped.Go(func() {
				visit()
				<-s.helpers
			})
		} else {
			visit()
		}
	}
	helped.Wait()
	return now
}

func (s *search) takeHelper() bool {
	select {
	case s.helpers <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s *search) list(rel string, watchID int, old *listing) *listing {
	seenAt := filepath.Join(s.seenAt, rel)
	if seenAt == s.data || seenAt == "/proc" || seenAt == "/sys" || seenAt == "/dev" {
		return &listing{watchID: watchID}
	}
	if s.ctx.Err() != nil {
		return &listing{unlisted: true}
	}
	entries, err := os.ReadDir(s.dir + rel)
	if err != nil {
		return &listing{unlisted: !errors.Is(err, fs.ErrNotExist)}
	}
	now := &listing{watchID: watchID}
	for _, entry := range entries {
		switch name := entry.Name(); {
		// A read-only mount does not stop a command from talking to the program behind a socket or a pipe.
		case policy.HoldsCredentials(filepath.Join(seenAt, name)), s.readOnly && entry.Type()&(fs.ModeSocket|fs.ModeNamedPipe) != 0:
			now.guarded = append(now.guarded, name)
		case entry.IsDir():
			now.folders = append(now.folders, subfolder{name, old.folder(name)})
		}
	}
	return now
}

// folder returns nil where l, which may be nil, has no folder of that name.
func (l *listing) folder(name string) *listing {
	if l == nil {
		return nil
	}
	byName := func(f subfolder, name string) int { return strings.Compare(f.name, name) }
	if i, found := slices.BinarySearchFunc(l.folders, name, byName); found {
		return l.folders[i].listing
	}
	return nil
}

func (l *listing) collect(path string, found []string) []string {
	if l.unlisted {
		// A command could give itself the permission that we lack.
		return append(found, path)
	}
	for _, name := range l.guarded {
		found = append(found, filepath.Join(path, name))
	}
	for _, inner := range l.folders {
		if inner.unlisted || len(inner.guarded)+len(inner.folders) > 0 {
			found = inner.collect(filepath.Join(path, inner.name), found)
		}
	}
	return found
}
