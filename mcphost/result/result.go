// Package result is what became of a call: read from a server's answer, masked, kept, and worded for a model.
package result

import (
	"assent/mcphost/hosttool"
	"assent/policy"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// Card is what the user sees of a call. Its text is masked.
type Card struct {
	ID     string        `json:"id"`
	Server string        `json:"server"`
	Tool   string        `json:"tool"`
	Class  policy.Class  `json:"class,omitempty"`
	Status policy.Status `json:"status"`
	// Setting says that the call changes only Assent itself, as saving a note does.
	Setting bool `json:"setting,omitzero"`
	// Summary is the host's sentence for what the call does.
	Summary string `json:"summary"`
	// Why says why it was allowed or refused.
	Why     string           `json:"why,omitempty"`
	Problem *problem.Problem `json:"problem,omitempty"`
	// Notices say what in the result is doubtful or was left out.
	Notices  []string  `json:"notices,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
	// Output is the end of what a running command has printed.
	Output string `json:"output,omitempty"`
	// Staged says that its changes are not real until the conversation's change set is applied.
	Staged bool `json:"staged,omitzero"`
	// Queued says that the call has not been sent yet, because it waits for another.
	Queued bool `json:"queued,omitzero"`
	// Changed counts the files that it changed. Undo is offered where there are any.
	Changed int     `json:"changed,omitempty"`
	RunMS   float64 `json:"runMs,omitempty"`
	View    *View   `json:"view,omitempty"`
}

// Progress is a server's report on a running call. Total is zero where it is not known.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// BlockKind is what a part of a result holds.
type BlockKind string

// The kinds of block.
const (
	BlockText     BlockKind = "text"
	BlockJSON     BlockKind = "json"
	BlockImage    BlockKind = "image"
	BlockAudio    BlockKind = "audio"
	BlockResource BlockKind = "resource"
	BlockLink     BlockKind = "link"
)

// Block is one part of a result.
type Block struct {
	Kind BlockKind `json:"kind"`
	// Text is, for a file, the text that could be read from it.
	Text string `json:"text,omitempty"`
	// Data is base64. A file whose text holds a secret has none, though it can still be saved.
	Data string `json:"data,omitempty"`
	MIME string `json:"mime,omitempty"`
	URI  string `json:"uri,omitempty"`
	Name string `json:"name,omitempty"`
	// PassedOn marks a sound that goes to another app. Assent's own models are given none.
	PassedOn bool `json:"passedOn,omitzero"`
}

// Content is the masked parts of a result, and what the masks stand for.
type Content struct {
	Blocks  []Block
	Secrets []redact.Secret
	// Originals holds, by block, the base64 of each file that is left out of its block for holding a secret.
	Originals map[int]string
}

// Source says where a result's text is from, for the warnings and checks on later calls.
type Source struct {
	ServerID string `json:"serverId,omitempty"`
	// Label names it in a sentence: a file's name, or else the tool's.
	Label string `json:"label,omitempty"`
	// File marks a file's content, and Sensitive any other text that is private to its server.
	File      bool `json:"file,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
	// Path is the file that was read, and Whole says that the text is all of it, as it is.
	Path  string `json:"path,omitempty"`
	Whole bool   `json:"whole,omitempty"`
	// Version names the file's content. Made has, by path, the versions that the model knows from making them.
	Version string            `json:"version,omitempty"`
	Made    map[string]string `json:"made,omitempty"`
	// Lines are the first and the last line of a part that is as it stands in the file, and how many the file has.
	Lines [3]int `json:"lines,omitzero"`
}

// Result is all that is kept of a proposal's end, beside its record. Its JSON is the head of its stored form.
type Result struct {
	Card Card `json:"call"`
	// Unsent says that the call provably never ran.
	Unsent bool `json:"unsent,omitempty"`
	Source `json:",inline"`
	// Approved are the destinations that the user said yes to.
	Approved []policy.Field `json:"approved,omitempty"`
	// Size is the length of its text, and Shown how much of that the model got at first. Format 1 has neither.
	Size  int `json:"size,omitzero"`
	Shown int `json:"shown,omitzero"`

	ForView ForView `json:"forView,omitzero"`

	Content `json:"-"`
}

// Reply is a result as its proposer gets it.
type Reply struct {
	Card
	// Text is for the model: bounded, masked and wrapped as untrusted. It is never empty.
	Text string
	// Brief, unless it is empty, says the same in fewer bytes. It may be used only where nothing follows it in its message.
	Brief string
	// Body is all of the result's masked text, unwrapped, and Shown how much of it Text holds.
	Body  string
	Shown int
	// Images are the result's pictures, in formats that models take.
	Images []Block
	// Sounds are those of its sounds that are passed on.
	Sounds []Block
	// Structured is the result's structured content, masked. It is empty where Text had to be cut.
	Structured string
	// Paused says that the call waits for a question in the inbox, so its turn cannot go on.
	Paused bool
	// Reviews say what became of the change set, where that had to be settled before this call.
	Reviews []Reply
}

// CardOf returns what a call's record says for its card.
func CardOf(r store.Record) Card {
	return Card{
		ID: r.ID, Server: r.Server, Tool: r.Tool, Class: r.Class, Status: r.Status, Summary: r.Summary, Why: r.Why,
		Setting: r.ServerID == hosttool.Name && r.Class == policy.Administrative,
	}
}
