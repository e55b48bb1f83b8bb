package catalog

import (
	"assent/policy"
	"assent/policy/suggest"
)

// Status is how an item stands against the pin.
type Status string

// The statuses. An invalid item cannot be accepted, and does not affect the others.
const (
	New      Status = "new"
	Changed  Status = "changed"
	Removed  Status = "removed"
	Accepted Status = "accepted"
	Invalid  Status = "invalid"
)

// Review is what a server offers now, set against its pin.
type Review struct {
	// Fingerprint covers the command, what it can reach, and all that is offered.
	Fingerprint string `json:"fingerprint"`
	Protocol    string `json:"protocol"`
	Version     string `json:"version,omitempty"`
	// Installed is the version that a command which fetches the newest package has fetched, where that is known.
	Installed string `json:"installed,omitempty"`
	// Changes are sentences about the server as a whole, such as a capability that it gained.
	Changes []string `json:"changes,omitempty"`
	// Instructions is the server's text about itself, as a diff where it changed.
	Instructions []Span `json:"instructions,omitempty"`
	// Flags are about the instructions.
	Flags []string `json:"flags,omitempty"`
	Tools []Line   `json:"tools"`
	// Others are the prompts, resource templates and resources.
	Others []Line `json:"others"`
}

// Line is one item of a review.
type Line struct {
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Title  string `json:"title,omitempty"`
	Status Status `json:"status"`
	// Choice is what accepting would pin: the earlier choice, or else the suggestion.
	Choice
	Suggested policy.Class `json:"suggested,omitempty"`
	// Reason explains the suggestion, or why the item is invalid.
	Reason string `json:"reason,omitempty"`
	// Opinion is set once the user's model has given one.
	Opinion *Opinion `json:"opinion,omitempty"`
	// Description is one span, or a word-level diff where it changed.
	Description []Span `json:"description,omitempty"`
	// ViewOnly marks a tool that only the server's views can call.
	ViewOnly bool `json:"viewOnly,omitempty"`
	// Parameters names the arguments, as roles do.
	Parameters []string `json:"parameters,omitempty"`
	// Changes are sentences such as "send_mail gained the parameter bcc".
	Changes []string      `json:"changes,omitempty"`
	Fields  []FieldChange `json:"fields,omitempty"`
	Flags   []string      `json:"flags,omitempty"`
	// Raw is the server's whole definition, as JSON.
	Raw string `json:"raw,omitempty"`
}

// Usable reports whether accepting would pin the line.
func (l Line) Usable() bool { return l.Status != Removed && l.Status != Invalid }

// Raised reports whether a second opinion raised the line's class.
func (l Line) Raised() bool { return l.Opinion != nil && l.Opinion.RaisedFrom != "" }

// Opinion is a model's second opinion on a tool.
type Opinion struct {
	suggest.Opinion
	// RaisedFrom is the class that the opinion replaced. Without it, the opinion is only a proposal.
	RaisedFrom policy.Class `json:"raisedFrom,omitempty"`
}

// Span is a run of text in a diff.
type Span struct {
	Text    string `json:"text"`
	Added   bool   `json:"added,omitempty"`
	Removed bool   `json:"removed,omitempty"`
}

// FieldChange is one changed field of a definition. Before and After are JSON, or empty where absent.
type FieldChange struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Pick is the user's choice for one item.
type Pick struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	Choice
}
