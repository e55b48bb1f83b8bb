package inbox

import (
	"path/filepath"
	"slices"
	"time"

	"assent/mcphost/workspace/undo"
	"assent/policy/problem"
	"assent/store"
)

// IsReview reports whether the question is about a change set. A conversation has at most one such.
// Unlike any other, it stays when the conversation goes on, and is brought up to date.
func (q Question) IsReview() bool { return q.Approval != nil && len(q.Approval.Changes) > 0 }

// listedChange is one change as a script sees it.
type listedChange struct {
	Kind undo.Kind `json:"kind"`
	Path string    `json:"path"`
	From string    `json:"from,omitempty"`
}

// ChangeList returns the arguments of the call that applies some changes, as scripts and History see them.
func ChangeList(changes []undo.Change) []byte {
	listed := make([]listedChange, 0, len(changes))
	for _, c := range changes {
		if listed = append(listed, listedChange{c.Kind, c.Path, c.From}); c.Edited {
			listed = append(listed, listedChange{Kind: undo.Changed, Path: c.Path})
		}
	}
	text, _ := encode(map[string]any{"changes": listed}) // It holds only strings.
	return text
}

// ReviewOf returns the question about a conversation's change set, or nil.
func (in *Inbox) ReviewOf(conversation string) (*Entry, error) {
	entries, err := in.entriesOf(conversation)
	if i := slices.IndexFunc(entries, Entry.IsReview); i >= 0 {
		return &entries[i], err
	}
	return nil, err
}

// Leave stores a question that nobody waits for.
func (in *Inbox) Leave(e Entry, record *store.Record) error {
	e.Asked, e.Expires = time.Now(), time.Now()
	if err := in.post(e, record, ""); err != nil {
		return err
	}
	return in.Release(e.ID)
}

// choose checks the paths that an answer names. A move may be named by either of its ends.
func (a *Approval) choose(paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	known, movedTo := map[string]bool{}, map[string]string{}
	for _, c := range a.Changes {
		movedTo[c.From] = c.Path
		for path := c.Path; !known[path]; path = filepath.Dir(path) {
			known[path] = true
		}
	}
	chosen := make([]string, len(paths))
	for i, path := range paths {
		switch path = filepath.Clean(path); {
		case known[path]:
			chosen[i] = path
		case movedTo[path] != "":
			chosen[i] = movedTo[path]
		default:
			return nil, problem.New("Give its whole path, as the review lists it.", "%q is not among the changes, so nothing was applied.", path)
		}
	}
	return chosen, nil
}
