// Package catalog holds what the user reviewed: pins, their fingerprints, what
// has changed since, and the names under which a model sees the tools.
package catalog

import (
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
)

// Kind is what a server offers.
type Kind string

// The kinds. Reading a server's resources is reviewed as one item. KindRoots is never pinned:
// it is the line of a first review that gives the roots to a server that asked for them. Nor is
// KindSite, the line for a site that the server tried while starting.
const (
	KindTool      Kind = "tool"
	KindPrompt    Kind = "prompt"
	KindTemplate  Kind = "template"
	KindResources Kind = "resources"
	KindRoots     Kind = "roots"
	KindSite      Kind = "site"
)

// Definition is the part of a server's own description of an item that Assent reads.
type Definition struct {
	Name         string         `json:"name"`
	Title        string         `json:"title,omitempty"`
	Description  string         `json:"description,omitempty"`
	InputSchema  jsontext.Value `json:"inputSchema,omitempty"`
	OutputSchema jsontext.Value `json:"outputSchema,omitempty"`
	Annotations  jsontext.Value `json:"annotations,omitempty"`
	URITemplate  string         `json:"uriTemplate,omitempty"`
	Arguments    []PromptInput  `json:"arguments,omitempty"`
}

// PromptInput is one argument of a prompt.
type PromptInput struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// Choice is what the user settles about an item in review.
type Choice struct {
	policy.Traits
	Off bool `json:"off,omitempty"`
	// Repeatable lets a lost call be sent again without asking.
	Repeatable bool `json:"repeatable,omitempty"`
}

// Tool is a reviewed tool as a model is offered it.
type Tool struct {
	// Alias is the model's name for it: unique, and legal for every provider.
	Alias       string
	ServerID    string
	Server      string
	Name        string
	Description string
	// Schema is the pinned input schema, less the fields that the host fills in.
	Schema      jsontext.Value
	Fingerprint string
}

// Instructions are a server's reviewed words about itself.
type Instructions struct {
	ServerID string
	Server   string
	Text     string
}
