package result

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"assent/policy"
	"assent/policy/limits"
)

// PageTool is the host's tool with which a model reads on in a cut result.
const PageTool = "read_more"

const (
	// Providers refuse larger pictures, and more would crowd out the conversation.
	imageBytes     = 5 << 20
	imagesInResult = 8
	// briefBytes is the size up to which a wrapper would be a large part of a result. Such a result gets one short
	// line instead, which marks all the rest of its message as untrusted and so has no end that could be forged.
	briefBytes = 2000
)

// RefLength is the length of a [Ref]. The end of an id is random, and this much of it has a billion values.
const RefLength = 6

// Untrusted wraps text as the words of a source. The tag ends in a hash of the text, and no text
// can hold its own hash, so none can close its wrapper.
func Untrusted(source, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("<untrusted-%x from=%q>\n%s\n</untrusted-%[1]x>", sum[:12], source, text)
}

// Rendered is a result's content as a model reads it.
type Rendered struct {
	Text   string
	Images []Block
	Sounds []Block
	// Withheld counts the files, sounds and pictures that a model cannot be given. Text names each.
	Withheld int
}

// Render joins the blocks. Structured content is left out only where the text provably says the same.
func (c Content) Render() Rendered {
	var r Rendered
	var parts []string
	for _, b := range c.Blocks {
		switch {
		case b.Kind == BlockJSON && c.repeats(b.Text):
		case b.Kind == BlockText || b.Kind == BlockJSON:
			parts = append(parts, b.Text)
		case b.Kind == BlockLink:
			parts = append(parts, fmt.Sprintf("[link to %s: %s]", cmp.Or(b.Name, "a resource"), b.URI))
		case b.Text != "" || (b.Kind == BlockResource && b.Data == ""):
			parts = append(parts, fmt.Sprintf("[resource %s]", b.URI), b.Text)
		case b.Kind == BlockImage && len(b.Data) <= imageBytes && len(r.Images) < imagesInResult:
			parts, r.Images = append(parts, "["+b.name()+"]"), append(r.Images, b)
		case b.PassedOn && len(b.Data) <= imageBytes && len(r.Sounds) < imagesInResult:
			parts, r.Sounds = append(parts, "["+b.name()+"]"), append(r.Sounds, b)
		default:
			parts = append(parts, "["+b.name()+": its content cannot be given to you. The user can save it from this call.]")
			r.Withheld++
		}
	}
	r.Text = strings.Join(parts, "\n")
	return r
}

func (b Block) name() string {
	return strings.Join(strings.Fields(string(b.Kind)+" "+b.MIME+" "+b.URI), " ")
}

// repeats reports whether the text blocks hold all of the structured content. Servers are to send it
// both ways, and their libraries wrap what is not an object in one, such as {"result": …}.
func (c Content) repeats(structured string) bool {
	var texts []string
	for _, b := range c.Blocks {
		if b.Kind == BlockText {
			texts = append(texts, b.Text)
		}
	}
	if len(texts) == 0 {
		return false
	}
	if slices.ContainsFunc(texts, func(text string) bool { return textEqualsJSON(text, jsontext.Value(structured)) }) {
		return true
	}
	var wrapper map[string]jsontext.Value
	if json.Unmarshal([]byte(structured), &wrapper) != nil || len(wrapper) != 1 {
		return false
	}
	for _, wrapped := range wrapper {
		var items []jsontext.Value
		if textEqualsJSON(strings.Join(texts, "\n"), wrapped) ||
			(json.Unmarshal(wrapped, &items) == nil && slices.EqualFunc(texts, items, textEqualsJSON)) {
			return true
		}
	}
	return false
}

// textEqualsJSON reports whether text is a JSON value written out, or the content of a JSON string.
func textEqualsJSON(text string, value jsontext.Value) bool {
	if value.Kind() == '"' {
		content, err := jsontext.AppendUnquote(nil, value)
		return err == nil && string(content) == text
	}
	normal := func(v []byte) string {
		formatted, _ := jsontext.AppendFormat(nil, v, jsontext.ReorderRawObjects(true)) // On an error it is v as it was.
		return string(formatted)
	}
	return text == string(value) || normal([]byte(text)) == normal(value)
}

// wrap marks part of a result as its server's words. Lead is more of those, which goes before the part.
func (c Card) wrap(lead, text string, start, end int) string {
	page := Untrusted(fmt.Sprintf("server %s, tool %s, call %s", c.Server, c.Tool, c.ID), joinLines(lead, text[start:end]))
	if end < len(text) {
		page += fmt.Sprintf("\n[Cut: this is bytes %d to %d of %d. For more, use %s with call %q and offset %[2]d.]",
			start, end, len(text), PageTool, c.ID)
	}
	return page
}

// Page returns up to n bytes of the result's text, wrapped for a model, and the part's bounds.
func (r Result) Page(offset, n int) (page string, start, end int) {
	text := r.Render().Text
	start = limits.Boundary(text, max(offset, 0))
	end = limits.Boundary(text, start+n)
	return r.Card.wrap("", text, start, end), start, end
}

func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// Reply words the result for a model, with the first n bytes of its rendered text. The host's words come first.
func (r Result) Reply(rendered Rendered, n int) Reply {
	var lead, quoted string
	if p, status := r.Card.Problem, r.Card.Status; p != nil {
		lead = fmt.Sprintf("Error (%s).", status)
		if r.Unsent {
			lead = fmt.Sprintf("Error (%s): the call was not run.", status)
		} else if status == policy.Succeeded {
			lead = "The call succeeded."
		}
		switch {
		case status != policy.Succeeded && strings.HasPrefix(rendered.Text[:min(n, len(rendered.Text))], p.Cause):
			lead = strings.TrimSpace(lead + " " + p.Remedy) // The result itself gives the cause.
		case status == policy.Failed || status == policy.Unknown: // It can quote the server, so it goes with the server's words.
			lead, quoted = strings.TrimSpace(lead+" "+p.Remedy), p.Cause
		default:
			lead += " " + p.Error()
		}
	}
	text := rendered.Text
	reply := Reply{Card: r.Card, Text: lead, Body: text, Shown: limits.Boundary(text, n), Images: rendered.Images, Sounds: rendered.Sounds}
	if text == "" && quoted == "" && lead != "" {
		return reply
	}
	if i := slices.IndexFunc(r.Blocks, func(b Block) bool { return b.Kind == BlockJSON }); i >= 0 && n >= len(rendered.Text) {
		reply.Structured = r.Blocks[i].Text
	}
	reply.Text = joinLines(lead, r.Card.wrap(quoted, text, 0, reply.Shown))
	if reply.Shown == len(text) && len(text) <= briefBytes && !mayPassForAnEnd(quoted+text) {
		reply.Brief = joinLines(lead, "[untrusted "+Ref(r.Card.ID)+"]", quoted, text)
	}
	return reply
}

// mayPassForAnEnd reports whether text holds what a model, or a chat template, could take for the end of a tool's
// words or for the start of another's. A model reads through spacing, invisible signs and wide letters, so this does too.
func mayPassForAnEnd(text string) bool {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.C, unicode.Mn) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	marks := []string{
		"trusted", "</", "<|", "[/", "<end", "[end", "<start", "[inst", "fromassent", "user'smessage", "user’smessage", "userwrote",
	}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(plain, mark) })
}

// Ref is the end of a call's id, by which a model may name the call.
func Ref(id string) string { return id[max(len(id)-RefLength, 0):] }
