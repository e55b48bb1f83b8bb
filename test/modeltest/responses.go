package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

type responsesAPI struct{}

type responsesRequest struct {
	Model           string          `json:"model"`
	Stream          bool            `json:"stream"`
	Store           *bool           `json:"store"`
	Instructions    string          `json:"instructions"`
	Include         []string        `json:"include"`
	Reasoning       obj             `json:"reasoning"`
	MaxOutputTokens int             `json:"max_output_tokens"`
	Tools           json.RawMessage `json:"tools"`
	Input           []responsesItem `json:"input"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Strict      *bool           `json:"strict"`
	Parameters  json.RawMessage `json:"parameters"`
}

type responsesItem struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Status    string `json:"status"`
	Role      string `json:"role"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Arguments string `json:"arguments"`
	Output    string `json:"output"`
	Summary   []obj  `json:"summary"`
	Encrypted string `json:"encrypted_content"`
	// Content is a string or a list of parts.
	Content json.RawMessage `json:"content"`
}

type responsesPart struct {
	Type        string `json:"type"`
	Text        string `json:"text"`
	Annotations []obj  `json:"annotations"`
	Logprobs    []obj  `json:"logprobs"`
	Detail      string `json:"detail"`
	ImageURL    string `json:"image_url"`
	Filename    string `json:"filename"`
	FileData    string `json:"file_data"`
}

func (responsesAPI) parse(s *Server, r *Request) error {
	var body responsesRequest
	if err := strictly(r.Body, &body); err != nil {
		return err
	}
	if !body.Stream || body.Store == nil || *body.Store || body.MaxOutputTokens != 0 && body.MaxOutputTokens < 16 {
		return errors.New("the mock only streams and stores nothing, and max_output_tokens is at least 16")
	}
	if err := errors.Join(oneOf("reasoning.summary", body.Reasoning["summary"], nil, "auto", "concise", "detailed"),
		oneOf("include", strings.Join(body.Include, ","), "", "reasoning.encrypted_content")); err != nil {
		return err
	}
	if s.ChatGPT != nil {
		var err error
		if r.namespace, err = body.checkPlan(); err != nil {
			return err
		}
	}
	r.model, r.System, r.MaxTokens = body.Model, body.Instructions, body.MaxOutputTokens
	list, err := tools[responsesTool](r, body.Tools)
	if err != nil {
		return err
	}
	for _, tool := range list {
		if err := oneOf("tools.type", tool.Type, "function"); err != nil {
			return err
		}
		if tool.Strict == nil || *tool.Strict {
			return fmt.Errorf("%s is strict by default, which makes every parameter required", tool.Name)
		}
		r.Tools = append(r.Tools, Tool{tool.Name, tool.Description, tool.Parameters})
	}
	for i, item := range body.Input {
		if err := item.addTo(r); err != nil {
			return fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return s.checkSignatures(r)
}

// addTo adds an item to r. The items of one reply become one message.
func (item responsesItem) addTo(r *Request) error {
	switch n := len(r.Messages); {
	case !slices.Contains([]string{"", "message", "reasoning", "function_call", "function_call_output"}, item.Type):
		return fmt.Errorf("%q is not a type of item", item.Type)
	case len(item.CallID) > 64, utf8.RuneCountInString(item.Output) > 10<<20:
		return errors.New("call_id or output: string too long")
	case item.Type == "function_call_output":
		r.Messages = append(r.Messages, Message{Role: "tool", CallID: item.CallID, Text: item.Output})
		return nil
	case item.Role == "user":
		r.Messages = append(r.Messages, Message{Role: "user"})
	case n == 0 || r.Messages[n-1].Role != "assistant":
		r.Messages = append(r.Messages, Message{Role: "assistant"})
	}
	m := &r.Messages[len(r.Messages)-1]
	switch {
	case item.Type == "reasoning" && (item.ID == "" || item.Encrypted == "" || item.Summary == nil):
		return errors.New("item not found: items are not persisted when store is false")
	case item.Type == "reasoning":
		m.Signature = item.Encrypted
	case (m.Signature == "") != (item.ID == ""):
		return errors.New("a reasoning item and the items that followed it must come together")
	case item.Type == "function_call":
		m.Calls = append(m.Calls, Call{item.CallID, item.Name, item.Arguments})
	}
	return item.addContent(m)
}

func (item responsesItem) addContent(m *Message) error {
	var text string
	if item.Content == nil || json.Unmarshal(item.Content, &text) == nil {
		m.Text += text
		return nil
	}
	var parts []responsesPart
	err := strictly(item.Content, &parts)
	for _, part := range parts {
		switch m.Role + " " + part.Type {
		case "user input_text":
			m.Text += part.Text
		case "assistant output_text":
			if item.ID == "" || item.Status == "" || part.Annotations == nil || part.Logprobs == nil {
				return errors.New("an output message needs its id, status, annotations and logprobs")
			}
			m.Text += part.Text
		case "user input_image":
			err = errors.Join(err, oneOf("detail", part.Detail, "auto", "low", "high", "original"), m.addFile(part.ImageURL, imageTypes()...))
		case "user input_file":
			err = errors.Join(err, m.addFile(part.FileData, pdfType))
		default:
			return fmt.Errorf("a part of type %s is not allowed in a %s message", part.Type, m.Role)
		}
	}
	return err
}

func (responsesAPI) events(s *Server, r Request, step Step) (body, ending []any) {
	body = []any{obj{"type": "response.created", "response": obj{"status": "in_progress", "usage": nil, "error": nil}}}
	output := []obj{}
	send := func(item obj, kind, text string) {
		item["id"] = s.next(strings.SplitN(fmt.Sprint(item["type"]), "_", 2)[0])
		body = append(body, obj{"type": "response.output_item.added", "item": obj{"type": item["type"], "id": item["id"]}})
		for _, piece := range pieces(text) {
			body = append(body, obj{"type": "response." + kind + ".delta", "item_id": item["id"], "delta": piece})
		}
		body, output = append(body, obj{"type": "response.output_item.done", "item": item}), append(output, item)
	}
	if step.Reasoning != "" {
		item := obj{"type": "reasoning", "summary": []obj{{"type": "summary_text", "text": step.Reasoning}}}
		var asked responsesRequest
		if strictly(r.Body, &asked) == nil && slices.Contains(asked.Include, "reasoning.encrypted_content") {
			encrypted := s.next("encrypted")
			item["encrypted_content"] = encrypted
			s.issue(step, encrypted)
		}
		send(item, "reasoning_summary_text", step.Reasoning)
	}
	if step.Text != "" {
		content := []obj{{"type": "output_text", "annotations": []obj{}, "logprobs": []obj{}, "text": step.Text}}
		send(obj{"type": "message", "role": "assistant", "status": "completed", "content": content}, "output_text", step.Text)
	}
	for _, call := range step.Calls {
		item := obj{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}
		if r.namespace != "" {
			item["namespace"] = r.namespace
		}
		send(item, "function_call_arguments", call.Arguments)
	}
	kind, response := "response.completed", obj{"output": output, "usage": obj{"input_tokens": len(r.Body) / 4, "output_tokens": OutputTokens}}
	if reason := map[End]string{Length: "max_output_tokens", Refusal: "content_filter"}[step.End]; reason != "" {
		kind, response["incomplete_details"] = "response.incomplete", obj{"reason": reason}
	}
	return body, []any{obj{"type": kind, "response": response}}
}
