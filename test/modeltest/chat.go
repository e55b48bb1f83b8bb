package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

type chatAPI struct{}

var mistralID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

type chatRequest struct {
	Model               string          `json:"model"`
	Stream              bool            `json:"stream"`
	StreamOptions       chatStreaming   `json:"stream_options"`
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	CacheControl        obj             `json:"cache_control"`
	Tools               json.RawMessage `json:"tools"`
	Messages            []chatMessage   `json:"messages"`
}

type chatStreaming struct {
	IncludeUsage bool `json:"include_usage"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          json.RawMessage `json:"content"`
	ToolCallID       string          `json:"tool_call_id"`
	ReasoningContent *string         `json:"reasoning_content"`
	ReasoningDetails []obj           `json:"reasoning_details"`
	ToolCalls        []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		Extra map[string]map[string]string `json:"extra_content"`
	} `json:"tool_calls"`
}

type chatPart struct {
	Type     string            `json:"type"`
	Text     string            `json:"text"`
	ImageURL map[string]string `json:"image_url"`
	File     map[string]string `json:"file"`
}

// tools decodes a request's list of tools, which may be absent but not empty.
func tools[T any](r *Request, raw json.RawMessage) ([]T, error) {
	var list []T
	if r.ToolBytes = len(raw); raw == nil {
		return nil, nil
	}
	if err := strictly(raw, &list); err != nil || len(list) == 0 {
		return nil, errors.Join(errors.New("tools: expected a list that is not empty"), err)
	}
	return list, nil
}

func (chatAPI) parse(s *Server, r *Request) error {
	var body chatRequest
	if err := strictly(r.Body, &body); err != nil {
		return err
	}
	if !body.Stream || body.MaxTokens > 0 && (s.options.Provider == "openai" || s.options.Provider == "azure") {
		return errors.New("the mock only streams, and OpenAI wants max_completion_tokens")
	}
	if body.CacheControl != nil && s.options.Provider != "openrouter" {
		return errors.New("unknown parameter cache_control")
	}
	r.model, r.MaxTokens = body.Model, body.MaxTokens+body.MaxCompletionTokens
	if err := r.readChatTools(body.Tools); err != nil {
		return err
	}
	for i, raw := range body.Messages {
		m, err := raw.read(s.options.Provider)
		switch {
		case err != nil:
			return fmt.Errorf("messages[%d]: %w", i, err)
		case s.options.Provider == "mistral" && m.Role == "user" && i > 0 && body.Messages[i-1].Role == "tool":
			return errors.New("unexpected role 'user' after role 'tool'")
		case m.Role == "system" && i == 0:
			r.System = m.Text
		default:
			r.Messages = append(r.Messages, m)
		}
	}
	return s.checkSignatures(r)
}

func (r *Request) readChatTools(raw json.RawMessage) error {
	list, err := tools[chatTool](r, raw)
	if err != nil {
		return err
	}
	for _, tool := range list {
		if err := oneOf("tools.type", tool.Type, "function"); err != nil {
			return err
		}
		r.Tools = append(r.Tools, Tool{tool.Function.Name, tool.Function.Description, tool.Function.Parameters})
	}
	return nil
}

func (c chatMessage) read(provider string) (Message, error) {
	m := Message{Role: c.Role, CallID: c.ToolCallID}
	if c.ReasoningContent != nil {
		m.Signature = *c.ReasoningContent
	} else if provider == "deepseek" && c.Role == "assistant" {
		return m, errors.New("the `reasoning_content` in the thinking mode must be passed back to the API")
	}
	if c.ReasoningDetails != nil {
		m.Signature = encode(c.ReasoningDetails)
	}
	if (m.Signature != "" || c.ReasoningContent != nil) &&
		slices.Contains([]string{"openai", "azure", "gemini", "mistral", "groq"}, provider) {
		return m, errors.New("a message has no member for reasoning")
	}
	for i, call := range c.ToolCalls {
		m.Calls = append(m.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		signature := call.Extra["google"]["thought_signature"]
		switch {
		case call.Type != "function":
			return m, errors.New("tool_calls.type: expected function")
		case provider == "mistral" && !mistralID.MatchString(call.ID):
			return m, errors.New("tool call id must be a-z, A-Z, 0-9, with a length of 9")
		case len(call.ID) > 40:
			return m, errors.New("tool_calls.id: string too long")
		case provider != "gemini" && call.Extra != nil:
			return m, errors.New("unknown parameter extra_content")
		case provider == "gemini" && i == 0 && signature == "":
			return m, errors.New("function call is missing a thought_signature")
		case signature != "skip_thought_signature_validator":
			m.Signature += signature
		}
	}
	if c.Content == nil || json.Unmarshal(c.Content, &m.Text) == nil {
		return m, nil
	}
	var parts []chatPart
	err := strictly(c.Content, &parts)
	for _, part := range parts {
		switch {
		case part.Type == "text":
			m.Text += part.Text
		case part.Type == "image_url" && m.Role == "user":
			err = errors.Join(err, m.addFile(part.ImageURL["url"], imageTypes()...))
		case part.Type == "file" && m.Role == "user" && provider == "openai" && part.File["filename"] != "":
			err = errors.Join(err, m.addFile(part.File["file_data"], pdfType))
		default:
			return m, fmt.Errorf("a part of type %s is not allowed in a %s message", part.Type, m.Role)
		}
	}
	return m, err
}

func chatChunk(delta obj, finish any) any {
	return obj{"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": []obj{{"index": 0, "delta": delta, "finish_reason": finish}}}
}

func (chatAPI) events(s *Server, r Request, step Step) (body, ending []any) {
	deltas := append([]obj{{"role": "assistant", "content": nil}}, chatReasoning(s, step)...)
	for _, piece := range pieces(step.Text) {
		deltas = append(deltas, obj{"content": piece})
	}
	for i := range step.Calls {
		for _, piece := range chatCall(s, step, i) {
			deltas = append(deltas, obj{"tool_calls": []obj{piece}})
		}
	}
	for _, delta := range deltas {
		body = append(body, chatChunk(delta, nil))
	}
	reason := "stop"
	if provider := s.options.Provider; len(step.Calls) > 0 && provider != "gemini" && provider != "ollama" {
		reason = "tool_calls"
	}
	reason = cmp.Or(map[End]string{Length: "length", Refusal: "content_filter"}[step.End], reason)
	usage := obj{"prompt_tokens": min(len(r.Body)/4, cmp.Or(s.options.Context, len(r.Body))), "completion_tokens": OutputTokens}
	return body, []any{chatChunk(obj{}, reason), obj{"choices": []obj{}, "usage": usage}, "[DONE]"}
}

func chatReasoning(s *Server, step Step) []obj {
	var deltas []obj
	detail := func(text, signature string) []obj {
		return []obj{{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}}
	}
	for _, piece := range pieces(step.Reasoning) {
		switch s.options.Provider {
		case "openrouter":
			deltas = append(deltas, obj{"reasoning": piece, "reasoning_details": detail(piece, "")})
		case "mistral":
			deltas = append(deltas, obj{"content": []obj{{"type": "thinking", "thinking": []obj{{"type": "text", "text": piece}}}}})
		case "ollama", "groq":
			deltas = append(deltas, obj{"reasoning": piece})
		case "openai", "azure", "gemini": // they show none on this API
		default:
			deltas = append(deltas, obj{"reasoning_content": piece})
			s.issue(step, step.Reasoning)
		}
	}
	if s.options.Provider == "openrouter" && step.Reasoning != "" {
		signature := s.next("signature")
		s.issue(step, encode(detail(step.Reasoning, signature)))
		deltas = append(deltas, obj{"reasoning_details": detail("", signature)})
	}
	return deltas
}

// chatCall returns the pieces of a step's call, as the provider sends them.
func chatCall(s *Server, step Step, i int) []obj {
	call := step.Calls[i]
	whole := obj{"id": call.ID, "type": "function", "function": obj{"name": call.Name, "arguments": call.Arguments}}
	switch s.options.Provider {
	case "gemini":
		if i == 0 {
			signature := s.next("signature")
			s.issue(step, signature)
			whole["extra_content"] = obj{"google": obj{"thought_signature": signature}}
		}
		return []obj{whole}
	case "ollama":
		whole["index"] = 0
		return []obj{whole}
	}
	whole["index"], whole["function"] = i, obj{"name": call.Name, "arguments": ""}
	all := []obj{whole}
	for _, piece := range pieces(call.Arguments) {
		all = append(all, obj{"index": i, "function": obj{"arguments": piece}})
	}
	return all
}
