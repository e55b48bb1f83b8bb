// Package access knows how a server's tools use the user's files. The built-in server is known
// exactly, and any other only by its pin, so each has its own [Files] and the gate treats them alike.
package access

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/redact"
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
	Unreadable []string
}

// Preview is what can be said of a change before it is made. All of it may be empty.
type Preview struct {
	Sentence string
	// Diff is a unified diff, with secrets masked.
	Diff string
	// Replaces is the existing file whose whole content the call replaces.
	Replaces string
	// Unmasks says that the change would leave a secret where it is no longer recognised.
	Unmasks bool
	// Exact says that this is what will happen, and not merely what is likely. The call then
	// changes nothing outside Paths, and is refused if the state that Base stands for has changed.
	Exact bool
	Paths []string
	Base  string
}

// Files is how one server's tools use the user's files.
type Files interface {
	// Resolve returns the place of a path argument, and refuses one that the server was not given.
	// A path within some service, and not on this computer, has no place.
	Resolve(tool, path string) (place workspace.Place, onDisk bool, err error)
	// Sentence says what a call does, before any file is looked into.
	Sentence(wording.Call) string
	// DependsOn reports whether a call can be previewed only after a change to an earlier place.
	DependsOn(place, earlier workspace.Place) bool
	// Preview describes a call that has an effect, or says why it cannot succeed.
	Preview(context.Context, Call) (Preview, error)
	// WantsReceipt reports whether a call of that class is sent with proof of its approval.
	WantsReceipt(policy.Class) bool
	// Prepare readies the server for a call, whose preview had that base. It returns what to add
	// to the request's _meta, and a function to call once the call has ended, which returns the secrets
	// that the server has masked itself.
	Prepare(call Call, base string) (meta map[string]any, done func() []redact.Secret)
	// Source says where a result's text is from, and what the user should know about it.
	Source(Call, result.Meta) (source result.Source, notices []string)
}

// For returns a member's way with files.
func For(servers *roster.Roster, m *roster.Member) Files {
	if m.BuiltIn {
		return builtIn{m.Space, servers.BuiltInCalls()}
	}
	return other{m}
}

// Exists reports whether anything, even a broken link, may stand at a place.
func Exists(place workspace.Place) bool {
	_, err := os.Lstat(place.Path)
	return !errors.Is(err, fs.ErrNotExist)
}

// IsFolder reports whether a place is a folder.
func IsFolder(place workspace.Place) bool {
	info, err := os.Stat(place.Path)
	return err == nil && info.IsDir()
}

func isFile(place workspace.Place) bool {
	info, err := os.Stat(place.Path)
	return err == nil && info.Mode().IsRegular()
}
