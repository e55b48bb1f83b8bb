// Package policy decides what may run. It is pure: no I/O, no clock, no state
// beyond what a caller hands it. The zero [Decision] denies.
package policy

import (
	"maps"
	"slices"
)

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

// Above reports whether c is riskier than other. Every valid class is above an invalid one.
func (c Class) Above(other Class) bool {
	return slices.Index(Classes, c) > slices.Index(Classes, other)
}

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

// Has reports whether an argument has the role.
func (r Roles) Has(role Role) bool { return slices.Contains(slices.Collect(maps.Values(r)), role) }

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
	// SavesTo names the optional arguments with which a call also writes a file.
	SavesTo []string `json:"savesTo,omitempty"`
	// Opens names the optional arguments with which a call also contacts an address. They count while their role is site.
	Opens []string `json:"opens,omitempty"`
}

// WithClass returns the traits under another class. Raising it clears the marks, which could still skip its dialog.
func (t Traits) WithClass(class Class) Traits {
	if class.Above(t.Class) {
		t.VisitOnly, t.InPage, t.FileWrite = false, false, false
	}
	t.Class = class
	return t
}

// ForCall returns the traits of one call, which an optional address or file to save to makes more than its tool.
func (t Traits) ForCall(fields []Field) Traits {
	var saves, opens bool
	for _, f := range fields {
		saves = saves || (f.Value != "" && f.Value != "null" && slices.Contains(t.SavesTo, f.Name))
		opens = opens || (f.Role == RoleSite && f.Value != "" && slices.Contains(t.Opens, f.Name))
	}
	if opens && ExternalCommunication.Above(t.Class) {
		onlyReads := t.Class.IsRead()
		t = t.WithClass(ExternalCommunication)
		t.VisitOnly = onlyReads
	}
	if saves {
		t.VisitOnly, t.InPage = false, false
		if t.Class.IsRead() {
			t.Class, t.FileWrite = ReversibleWrite, true
		} else if t.Class == ReversibleWrite && !t.FileWrite {
			// It may overwrite the file, and has another effect that undo does not cover.
			t.Class = IrreversibleWrite
		}
	}
	return t
}
