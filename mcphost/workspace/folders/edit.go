package folders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/stage"
	"assent/policy/limits"
	"assent/policy/problem"
)

// contents returns the bytes of the ordinary file at a place. They are not nil.
func contents(space workspace.Space, place workspace.Place) ([]byte, fs.FileInfo, error) {
	file, info, err := space.Open(place)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var data []byte
	if info.Size() <= limits.FileBytes {
		data, err = io.ReadAll(io.LimitReader(file, limits.FileBytes+1))
	}
	if max(info.Size(), int64(len(data))) > limits.FileBytes {
		err = problem.New("Split it, or use another program for it.", "%q is larger than %d MiB.", place.Path, limits.FileBytes>>20)
	}
	return data, info, err
}

// openToRewrite returns the content of a file that may be replaced, or nil where there is none.
func openToRewrite(space workspace.Space, path string) (workspace.Place, []byte, error) {
	place, err := writable(space.Resolve, path)
	if err != nil {
		return place, nil, err
	}
	data, info, err := contents(space, place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return place, nil, nil
	case err != nil:
		return place, nil, explain(place.Path, err)
	case info.Mode()&0o222 == 0:
		return place, nil, problem.New("Write to a new file instead.", "%q is marked read-only.", place.Path)
	}
	return place, data, nil
}

// rewrite is the change that turns a file's content from before into after.
func rewrite(place workspace.Place, before, after []byte, verb, did string) *change {
	return &change{
		Shown:  Shown{Sentence: verb + " " + named(place.Path) + ".", Paths: []string{place.Path}},
		before: before, after: after, done: fmt.Sprintf("%s %q.", did, place.Path),
		stage:    func(draft *stage.Draft) error { return explainIfError(place.Path, draft.Write(place, before, after)) },
		versions: map[string]string{place.Path: workspace.Version(after)},
	}
}

func planWrite(ctx context.Context, call Call, space workspace.Space, args changeArguments) (*change, error) {
	place, old, err := openToRewrite(space, args.Path)
	if err != nil {
		return nil, err
	}
	data, err := call.editor().Write(ctx, place.Path, old, document.Content{Text: args.Content, Sheets: args.Sheets, Endings: args.Endings})
	switch {
	case err != nil:
		return nil, err
	case old == nil:
		return rewrite(place, nil, data, "Create the file", "Created"), nil
	}
	if err := cmp.Or(call.checkUnchangedSinceRead(place.Path, old), call.checkUnchangedSinceCommand(space, place)); err != nil {
		return nil, err
	}
	// A document gets this far only if Assent made it, and then its text is all of it.
	replaces := !document.Converts(old)
	if replaces && call.Partial != nil && call.Partial(workspace.Version(old)) {
		if call.OnBlocked != nil {
			call.OnBlocked()
		}
		return nil, problem.New("Change it with edit_file, or write to another file.",
			"%q was read only cut, masked or converted, so replacing it would lose the rest.", place.Path)
	}
	c := rewrite(place, old, data, "Replace everything in", "Replaced")
	c.Replaces = replaces
	return c, nil
}

func planEdit(ctx context.Context, call Call, space workspace.Space, args changeArguments) (*change, error) {
	place, old, err := openToRewrite(space, args.Path)
	if err == nil && old == nil {
		err = explain(place.Path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	data, err := call.editor().Edit(ctx, place.Path, old, args.Edits)
	if err != nil {
		return nil, err
	}
	c := rewrite(place, old, data, "Edit", "Edited")
	// An edit leaves the unseen parts of a file in place, so the model still has not seen all of the new version.
	if was := workspace.Version(old); call.lastRead(place.Path) != was || call.Partial != nil && call.Partial(was) {
		c.versions = nil
	}
	return c, nil
}
