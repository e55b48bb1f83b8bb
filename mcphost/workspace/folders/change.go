package folders

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"path/filepath"
	"slices"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

// Shown is what a dialog shows of a call that would change files.
type Shown struct {
	// Sentence says, in the host's own words, what will happen.
	Sentence string
	// Diff is a unified diff, where text changes. Its secrets are masked.
	Diff string
	// Base stands for the state that was looked at. Give it back as [Call.Base].
	Base string
	// Paths are all that the call can change, for undo to watch.
	Paths []string
	// Replaces says that the call replaces all the content of the existing file Paths[0].
	Replaces bool
	// Unmasks says that a secret would stay in the file, where it is no longer recognised as one.
	Unmasks bool
}

// change is a call that has been checked and can be shown or made.
type change struct {
	Shown
	before, after []byte
	apply         func() error
	done          string
}

// Preview describes a call without making it, or says why it cannot succeed.
// For a tool that only reads, it returns nothing.
func Preview(_ context.Context, call Call, tool string, arguments []byte) (Shown, error) {
	c, err := plan(call, tool, arguments)
	if err != nil {
		return Shown{}, err
	}
	if len(c.before)+len(c.after) > 0 {
		before, secrets := masked(call.Redactor, c.before)
		after, _ := masked(call.Redactor, c.after)
		c.Diff = document.Diff(filepath.Base(c.Paths[0]), before, after)
		c.Unmasks = slices.ContainsFunc(secrets, func(s redact.Secret) bool { return bytes.Contains(after, []byte(s.Value)) })
	}
	return c.Shown, nil
}

// masked returns a text file with its secrets masked, and any other file as it is. A diff shows only some lines
// of a secret, by which it could not be recognised, so both sides are masked first.
func masked(redactor *redact.Redactor, data []byte) ([]byte, []redact.Secret) {
	if plain, isText := document.Decode(data); isText {
		if text, secrets := redactor.RedactLines(plain.Text); len(secrets) > 0 {
			return []byte(text), secrets
		}
	}
	return data, nil
}

func plan(call Call, tool string, raw []byte) (change, error) {
	space := call.Space
	args, err := parse(raw)
	if err != nil {
		return change{}, err
	}
	switch tool {
	case WriteFile:
		return planWrite(space, args)
	case EditFile:
		return planEdit(call, args)
	case CreateFolder:
		return planFolder(space, args)
	case Move:
		return planMove(space, args)
	case Delete:
		return planDelete(space, args)
	}
	return change{}, nil
}

func writable(resolve func(string) (workspace.Place, error), path string) (workspace.Place, error) {
	place, err := resolve(path)
	if err != nil {
		return place, err
	}
	return place, place.Writable()
}

// within runs act on a place's entry. Reach says how to get there.
func within(reach func(root, path string) (disk.Entry, error), place workspace.Place, act func(disk.Entry) error) error {
	entry, err := reach(place.Root.Path, place.Path)
	if err != nil {
		return err
	}
	defer entry.Close()
	return act(entry)
}

// lstat describes a place, or returns nil where nothing is.
func lstat(place workspace.Place) (info fs.FileInfo, err error) {
	err = within(disk.Reach, place, func(entry disk.Entry) error {
		info, err = entry.Lstat()
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, explain(place.Path, err)
	}
	return info, nil
}

func taken(path string) error {
	return problem.New("Choose another name, or delete it first.", "%q already exists.", path)
}

func planFolder(space workspace.Space, args arguments) (change, error) {
	place, err := writable(space.Resolve, args.Path)
	if err != nil {
		return change{}, err
	}
	info, err := lstat(place)
	if err != nil {
		return change{}, err
	}
	if info != nil && !info.IsDir() {
		return change{}, taken(place.Path)
	}
	return change{
		Shown: Shown{Sentence: "Create the folder " + named(place.Path) + ".", Base: "folder", Paths: []string{place.Path}},
		done:  fmt.Sprintf("The folder %q is there.", place.Path),
		apply: func() error {
			return within(disk.ReachNew, place, func(entry disk.Entry) error { return entry.Dir.MkdirAll(entry.Name, 0o777) })
		},
	}, nil
}

// source resolves what is to be moved or deleted.
func source(space workspace.Space, path string) (workspace.Place, fs.FileInfo, error) {
	place, err := space.ResolveEntry(path)
	if err == nil {
		err = space.Removable(place)
	}
	if err != nil {
		return place, nil, err
	}
	info, err := lstat(place)
	if err == nil && info == nil {
		err = explain(place.Path, fs.ErrNotExist)
	}
	return place, info, err
}

// named is how a sentence names a path. The dialog shows the whole of it below.
func named(path string) string { return "“" + oneLine(filepath.Base(path)) + "”" }

func noun(info fs.FileInfo) string {
	switch {
	case info.IsDir():
		return "folder"
	case info.Mode()&fs.ModeSymlink != 0:
		return "link"
	}
	return "file"
}

func planMove(space workspace.Space, args arguments) (change, error) {
	from, info, err := source(space, args.From)
	if err != nil {
		return change{}, err
	}
	to, err := writable(space.ResolveEntry, args.To)
	if err != nil {
		return change{}, err
	}
	if there, err := lstat(to); err != nil {
		return change{}, err
	} else if there != nil {
		return change{}, problem.New("Give the whole new path, ending in a name that is free.", "%q already exists, and move never overwrites.", to.Path)
	}
	if policy.Within(to.Path, from.Path) {
		return change{}, problem.New("Choose a place outside it.", "%q cannot be moved into itself.", from.Path)
	}
	subject := "the " + noun(info) + " " + named(from.Path)
	sentence := "Move " + subject + " to " + named(filepath.Dir(to.Path))
	switch {
	case filepath.Dir(from.Path) == filepath.Dir(to.Path):
		sentence = "Rename " + subject + " to " + named(to.Path)
	case filepath.Base(from.Path) != filepath.Base(to.Path):
		sentence += ", as " + named(to.Path)
	}
	return change{
		Shown: Shown{Sentence: sentence + ".", Base: fmt.Sprint(disk.StampOf(info)), Paths: []string{from.Path, to.Path}},
		done:  fmt.Sprintf("Moved the %s %q to %q.", noun(info), from.Path, to.Path),
		apply: func() error {
			return within(disk.Reach, from, func(entry disk.Entry) error { return within(disk.ReachNew, to, entry.MoveTo) })
		},
	}, nil
}

func planDelete(space workspace.Space, args arguments) (change, error) {
	place, info, err := source(space, args.Path)
	if err != nil {
		return change{}, err
	}
	c := change{apply: func() error {
		return within(disk.Reach, place, func(entry disk.Entry) error { return entry.Dir.RemoveAll(entry.Name) })
	}}
	digest, held := sha256.New(), 0
	err = within(disk.Reach, place, func(entry disk.Entry) error {
		if info.Mode().IsRegular() && info.Size() <= limits.DiffBytes {
			c.before, _, _ = loadEntry(entry) // What cannot be read can still be deleted.
			digest.Write(c.before)
		}
		held, err = survey(entry, info, digest)
		return err
	})
	if err != nil {
		return change{}, explain(place.Path, err)
	}
	var contents string
	if held > 0 {
		contents = " and the " + count(held, "item") + " in it"
	}
	c.Shown = Shown{Sentence: "Delete the " + noun(info) + " " + named(place.Path) + contents + ".", Base: fmt.Sprintf("%x", digest.Sum(nil)), Paths: []string{place.Path}}
	c.done = fmt.Sprintf("Deleted the %s %q%s.", noun(info), place.Path, contents)
	return c, nil
}

// survey counts what lies under an entry, and adds the state of all of it to digest.
func survey(entry disk.Entry, info fs.FileInfo, digest hash.Hash) (held int, err error) {
	fmt.Fprintln(digest, oneLine(entry.Name), disk.StampOf(info))
	if !info.IsDir() {
		return 0, nil
	}
	dir, err := entry.OpenDir()
	if err != nil {
		return 0, err
	}
	defer dir.Close()
	infos, err := disk.List(dir)
	for i := 0; err == nil && i < len(infos); i++ {
		var n int
		n, err = survey(disk.Entry{Dir: dir, Name: infos[i].Name()}, infos[i], digest)
		held += n + 1
	}
	return held, err
}
