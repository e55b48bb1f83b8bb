package gate

import (
	"time"

	"assent/policy"
)

// QuestionKind is what the user is asked for.
type QuestionKind string

// The kinds of question. All but an approval are a server's own.
const (
	AskApproval QuestionKind = "approval"
	AskForm     QuestionKind = "form"
	AskAddress  QuestionKind = "address"
	AskSampling QuestionKind = "sampling"
)

// Question waits for the user's answer.
type Question struct {
	// ID is, for an approval, the call's id.
	ID   string       `json:"id"`
	Kind QuestionKind `json:"kind"`
	// Conversation is empty for a call by hand.
	Conversation string `json:"conversation,omitempty"`
	// Step is the same for the questions that share a dialog.
	Step    string    `json:"step"`
	Expires time.Time `json:"expires"`
	Server  string    `json:"server"`
	Tool    string    `json:"tool"`

	Approval *Approval `json:"approval,omitempty"`
	// Message is the server's words: its question, or the whole request that it wants the model to answer.
	Message string `json:"message,omitempty"`
	// Schema is a form's JSON Schema, as text.
	Schema    string `json:"schema,omitempty"`
	URL       string `json:"url,omitempty"`
	MaxTokens int    `json:"maxTokens,omitempty"`
}

// Approval is what the user needs in order to judge one call.
type Approval struct {
	// Sentence is the host's own, never the model's or the server's.
	Sentence string       `json:"sentence"`
	Class    policy.Class `json:"class"`
	// Why says why this call asks, where neither its class nor a warning does.
	Why     string   `json:"why"`
	Targets []Target `json:"targets"`
	Fields  []Field  `json:"fields"`
	// Arguments is the JSON that will be sent, byte for byte.
	Arguments string `json:"arguments"`
	// Diff is a unified diff of a file edit.
	Diff     string `json:"diff,omitempty"`
	Undoable bool   `json:"undoable"`
	// UndoNote says whether it can be undone, and is empty for a read.
	UndoNote string   `json:"undoNote,omitempty"`
	Warnings []string `json:"warnings"`
	// Offers are the rules that can be made here, narrowest first.
	Offers []Offer `json:"offers"`
}

// Field is one argument in full.
type Field struct {
	Name  string      `json:"name"`
	Value string      `json:"value"`
	Role  policy.Role `json:"role,omitempty"`
}

// Target is a place or party that a call acts on.
type Target struct {
	Value string      `json:"value"`
	Role  policy.Role `json:"role"`
	// Origin says where a destination came from, such as "You typed this". It is empty for a path.
	Origin string `json:"origin,omitempty"`
	// Trusted says that the user typed it or approved it before.
	Trusted bool `json:"trusted,omitempty"`
	// Call is the id of the call in whose result it was found.
	Call string `json:"call,omitempty"`
}

// Offer is a rule that an answer can make.
type Offer struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Block bool   `json:"block,omitempty"`
	// Grant marks the offer that the answer "grant" takes.
	Grant bool `json:"grant,omitempty"`
}

// Verdict is the user's word. The zero verdict denies.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Deny    Verdict = "deny"
	Grant   Verdict = "grant"
)

// Answer answers one question.
type Answer struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"answer"`
	// Offer is the id of a rule to make: an allow rule with Approve, a block rule with Deny.
	Offer string `json:"offer,omitempty"`
	// Note goes to the model with a denial.
	Note string `json:"note,omitempty"`
	// Content is a form's values, as JSON text.
	Content string `json:"content,omitempty"`
	// Unanswered is set on a denial that is not the user's word, and says why none could be had.
	Unanswered string `json:"-"`
}
