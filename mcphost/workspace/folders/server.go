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

// New returns the server. It serves only what is in calls, and receipts checks each call that changes anything real.
func New(calls *Calls, receipts *receipt.Verifier) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range Tools() {
		reads := tool.Traits.Class.IsRead()
		serve := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			id, _ := req.Params.Meta[MetaCall].(string)
			call, end, ok := calls.begin(id)
			if !ok {
				return nil, problem.New("Ask for it again.", "This call has not passed the gate.")
			}
			defer end()
			if reads {
				var err error
				if call.Space, err = call.Staged(); err != nil {
					return nil, err
				}
				return read(ctx, call, req)
			}
			return write(ctx, call, tool, receipts, req.Params)
		}
		definition := &mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads},
		}
		server.AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result, err := serve(ctx, req)
			if err != nil {
				result = failure(err)
			}
			return result, nil
		})
	}
	return server
}

func write(
	ctx context.Context, call Call, tool Tool, receipts *receipt.Verifier, request *mcp.CallToolParamsRaw,
) (*mcp.CallToolResult, error) {
	if !tool.StagedIn(call) {
		token, _ := request.Meta[receipt.MetaKey].(string)
		if _, err := receipts.Verify(token, request.Name, request.Arguments, time.Now()); err != nil {
			return nil, problem.New("Ask for the change again.", "Nothing was changed, because %w.", err)
		}
	}
	switch tool.Name {
	case ApplyChanges:
		return applyChanges(ctx, call)
	case RunCommand:
		return runCommand(ctx, call, request.Arguments)
	case InstallPackages:
		return installPackages(ctx, call, request.Arguments)
	}
	return changeFiles(ctx, call, request)
}

// MetaCause is the key in a failed result's _meta of the cause alone. The result's text adds a remedy, which is for the model.
const MetaCause = "assent/cause"

// failure is the result of a call that failed, with any output that it had by then.
func failure(err error, output ...string) *mcp.CallToolResult {
	result := say(append([]string{err.Error()}, output...)...)
	result.IsError, result.Meta = true, mcp.Meta{MetaCause: problem.Of(err).Cause}
	return result
}

func say(texts ...string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{}
	for _, text := range texts {
		result.Content = append(result.Content, &mcp.TextContent{Text: text})
	}
	return result
}

func decode[T any](raw []byte) (args T, err error) {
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
		return problem.New("Copy it, and delete the original.", "%q is on another disk, and a move stays on one.", path)
	}
	return problem.New("Check the path, and try again.", "%q cannot be used (%w).", path, err)
}
