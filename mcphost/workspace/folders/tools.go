// Package folders is the built-in MCP server, which reads and changes the files
// in a workspace's roots.
//
// It trusts no caller: it resolves every path again, follows no link that it did
// not resolve, and changes nothing without an approval receipt.
package folders

import (
	"encoding/json"

	"assent/policy"
)

// Name is the server's name, and the one that its receipts must be signed for.
const Name = "folders"

// The keys of _meta that the server and the gate share.
const (
	// MetaCall, on a request, is its id in [Calls].
	MetaCall = "assent/call"
	// MetaNotices, on a result, lists sentences for the user on what is doubtful or was left out.
	MetaNotices = "assent/notices"
	// MetaWhole, on a result of read_file, is false where the text is a part of
	// the file or was converted, so that it must not be written back in its place.
	MetaWhole = "assent/whole"
	// MetaVersion, on a result, is the [workspace.Version] of the file.
	MetaVersion = "assent/version"
)

// The tools' names.
const (
	ReadFile     = "read_file"
	ListFolder   = "list_folder"
	SearchFiles  = "search_files"
	WriteFile    = "write_file"
	EditFile     = "edit_file"
	CreateFolder = "create_folder"
	Move         = "move"
	Delete       = "delete"
)

// Tool is one tool's definition.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
	// Traits give a write the class that it has when undo does not cover the call.
	Traits policy.Traits
	// OnLinks says that the tool acts on a link itself, so that its paths must be
	// resolved with [workspace.Space.ResolveEntry].
	OnLinks bool
}

func object(properties, required string) json.RawMessage {
	if required != "" {
		required = `,"required":[` + required + `]`
	}
	return json.RawMessage(`{"type":"object","properties":{` + properties + `}` + required + `,"additionalProperties":false}`)
}

// Tools returns the server's definitions. It starts nothing.
func Tools() []Tool {
	const path = `"path":{"type":"string"}`
	onPath := policy.Roles{"path": policy.RolePath}
	write := policy.Traits{Class: policy.IrreversibleWrite, Roles: onPath, FileWrite: true}
	move := write
	move.Roles = policy.Roles{"from": policy.RolePath, "to": policy.RolePath}
	return append(readingTools(), []Tool{{
		Name: WriteFile, Traits: write,
		Description: "Create a text file, or replace all of one. Missing folders are created.",
		Schema:      object(path+`,"content":{"type":"string"}`, `"path","content"`),
	}, {
		Name: EditFile, Traits: write,
		Description: "Change parts of a text file. Edits apply in order, and each old_text must occur exactly once.",
		Schema: object(path+`,"edits":{"type":"array","minItems":1,"items":`+
			string(object(`"old_text":{"type":"string"},"new_text":{"type":"string"}`, `"old_text","new_text"`))+`}`, `"path","edits"`),
	}, {
		Name: CreateFolder, Traits: write,
		Description: "Create a folder, and any missing folders above it.",
		Schema:      object(path, `"path"`),
	}, {
		Name: Move, Traits: move, OnLinks: true,
		Description: "Move or rename a file or folder. It never overwrites.",
		Schema:      object(`"from":{"type":"string"},"to":{"type":"string","description":"The whole new path, with the name"}`, `"from","to"`),
	}, {
		Name: Delete, Traits: write, OnLinks: true,
		Description: "Delete a file, or a folder with all that it holds.",
		Schema:      object(path, `"path"`),
	}}...)
}
