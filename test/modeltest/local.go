package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// serveLocal adds the endpoints that a local server has beside the compatible ones.
func (s *Server) serveLocal(mux *http.ServeMux) {
	answer := func(pattern string, body obj) {
		mux.HandleFunc(pattern, s.keyed(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, encode(body)) }))
	}
	switch size := s.options.Context; s.options.Provider {
	case "ollama":
		answer("POST /api/show", obj{"model_info": obj{"general.architecture": "llama", "llama.context_length": size}})
		answer("GET /api/ps", obj{"models": []obj{{"name": s.options.ID + ":latest", "context_length": min(size, 4096)}}})
		mux.HandleFunc("POST /api/chat", s.keyed(s.replyAs(ollamaAPI{})))
	case "lmstudio":
		answer("GET /api/v0/models", obj{"data": []obj{{"id": s.options.ID, "max_context_length": 131072, "loaded_context_length": size}}})
	case "llamacpp":
		answer("GET /props", obj{"default_generation_settings": obj{"n_ctx": size}})
	}
}

// ollamaAPI is Ollama's own chat API.
type ollamaAPI struct{}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Stream   bool            `json:"stream"`
	Truncate *bool           `json:"truncate"`
	Shift    *bool           `json:"shift"`
	Options  map[string]int  `json:"options"`
	Tools    json.RawMessage `json:"tools"`
	Messages []struct {
		Role     string   `json:"role"`
		Content  string   `json:"content"`
		Thinking string   `json:"thinking"`
		Images   [][]byte `json:"images"`
		ToolName string   `json:"tool_name"`
		CallID   string   `json:"tool_call_id"`
		Calls    []struct {
			ID       string `json:"id"`
			Function struct {
				Name      string          `json:"name"`
				Arguments json.RawMessage `json:"arguments"`
			} `json:"function"`
		} `json:"tool_calls"`
	} `json:"messages"`
}

func (ollamaAPI) parse(s *Server, r *Request) error {
	var body ollamaRequest
	if err := strictly(r.Body, &body); err != nil {
		return err
	}
	if body.Truncate == nil || *body.Truncate || body.Shift == nil || *body.Shift {
		return errors.New("the start of a long prompt would be dropped")
	}
	r.model, r.MaxTokens, r.Context = body.Model, body.Options["num_predict"], body.Options["num_ctx"]
	if len(r.Body)/4 > min(cmp.Or(r.Context, 4096), s.options.Context) {
		return unfit{errors.New("the input length exceeds the context length")}
	}
	for _, raw := range body.Messages {
		m := Message{Role: raw.Role, Text: raw.Content, CallID: raw.CallID, Signature: raw.Thinking}
		for _, call := range raw.Calls {
			m.Calls = append(m.Calls, Call{call.ID, call.Function.Name, string(call.Function.Arguments)})
		}
		for _, image := range raw.Images {
			m.Files = append(m.Files, http.DetectContentType(image))
		}
		if m.Role == "system" {
			r.System = m.Text
		} else {
			r.Messages = append(r.Messages, m)
		}
	}
	return errors.Join(r.readChatTools(body.Tools), s.checkSignatures(r))
}

func (ollamaAPI) events(s *Server, r Request, step Step) (body, ending []any) {
	add := func(message obj) { body = append(body, obj{"message": message, "done": false}) }
	for _, piece := range pieces(step.Reasoning) {
		add(obj{"content": "", "thinking": piece})
	}
	s.issue(step, step.Reasoning)
	for _, piece := range pieces(step.Text) {
		add(obj{"content": piece})
	}
	for _, call := range step.Calls {
		arguments := json.RawMessage(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
		add(obj{"tool_calls": []obj{{"id": call.ID, "function": obj{"name": call.Name, "arguments": arguments}}}})
	}
	reason := cmp.Or(map[End]string{Length: "length"}[step.End], "stop")
	return body, []any{obj{"done": true, "done_reason": reason, "prompt_eval_count": len(r.Body) / 4, "eval_count": OutputTokens}}
}
