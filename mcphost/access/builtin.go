package access

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"assent/mcphost/result"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/redact"
)

// builtIn is the built-in server, which can be asked what a call would do.
type builtIn struct {
	space workspace.Space
	calls *folders.Calls
}

func (b builtIn) Resolve(tool, path string) (workspace.Place, bool, error) {
	resolve := b.space.Resolve
	if slices.ContainsFunc(folders.Tools(), func(t folders.Tool) bool { return t.Name == tool && t.OnLinks }) {
		resolve = b.space.ResolveEntry
	}
	place, err := resolve(path)
	return place, true, err
}

func (builtIn) Sentence(c wording.Call) string {
	verb := map[string]string{folders.ReadFile: "Read", folders.ListFolder: "List", folders.SearchFiles: "Search"}[c.Key.Name]
	return cmp.Or(verb, "Change") + " " + cmp.Or(c.Files(), "your folders") + "."
}

func (builtIn) DependsOn(place, earlier workspace.Place) bool {
	return policy.Within(place.Path, earlier.Path) || policy.Within(earlier.Path, place.Path)
}

func (b builtIn) Preview(ctx context.Context, c Call) (Preview, error) {
	shown, err := folders.Preview(ctx, setting(b.space, c), c.Tool, c.Arguments.Bytes())
	preview := likely(shown)
	preview.Exact, preview.Sentence, preview.Paths, preview.Base = true, shown.Sentence, shown.Paths, shown.Base
	return preview, err
}

// likely is the part of a preview that also holds for another server's tool of the same kind.
func likely(shown folders.Shown) Preview {
	preview := Preview{Diff: shown.Diff, Unmasks: shown.Unmasks}
	if shown.Replaces {
		preview.Replaces = shown.Paths[0]
	}
	return preview
}

func setting(space workspace.Space, c Call) folders.Call {
	return folders.Call{Space: space.Blocking(c.Unreadable), Redactor: c.Redactor}
}

func (builtIn) WantsReceipt(class policy.Class) bool { return !class.IsRead() }

func (b builtIn) Prepare(c Call, base string) (map[string]any, func() []redact.Secret) {
	var mu sync.Mutex
	var masked []redact.Secret
	call := setting(b.space, c)
	call.Base, call.OnMasked = base, func(secrets []redact.Secret) {
		mu.Lock()
		defer mu.Unlock()
		masked = append(masked, secrets...)
	}
	done := b.calls.Admit(c.ID, call)
	return map[string]any{folders.MetaCall: c.ID}, func() []redact.Secret {
		done()
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(masked)
	}
}

func (builtIn) Source(c Call, meta result.Meta) (result.Source, []string) {
	source := result.Source{Sensitive: true, File: c.Tool == folders.ReadFile || c.Tool == folders.SearchFiles}
	if source.File && len(c.Places) == 1 {
		source.Label = filepath.Base(c.Places[0].Path)
	}
	if whole, read := meta[folders.MetaWhole]; read {
		source.Path, source.Whole = c.Places[0].Path, whole.Kind() == 't'
	}
	var notices []string
	_ = json.Unmarshal(meta[folders.MetaNotices], &notices) // Most results have none.
	return source, notices
}
