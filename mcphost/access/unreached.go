package access

import (
	"slices"

	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/problem"
	"assent/policy/suggest"
)

// UnreachedError says that a path does not lead into the folders that its server was given.
type UnreachedError struct {
	Path string
	err  error
}

func (e *UnreachedError) Error() string { return e.err.Error() }
func (e *UnreachedError) Unwrap() error { return e.err }

// unreached explains a path that the server's own folders do not hold.
func (o other) unreached(path string, err error) error {
	if len(o.Space.Roots()) == 0 {
		err = problem.New("The user can give it one under Servers.", "%s has no folder, so it cannot use %.200q.", o.Name, path)
	}
	return &UnreachedError{path, err}
}

// makesDocuments reports whether a confined server saves documents as files. Without a folder it would keep
// them in its private home, where the user never finds them.
func (o other) makesDocuments() bool {
	return !o.Unconfined() && slices.ContainsFunc(o.UsableItems(), func(u *catalog.Usable) bool {
		return suggest.CreatesDocument(u.Name) && u.Choice.Roles.Has(policy.RolePath)
	})
}
