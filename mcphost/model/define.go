package model

import (
	"regexp"
	"strings"
	"sync"

	"assent/policy/limits"
)

// Tool is a definition as one client's provider takes it.
type Tool struct{ encoded []byte }

// Size returns the bytes that the definition adds to a request.
func (t Tool) Size() int { return len(t.encoded) + len(",") }

const (
	// descriptionBytes keeps one wordy tool from crowding out the others.
	descriptionBytes = 4000
	// gistBytes bounds an abridged description.
	gistBytes = 100
)

// Define prepares a tool for this client's threads. Whatever the schema, the
// provider accepts the result: it may be looser than the original, which is the
// one to validate against. The name must already suit every provider.
func (c *Client) Define(name, description string, schema []byte) Tool {
	mapped, note := mapSchema(schema, c.profile.schema)
	return Tool{c.dialect.tool(nil, name, limits.Clip(strings.TrimSpace(description), descriptionBytes)+note, mapped)}
}

// Abridge is [Client.Define] in fewer bytes, and says so in the description. It keeps the
// first sentence, and each parameter's name, type and values and whether it is required.
// A definition that this would hardly shorten stays whole.
func (c *Client) Abridge(name, description string, schema []byte) Tool {
	rules := c.profile.schema
	rules.abridged = true
	mapped, note := mapSchema(schema, rules)
	short := Tool{c.dialect.tool(nil, name, firstSentence(description)+" (abridged)"+note, mapped)}
	if len(description)+len(schema) > 4*short.Size() { // mapping it again would be wasted
		return short
	}
	if whole := c.Define(name, description, schema); whole.Size() <= short.Size()*9/8 {
		return whole
	}
	return short
}

// Outline is the least that lets a model call a tool: its name, and its required parameters.
func (c *Client) Outline(name string, schema []byte) Tool {
	rules := c.profile.schema
	rules.abridged, rules.onlyRequired = true, true
	mapped, note := mapSchema(schema, rules)
	return Tool{c.dialect.tool(nil, name, "(abridged)"+note, mapped)}
}

var sentenceEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.!?](\s|$)|\n\s*\n|。`) })

// firstSentence returns a description's first sentence, on one line.
func firstSentence(description string) string {
	const shortest = 20 // a heading says too little
	text := limits.Clip(strings.TrimSpace(description), 4*gistBytes)
	if len(text) > shortest {
		if end := sentenceEnd().FindStringIndex(text[shortest:]); end != nil {
			text = text[:shortest+end[1]]
		}
	}
	return limits.Clip(strings.Join(strings.Fields(text), " "), gistBytes)
}
