package access

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/redact"
)

// A value longer than pathBytes names no place.
const pathBytes = 32 << 10

// secretsIn returns the secrets in a file of plain text, as far as the built-in server would read it.
func secretsIn(ctx context.Context, space workspace.Space, place workspace.Place, redactor *redact.Redactor) []redact.Secret {
	if !isFile(place) {
		return nil
	}
	file, info, err := space.Open(place)
	if err != nil {
		return nil // Nor can the server, which has no more rights.
	}
	defer file.Close()
	if start, err := document.Open(place, io.NewSectionReader(file, 0, info.Size()),
		info, nil); err != nil || start.Kind != document.TextFile {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(file, limits.FileBytes)) // What was read before a fault is looked into.
	text := string(data)
	if decoded, err := (document.Reader{Data: space.Data()}).Read(ctx, place.Path, data); err == nil {
		text = decoded.Content
	}
	_, secrets := redactor.Redact(text)
	return secrets
}

// Unguards reports whether a call names a folder that holds a credential file, and could move that to where its path no
// longer says what it is. That takes a folder whose own name is part of the guard, or a place among other people's code.
func (c Call) Unguards(ctx context.Context) bool {
	published := slices.DeleteFunc(slices.Clone(c.Arguments.Fields()), func(f policy.Field) bool {
		return len(f.Value) > pathBytes || !policy.IsPublished(f.Value)
	})
	return slices.ContainsFunc(c.Places, func(place workspace.Place) bool {
		publishes := slices.ContainsFunc(published, func(f policy.Field) bool { return f.Value != place.Path })
		return (publishes || policy.LeadsToCredentials(place.Path)) && holdsGuarded(ctx, place.Path)
	})
}

// holdsGuarded reports whether a folder holds a guarded file. It also reports true if it is stopped before it has seen all of
// the folder.
func holdsGuarded(ctx context.Context, folder string) (found bool) {
	ctx, cancel := context.WithTimeout(ctx, limits.SearchTime)
	defer cancel()
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // The function returns no error.
		if found = policy.HoldsCredentials(path) || ctx.Err() != nil; found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
