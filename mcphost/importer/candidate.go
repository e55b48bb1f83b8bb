// Package importer reads servers from other hosts' files, pasted text and
// bundles. It starts nothing and never changes a source.
package importer

import "assent/store"

// Found is another host's configuration file on this computer.
type Found struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Candidate is a server that an import would add.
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
}

// Input is a setting that a candidate asks for.
type Input struct {
	Key      string `json:"key"`
	Label    string `json:"label"`
	Help     string `json:"help,omitempty"`
	Secret   bool   `json:"secret,omitempty"`
	Required bool   `json:"required,omitempty"`
	Default  string `json:"default,omitempty"`
	// Kind is "text", "folder" or "file".
	Kind string `json:"kind"`
}
