package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"image/jpeg"
	"image/png"
	"slices"
	"strconv"

	"assent/policy/limits"

	"github.com/go-json-experiment/json/jsontext"
)

// BytesPerToken is the rough size of a token, for estimates.
const BytesPerToken = 4

// Setup is what stays the same through a thread.
type Setup struct {
	System string
	Tools  []Tool
	// MaxTokens caps each reply. Zero leaves it to the model.
	MaxTokens int
	// TextOnly sends every file as text, for a model that gave [ErrFiles].
	TextOnly bool
}

// Thread is a conversation encoded for one model. It only grows, so each request
// begins with the one before and the provider's cache holds. It is not safe for
// concurrent use.
type Thread struct {
	client   *Client
	textOnly bool
	// body is the request up to the last message, and a comma.
	body      []byte
	toolBytes int
	hasFiles  bool

	last    Role
	pending []Call
	ids     map[string]bool

	// tokens is what the first counted bytes of body cost, as far as is known.
	tokens, counted int
	// digest covers the first digested bytes of body.
	digest   hash.Hash
	digested int
}

// Thread starts an empty conversation.
func (c *Client) Thread(setup Setup) *Thread {
	t := &Thread{client: c, textOnly: setup.TextOnly, ids: map[string]bool{}}
	b := quoted(make([]byte, 0, 16<<10), `{"model":`, c.model.ID, `,"stream":true,`)
	if len(setup.Tools) > 0 {
		b = append(b, `"tools":[`...)
		for _, tool := range setup.Tools {
			b = append(append(b, tool.encoded...), ',')
			t.toolBytes += tool.Size()
		}
		b = closeList(b, "],")
	}
	t.body = c.dialect.open(b, setup)
	return t
}

// Tokens estimates the size of the next request.
func (t *Thread) Tokens() int { return t.tokens + (len(t.body)-t.counted)/BytesPerToken }

// Add appends a message, leaving out what this model would refuse.
func (t *Thread) Add(m Message) {
	api := t.client.dialect
	switch m.Role {
	case User:
		if t.last == User { // many chat templates insist that the roles alternate
			t.body = api.assistant(t.body, Message{Text: "(No answer.)"})
		}
		m.Text, m.Files = t.sortFiles(m.Text, m.Files)
		t.body = api.user(t.body, m)
	case Assistant:
		if blank(m.Text) && len(m.Calls) == 0 {
			return
		}
		m = t.portable(m)
		t.pending = m.Calls
		t.body = api.assistant(t.body, m)
	case Tools:
		results := make([]Result, len(t.pending))
		copy(results, m.Results)
		for i := range results {
			results[i].Text, results[i].Files = t.sortFiles(results[i].Text, results[i].Files)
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
		m.Replay = nil
	}
	m.Calls = slices.Clone(m.Calls)
	for i := range m.Calls {
		call := &m.Calls[i]
		if !own {
			call.Replay = nil
		}
		for n := len(t.ids); call.ID == "" || t.ids[call.ID] || !own && !plainName(call.ID, 40, "_-"); n++ {
			call.ID = "call_" + strconv.Itoa(n)
			if t.client.model.API != Chat { // their replay data holds the calls, under the old ids
				m.Replay = nil
			}
		}
		t.ids[call.ID] = true
		*call = call.asHistory()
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

// fileTokens is about what an image or a short PDF costs, which its size does not tell.
const fileTokens = 1500

// sortFiles keeps the files that the model can take, and turns the others into
// text. The text that it returns is never blank, which some providers refuse.
func (t *Thread) sortFiles(text string, files []File) (string, []File) {
	var kept []File
	for _, f := range files {
		switch {
		case t.takes(f):
			kept = append(kept, f)
			t.hasFiles = true
			t.tokens += fileTokens + len(f.Text)/BytesPerToken - len(f.Data)*4/3/BytesPerToken
		case f.Text != "":
			text += "\n\n" + f.Text
		default:
			text += "\n\n[A file was left out here, because this model cannot take its type or size.]"
		}
	}
	if blank(text) {
		text = "(No text.)"
	}
	return text, kept
}

const pdfType = "application/pdf"

func (t *Thread) takes(f File) bool {
	if t.textOnly || len(f.Data) == 0 {
		return false
	}
	return IsImage(f.MIME) && len(f.Data) <= limits.ImageBytes && !tooManyPixels(f) || f.MIME == pdfType && t.client.profile.pdf
}

// tooManyPixels reports whether an image has a side for which providers refuse the
// whole request, as the screenshot of a long page often does.
func tooManyPixels(f File) bool {
	const longestSide = 8000
	read := png.DecodeConfig
	if f.MIME == "image/jpeg" {
		read = jpeg.DecodeConfig
	}
	size, err := read(bytes.NewReader(f.Data))
	return err == nil && max(size.Width, size.Height) > longestSide
}

// IsImage reports whether a media type is one of the image formats that models take.
func IsImage(mime string) bool {
	return mime == "image/png" || mime == "image/jpeg" || mime == "image/webp" || mime == "image/gif"
}
