// Package policy decides what may run. It is pure: no I/O, no clock, no state
// beyond what a caller hands it. The zero [Decision] denies.
package policy

import "slices"

// Class is the worst that a tool's arguments can make it do. The zero class is invalid.
type Class string

// The classes, from least to most risk.
const (
	ReadOnly              Class = "read_only"
	SensitiveRead         Class = "sensitive_read"
	ReversibleWrite       Class = "reversible_write"
	IrreversibleWrite     Class = "irreversible_write"
	ExternalCommunication Class = "external_communication"
	Administrative        Class = "administrative"
)

// Classes lists the classes from least to most risk.
var Classes = []Class{ReadOnly, SensitiveRead, ReversibleWrite, IrreversibleWrite, ExternalCommunication, Administrative}

// Valid reports whether c is one of the six classes.
func (c Class) Valid() bool { return slices.Contains(Classes, c) }

// IsRead reports whether calls of this class have no effect.
func (c Class) IsRead() bool { return c == ReadOnly || c == SensitiveRead }

// Role says what an argument means to scope, rules, origins and redaction.
type Role string

// The roles.
const (
	RolePath           Role = "path"
	RoleSite           Role = "site"
	RoleRecipient      Role = "recipient"
	RolePrivate        Role = "private"
	RoleIdempotencyKey Role = "idempotency_key"
)

// Roles maps an argument's name to its role. A nested name is joined with dots,
// and lists are looked through: "edits.path" is the path of every edit.
type Roles map[string]Role

// Traits is what review fixes about a tool, beside its definition.
type Traits struct {
	Class Class `json:"class"`
	Roles Roles `json:"roles,omitempty"`
	// VisitOnly marks a communicating tool that fetches an address and sends nothing else.
	VisitOnly bool `json:"visitOnly,omitempty"`
	// InPage marks a tool that works in the page that a browser server has open, as a click or a snapshot does.
	// It takes no address, runs no code and uploads no file.
	InPage bool `json:"inPage,omitempty"`
	// FileWrite marks a tool whose only effect is on the files that its path arguments name.
	FileWrite bool `json:"fileWrite,omitempty"`
	// SavesTo names the optional arguments with which a read also writes a file.
	SavesTo []string `json:"savesTo,omitempty"`
}

// ForCall returns the traits of one call: a read that is told where to save is a file write.
func (t Traits) ForCall(fields []Field) Traits {
	saves := func(f Field) bool { return f.Value != "" && f.Value != "null" && slices.Contains(t.SavesTo, f.Name) }
	if t.Class.IsRead() && slices.ContainsFunc(fields, saves) {
		t.Class, t.FileWrite, t.InPage = ReversibleWrite, true, false
	}
	return t
}
