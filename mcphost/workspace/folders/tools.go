// Package folders is the built-in MCP server, which reads and changes the files
// in a workspace's roots.
//
// It trusts no caller: it resolves every path again, follows no link that it did
// not resolve, and changes nothing real without an approval receipt. In a
// conversation its tools work on the stage, which only apply_changes makes real.
package folders

import (
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/document"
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
	// MetaVersion, on a result of read_file, is the [workspace.Version] of the file.
	MetaVersion = "assent/version"
	// MetaVersions, on the result of a change, has by path each [workspace.Version] that the model knows from making it.
	MetaVersions = "assent/versions"
)

// The tools' names.
const (
	ReadFile        = "read_file"
	ListFolder      = "list_folder"
	SearchFiles     = "search_files"
	WriteFile       = "write_file"
	EditFile        = "edit_file"
	CreateFolder    = "create_folder"
	Move            = "move"
	Copy            = "copy"
	Delete          = "delete"
	RunCommand      = "run_command"
	InstallPackages = "install_packages"
	ApplyChanges    = policy.ApplyChanges
)

// Tool is one tool's definition.
type Tool struct {
	Name        string
	Description string
	Schema      jsontext.Value
	// Traits give a write the class that it has when undo does not cover the call.
	Traits policy.Traits
	// OnLinks says that the tool acts on a link itself, so that its paths must be
	// resolved with [workspace.Space.ResolveEntry].
	OnLinks bool
	// Stages says that in a conversation the tool only adds to the change set.
	Stages bool
	// Hidden says that the host calls the tool, and that it is not to be offered to a model.
	Hidden bool
}

// StagedIn reports whether a call of the tool changes nothing real, and so needs no approval.
func (t Tool) StagedIn(call Call) bool {
	return call.Conversation != "" && (t.Stages || t.Name == RunCommand && call.Mode == command.Staged)
}

func object(properties, required string) jsontext.Value {
	if required != "" {
		required = `,"required":[` + required + `]`
	}
	return jsontext.Value(`{"type":"object","properties":{` + properties + `}` + required + `,"additionalProperties":false}`)
}

// Tools returns the server's definitions. It starts nothing.
func Tools() []Tool { return append(readingTools(), changingTools()...) }

func changingTools() []Tool {
	const (
		text  = `{"type":"string"}`
		texts = `{"type":"array","items":` + text + `}`
		path  = `"path":` + text
	)
	writes := func(paths ...string) policy.Traits {
		traits := policy.Traits{Class: policy.IrreversibleWrite, Roles: policy.Roles{}, FileWrite: true}
		for _, name := range paths {
			traits.Roles[name] = policy.RolePath
		}
		return traits
	}
	listOf := func(item jsontext.Value) string { return `{"type":"array","minItems":1,"items":` + string(item) + `}` }
	routes := func(list string) jsontext.Value {
		return object(`"from":`+text+`,"paths":`+texts+`,`+
			`"to":{"type":"string","description":"With from: the whole new path. With paths: the folder that they go into"},`+
			`"`+list+`":`+listOf(object(`"from":`+text+`,"to":`+text, `"from","to"`)), "")
	}
	return []Tool{{
		Name: WriteFile, Traits: writes("path"), Stages: true, Description: document.WriteHelp,
		Schema: object(path+`,"content":`+text+`,"sheets":`+document.SheetsSchema+
			`,"line_endings":{"type":"string","enum":["lf","crlf"],"description":"Only to change those that the file has"}`, `"path"`),
	}, {
		Name: EditFile, Traits: writes("path"), Stages: true,
		Description: "Change parts of a text file. Edits apply in order, and each old_text must occur exactly once.",
		Schema:      object(path+`,"edits":`+listOf(object(`"old_text":`+text+`,"new_text":`+text, `"old_text","new_text"`)), `"path","edits"`),
	}, {
		Name: CreateFolder, Traits: writes("path"), Stages: true,
		Description: "Create a folder, and any missing folders above it.",
		Schema:      object(path, `"path"`),
	}, {
		Name: Move, Traits: writes("from", "to", "paths", "moves.from", "moves.to"), Stages: true, OnLinks: true,
		Description: "Move or rename files and folders: one (from, to), many into one folder (paths, to), or many to different places (moves). " +
			"Missing folders are created. It never overwrites.",
		Schema: routes("moves"),
	}, {
		Name: Copy, Traits: writes("from", "to", "paths", "copies.from", "copies.to"), Stages: true,
		Description: "Copy files and folders: one (from, to), many into one folder (paths, to), or many to different places (copies). " +
			"Missing folders are created. It never overwrites.",
		Schema: routes("copies"),
	}, {
		Name: Delete, Traits: writes("path", "paths"), Stages: true, OnLinks: true,
		Description: "Delete one (path) or many (paths) files, or folders with all that they hold.",
		Schema:      object(path+`,"paths":`+texts, ""),
	}, {
		Name: RunCommand, Traits: policy.Traits{Class: policy.Administrative},
		Description: "Run a bash command, starting in the workspace's first folder, with the user's Python, Node, git and other programs. " +
			"It has no network and sees no credential files. $HOME and /tmp last for the conversation; nothing keeps running after it ends. " +
			"To rename a folder, use mv or the move tool.",
		Schema: object(`"command":`+text, `"command"`),
	}, {
		Name: InstallPackages, Traits: policy.Traits{Class: policy.Administrative},
		Description: "Install Python or Node packages, by name, for run_command to use. The user is asked, so name all that you need at once.",
		Schema:      object(`"python":`+texts+`,"node":`+texts, ""),
	}, {
		Name: ApplyChanges, Traits: writes("changes.path", "changes.from"), OnLinks: true, Hidden: true,
		Description: "Ask the user to review the changes so far, and make real those that they accept.",
		Schema: object(`"changes":{"type":"array","items":`+
			string(object(`"kind":{"enum":["created","changed","moved","deleted"]},`+path+`,"from":`+text, `"kind","path"`))+`}`, ""),
	}}
}
