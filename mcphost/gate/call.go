package gate

import (
	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Proposal is a call as the model, or the user by hand, asked for it.
type Proposal struct {
	// ID comes from [NewID]. The proposer makes it, so that it can store it before the call runs.
	ID string
	// Alias is the model's name for a tool. A call by hand gives Server, Kind and Name instead.
	Alias  string
	Server string
	Kind   catalog.Kind
	Name   string
	// Arguments is JSON text, unchecked.
	Arguments []byte
}

// Call is what a call's card shows. Its text is masked.
type Call struct {
	ID     string        `json:"id"`
	Server string        `json:"server"`
	Tool   string        `json:"tool"`
	Class  policy.Class  `json:"class,omitempty"`
	Status policy.Status `json:"status"`
	// Summary is the host's sentence for what the call does.
	Summary string `json:"summary"`
	// Why says why it was allowed or refused.
	Why      string           `json:"why,omitempty"`
	Problem  *problem.Problem `json:"problem,omitempty"`
	Progress *Progress        `json:"progress,omitempty"`
	// Changed counts the files that it changed. Undo is offered where there are any.
	Changed int     `json:"changed,omitempty"`
	RunMS   float64 `json:"runMs,omitempty"`
}

// Progress is a server's report on a running call. Total is zero where it is not known.
type Progress struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}

// Result is a proposal's end.
type Result struct {
	Call
	// Text is for the model: bounded, masked and wrapped as untrusted. It is never empty.
	Text string
	// Images are the result's pictures, in formats that models take.
	Images []Block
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
	Text string    `json:"text,omitempty"`
	// Data is base64.
	Data string `json:"data,omitempty"`
	MIME string `json:"mime,omitempty"`
	URI  string `json:"uri,omitempty"`
	Name string `json:"name,omitempty"`
}

// Detail is all that is kept of a call.
type Detail struct {
	Record store.Record `json:"record"`
	Blocks []Block      `json:"blocks"`
	// Cut says that Blocks hold only the start of a long result.
	Cut bool `json:"cut,omitempty"`
	// Masks are the masks in the result, as they stand in its text.
	Masks []string `json:"masks,omitempty"`
}
