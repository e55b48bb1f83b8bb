package model

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// BytesPerToken is the rough size of a token, for estimates.
const BytesPerToken = 4

// ThreadOptions is what stays the same through a thread.
type ThreadOptions struct {
	System string
	Tools  []Tool
	// MaxTokens caps each reply. Zero leaves it to the model.
	MaxTokens int
	// TextOnly sends every file as text, for a model that gave [ErrFiles].
	TextOnly bool
}

// Thread is a conversation encoded for one model. Each request begins with the one
// before, so that the provider's cache holds, except when old files must make room.
// It is not safe for concurrent use.
type Thread struct {
	client   *Client
	options  ThreadOptions
	messages []Message
	// files has the load of each file that the model could take, in order. The first retired go as text.
	files   []fileCost
	retired int
	// body is the request up to the last message, and a comma.
	body      []byte
	toolBytes int

	// alwaysReasoning is what the client knew when the thread was encoded.
	alwaysReasoning bool

	last    Role
	pending []Call
	ids     map[string]bool

	// tokens is what the first counted bytes of body cost, as far as is known.
	tokens, counted int
	// reported is the server's last count of a request, and grown the bytes of results that have been added since.
	reported, grown int
	// digest covers the first digested bytes of body.
	digest   hash.Hash
	digested int
}

// Thread starts an empty conversation.
func (c *Client) Thread(options ThreadOptions) *Thread {
	if blank(options.System) {
		options.System = ""
	}
	t := &Thread{client: c, options: options, ids: map[string]bool{}, alwaysReasoning: c.model.API == Chat && c.learned.alwaysReasoning.Load()}
	b := quoted(make([]byte, 0, 16<<10), `{"model":`, c.model.ID, `,"stream":true,`)
	if len(options.Tools) > 0 {
		if b = append(b, `"tools":[`...); c.profile.plan {
			b = append(b, namespaceStart...)
		}
		for _, tool := range options.Tools {
			b = append(append(b, tool.encoded...), ',')
			t.toolBytes += tool.Size()
		}
		if c.profile.plan {
			b = closeList(b, "]},")
		}
		b = closeList(b, "],")
	}
	t.body = c.dialect.open(b, options)
	return t
}

// Tokens estimates the size of the next request.
func (t *Thread) Tokens() int { return t.tokens + (len(t.body)-t.counted)/BytesPerToken }

// Add appends a message, leaving out what this model would refuse.
func (t *Thread) Add(m Message) {
	earlier := len(t.files)
	t.encode(m)
	if retired := t.client.profile.files.oldestToDrop(t.files, t.retired, earlier); retired > t.retired {
		t.retired = retired
		t.rebuild()
	}
}

// rebuild encodes the whole thread again, after a change to how that is done.
func (t *Thread) rebuild() {
	messages, retired := t.messages, t.retired
	*t = *t.client.Thread(t.options)
	t.retired = retired
	for _, m := range messages {
		t.encode(m)
	}
}

func (t *Thread) encode(m Message) {
	t.messages = append(t.messages, m)
	api := t.client.dialect
	switch m.Role {
	case User:
		if t.last == User || t.last == Tools && t.client.profile.mistral { // many chat templates insist that the roles alternate
			t.body = api.assistant(t.body, t.withReasoning(Message{Text: "(No answer.)"}))
		}
		m.Text, m.Files = t.sortFiles(m.Text, m.Files)
		t.body = api.user(t.body, m)
	case Assistant:
		if blank(m.Text) && len(m.Calls) == 0 {
			return
		}
		m = t.withReasoning(t.portable(m))
		t.pending = m.Calls
		t.body = api.assistant(t.body, m)
	case Tools:
		results := make([]Result, len(t.pending))
		copy(results, m.Results)
		for i := range results {
			results[i].Text, results[i].Files = t.sortFiles(results[i].Text, results[i].Files)
			t.grown += len(results[i].Text)
		}
		t.body = api.results(t.body, t.pending, results)
		t.pending = nil
	}
	t.last = m.Role
}

// origin names what the next reply's replay data is valid for: this model and,
// since Claude binds its thinking to them, the very bytes that came before.
func (t *Thread) origin() string {
	m := t.client.model
	name := m.API + " " + t.client.host + " " + m.ID
	if t.client.profile.plan {
		name += " " + m.Account
	}
	if m.API != Anthropic {
		return name
	}
	if t.digest == nil {
		t.digest = sha256.New()
	}
	t.digest.Write(t.body[t.digested:])
	t.digested = len(t.body)
	return name + " " + hex.EncodeToString(t.digest.Sum(nil)[:8])
}

// portable returns an assistant's message without another model's replay data,
// and with calls that a provider accepts as history whatever the model wrote.
func (t *Thread) portable(m Message) Message {
	own := m.Origin == t.origin()
	if !own {
		m.Replay, m.Reasoning = nil, ""
	}
	m.Calls = slices.Clone(m.Calls)
	for i := range m.Calls {
		call := &m.Calls[i]
		if !own {
			call.Replay = nil
		}
		for n := len(t.ids); !t.canKeepCallID(call.ID, own); n++ {
			call.ID = fmt.Sprintf("call%05d", n) // Every provider takes this form.
			if t.client.model.API != Chat {      // their replay data holds the calls, under the old ids
				m.Replay = nil
			}
		}
		t.ids[call.ID] = true
		*call = call.asHistory()
	}
	return m
}

// canKeepCallID reports whether a call can keep its id.
func (t *Thread) canKeepCallID(id string, own bool) bool {
	switch {
	case id == "", t.ids[id]:
		return false
	case own:
		return true
	case t.client.profile.mistral:
		return len(id) == 9 && plainName(id, 9, "")
	}
	return plainName(id, 40, "_-")
}

// withReasoning gives a message its reasoning_content, even an empty one, if the provider wants that on each.
func (t *Thread) withReasoning(m Message) Message {
	if t.alwaysReasoning && m.Replay == nil {
		m.Replay = quoted(nil, `{"reasoning_content":`, m.Reasoning, "}")
	}
	return m
}

// asHistory replaces a name or arguments for which a provider would refuse the whole conversation.
func (c Call) asHistory() Call {
	if !plainName(c.Name, 64, "_-") {
		c.Name = "unknown_tool"
	}
	if arguments := jsontext.Value(c.Arguments); arguments.Kind() != '{' || !arguments.IsValid() {
		c.Arguments = "{}"
	}
	return c
}
