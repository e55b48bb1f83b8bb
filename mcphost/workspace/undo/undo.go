// Package undo keeps what is needed to take back a call's changes to files.
//
// Around each call that may write, [Keeper.Begin] and [Recording.End] compare
// the files before and after. Contents are stored once each, by hash, under the
// data folder. [Keeper.Undo] puts back only what is still as the call left it,
// keeps what it replaces, and is itself recorded like a call.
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

// Change is what a call did to one file, link or folder.
type Change struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// From is where a moved path was before.
	From   string `json:"from,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	// Diff is a unified diff, for text that is not too large.
	Diff string `json:"diff,omitempty"`
	// Conflict is a sentence saying why this change cannot be undone.
	Conflict string `json:"conflict,omitempty"`
	// Undone says that the path is as it was before, so that nothing is left to undo.
	Undone bool `json:"undone,omitempty"`
}

// Result is what an undo did.
type Result struct {
	// ID names the undo, as [Target.Call] when it is to be undone in turn.
	// It is empty where nothing changed.
	ID        string   `json:"id"`
	Restored  []string `json:"restored"`
	Conflicts []Change `json:"conflicts"`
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
	// Paths, if any, are resolved paths outside which the call is known to change
	// nothing. Only they are watched, and no first snapshot is needed.
	Paths []string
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
}

// Options are the user's choices for one undo.
type Options struct {
	// Roots are the workspace's roots now. Nothing outside the writable ones is touched.
	Roots []store.Root
	// Skip lists the [Change.Path] of each change to leave. A folder stands for all that it holds.
	Skip []string
	// KeepBoth puts the earlier version of a conflicting file beside the present one.
	KeepBoth bool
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
	data func() string
}

// New returns a keeper whose storage lies in the data folder. It touches no file.
func New(data string) *Keeper {
	return &Keeper{
		dir:  filepath.Join(data, "undo"),
		data: sync.OnceValue(func() string { return workspace.New(nil, data).Data() }),
	}
}
