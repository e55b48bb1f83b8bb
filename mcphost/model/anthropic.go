package model

import (
	"cmp"
	"encoding/base64"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropicAPI is Anthropic Messages.
type anthropicAPI struct {
	// replyTokens is the cap on a reply where the caller sets none: this API requires one.
	replyTokens int
}

func (anthropicAPI) path() string { return "v1/messages" }

// cacheControl asks for Claude's prompt cache, up to the end of the request.
var cacheControl = extra{`"cache_control":{"type":"ephemeral"}`, []string{"cache_control"}}

func (anthropicAPI) extras() []extra {
	return []extra{
		cacheControl,
		{`"thinking":{"type":"adaptive","display":"summarized"}`, []string{"adaptive", "thinking.type", "thinking.display"}},
	}
}

func (anthropicAPI) tool(b []byte, name, description string, schema []byte) []byte {
	b = quoted(b, `{"name":`, name, "")
	b = quoted(b, `,"description":`, description, `,"input_schema":`)
	return append(append(b, schema...), '}')
}

func (a anthropicAPI) open(b []byte, options ThreadOptions) []byte {
	if options.System != "" {
		b = quoted(b, `"system":[{"type":"text","text":`, options.System, "}],")
	}
	return append(capTokens(b, "max_tokens", cmp.Or(options.MaxTokens, a.replyTokens, 1)), `"messages":[`...)
}

func (anthropicAPI) user(b []byte, m Message) []byte {
	return closeList(anthropicBlocks(append(b, `{"role":"user","content":[`...), m.Text, m.Files), "]},")
}

func anthropicBlocks(b []byte, text string, files []File) []byte {
	b = quoted(b, `{"type":"text","text":`, text, "},")
	for _, f := range files {
		kind := "image"
		if f.MIME == pdfType {
			kind = "document"
		}
		b = quoted(b, `{"type":"`+kind+`","source":{"type":"base64","media_type":`, f.MIME, `,"data":"`)
		b = append(base64.StdEncoding.AppendEncode(b, f.Data), `"}},`...)
	}
	return b
}

func (anthropicAPI) assistant(b []byte, m Message) []byte {
	b = append(b, `{"role":"assistant","content":[`...)
	if m.Replay != nil {
		return closeList(listContents(b, m.Replay), "]},")
	}
	b = anthropicText(b, m.Text)
	for _, call := range m.Calls {
		b = anthropicCall(b, call)
	}
	return closeList(b, "]},")
}

func anthropicText(b []byte, text string) []byte {
	if blank(text) {
		return b
	}
	return anthropicBlocks(b, text, nil)
}

func anthropicCall(b []byte, call Call) []byte {
	b = quoted(b, `{"type":"tool_use","id":`, call.ID, "")
	b = quoted(b, `,"name":`, call.Name, `,"input":`)
	return append(append(b, call.Arguments...), "},"...)
}

func (anthropicAPI) results(b []byte, calls []Call, results []Result) []byte {
	b = append(b, `{"role":"user","content":[`...)
	for i, r := range results {
		b = quoted(b, `{"type":"tool_result","tool_use_id":`, calls[i].ID, ",")
		if r.IsError { // an error may hold only text
			b, r.Files = append(b, `"is_error":true,`...), nil
		}
		b = closeList(anthropicBlocks(append(b, `"content":[`...), r.Text, r.Files), "]},")
	}
	return closeList(b, "]},")
}

func (anthropicAPI) decoder(d *draft) decoder {
	return &anthropicDecoder{draft: d, byIndex: map[int]*anthropicBlock{}}
}

type anthropicEvent struct {
	Type    string         `json:"type"`
	Index   int            `json:"index"`
	Block   anthropicBlock `json:"content_block"`
	Usage   anthropicUsage `json:"usage"`
	Message struct {
		Usage anthropicUsage `json:"usage"`
	} `json:"message"`
	Delta struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		Signature  string `json:"signature"`
		JSON       string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

type anthropicBlock struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	Data      string         `json:"data"`
	Signature string         `json:"signature"`
	// content gathers the pieces of its text, thinking or input.
	content []byte
}

type anthropicDecoder struct {
	*draft
	blocks  []*anthropicBlock
	byIndex map[int]*anthropicBlock
	reason  string
}

func (d *anthropicDecoder) event(data []byte) (bool, error) {
	var e anthropicEvent
	if decode(data, &e) != nil {
		return false, errBroken
	}
	switch e.Type {
	case "message_start":
		d.count(e.Message.Usage)
	case "content_block_start":
		d.blocks, d.byIndex[e.Index] = append(d.blocks, &e.Block), &e.Block
	case "content_block_delta":
		block := d.byIndex[e.Index]
		if block == nil {
			return false, errBroken
		}
		d.addReasoning(e.Delta.Thinking)
		d.addText(e.Delta.Text)
		block.content = append(block.content, cmp.Or(e.Delta.Text, e.Delta.Thinking, e.Delta.JSON)...)
		block.Signature += e.Delta.Signature
	case "message_delta":
		d.reason = cmp.Or(e.Delta.StopReason, d.reason)
		d.count(e.Usage)
	case "message_stop":
		d.ending = anthropicEnding(d.reason)
		return true, nil
	case "error":
		return false, streamRefusal(data)
	}
	return false, nil
}

// count takes running totals, of which an event may carry only some.
func (d *anthropicDecoder) count(u anthropicUsage) {
	d.usage.Input = max(d.usage.Input, u.Input+u.Written+u.Read)
	d.usage.Cached = max(d.usage.Cached, u.Read)
	d.usage.Output = max(d.usage.Output, u.Output)
}

func anthropicEnding(reason string) ending {
	switch reason {
	case "end_turn", "stop_sequence", "tool_use":
		return endComplete
	case "max_tokens", "pause_turn":
		return endLength
	case "refusal":
		return endRefused
	case "model_context_window_exceeded":
		return endOverflow
	}
	return endBroken
}

// finish keeps the blocks in their order for replay, where there is thinking among them.
func (d *anthropicDecoder) finish() {
	replay, thought := []byte{'['}, false
	for _, block := range d.blocks {
		content := string(block.content)
		switch {
		case block.Type == "text":
			replay = anthropicText(replay, content)
		case block.Type == "tool_use":
			call := Call{ID: block.ID, Name: block.Name, Arguments: cmp.Or(content, string(block.Input))}
			d.calls = append(d.calls, call)
			replay = anthropicCall(replay, call.asHistory())
		case block.Type == "thinking" && block.Signature != "":
			replay = quoted(replay, `{"type":"thinking","thinking":`, content, "")
			replay, thought = quoted(replay, `,"signature":`, block.Signature, "},"), true
		case block.Type == "redacted_thinking":
			replay, thought = quoted(replay, `{"type":"redacted_thinking","data":`, block.Data, "},"), true
		}
	}
	if thought {
		d.replay = closeList(replay, "]")
	}
	if d.ending == endComplete && len(d.calls) > 0 && d.reason != "tool_use" {
		d.ending = endBroken
	}
}
