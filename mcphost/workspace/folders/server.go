package folders

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace/internal/disk"
	"assent/policy/problem"
	"assent/policy/receipt"
)

// New returns the server. It serves only what is in calls, and receipts checks each call that has an effect.
func New(calls *Calls, receipts *receipt.Verifier) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range Tools() {
		reads := tool.Traits.Class.IsRead()
		serve := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			id, _ := req.Params.Meta[MetaCall].(string)
			call, admitted := calls.find(id)
			switch {
			case !admitted:
				return nil, problem.New("Ask for it again.", "This call has not passed the gate.")
			case reads:
				return read(ctx, call, req)
			}
			return write(call, receipts, req.Params)
		}
		definition := &mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads},
		}
		server.AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result, err := serve(ctx, req)
			if err != nil {
				result = say(err.Error())
				result.IsError = true
			}
			return result, nil
		})
	}
	return server
}

func write(call Call, receipts *receipt.Verifier, request *mcp.CallToolParamsRaw) (*mcp.CallToolResult, error) {
	token, _ := request.Meta[receipt.MetaKey].(string)
	if _, err := receipts.Verify(token, request.Name, request.Arguments, time.Now()); err != nil {
		return nil, problem.New("Ask for the change again.", "Nothing was changed, because %w.", err)
	}
	c, err := plan(call, request.Name, request.Arguments)
	if err != nil {
		return nil, err
	}
	if call.Base != "" && call.Base != c.Base {
		return nil, stale(c.Paths[0])
	}
	if err := c.apply(); err != nil {
		return nil, explain(c.Paths[0], err)
	}
	return say(c.done), nil
}

func stale(path string) error {
	return problem.New("Look at it again, and ask for the change anew.",
		"%q changed after this call was shown for approval, so it was left as it is.", path)
}

func say(texts ...string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{}
	for _, text := range texts {
		result.Content = append(result.Content, &mcp.TextContent{Text: text})
	}
	return result
}

// arguments are those of the tools that change files.
type arguments struct {
	Path    string  `json:"path"`
	Content *string `json:"content"`
	Edits   []edit  `json:"edits"`
	From    string  `json:"from"`
	To      string  `json:"to"`
}

func parse(raw []byte) (args arguments, err error) {
	if len(raw) == 0 {
		return args, nil
	}
	if err := json.Unmarshal(raw, &args, json.RejectUnknownMembers(true)); err != nil {
		return args, problem.New("Follow the tool's schema.", "The arguments cannot be read (%w).", err)
	}
	return args, nil
}

// explain turns the system's error about a path into a cause and a remedy.
func explain(path string, err error) error {
	if _, ok := errors.AsType[*problem.Problem](err); ok {
		return err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.New("List its folder to see what is there.", "%q does not exist.", path)
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return problem.New("Check its permissions and those of its folder.", "The system does not allow this for %q.", path)
	case errors.Is(err, disk.ErrNotFolder):
		return problem.New("Check the path.", "%q is not a folder, or lies under something that is not.", path)
	case errors.Is(err, disk.ErrNotFile):
		return problem.New("Name a file; for a folder, use list_folder.", "%q is not an ordinary file.", path)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return problem.New("Free some space, and try again.", "The disk is full, so %q was left as it is.", path)
	case errors.Is(err, syscall.EXDEV):
		return problem.New("Move it with the system's file manager.", "%q cannot be moved to another disk.", path)
	}
	return problem.New("Check the path, and try again.", "%q cannot be used (%w).", path, err)
}
