package model

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// responsesAPI is OpenAI Responses. Nothing is stored with the provider, so
// reasoning travels in each request, encrypted.
type responsesAPI struct{ plan bool }

func (responsesAPI) path() string { return "responses" }

func (responsesAPI) extras() []extra {
	return []extra{
		{`"include":["reasoning.encrypted_content"]`, []string{"encrypted content is not supported", `"include"`, "'include'"}},
		{`"reasoning":{"summary":"auto"}`, []string{
			"reasoning.summary", "reasoning.effort", "reasoning summaries", "parameter: 'reasoning'", `"reasoning"`,
		}},
	}
}

func (responsesAPI) tool(b []byte, name, description string, schema []byte) []byte {
	b = quoted(b, `{"type":"function","name":`, name, "")
	b = quoted(b, `,"description":`, description, `,"strict":false,"parameters":`)
	return append(append(b, schema...), '}')
}

func (a responsesAPI) open(b []byte, options ThreadOptions) []byte {
	if options.System != "" {
		b = quoted(b, `"instructions":`, options.System, ",")
	}
	if options.MaxTokens > 0 && !a.plan {
		b = capTokens(b, "max_output_tokens", max(options.MaxTokens, 16)) // the least that it takes
	}
	return append(b, `"store":false,"input":[`...)
}

func (responsesAPI) user(b []byte, m Message) []byte {
	b = quoted(b, `{"type":"message","role":"user","content":[{"type":"input_text","text":`, m.Text, "},")
	for _, f := range m.Files {
		if f.MIME == pdfType {
			b = quoted(b, `{"type":"input_file","filename":`, cmp.Or(f.Name, "document.pdf"), "")
			b = dataURL(b, `,"file_data":`, f, "},")
		} else {
			b = dataURL(b, `{"type":"input_image","detail":"auto","image_url":`, f, "},")
		}
	}
	return closeList(b, "]},")
}

func (a responsesAPI) assistant(b []byte, m Message) []byte {
	if m.Replay != nil {
		return listContents(b, m.Replay)
	}
	if !blank(m.Text) { // as a list of parts it would need the id of a message that the provider made
		b = quoted(b, `{"type":"message","role":"assistant","content":`, m.Text, "},")
	}
	for _, call := range m.Calls {
		b = quoted(b, `{"type":"function_call","call_id":`, call.ID, "")
		if b = quoted(b, `,"name":`, call.Name, ""); a.plan {
			b = append(b, ","+namespaceMember...)
		}
		b = quoted(b, `,"arguments":`, call.Arguments, "},")
	}
	return b
}

func (a responsesAPI) results(b []byte, calls []Call, results []Result) []byte {
	for i, r := range results {
		b = quoted(b, `{"type":"function_call_output","call_id":`, calls[i].ID, "")
		b = quoted(b, `,"output":`, r.Text, "},")
	}
	return toolFiles(b, a, results)
}

func (responsesAPI) decoder(d *draft) decoder { return &responsesDecoder{draft: d} }

type responsesEvent struct {
	Type     string         `json:"type"`
	Delta    jsontext.Value `json:"delta"`
	Item     jsontext.Value `json:"item"`
	Response struct {
		Error      jsontext.Value `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

type responsesDecoder struct {
	*draft
	// items is the output as it came. It is replayed whole where it holds
	// reasoning, which must keep its place before the item that it led to.
	items []jsontext.Value
	// The same goes for a message's phase, without which the model takes its own notes for answers.
	whole    bool
	declined bool
}

func (d *responsesDecoder) event(data []byte) (bool, error) {
	var e responsesEvent
	if decode(data, &e) != nil {
		return false, errBroken
	}
	switch e.Type {
	case "response.output_text.delta":
		d.addText(rawjson.Text(e.Delta))
	case "response.refusal.delta":
		d.addText(rawjson.Text(e.Delta))
		d.declined = true
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.addReasoning(rawjson.Text(e.Delta))
	case "response.reasoning_summary_part.added":
		if d.reasoning.Len() > 0 {
			d.addReasoning("\n\n")
		}
	case "response.output_item.done":
		return false, d.item(e.Item)
	case "error":
		return false, streamRefusal(data)
	case "response.failed":
		return false, streamRefusal(e.Response.Error)
	case "response.completed", "response.incomplete":
		d.end(&e)
		return true, nil
	}
	return false, nil
}

func (d *responsesDecoder) item(raw jsontext.Value) error {
	var item struct {
		Type      string `json:"type"`
		CallID    string `json:"call_id"`
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
		Encrypted string `json:"encrypted_content"`
		Phase     string `json:"phase"`
	}
	if decode(raw, &item) != nil {
		return errBroken
	}
	switch item.Type {
	case "function_call":
		call, fields := Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}, rawjson.ParseObject(raw)
		d.calls = append(d.calls, call)
		call = call.asHistory()
		fields.Set("name", quoted(nil, "", call.Name, ""))
		fields.Set("arguments", quoted(nil, "", call.Arguments, ""))
		raw = fields.AppendTo(nil)
	case "message":
		d.whole = d.whole || item.Phase != ""
	case "reasoning":
		if item.Encrypted == "" { // it would refer to something that was not stored
			return nil
		}
		d.whole = true
	}
	d.items = append(d.items, raw)
	return nil
}

func (d *responsesDecoder) end(e *responsesEvent) {
	u := e.Response.Usage
	d.usage.Input, d.usage.Output, d.usage.Cached = u.Input, u.Output, u.Details.Cached
	switch {
	case d.declined, e.Response.Incomplete.Reason == "content_filter":
		d.ending = endRefused
	case e.Type == "response.incomplete":
		d.ending = endLength
	default:
		d.ending = endComplete
	}
}

func (d *responsesDecoder) finish() {
	if d.whole {
		d.replay = list(d.items)
	}
}
