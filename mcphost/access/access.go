// Package access knows how a server's tools use the user's files. The built-in server is known
// exactly, and any other only by its pin, so each has its own [Files] and the gate treats them alike.
package access

import (
	"context"
	"io/fs"
	"time"

	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/redact"
	"assent/store"
)

// Call is a call whose arguments are frozen.
type Call struct {
	ID        string
	Tool      string
	Traits    policy.Traits
	Arguments *args.Frozen
	// Places are the path arguments that lie on this computer.
	Places []workspace.Place
	// Effect says that the call can change something.
	Effect   bool
	Redactor *redact.Redactor
	// Unreadable are the folders that the user's rules keep every tool out of.
	// Unchangeable are those in which they block changes.
	Unreadable, Unchangeable []string
	// Skills returns the skills that the caller has.
	Skills func() []store.Skill
	// Review is set for the call that applies a change set.
	Review *stage.Review
}

// Behaviour is how one tool acts, here and now.
type Behaviour struct {
	// Staged says that its changes go to the conversation's change set, and Reads that its result tells of a file's content.
	Staged, Reads bool
	// Real are the folders in which it can reach the real files unwatched by the built-in server.
	Real []store.Root
	// Network says that it can reach the network without asking. MayConnect says that it can ask for a
	// site later, and could then send what it is given now.
	Network, MayConnect bool
	// Traits, unless nil, take the place of the pin's. MustAsk, unless it is empty, says why no rule covers it.
	Traits  *policy.Traits
	MustAsk string
	// Patience, unless it is zero, is how long the call may take, with or without progress.
	Patience time.Duration
}

// Preview is what can be said of a change before it is made. All of it may be empty.
type Preview struct {
	Sentence string
	// Diff is a unified diff, with secrets masked.
	Diff string
	// Undo says how the user can take back a change that undo does not cover.
	Undo string
	// Replaces is the existing file whose whole content the call replaces.
	Replaces string
	// Unmasks says that the change would leave a secret where it is no longer recognised.
	Unmasks bool
	// Secrets are those in the files that another server is to work on. Its answer could tell of them, or quote any part.
	Secrets []redact.Secret
	// Exact says that this is what will happen, and not merely what is likely. The server then keeps undo's
	// record itself, as far as Coverage says, and refuses the call if the state that Base stands for has changed.
	Exact    bool
	Coverage undo.Coverage
	Base     string
}

// Agreed is what the user, or a rule, agreed to, beside the arguments.
type Agreed struct {
	Base string
	// Skip and Include are the choices made in the review of a change set.
	Skip, Include []string
}

// Completion is what a server has to add to its answer, once a call has ended.
type Completion struct {
	// Masked are the secrets that it has masked itself.
	Masked []redact.Secret
	// Blocked says that it refused the call, to protect what the model has not seen.
	Blocked bool
	// Applied says that it made Changes real, and keeps undo's record of them. Sentence, unless it is empty, says that in words.
	Applied  bool
	Changes  []undo.Change
	Sentence string
	Notices  []string
}

// Files is how one tool uses the user's files, for one caller.
type Files interface {
	Behaviour() Behaviour
	// Resolve returns the place of a path argument, and refuses one that the server was not given.
	// A path within some service, and not on this computer, has no place.
	Resolve(path string) (place workspace.Place, onDisk bool, err error)
	// Lstat describes what the server would find at a place.
	Lstat(workspace.Place) (fs.FileInfo, error)
	// Changes returns those of a call's places that it may change, if it has an effect.
	Changes(Call) []workspace.Place
	// Review returns the change set that the tool applies, or nil for any other tool.
	Review() (*stage.Review, error)
	// Sentence says what a call does, before any file is looked into.
	Sentence(wording.Call) string
	// DependsOn reports whether a call can be previewed only after a change to an earlier place.
	DependsOn(place, earlier workspace.Place) bool
	// Preview describes a call that takes effect at once, or says why it cannot succeed.
	Preview(context.Context, Call) (Preview, error)
	// WantsReceipt reports whether a call of that class is sent with proof of its approval.
	WantsReceipt(policy.Class) bool
	// Prepare readies the server for a call, whose live output goes to a function. It returns what to add to the request's
	// _meta, and a function to call once the call has ended.
	Prepare(call Call, agreed Agreed, output func(lines string)) (meta map[string]any, done func() Completion)
	// Source says where a result's text is from, and what the user should know about it.
	Source(Call, result.Meta) (source result.Source, notices []string)
}

// For returns the [Files] for one tool of a member. Seen is what the caller has read so far.
func For(
	servers *roster.Roster, setup *roster.Setup, m *roster.Member, tool string, caller inbox.Caller, seen *memory.Memory,
) (Files, error) {
	if m.Host != nil {
		return host{other{Member: m}, m.Host.Tool(tool), caller.Conversation}, nil
	} else if m.BuiltIn {
		return newBuiltIn(servers.BuiltIn(), m, tool, caller, seen)
	}
	return other{m, setup.Watched(m)}, nil
}
