package policy

import (
	"strings"
	"time"
)

// Rule allows or blocks either an activity, in every tool of the workspace, or the calls to one pinned tool.
// A grant is an allow rule for one conversation.
type Rule struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Conversation is empty where the rule holds in the whole workspace.
	Conversation string `json:"conversation,omitempty"`
	// Schedule is set where the rule holds only in that schedule's runs. See [InRunOf].
	Schedule string `json:"schedule,omitempty"`
	Block    bool   `json:"block,omitempty"`

	// Activity is empty in a rule about one tool. Targets are its folders, sites or recipients.
	Activity Activity `json:"activity,omitempty"`
	Targets  []string `json:"targets,omitempty"`

	// ServerID is set in a rule about one tool, and for [PrivateReads] and [Browsing].
	ServerID string `json:"serverId"`
	Tool     string `json:"tool"`
	// Fingerprint is the tool's when an allow rule was made, or the server's if the rule names no tool.
	// The rule pauses while there is another. A block rule has none, and holds regardless.
	Fingerprint string `json:"fingerprint"`
	// Conditions narrow a rule about one tool, and must all hold.
	Conditions []Condition `json:"conditions,omitempty"`

	Created time.Time `json:"created"`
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

// Paused reports whether r is an allow rule made for another definition of its tool or server.
func (r *Rule) Paused(fingerprint string) bool {
	return !r.Block && r.ServerID != "" && r.Fingerprint != fingerprint
}

func (r *Rule) inForce(conversation string, now time.Time) bool {
	return (r.Conversation == "" || r.Conversation == conversation) && !r.Ended(now)
}

// Sentence describes r in plain words, with its end in that time's own zone. server is the name of its server, if it has one.
func (r *Rule) Sentence(server string) string {
	text := r.verb()
	if r.Activity != "" {
		text += r.Activity.phrase(r.Targets, server)
	} else {
		text += r.Tool
	}
	for i, c := range r.Conditions {
		if i == 0 {
			text += " where " + c.phrase(r.Block)
		} else {
			text += " and " + c.phrase(r.Block)
		}
	}
	if r.Conversation != "" {
		text += ", in one conversation"
	}
	if r.Schedule != "" {
		text += ", in one schedule's runs"
	}
	if !r.Ends.IsZero() {
		text += ", until " + r.Ends.Format("2 Jan 2006 15:04 MST")
	}
	return text + "."
}

func (r *Rule) verb() string {
	if r.Block {
		return "Block "
	}
	return "Allow "
}

// phrase returns a condition in words. It names the argument only for an allow rule, since a block holds for every argument of
// the same role.
func (c Condition) phrase(block bool) string {
	subject := c.Argument
	if block {
		subject = "any target"
	}
	switch c.Kind {
	case UnderFolder:
		return subject + " is under " + strings.Join(c.Values, " or ")
	case OnSite:
		return subject + " is on " + strings.Join(c.Values, " or ")
	default:
		return subject + " is “" + strings.Join(c.Values, "” or “") + "”"
	}
}
