package policy

import "time"

// Rule allows or blocks calls to one pinned tool. A grant is an allow rule for one conversation.
type Rule struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Conversation is empty where the rule holds in the whole workspace.
	Conversation string `json:"conversation,omitempty"`
	ServerID     string `json:"serverId"`
	Tool         string `json:"tool"`
	// Fingerprint is the tool's when the rule was made. An allow rule pauses while the
	// tool has another; a block rule holds regardless.
	Fingerprint string `json:"fingerprint"`
	Block       bool   `json:"block,omitempty"`
	// Conditions must all hold.
	Conditions []Condition `json:"conditions,omitempty"`
	Created    time.Time   `json:"created"`
	// Ends is zero where the rule lasts as long as its scope.
	Ends time.Time `json:"ends,omitzero"`
}

// ConditionKind is how a condition compares. There are no patterns.
type ConditionKind string

// The kinds of condition.
const (
	UnderFolder ConditionKind = "folder"
	OnSite      ConditionKind = "site"
	Exactly     ConditionKind = "exact"
	OneOf       ConditionKind = "one_of"
)

// Condition constrains one argument, named as in [Roles].
type Condition struct {
	Argument string        `json:"argument"`
	Kind     ConditionKind `json:"kind"`
	Values   []string      `json:"values"`
}
