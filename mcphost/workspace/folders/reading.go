package folders

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace/document"
	"assent/policy"
	"assent/policy/problem"
)

// MetaLines is, on a result of read_file, the first line, the last line and the number of all lines.
// It is there only where those lines are plain text, unchanged.
const MetaLines = "assent/lines"

// readingTools returns the definitions of the tools that change nothing.
func readingTools() []Tool {
	const path = `"path":{"type":"string"}`
	traits := policy.Traits{Class: policy.ReadOnly, Roles: policy.Roles{"path": policy.RolePath}}
	return []Tool{{
		Name: ListFolder, Traits: traits,
		Description: "List the files in a folder. With no path, list the workspace's folders and what they hold.",
		Schema:      object(path, ""),
	}, {
		Name: ReadFile, Traits: traits,
		Description: "Read a text, PDF, Office, OpenDocument, EPUB or mail file, or look at a picture or a scan. Lines count from 1.",
		Schema: object(path+`,"start_line":{"type":"integer","minimum":1},"end_line":{"type":"integer","minimum":1},`+
			`"pages":{"type":"string","description":"Pages or slides, such as 3 or 2-5"},`+
			`"sheet":{"type":"string"},"rows":{"type":"string","description":"Rows of the sheet, such as 1-100"},`+
			`"as_picture":{"type":"boolean","description":"Look at a PDF's pages"}`, `"path"`),
	}, {
		Name: SearchFiles, Traits: traits,
		Description: "Find files by name, by the text in them, or both, ignoring case and line breaks. " +
			"Documents are searched too, but not .git. With no path, search all the workspace's folders.",
		Schema: object(path+`,"name":{"type":"string","description":"Part of a name, or a pattern such as *.{pdf,docx}"},`+
			`"text":{"type":"string","description":"A word or phrase. Not a pattern"},`+
			`"any_of":{"type":"array","items":{"type":"string"},"description":"Several words or phrases"},`+
			`"include_ignored":{"type":"boolean","description":"Also search what .gitignore lists"},`+
			`"after":{"type":"string","description":"Where an earlier search stopped"}`, ""),
	}}
}

// readArguments are those of the tools that change nothing.
type readArguments struct {
	Path string `json:"path"`

	// JSON Schema counts 2.0 as an integer.
	StartLine float64 `json:"start_line"`
	EndLine   float64 `json:"end_line"`
	Pages     string  `json:"pages"`
	Sheet     string  `json:"sheet"`
	Rows      string  `json:"rows"`
	AsPicture bool    `json:"as_picture"`

	Name           string   `json:"name"`
	Text           string   `json:"text"`
	AnyOf          []string `json:"any_of"`
	IncludeIgnored bool     `json:"include_ignored"`
	After          string   `json:"after"`
}

// read serves the tools that change nothing.
func read(ctx context.Context, call Call, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var args readArguments
	if raw := request.Params.Arguments; len(raw) > 0 {
		if err := json.Unmarshal(raw, &args, json.RejectUnknownMembers(true)); err != nil {
			return nil, problem.New("Follow the tool's schema.", "The arguments cannot be read (%w).", err)
		}
	}
	if request.Params.Name == ListFolder {
		return listFolder(call.Space, args.Path)
	}
	files := document.Reader{Data: call.Space.Data(), Redactor: call.Redactor, Progress: progress(ctx, request)}.Files()
	defer files.Close()
	if request.Params.Name == ReadFile {
		return readFile(ctx, call, files, args)
	}
	return searchFiles(ctx, call, files, args)
}

// progress returns a function that shows a sentence on the call's card, and so keeps the call from timing out.
func progress(ctx context.Context, request *mcp.CallToolRequest) func(string) {
	var mu sync.Mutex
	var reports float64
	return func(sentence string) {
		mu.Lock()
		defer mu.Unlock()
		if token := request.Params.GetProgressToken(); token != nil {
			reports++
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: reports, Message: sentence})
		}
	}
}
