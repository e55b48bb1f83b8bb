// Package importer reads servers from other hosts' files, pasted text and
// bundles. It starts nothing and never changes a source.
//
// [Read] and [Parse] give candidates to show. For each that the user takes,
// [Candidate.Check] tries the answers, and [Candidate.Unpack] and then [Candidate.Fill] give
// the entry and secrets to store.
package importer

import (
	"slices"

	"assent/store"
)

// Found is another host's configuration file on this computer.
type Found struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Preview is what an import would add.
type Preview struct {
	Candidates []Candidate `json:"candidates"`
	// Notes are about the source as a whole, such as entries that were skipped.
	Notes []string `json:"notes,omitempty"`
}

// Candidate is a server that an import would add. Its entry holds ${input:KEY} where an answer belongs.
type Candidate struct {
	Name  string      `json:"name"`
	Entry store.Entry `json:"entry"`
	Off   bool        `json:"off,omitempty"`
	// Notes say what was left behind or changed, such as another host's auto-approval.
	Notes []string `json:"notes,omitempty"`
	// Inputs are what the user must still supply.
	Inputs []Input `json:"inputs,omitempty"`
	// Native is offered in place of an entry that only bridges to a URL.
	Native *store.Entry `json:"native,omitempty"`
	// Bundle is the path of the bundle that holds the server's files.
	Bundle string `json:"bundle,omitempty"`
	// Listed marks one from the directory, and Registry is the address of the registry that listed it, if one did.
	Listed   bool   `json:"listed,omitempty"`
	Registry string `json:"registry,omitempty"`
}

// Input is a setting that a candidate asks for.
type Input struct {
	Key      string `json:"key"`
	Label    string `json:"label"`
	Help     string `json:"help,omitempty"`
	Secret   bool   `json:"secret,omitempty"`
	Required bool   `json:"required,omitempty"`
	Default  string `json:"default,omitempty"`
	// Kind is "text", "number", "boolean", "folder", "file", or "path" for either of the last two.
	Kind string `json:"kind"`
	// Choices are all that the answer may be. Min and Max bound a number.
	Choices []string `json:"choices,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	// Flag goes before each value among the arguments. For a boolean it stands alone, or is left out.
	Flag string `json:"flag,omitempty"`
	// Multiple says that the answer may hold several values, one a line.
	Multiple bool `json:"multiple,omitempty"`
}

const (
	kindText    = "text"
	kindFolder  = "folder"
	kindFile    = "file"
	kindPath    = "path"
	kindNumber  = "number"
	kindBoolean = "boolean"
)

func (c *Candidate) note(text string) {
	if !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

// ask adds an input, once, and returns the text that stands for its answer.
func (c *Candidate) ask(input Input) string {
	if !slices.ContainsFunc(c.Inputs, func(i Input) bool { return i.Key == input.Key }) {
		c.Inputs = append(c.Inputs, input)
	}
	return "${input:" + input.Key + "}"
}
