package access

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/stage"
	"assent/policy"
	"assent/store"
)

// other is a server that the user added.
type other struct {
	*roster.Member
	watched []store.Root
}

func (o other) Behaviour() Behaviour {
	return Behaviour{Real: o.watched, Network: !o.Offline(), MayConnect: !o.Entry.Reach.NoNetwork}
}

func (other) Lstat(place workspace.Place) (fs.FileInfo, error) { return os.Lstat(place.Path) }

func (other) Changes(c Call) []workspace.Place { return c.Places }

func (other) Review() (*stage.Review, error) { return nil, nil }

func (o other) Resolve(path string) (workspace.Place, bool, error) {
	hasFolders := len(o.Space.Roots()) > 0
	if !o.Local() || (!hasFolders && !onThisComputer(path) && !o.makesDocuments()) {
		return workspace.Place{}, false, nil
	}
	place, err := o.Space.Resolve(path)
	if err != nil {
		err = o.unreached(path, err)
	}
	return place, true, err
}

// onThisComputer tells, for a server with no folder, a local path from a path within some
// service, such as /Photos or src/main.go.
func onThisComputer(path string) bool {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		return strings.HasPrefix(path, "~") || strings.HasPrefix(path, "file:") || strings.HasPrefix(path, "..")
	}
	top := path
	for !isTop(filepath.Dir(top)) {
		top = filepath.Dir(top)
	}
	_, err := os.Lstat(top)
	return err == nil && !isTop(top)
}

func isTop(path string) bool { return filepath.Dir(path) == path }

func (other) Sentence(c wording.Call) string { return c.Sentence() }

// DependsOn is true only for the same path, so that a new folder and the files put into it share one dialog.
func (other) DependsOn(place, earlier workspace.Place) bool { return place.Path == earlier.Path }

// Preview finds the secrets in a call's files. It can say more only of a tool that has the name and the arguments of our own write.
func (o other) Preview(ctx context.Context, c Call) (preview Preview, _ error) {
	for _, place := range c.Places {
		preview.Secrets = append(preview.Secrets, secretsIn(ctx, o.Space, place, c.Redactor)...)
	}
	if c.Tool != folders.WriteFile || len(c.Places) != 1 || len(c.Arguments.Fields()) != 2 {
		return preview, nil
	}
	// The server may manage what ours cannot.
	shown, _ := folders.Preview(ctx, folderCall(folders.Call{Space: o.Space}, c), c.Tool, c.Arguments.Bytes())
	preview.Diff, preview.Unmasks = shown.Diff, shown.Unmasks
	if shown.Replaces {
		preview.Replaces = shown.Paths[0]
	}
	return preview, nil
}

func (other) WantsReceipt(class policy.Class) bool {
	return !class.IsRead() && class != policy.ReversibleWrite
}

func (other) Prepare(Call, Agreed, func(string)) (map[string]any, func() Completion) {
	return map[string]any{}, func() Completion { return Completion{} }
}

// Source counts every result of a server that can reach files as private: a search, a command or a diff can quote them.
func (o other) Source(c Call, _ result.Meta) (result.Source, []string) {
	source := result.Source{Sensitive: o.Local() && (len(o.Space.Roots()) > 0 || o.Unconfined())}
	if source.File = !c.Effect && slices.ContainsFunc(c.Places, isFile); source.File && len(c.Places) == 1 {
		source.Label, source.Path, source.Whole = filepath.Base(c.Places[0].Path), c.Places[0].Path, true
	}
	return source, nil
}

func isFile(place workspace.Place) bool {
	info, err := os.Stat(place.Path)
	return err == nil && info.Mode().IsRegular()
}
