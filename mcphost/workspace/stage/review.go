package stage

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/undo"
	"assent/policy/limits"
	"assent/policy/problem"
)

// Review is a set's net effect on the files as they are now.
type Review struct {
	// Changes is sorted by path, and empty where there is nothing to ask.
	Changes []undo.Change `json:"changes"`
	// Sentence says what the changes that have no conflict would do.
	Sentence string `json:"sentence"`
	// Digest stands for all of the review, and for every byte that would be written.
	Digest string `json:"digest"`
	// Coverage says whether all of it could be undone.
	Coverage undo.Coverage `json:"coverage"`
}

// Review returns what applying the set would do.
func (s *Set) Review(space workspace.Space) (Review, error) {
	snap, err := s.current()
	if err != nil || len(snap.entries) == 0 {
		return Review{Changes: []undo.Change{}}, err
	}
	staged := s.staged(snap.table)
	review := s.review(space, snap.table, staged, s.store.keeper.PreviewApply(staged, space.Roots()))
	if len(review.Changes) == 0 {
		s.dropIfApplied(snap)
	}
	return review, nil
}

// Sentence says what some changes would do.
func Sentence(changes []undo.Change) string { return sentence(changes, present) }

// dropIfApplied empties a set whose changes are all on the disk already. It skips a set that is locked, which the next review empties.
func (s *Set) dropIfApplied(reviewed *snapshot) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()
	_ = s.change(ctx, func(now *snapshot) error {
		if now.id != reviewed.id || now.size != reviewed.size {
			return nil
		}
		return s.remove()
	})
}

func (s *Set) review(space workspace.Space, t *table, staged []undo.Staged, outlook undo.ApplyPreview) Review {
	flag(outlook.Changes, space, space.Under(overlay{t, s}))
	var possible []undo.Change
	for _, c := range outlook.Changes {
		if c.Conflict == "" {
			possible = append(possible, c)
		}
	}
	return Review{Changes: outlook.Changes, Sentence: sentence(possible, present), Digest: digest(staged, outlook), Coverage: outlook.Coverage}
}

func digest(staged []undo.Staged, outlook undo.ApplyPreview) string {
	sum := sha256.New()
	var data []byte
	add := func(texts ...string) {
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
		sum.Write(data)
		data = data[:0]
	}
	for _, d := range staged {
		for _, s := range [...]undo.State{d.Before, d.After} {
			for _, number := range [...]int64{int64(s.Mode), s.Stamp.Size, s.Stamp.Modified} {
				data = binary.AppendVarint(data, number)
			}
			data = append(data, s.Hash[:]...)
			add(string(s.Link))
		}
		add(string(d.Path), string(d.From))
	}
	for _, c := range outlook.Changes {
		add(string(c.Kind), c.Path, c.From, c.Flag, c.Conflict)
	}
	add(outlook.Coverage.Why)
	return hex.EncodeToString(sum.Sum(nil))
}

// Content returns the two sides of a change to a file. A side is nil where there is no file.
func (s *Set) Content(space workspace.Space, change undo.Change) (before, after []byte, err error) {
	snap, err := s.current()
	if err != nil {
		return nil, nil, err
	}
	change.Path, change.From = snap.resolveNames([]string{change.Path})[0], snap.resolveNames([]string{change.From})[0]
	return content(space, space.Under(overlay{snap.table, s}), change)
}

func content(space, staged workspace.Space, change undo.Change) (before, after []byte, err error) {
	switch change.Kind {
	case undo.Created:
	case undo.Moved:
		before, err = readFile(space, change.From)
	default:
		before, err = readFile(space, change.Path)
	}
	if err == nil && change.Kind != undo.Deleted {
		after, err = readFile(staged, change.Path)
	}
	return before, after, err
}

func readFile(space workspace.Space, path string) ([]byte, error) {
	place, err := space.Locate(path)
	if err != nil {
		return nil, err
	}
	switch info, err := space.Lstat(place); {
	case undo.Absent(err) || err == nil && !info.Mode().IsRegular():
		return nil, nil
	case err == nil && info.Size() > limits.FileBytes:
		return nil, problem.New("", "%q is larger than %d MiB, too large to show.", path, limits.FileBytes>>20)
	}
	file, _, err := space.Open(place)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limits.FileBytes))
	return data, errors.Join(err, file.Close())
}
