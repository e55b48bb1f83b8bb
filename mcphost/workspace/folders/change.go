package folders

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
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
	// Paths are the files and folders that the call names.
	Paths []string
	// Replaces says that the call replaces all the content of the existing file Paths[0].
	Replaces bool
	// Unmasks says that a secret would stay in the file, where it is no longer recognised as one.
	Unmasks bool
	// Coverage says whether a call that has no conversation could be undone.
	Coverage undo.Coverage
}

// change is a call that can be shown or made. Some of it is known only once stage has run.
type change struct {
	Shown
	before, after []byte
	stage         func(*stage.Draft) error
	done          string
	// versions are those that the model knows from making the change, by path.
	versions map[string]string
}

// Preview describes a call without making it, or says why it cannot succeed. It returns nothing for a tool
// that [Tool.Stages] does not mark. Without [Call.Stages] it only works out what a write or an edit would leave.
func Preview(ctx context.Context, call Call, tool string, arguments []byte) (Shown, error) {
	c, err := plan(ctx, call, tool, arguments)
	if err != nil || c == nil {
		return Shown{}, err
	}
	if call.Stages != nil {
		c.Coverage, err = call.set().DryRun(ctx, call.onStage(), func(draft *stage.Draft) error {
			err := c.stage(draft)
			c.Base = draft.Base()
			return err
		})
	}
	if err != nil {
		return Shown{}, err
	}
	if len(c.before)+len(c.after) > 0 {
		c.Diff, c.Unmasks = call.Diff(ctx, c.Paths[0], c.before, c.after)
	}
	return c.Shown, nil
}

// Diff compares the text of two versions of a file, of which either may be nil, with secrets masked. It also reports
// whether any part of a secret stays where it is no longer recognised. It is empty for what has no text or is too large.
func (c Call) Diff(ctx context.Context, path string, before, after []byte) (diff string, unmasks bool) {
	// A diff shows only some lines of a secret, by which it could not be recognised, so both sides are masked first.
	before, _, secrets, hadText := c.masked(ctx, path, before)
	after, text, _, hasText := c.masked(ctx, path, after)
	if !hadText || !hasText {
		return "", false
	}
	return document.Diff(filepath.Base(path), before, after), c.Redactor.Exposes(text, secrets)
}

func (c Call) masked(ctx context.Context, path string, data []byte) (_ []byte, unmasked string, _ []redact.Secret, isText bool) {
	if len(data) == 0 {
		return nil, "", nil, true
	}
	text, err := c.editor().Read(ctx, path, data)
	if err != nil {
		return nil, "", nil, false
	}
	masked, secrets := c.Redactor.RedactLines(text.Content)
	if text.Whole && len(secrets) == 0 {
		return data, text.Content, nil, true // The very bytes can show a change of line endings.
	}
	return []byte(masked), text.Content, secrets, true
}

func (c Call) editor() document.Reader {
	return document.Reader{Data: c.Space.Data(), Redactor: c.Redactor}
}

// changeArguments are those of the tools that change files.
type changeArguments struct {
	Path    string           `json:"path"`
	Paths   []string         `json:"paths"`
	Content *string          `json:"content"`
	Sheets  []document.Sheet `json:"sheets"`
	Endings string           `json:"line_endings"`
	Edits   []document.Edit  `json:"edits"`
	route
	Moves  []route `json:"moves"`
	Copies []route `json:"copies"`
}

func plan(ctx context.Context, call Call, tool string, raw []byte) (*change, error) {
	if !slices.Contains([]string{WriteFile, EditFile, CreateFolder, Move, Copy, Delete}, tool) {
		return nil, nil //nolint:nilnil // The tool stages nothing.
	}
	args, err := decode[changeArguments](raw)
	if err != nil {
		return nil, err
	}
	space, err := call.Staged()
	if err != nil {
		return nil, err
	}
	switch tool {
	case WriteFile:
		return planWrite(ctx, call, space, args)
	case EditFile:
		return planEdit(ctx, call, space, args)
	case CreateFolder:
		return planFolder(space, args)
	case Move:
		return planTransfer(call, moving, args, args.Moves)
	case Copy:
		return planTransfer(call, copying, args, args.Copies)
	}
	return planDelete(call, args)
}

// changeFiles stages a call, or makes it at once if it has no conversation in which it could wait.
func changeFiles(ctx context.Context, call Call, request *mcp.CallToolParamsRaw) (*mcp.CallToolResult, error) {
	c, err := plan(ctx, call, request.Name, request.Arguments)
	if err != nil {
		return nil, err
	}
	edit := func(draft *stage.Draft) error {
		if err := c.stage(draft); err != nil || call.Base == "" || call.Base == draft.Base() {
			return err
		}
		return problem.New("Look at it again, and ask for the change anew.",
			"%q changed after this call was shown for approval, so it was left as it is.", c.Paths[0])
	}
	if call.Conversation == "" {
		applied, err := call.Stages.ApplyAtOnce(ctx, call.onStage(), call.Turn, edit)
		if err != nil {
			return nil, err
		}
		call.noteApplied(applied)
		return say(c.done), nil
	}
	if err := call.set().Edit(ctx, call.onStage(), edit); err != nil {
		return nil, err
	}
	result := say(c.done + " This waits for the user's review.")
	if len(c.versions) > 0 {
		result.Meta = mcp.Meta{MetaVersions: c.versions}
	}
	return result, nil
}

// applyChanges makes the conversation's change set real.
func applyChanges(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
	consent := call.Consent
	consent.Call, consent.Turn = call.ID, call.Turn
	applied, err := call.set().Apply(ctx, call.Space, consent)
	if err != nil {
		return nil, err
	}
	call.noteApplied(applied)
	const named = 20
	text, left := applied.Sentence, undo.Files(applied.Left)
	if len(applied.Changes) == 0 && len(left) > 0 && !slices.ContainsFunc(left, func(c undo.Change) bool { return c.Conflict == "" }) {
		return nil, problem.New("", "%s", left[0].Conflict)
	}
	for _, c := range left[:min(named, len(left))] {
		text += fmt.Sprintf("\nNot %s: %s", c.Kind, oneLine(cmp.Or(c.From, c.Path)))
		if c.Conflict != "" {
			text += " (" + c.Conflict + ")"
		}
	}
	if len(left) > named {
		text += fmt.Sprintf("\nAnother %d were left out too.", len(left)-named)
	}
	if slices.ContainsFunc(left, func(c undo.Change) bool { return c.Conflict != "" }) {
		text += "\nA change with a conflict stays staged, and hides the real file from you. To redo it, ask the user to discard it first."
	}
	return say(text), nil
}

func writable(resolve func(string) (workspace.Place, error), path string) (workspace.Place, error) {
	place, err := resolve(path)
	if err != nil {
		return place, err
	}
	return place, place.Writable()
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

func planFolder(space workspace.Space, args changeArguments) (*change, error) {
	place, err := writable(space.Resolve, args.Path)
	if err != nil {
		return nil, err
	}
	if info, err := space.Lstat(place); err == nil && !info.IsDir() {
		return nil, problem.New("Choose another name, or delete it first.", "%q already exists.", place.Path)
	}
	return &change{
		Shown: Shown{Sentence: "Create the folder " + named(place.Path) + ".", Paths: []string{place.Path}},
		done:  fmt.Sprintf("The folder %q is there.", place.Path),
		stage: func(draft *stage.Draft) error { return explainIfError(place.Path, draft.MakeFolder(place)) },
	}, nil
}

// explainIfError is [explain] for an error that may be nil.
func explainIfError(path string, err error) error {
	if err == nil {
		return nil
	}
	return explain(path, err)
}

// checkPathList refuses a call that names no path, too many, or some in one way and some in another.
func checkPathList(forms string, counts ...int) error {
	counts = slices.DeleteFunc(counts, func(n int) bool { return n == 0 })
	switch {
	case len(counts) != 1:
		return problem.New("Give "+forms+".", "The call names no paths, or names them in more than one way.")
	case counts[0] > limits.PathsPerCall:
		return problem.New("Split them over several calls.", "One call can take no more than %d paths.", limits.PathsPerCall)
	}
	return nil
}

func planDelete(call Call, args changeArguments) (*change, error) {
	if err := checkPathList("either path or paths", min(len(args.Path), 1), len(args.Paths)); err != nil {
		return nil, err
	}
	paths := args.Paths
	if args.Path != "" {
		paths = []string{args.Path}
	}
	c := &change{}
	c.stage = func(draft *stage.Draft) error {
		// All are looked at first, so that naming a folder and then something in it is no error.
		places, infos := make([]workspace.Place, len(paths)), make([]fs.FileInfo, len(paths))
		for i, path := range paths {
			var err error
			if places[i], infos[i], err = c.resolveForDeletion(call, draft.Space(), path, len(paths) == 1); err != nil {
				return err
			}
		}
		held := 0
		for _, place := range places {
			n, err := draft.Delete(place)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return explain(place.Path, err)
			}
			held, c.Paths = held+n, append(c.Paths, place.Path)
		}
		c.describeDeletion(infos[0], held)
		return nil
	}
	return c, nil
}

// resolveForDeletion resolves what is to be deleted, and refuses a file that is no longer the one that the model read.
func (c *change) resolveForDeletion(call Call, space workspace.Space, path string, show bool) (workspace.Place, fs.FileInfo, error) {
	place, err := space.ResolveEntry(path)
	if err != nil {
		return place, nil, err
	}
	info, err := space.Lstat(place)
	if err != nil {
		return place, nil, explain(place.Path, err)
	}
	if show = show && info.Size() <= limits.DiffBytes; !info.Mode().IsRegular() || !show && call.lastRead(place.Path) == "" {
		return place, info, nil
	}
	data, _, err := contents(space, place)
	if err != nil {
		return place, info, nil //nolint:nilerr // What cannot be read can still be deleted.
	}
	if show {
		c.before = data
	}
	return place, info, call.checkUnchangedSinceRead(place.Path, data)
}

func (c *change) describeDeletion(first fs.FileInfo, held int) {
	var inside string
	if len(c.Paths) > 1 {
		if held > 0 {
			inside = " and the " + undo.Counted(held, "item") + " in them"
		}
		c.Sentence, c.done = fmt.Sprintf("Delete %d items%s.", len(c.Paths), inside), fmt.Sprintf("Deleted %d items%s.", len(c.Paths), inside)
		return
	}
	if held > 0 {
		inside = " and the " + undo.Counted(held, "item") + " in it"
	}
	c.Sentence = "Delete the " + noun(first) + " " + named(c.Paths[0]) + inside + "."
	c.done = fmt.Sprintf("Deleted the %s %q%s.", noun(first), c.Paths[0], inside)
}
