package model

import (
	"encoding/base64"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// ollamaAPI is Ollama's own chat API. Its Chat Completions endpoint can neither set the
// context size nor be told to refuse a prompt that does not fit: it drops the start in silence.
type ollamaAPI struct{ context int }

func (ollamaAPI) path() string { return "api/chat" }

func (ollamaAPI) extras() []extra { return nil }

func (ollamaAPI) tool(b []byte, name, description string, schema []byte) []byte {
	return chatAPI{}.tool(b, name, description, schema)
}

func (a ollamaAPI) open(b []byte, options ThreadOptions) []byte {
	b = append(b, `"truncate":false,"shift":false,"options":{`...)
	b = capTokens(b, "num_predict", options.MaxTokens)
	b = append(b, `"num_ctx":`+strconv.Itoa(a.context)+`},"messages":[`...)
	if options.System == "" {
		return b
	}
	return quoted(b, `{"role":"system","content":`, options.System, "},")
}

func (ollamaAPI) user(b []byte, m Message) []byte {
	b = quoted(b, `{"role":"user","content":`, m.Text, ",")
	if len(m.Files) > 0 {
		b = append(b, `"images":[`...)
		for _, f := range m.Files {
			b = append(base64.StdEncoding.AppendEncode(append(b, '"'), f.Data), `",`...)
		}
		b = closeList(b, "],")
	}
	return closeList(b, "},")
}

func (ollamaAPI) assistant(b []byte, m Message) []byte {
	b = quoted(b, `{"role":"assistant","content":`, m.Text, ",")
	if len(m.Calls) == 0 {
		return closeList(b, "},")
	}
	if m.Reasoning != "" { // It holds the plan that the calls are a part of.
		b = quoted(b, `"thinking":`, m.Reasoning, ",")
	}
	b = append(b, `"tool_calls":[`...)
	for _, call := range m.Calls {
		b = quoted(b, `{"id":`, call.ID, "")
		b = quoted(b, `,"function":{"name":`, call.Name, `,"arguments":`+call.Arguments+"}},")
	}
	return closeList(b, "]},")
}

func (a ollamaAPI) results(b []byte, calls []Call, results []Result) []byte {
	for i, r := range results {
		b = quoted(b, `{"role":"tool","tool_call_id":`, calls[i].ID, "")
		b = quoted(b, `,"tool_name":`, calls[i].Name, "")
		b = quoted(b, `,"content":`, r.Text, "},")
	}
	return toolFiles(b, a, results)
}

func (ollamaAPI) decoder(d *draft) decoder { return ollamaDecoder{d} }

type ollamaDecoder struct{ *draft }

func (d ollamaDecoder) event(data []byte) (bool, error) {
	var e struct {
		Message struct {
			Content  string          `json:"content"`
			Thinking string          `json:"thinking"`
			Calls    []chatCallDelta `json:"tool_calls"`
		} `json:"message"`
		Done   bool           `json:"done"`
		Reason string         `json:"done_reason"`
		Input  int            `json:"prompt_eval_count"`
		Output int            `json:"eval_count"`
		Error  jsontext.Value `json:"error"`
	}
	if decode(data, &e) != nil {
		return false, errBroken
	}
	if present(e.Error) {
		return false, streamRefusal(data)
	}
	d.addReasoning(e.Message.Thinking)
	d.addText(e.Message.Content)
	for _, call := range e.Message.Calls {
		d.calls = append(d.calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: string(call.Function.Arguments)})
	}
	if e.Done {
		d.usage.Input, d.usage.Output, d.ending = e.Input, e.Output, chatEnding(e.Reason)
	}
	return e.Done, nil
}

func (ollamaDecoder) finish() {}
