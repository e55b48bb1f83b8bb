package access

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/stage"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/redact"
)

// ApplyChanges is the call that makes a conversation's change set real.
var ApplyChanges = inbox.Call{Server: folders.Name, Name: folders.ApplyChanges, Arguments: []byte("{}")}

// builtIn is one tool of the built-in server, which can be asked what a call would do.
type builtIn struct {
	tool   folders.Tool
	server *roster.BuiltIn
	// call holds all that does not depend on the arguments.
	call folders.Call
	// staged is the roots as the caller sees them.
	staged workspace.Space
	// whyNotStaged says why a command changes the real files.
	whyNotStaged string
	// hasSkills says that it is a command, and is shown the caller's skills.
	hasSkills bool
}

func newBuiltIn(
	server *roster.BuiltIn, m *roster.Member, tool string, caller inbox.Caller, seen *memory.Memory,
) (b builtIn, err error) {
	tools := folders.Tools()
	b = builtIn{tool: tools[slices.IndexFunc(tools, func(t folders.Tool) bool { return t.Name == tool })], server: server}
	b.call = folders.Call{
		Turn: caller.Turn, Conversation: caller.Conversation, Workspace: m.Workspace,
		Space: m.Space, Stages: server.Stages, Commands: server.Commands,
		// Where memory cannot be read, no file is taken to be as the model knows it.
		Read: func(path string) string {
			version, err := seen.Version(path)
			if err != nil {
				return "unknown"
			}
			return version
		},
		Partial: func(version string) bool {
			part, err := seen.SawPart(version)
			return part || err != nil
		},
	}
	if tool == folders.RunCommand {
		b.hasSkills = caller.App == ""
		ability := server.Commands.Ability(m.Roots)
		if b.call.Mode, b.whyNotStaged = ability.Mode, ability.Why; ability.Mode == command.Staged && caller.Conversation == "" {
			b.call.Mode, b.whyNotStaged = command.Confined, "A command that you run by hand changes your files at once."
		}
	}
	b.staged, err = b.call.Staged()
	return b, err
}

func (b builtIn) Behaviour() Behaviour {
	manner := Behaviour{Staged: b.tool.StagedIn(b.call), Reads: b.tool.Name == folders.EditFile}
	if !b.tool.Traits.Class.IsRead() {
		manner.Patience = limits.CallTotal // It may wait for another call's turn at the files, and a command has limits of its own.
	}
	if b.tool.Name != folders.RunCommand && b.tool.Name != folders.InstallPackages {
		return manner
	}
	switch {
	case b.tool.Name == folders.InstallPackages:
		manner.Network = true
	case b.call.Mode == command.Unconfined:
		manner.Real, manner.MustAsk, manner.Network = b.call.Space.Roots(), b.whyNotStaged, true
	case b.call.Mode == command.Confined:
		manner.Real, manner.MustAsk = b.call.Space.Roots(), b.whyNotStaged
		fallthrough
	default:
		manner.Traits = &policy.Traits{Class: policy.IrreversibleWrite, FileWrite: true}
	}
	return manner
}

func (b builtIn) Resolve(path string) (workspace.Place, bool, error) {
	resolve := b.staged.Resolve
	if b.tool.OnLinks {
		resolve = b.staged.ResolveEntry
	}
	place, err := resolve(path)
	return place, true, err
}

func (b builtIn) Lstat(place workspace.Place) (fs.FileInfo, error) { return b.staged.Lstat(place) }

func isDestination(f policy.Field) bool { return f.Name == "to" || strings.HasSuffix(f.Name, ".to") }

func (b builtIn) Changes(c Call) []workspace.Place {
	if b.tool.Name != folders.Copy {
		return c.Places
	}
	destinations := map[string]bool{}
	for _, f := range c.Arguments.Fields() {
		destinations[f.Value] = destinations[f.Value] || isDestination(f)
	}
	return slices.DeleteFunc(slices.Clone(c.Places), func(p workspace.Place) bool { return !destinations[p.Path] })
}

func (b builtIn) Review() (*stage.Review, error) {
	if b.tool.Name != folders.ApplyChanges {
		return nil, nil
	}
	review, err := b.server.Stages.Set(b.call.Conversation).Review(b.call.Space)
	return &review, err
}

var verbs = map[string]string{
	folders.ReadFile: "Read", folders.ListFolder: "List", folders.SearchFiles: "Search", folders.WriteFile: "Write", folders.EditFile: "Edit",
	folders.CreateFolder: "Create the folder", folders.Move: "Move", folders.Copy: "Copy", folders.Delete: "Delete",
}

func (b builtIn) Sentence(c wording.Call) string {
	switch b.tool.Name {
	case folders.RunCommand:
		return "Run " + c.Values(func(policy.Field) bool { return true }) + "."
	case folders.InstallPackages:
		return "Download and install " + c.Values(func(f policy.Field) bool { return f.Value != "[]" }) + " for this workspace's commands."
	case folders.ApplyChanges:
		return "Apply the changes."
	}
	return verbs[b.tool.Name] + " " + cmp.Or(c.Files(func(f policy.Field) bool { return !isDestination(f) }), "your folders") + "."
}

func (builtIn) DependsOn(place, earlier workspace.Place) bool {
	return policy.Within(place.Path, earlier.Path) || policy.Within(earlier.Path, place.Path)
}

func (b builtIn) Preview(ctx context.Context, c Call) (Preview, error) {
	if b.tool.Name == folders.InstallPackages {
		_, err := folders.Packages(c.Arguments.Bytes())
		return Preview{}, err
	}
	shown, err := folders.Preview(ctx, folderCall(b.call, c), c.Tool, c.Arguments.Bytes())
	return Preview{
		Sentence: shown.Sentence, Diff: shown.Diff, Unmasks: shown.Unmasks, Exact: b.tool.Stages, Coverage: shown.Coverage, Base: shown.Base,
	}, err
}

// folderCall returns what the server needs to know of a call whose arguments are frozen.
func folderCall(call folders.Call, c Call) folders.Call {
	call.ID, call.Space, call.Unchangeable, call.Redactor = c.ID, call.Space.Blocking(c.Unreadable), c.Unchangeable, c.Redactor
	return call
}

func (b builtIn) WantsReceipt(class policy.Class) bool {
	return !class.IsRead() && !b.tool.StagedIn(b.call)
}

func (b builtIn) Prepare(c Call, agreed Agreed, output func(string)) (map[string]any, func() Completion) {
	var mu sync.Mutex
	var after Completion
	call := folderCall(b.call, c)
	if b.hasSkills {
		call.Skills = func() ([]string, error) { return b.server.Skills.Folders(c.Skills()) }
	}
	call.Base, call.Output, call.Consent = agreed.Base, output, stage.Consent{Digest: agreed.Base, Skip: agreed.Skip, Include: agreed.Include}
	call.OnMasked = func(secrets []redact.Secret) {
		mu.Lock()
		defer mu.Unlock()
		after.Masked = append(after.Masked, secrets...)
	}
	call.OnBlocked = func() {
		mu.Lock()
		defer mu.Unlock()
		after.Blocked = true
	}
	call.OnApplied = func(applied stage.Applied) {
		mu.Lock()
		defer mu.Unlock()
		if after.Applied, after.Changes = true, applied.Changes; c.Review != nil {
			after.Sentence, after.Notices = applied.Sentence, b.dropLeftOut(applied.Left, agreed.Skip)
		}
	}
	done := b.server.Calls.Admit(c.ID, call)
	return map[string]any{folders.MetaCall: c.ID}, func() Completion {
		done()
		mu.Lock()
		defer mu.Unlock()
		return after
	}
}

func (b builtIn) Source(c Call, meta result.Meta) (source result.Source, notices []string) {
	source.Sensitive = true
	source.File = c.Tool == folders.ReadFile || c.Tool == folders.SearchFiles || c.Tool == folders.RunCommand
	if source.File && len(c.Places) == 1 {
		source.Label = filepath.Base(c.Places[0].Path)
	}
	if c.Tool == folders.ReadFile {
		source.Path = c.Places[0].Path
	}
	for key, into := range map[string]any{
		folders.MetaWhole: &source.Whole, folders.MetaVersion: &source.Version, folders.MetaLines: &source.Lines,
		folders.MetaVersions: &source.Made, folders.MetaNotices: &notices,
	} {
		_ = json.Unmarshal(meta[key], into) // Each is absent from most results.
	}
	return source, notices
}
