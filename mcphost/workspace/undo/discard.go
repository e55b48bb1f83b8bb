package undo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
)

// What a plan replaces or deletes is kept in one of two ways. Where it can be, the file itself is
// adopted: renamed into the storage once all is in place, which copies nothing. The rest is copied first.

// withoutCopies lists the files that the plan would discard and of which the storage has no copy.
func (p *plan) withoutCopies() (steps []*step) {
	for _, s := range p.steps {
		if s.discards() && s.now.IsFile() && !s.adopted {
			if s.now.Restorable = p.keeper.holds(s.now); !s.now.Restorable {
				steps = append(steps, s)
			}
		}
	}
	return steps
}

// adoptable reports whether nobody could still write to a step's file once it is in the storage, nor read a secret from it.
func (p *plan) adoptable(s *step) bool {
	entry, err := p.cursor.Reach(s.root, s.path)
	if err != nil || policy.HoldsCredentials(s.path) {
		return false
	}
	storage, err1 := p.storage()
	info, err2 := entry.Lstat()
	return err1 == nil && err2 == nil && disk.Adoptable(info, storage) && entry.Use() == disk.Unused
}

// checkRoomForCopies returns the reason why some file that the plan discards could not be stored, or "".
func (p *plan) checkRoomForCopies() (gap string) {
	var needed int64
	for _, s := range p.withoutCopies() {
		if gap = tooLarge(s.path, s.now); gap != "" && !p.adoptable(s) {
			return gap
		}
		needed += onDisk(s.now.Stamp.Size)
	}
	if needed > p.keeper.ledger().room(fullShare) {
		return noRoom
	}
	return ""
}

// storeDiscarded makes sure that the storage will have each file that the plan discards, and returns those that it cannot take.
func (p *plan) storeDiscarded(ctx context.Context) (lost []*step, err error) {
	room, taken := p.keeper.ledger().room(fullShare), int64(0)
	var copied []*step
	var files []pending
	for _, s := range p.withoutCopies() {
		if size := onDisk(s.now.Stamp.Size); ctx.Err() == nil && taken+size <= room && p.adoptable(s) && p.read(s) {
			s.adopted, s.now.Restorable, taken = true, true, taken+size
		} else {
			copied, files = append(copied, s), append(files, pending{watchedPath: watchedPath{s.root, s.path}, node: &node{State: s.now}})
		}
	}
	if err := errors.Join(p.keeper.account(taken), p.keeper.storeFiles(ctx, slices.Clone(files), fullShare, nil)); err != nil {
		return nil, storageProblem(err)
	}
	for i, s := range copied {
		if kept := files[i].State; kept.Restorable && kept.matches(s.now) {
			s.now = kept
		} else {
			lost = append(lost, s)
		}
	}
	return lost, context.Cause(ctx)
}

// read gives a step the hash of its present file, if it has none yet.
func (p *plan) read(s *step) bool {
	if !s.now.hashed() {
		if sum, err := p.hashAt(s); err == nil {
			s.now.Hash = sum
		}
	}
	return s.now.hashed()
}

// adoption is a discarded file, under its spare name, that goes into the storage.
type adoption struct {
	From Text `json:"from"`
	Hash Hash `json:"hash"`
}

// adopt moves the files into the storage. One that is not there any more was moved before a kill.
func (t *transaction) adopt() {
	if len(t.Adopts) == 0 {
		return
	}
	var storage disk.Cursor
	defer storage.Close()
	for _, a := range t.Adopts {
		from, err := t.reach(string(a.From))
		if err != nil {
			continue
		}
		path := t.keeper.objectPath(a.Hash)
		to, err := storage.Reach(t.keeper.dir, path)
		if err != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			to, err = storage.Reach(t.keeper.dir, path)
		}
		if err == nil && from.Dir.Chmod(from.Name, 0o600) == nil {
			if err = from.MoveTo(to); err == nil || errors.Is(err, os.ErrExist) {
				continue
			}
		}
		// Two mounts of one disk look alike until this. If copying fails too, undo will say that there is no copy.
		if file, _, err := from.Open(); err == nil {
			_ = writeFile(path, verified(file, a.Hash), true)
			_ = file.Close()
		}
	}
}
