// Package hosttool is the server whose tools act on Assent itself, such as the one that saves a note.
//
// A call to one passes the gate like any other: it is asked about by its class, can wait in the inbox,
// and is recorded. Only a conversation's model is offered these tools.
package hosttool

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Name is the server's name and its id.
const Name = "assent"

const metaCall = "assent/call"

// Tool is one of the server's tools.
type Tool struct {
	Name, Description string
	// Schema is a JSON Schema, which a call's arguments have passed before any function here sees them.
	Schema string
	// Class says whether a call asks. No rule skips the question for [policy.Administrative].
	Class policy.Class
	// ForUse says that its results are meant to be put into other calls, so that doing so brings no warning about private text.
	ForUse bool
	// Enabled, which is optional, reports whether a model is told of the tool in a workspace.
	Enabled func(store.Config) bool
	// Describe says what a call would do, and changes nothing. It is called again before the call runs.
	// An error refuses a call that has an effect, before the user is asked.
	Describe func(Call) (Shown, error)
	// Run makes the call, and returns the text for the model.
	Run func(context.Context, Call) (string, error)
}

// Call is one call of a tool.
type Call struct {
	// ID names the call's record.
	ID, Workspace, Conversation string
	Arguments                   []byte
}

// Shown is what the user is told of a call.
type Shown struct {
	Sentence string
	// Diff, which is optional, is a unified diff.
	Diff string
	// Undo, which is optional, is a sentence on how the user can take the change back.
	Undo string
}

// Server holds the tools, and the calls that the gate has let through. It is safe for concurrent use.
type Server struct {
	Tools []Tool
	calls sync.Map
}

// Tool returns the tool of that name, or nil.
func (s *Server) Tool(name string) *Tool {
	for i := range s.Tools {
		if s.Tools[i].Name == name {
			return &s.Tools[i]
		}
	}
	return nil
}

// Admit lets the server serve a call once, until done is called. The request must carry meta.
func (s *Server) Admit(call Call) (meta map[string]any, done func()) {
	s.calls.Store(call.ID, call)
	return map[string]any{metaCall: call.ID}, func() { s.calls.Delete(call.ID) }
}

// MCP returns the server as a connection speaks to it.
func (s *Server) MCP() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range s.Tools {
		definition := &mcp.Tool{Name: tool.Name, InputSchema: map[string]any{"type": "object"}}
		server.AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text, err := s.serve(ctx, tool, req.Params.Meta)
			if err != nil {
				text = err.Error()
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
		})
	}
	return server
}

func (s *Server) serve(ctx context.Context, tool Tool, meta mcp.Meta) (string, error) {
	id, _ := meta[metaCall].(string)
	stored, _ := s.calls.LoadAndDelete(id)
	call, ok := stored.(Call)
	if !ok {
		return "", problem.New("Ask for it again.", "This call has not passed the gate.")
	}
	return tool.Run(ctx, call)
}
