package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	strictjson "github.com/go-json-experiment/json"
)

// Request is what a model was sent, in one form for every API.
type Request struct {
	URL      *url.URL
	Header   http.Header
	Body     []byte
	System   string
	Tools    []Tool
	Messages []Message
	// ToolBytes is the size of the tool definitions as sent.
	ToolBytes int
	MaxTokens int
	// Context is the size that Ollama was asked for.
	Context int

	model string
	// namespace holds the tools, where they are in one.
	namespace string
}

// Tool is an offered tool.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Message is a message with the role "user", "assistant" or "tool". Each result is one message.
type Message struct {
	Role  string
	Text  string
	Calls []Call
	// Files lists the types of the images and documents.
	Files []string
	// CallID names the call that a result answers.
	CallID string
	// Signature is the opaque reasoning data that came back with an assistant's message.
	Signature string

	files []file
}

// Tool returns the offered tool with a name, or else one whose name ends so, or else the zero tool.
func (r Request) Tool(name string) Tool {
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		i = slices.IndexFunc(r.Tools, func(t Tool) bool { return strings.HasSuffix(t.Name, "_"+name) })
	}
	if i < 0 {
		return Tool{}
	}
	return r.Tools[i]
}

// Results returns the text of each tool result, oldest first.
func (r Request) Results() []string { return r.Texts("tool") }

// Texts returns the text of each message with a role, oldest first.
func (r Request) Texts(role string) []string {
	var texts []string
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// strictly decodes data, refusing unknown members, repeated names and bad UTF-8.
func strictly(data []byte, into any) error {
	return strictjson.Unmarshal(data, into, strictjson.RejectUnknownMembers(true))
}

// oneOf says that a member's value is not among those that it may have.
func oneOf(name string, value any, allowed ...any) error {
	if slices.ContainsFunc(allowed, func(a any) bool { return reflect.DeepEqual(a, value) }) {
		return nil
	}
	return fmt.Errorf("%s: %v is not one of %v", name, value, allowed)
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check applies the rules that do not depend on the wire format.
func (r *Request) check(o Options) error {
	if len(r.Tools) > 128 && o.API == "chat" {
		return errors.New("tools: array too long, expected at most 128")
	}
	names := map[string]bool{}
	for _, tool := range r.Tools {
		if !toolName.MatchString(tool.Name) || names[tool.Name] || o.Provider == "gemini" && strings.ContainsAny(tool.Name[:1], "0123456789-") {
			return fmt.Errorf("invalid or repeated tool name %q", tool.Name)
		}
		names[tool.Name] = true
		if err := CheckSchema(tool.Schema, o); err != nil {
			return fmt.Errorf("invalid schema for %s: %w", tool.Name, err)
		}
	}
	if len(r.Messages) == 0 || r.Messages[0].Role != "user" || r.Messages[len(r.Messages)-1].Role == "assistant" {
		return errors.New("the conversation must begin with a user message, and not end with an assistant's")
	}
	return errors.Join(r.checkPairs(), r.checkFiles(o))
}

// checkPairs demands one result for each call, straight after it, and no empty message.
func (r *Request) checkPairs() error {
	open, seen := map[string]bool{}, map[string]bool{}
	for i, m := range r.Messages {
		switch {
		case m.Role != "user" && m.Role != "assistant" && m.Role != "tool", m.Role != "assistant" && len(m.Calls) > 0:
			return fmt.Errorf("message %d cannot have the role %q", i, m.Role)
		case m.Role == "tool" && !open[m.CallID]:
			return fmt.Errorf("message %d answers %q, which is no open call", i, m.CallID)
		case m.Role != "tool" && len(open) > 0:
			return fmt.Errorf("calls before message %d have no result", i)
		case strings.TrimSpace(m.Text) == "" && len(m.Calls)+len(m.Files) == 0:
			return fmt.Errorf("message %d is empty", i)
		}
		delete(open, m.CallID)
		for _, call := range m.Calls {
			if call.ID == "" || seen[call.ID] || !toolName.MatchString(call.Name) || json.Unmarshal([]byte(call.Arguments), &obj{}) != nil {
				return fmt.Errorf("message %d has a call with a bad id, name or arguments: %+v", i, call)
			}
			open[call.ID], seen[call.ID] = true, true
		}
	}
	if len(open) > 0 {
		return errors.New("the last calls have no result")
	}
	return nil
}

// checkSignatures demands the reasoning data that s issued with a call, and refuses any other's.
func (s *Server) checkSignatures(r *Request) error {
	for i, m := range r.Messages {
		if len(m.Calls) > 0 && m.Signature != s.issued[m.Calls[0].ID] {
			return fmt.Errorf("message %d carries the signature %q, not %q", i, m.Signature, s.issued[m.Calls[0].ID])
		}
	}
	return nil
}
