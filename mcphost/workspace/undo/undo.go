// Package undo is the one way in which Assent changes a user's files, and keeps
// what is needed to take changes back.
//
// Around another server's call, [Keeper.Begin] and [Recording.End] compare the
// files before and after. Contents are stored once each, by hash, under the data
// folder. [Keeper.Apply] makes staged changes real, and [Keeper.Undo] does the
// same with a record read backwards. Both change only what is still as expected,
// keep what they replace, are whole or absent after a kill, and leave a record.
//
// Any number of processes may share the storage.
package undo

import (
	"path/filepath"
	"sync"

	"assent/mcphost/workspace"
	"assent/store"
)

// Kind says what happened to a path.
type Kind string

// The kinds of change.
const (
	Created Kind = "created"
	Changed Kind = "changed"
	Moved   Kind = "moved"
	Deleted Kind = "deleted"
)

// GroupKind says why changes belong together.
type GroupKind string

// The kinds of group. Those of a repository or a database are made, and undone, all or none.
const (
	Git      GroupKind = "git"
	Database GroupKind = "database"
	// Litter is what builds and tests leave behind.
	Litter GroupKind = "litter"
)

// Change is what happened, or would happen, to one file, link or folder. A path
// has two where it was deleted and something else was moved there.
type Change struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// From is where a moved path was before.
	From   string `json:"from,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	// Link is a link's target.
	Link string `json:"link,omitempty"`
	// Before and After are a file's sizes.
	Before int64 `json:"before,omitempty"`
	After  int64 `json:"after,omitempty"`
	// Items counts what a moved folder carries along, where that is not listed.
	Items int `json:"items,omitempty"`
	// Edited says that a moved file is changed as well.
	Edited bool `json:"edited,omitempty"`
	// Holds names the repository whose records all stay as they are when this flagged change is left out.
	Holds string `json:"holds,omitempty"`
	// Permissions says how they change, if they do, as in "rw-r--r-- to rwxr-xr-x".
	Permissions string `json:"permissions,omitempty"`
	// Group is the folder or database with whose other changes this one belongs.
	Group     string    `json:"group,omitempty"`
	GroupKind GroupKind `json:"groupKind,omitempty"`
	// Flag is a sentence saying why a staged change needs a closer look.
	Flag string `json:"flag,omitempty"`
	// Calls are the staged calls that made it.
	Calls []string `json:"calls,omitempty"`
	// Diff is a unified diff, for text that is not too large.
	Diff string `json:"diff,omitempty"`
	// Conflict is a sentence saying why this change cannot be applied or undone.
	Conflict string `json:"conflict,omitempty"`
	// Undone says that the path is as it was before, so that nothing is left to undo.
	Undone bool `json:"undone,omitempty"`
}

// Result is what an undo did.
type Result struct {
	// ID names the undo, as [Target.Call] when it is to be undone in turn.
	// It is empty where nothing changed.
	ID string `json:"id"`
	// Restored has one path for each file that was put back or removed, and the Copies.
	Restored []string `json:"restored"`
	// Copies are the earlier versions that were put beside files that have changed since.
	Copies    []string `json:"copies,omitempty"`
	Conflicts []Change `json:"conflicts"`
	// Sentence says all this in plain words.
	Sentence string `json:"sentence"`
}

// Usage is the size of the storage, and its cap.
type Usage struct {
	Bytes    int64 `json:"bytes"`
	CapBytes int64 `json:"capBytes"`
}

// Scope is a call that may write, and where it can.
type Scope struct {
	Call, Turn, Conversation string
	// Roots are those that the server has. Read-only ones are not watched.
	Roots []store.Root
}

// Coverage says whether all that a call can do to files could be undone.
type Coverage struct {
	Covered bool `json:"covered"`
	// Why is a sentence, where the call is not covered.
	Why string `json:"why,omitempty"`
}

// Target names a call or an undo by its id, or else a turn by its id.
type Target struct {
	Call, Turn string
	// Conversation is where to look for a staged call, which has no record of its own.
	Conversation string
}

// Options are the user's choices for one undo.
type Options struct {
	// Roots are the workspace's roots now. Nothing outside the writable ones is touched.
	Roots []store.Root
	// Skip lists the [Change.Path] of each change to leave. A folder stands for all that it holds.
	Skip []string
	// KeepBoth puts the earlier version of a conflicting file beside the present one.
	KeepBoth bool
	// Stop ends the servers that reach any of the paths, as they may still be at work there or hold
	// them open. It may be nil.
	Stop func(paths []string)
}

// Progress is how far a root's first snapshot has come, in files.
type Progress struct {
	Root  string `json:"root"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// Keeper records changes and undoes them. It is safe for concurrent use.
type Keeper struct {
	dir string
	// data gives the data folder with links resolved. No snapshot looks into it.
	data   func() string
	digest func([]byte) (string, error)
}

// New returns a keeper whose storage lies in the data folder. It touches no file. Digest is
// a hash under the profile's key, from which the keys for credential files are made.
func New(data string, digest func([]byte) (string, error)) *Keeper {
	return &Keeper{
		dir:    filepath.Join(data, "undo"),
		data:   sync.OnceValue(func() string { return workspace.New(nil, data).Data() }),
		digest: digest,
	}
}
