package policy

import (
	"strings"
	"time"
)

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

// Ended reports whether r's time has run out.
func (r *Rule) Ended(now time.Time) bool { return !r.Ends.IsZero() && !now.Before(r.Ends) }

// Paused reports whether r is an allow rule made for another definition of its tool.
func (r *Rule) Paused(fingerprint string) bool { return !r.Block && r.Fingerprint != fingerprint }

// Sentence describes r in plain words, with its end in that time's own zone.
func (r *Rule) Sentence() string {
	text := "Allow " + r.Tool
	if r.Block {
		text = "Block " + r.Tool
	}
	for i, c := range r.Conditions {
		if i == 0 {
			text += " where " + c.phrase()
		} else {
			text += " and " + c.phrase()
		}
	}
	if r.Conversation != "" {
		text += ", in one conversation"
	}
	if !r.Ends.IsZero() {
		text += ", until " + r.Ends.Format("2 Jan 2006 15:04 MST")
	}
	return text + "."
}

func (c Condition) phrase() string {
	switch c.Kind {
	case UnderFolder:
		return c.Argument + " is under " + strings.Join(c.Values, " or ")
	case OnSite:
		return c.Argument + " is on " + strings.Join(c.Values, " or ")
	default:
		return c.Argument + " is “" + strings.Join(c.Values, "” or “") + "”"
	}
}
