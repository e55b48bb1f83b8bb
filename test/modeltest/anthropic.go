package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type anthropicAPI struct{}

type anthropicRequest struct {
	Model        string           `json:"model"`
	Stream       bool             `json:"stream"`
	MaxTokens    int              `json:"max_tokens"`
	CacheControl obj              `json:"cache_control"`
	Thinking     obj              `json:"thinking"`
	System       []anthropicBlock `json:"system"`
	Tools        json.RawMessage  `json:"tools"`
	Messages     []struct {
		Role    string           `json:"role"`
		Content []anthropicBlock `json:"content"`
	} `json:"messages"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicBlock struct {
	Type      string            `json:"type"`
	Text      string            `json:"text"`
	Thinking  string            `json:"thinking"`
	Signature string            `json:"signature"`
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	Input     json.RawMessage   `json:"input"`
	ToolUseID string            `json:"tool_use_id"`
	IsError   bool              `json:"is_error"`
	Content   []anthropicBlock  `json:"content"`
	Source    map[string]string `json:"source"`
}

func (anthropicAPI) parse(_ *Server, r *Request) error {
	var body anthropicRequest
	if err := strictly(r.Body, &body); err != nil {
		return err
	}
	if err := errors.Join(body.checkSettings(),
		oneOf("anthropic-version", r.Header.Get("Anthropic-Version"), "2023-06-01", "2026-10-21")); err != nil {
		return err
	}
	r.model, r.MaxTokens = body.Model, body.MaxTokens
	for _, block := range body.System {
		if block.Type != "text" || strings.TrimSpace(block.Text) == "" {
			return errors.New("system: a block must hold text that is not blank")
		}
		r.System += block.Text
	}
	list, err := tools[anthropicTool](r, body.Tools)
	if err != nil {
		return err
	}
	for _, tool := range list {
		r.Tools = append(r.Tools, Tool(tool))
	}
	for i, raw := range body.Messages {
		if err := oneOf("role", raw.Role, "user", "assistant"); err != nil {
			return err
		}
		m := Message{Role: raw.Role}
		for _, block := range raw.Content {
			if err := block.addTo(r, &m); err != nil {
				return fmt.Errorf("messages.%d: %w", i, err)
			}
		}
		if len(raw.Content) == 0 || raw.Content[len(raw.Content)-1].Type != "tool_result" {
			r.Messages = append(r.Messages, m)
		}
	}
	return nil
}

func (body anthropicRequest) checkSettings() (err error) {
	if !body.Stream || body.MaxTokens < 1 || len(body.Messages) > 100_000 {
		return errors.New("the mock only streams, max_tokens is required, and messages are at most 100,000")
	}
	if c := body.CacheControl; c != nil {
		err = errors.Join(oneOf("cache_control.type", c["type"], "ephemeral"), oneOf("cache_control.ttl", c["ttl"], nil, "5m", "1h"))
	}
	if t := body.Thinking; t != nil { // as the newer models have it
		err = errors.Join(err, oneOf("thinking.type", t["type"], "adaptive"),
			oneOf("thinking.display", t["display"], nil, "summarized", "omitted"))
	}
	return err
}

// addTo adds a block to m, or a result to r.
func (b anthropicBlock) addTo(r *Request, m *Message) error {
	switch {
	case b.Type == "text" && strings.TrimSpace(b.Text) != "":
		m.Text += b.Text
	case b.Type == "image" && m.Role != "assistant" && len(b.Source["data"]) <= 5<<20:
		return m.addFile(b.Source["media_type"]+";base64,"+b.Source["data"], imageTypes()...)
	case b.Type == "document" && m.Role != "assistant":
		return m.addFile(b.Source["media_type"]+";base64,"+b.Source["data"], pdfType)
	case b.Type == "thinking" && m.Role == "assistant" && b.Signature == bind(*r, b.Thinking):
		m.Signature = b.Signature
	case b.Type == "tool_use" && m.Role == "assistant" && toolName.MatchString(b.ID):
		m.Calls = append(m.Calls, Call{b.ID, b.Name, string(b.Input)})
	case b.Type == "tool_result" && m.Role == "user" && m.Text == "" && m.Files == nil:
		result := Message{Role: "tool", CallID: b.ToolUseID}
		for _, part := range b.Content {
			if err := part.addTo(r, &result); err != nil || b.IsError && part.Type != "text" {
				return errors.Join(errors.New("invalid tool_result content"), err)
			}
		}
		r.Messages = append(r.Messages, result)
	default:
		return fmt.Errorf("a %s block is empty, misplaced, or bound to another conversation", b.Type)
	}
	return nil
}

// bind signs thinking together with the system prompt, tools and messages before it.
func bind(r Request, thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(encode([]any{r.System, r.Tools, r.Messages, thinking}))))
}

func (anthropicAPI) events(_ *Server, r Request, step Step) (body, ending []any) {
	body = []any{
		obj{"type": "message_start", "message": obj{"role": "assistant", "usage": obj{"input_tokens": len(r.Body) / 4, "output_tokens": 1}}},
		obj{"type": "ping"},
	}
	index := 0
	send := func(block obj, kind, field, text string, more ...obj) {
		var deltas []obj
		for _, piece := range pieces(text) {
			deltas = append(deltas, obj{"type": kind, field: piece})
		}
		body = append(body, obj{"type": "content_block_start", "index": index, "content_block": block})
		for _, delta := range append(deltas, more...) {
			body = append(body, obj{"type": "content_block_delta", "index": index, "delta": delta})
		}
		body = append(body, obj{"type": "content_block_stop", "index": index})
		index++
	}
	if step.Reasoning != "" {
		send(obj{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", step.Reasoning,
			obj{"type": "signature_delta", "signature": bind(r, step.Reasoning)})
	}
	if step.Text != "" {
		send(obj{"type": "text", "text": ""}, "text_delta", "text", step.Text)
	}
	reason := "end_turn"
	for _, call := range step.Calls {
		send(obj{"type": "tool_use", "id": call.ID, "name": call.Name, "input": obj{}}, "input_json_delta", "partial_json", call.Arguments)
		reason = "tool_use"
	}
	reason = cmp.Or(map[End]string{Length: "max_tokens", Refusal: "refusal"}[step.End], reason)
	return body, []any{
		obj{"type": "message_delta", "delta": obj{"stop_reason": reason}, "usage": obj{"output_tokens": OutputTokens}},
		obj{"type": "message_stop"},
	}
}
