package inbox

import (
	"time"

	"assent/mcphost/workspace/undo"
	"assent/policy"
)

// Kind is what the user is asked for.
type Kind string

// The kinds of question. Forms, addresses and sampling are a server's own.
const (
	AskApproval Kind = "approval"
	AskForm     Kind = "form"
	AskAddress  Kind = "address"
	AskSampling Kind = "sampling"
	RunFailed   Kind = "failure"
)

// State says who waits for a question's answer.
type State string

// The states.
const (
	Here      State = "here"      // a call in this process
	Elsewhere State = "elsewhere" // a call in another process
	Paused    State = "paused"    // nobody: whoever answers it runs the call
)

// Caller is who asked for a call. The zero caller is the user, by hand.
type Caller struct {
	// Conversation and Turn are set for a call that a model proposed.
	Conversation string `json:"conversation,omitempty"`
	Turn         string `json:"turn,omitempty"`
	// App names another app, if that is where the model runs.
	App string `json:"app,omitempty"`
	// View says that a server's view in the conversation asked, and not the model.
	View bool `json:"view,omitzero"`
}

// Question waits for the user's answer.
type Question struct {
	// ID is, for an approval, the id of the call that first asked it.
	ID        string `json:"id"`
	Kind      Kind   `json:"kind"`
	Workspace string `json:"workspace"`
	Caller
	// Step is the same for the questions that share a dialog.
	Step   string    `json:"step"`
	Server string    `json:"server"`
	Tool   string    `json:"tool"`
	Asked  time.Time `json:"asked"`
	// Expires is when its asker stops waiting. An approval then stays in the inbox, paused.
	Expires time.Time `json:"expires"`
	State   State     `json:"state"`
	// Version counts how often a paused question has changed. An answer holds only for the version that it names.
	Version int `json:"version,omitzero"`

	Approval *Approval `json:"approval,omitempty"`
	Failure  *Failure  `json:"failure,omitempty"`
	// Connection marks an approval for which a server's connection waits. It has no call to run again, so it is paused only with a Site.
	Connection bool `json:"connection,omitempty"`
	// Site is set where a scheduled run has left the question about a connection. The answer then only gives or refuses that site.
	Site string `json:"site,omitempty"`
	// Message is the server's words: its question, or the whole request that it wants the model to answer.
	Message string `json:"message,omitempty"`
	// Schema is a form's JSON Schema, as text.
	Schema    string `json:"schema,omitempty"`
	URL       string `json:"url,omitempty"`
	MaxTokens int    `json:"maxTokens,omitempty"`
}

// endsWithAsker reports whether only its asker can act on the answer, so that the question ends with it and is no part of a turn.
func (q Question) endsWithAsker() bool { return q.Connection && q.Site == "" || q.View }

// Approval is what the user needs in order to judge one call.
type Approval struct {
	// Sentence is the host's own, never the model's or the server's.
	Sentence string       `json:"sentence"`
	Class    policy.Class `json:"class"`
	// Setting says that the call changes only Assent itself, as saving a note does. Its class says no more than that it always asks.
	Setting bool `json:"setting,omitzero"`
	// Why says why this call asks, where neither its class nor a warning does.
	Why     string   `json:"why"`
	Targets []Target `json:"targets"`
	// Fields and Tables hold every argument between them.
	Fields []Field `json:"fields"`
	Tables []Table `json:"tables,omitempty"`
	// Arguments is the JSON that will be sent, byte for byte.
	Arguments string `json:"arguments"`
	// Changes is set for the review of a change set, in place of the arguments.
	Changes []undo.Change `json:"changes,omitempty"`
	// Diff is a unified diff of a file edit.
	Diff     string `json:"diff,omitempty"`
	Undoable bool   `json:"undoable"`
	// UndoNote says whether it can be undone, and is empty for a read.
	UndoNote string   `json:"undoNote,omitempty"`
	Warnings []string `json:"warnings"`
	// Ticked says that a list may show the call ticked beforehand: it has no warning, and it reads or can be undone.
	Ticked bool `json:"ticked,omitempty"`
	// Grantable says that the call's class takes the answer "grant".
	Grantable bool `json:"grantable,omitempty"`
	// Offers are the rules that can be made here, narrowest first.
	Offers []OfferedRule `json:"offers"`
}

// Field is one argument in full.
type Field struct {
	Name  string      `json:"name"`
	Value string      `json:"value"`
	Role  policy.Role `json:"role,omitempty"`
}

// Table is an argument that is a list of rows.
type Table struct {
	Name string `json:"name"`
	// Columns is empty where the rows are plain lists.
	Columns []string `json:"columns,omitempty"`
	// Rows have an empty cell where a value is absent, and two quotation marks where it is empty.
	Rows [][]string `json:"rows"`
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

// OfferedRule is a rule that an answer can make.
type OfferedRule struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Block bool   `json:"block,omitempty"`
	// Grant marks the offer that the answer "grant" takes.
	Grant bool `json:"grant,omitempty"`
}

// Choice is what the user chose in answer to a question. The zero value denies.
type Choice string

// The choices.
const (
	Approve Choice = "approve"
	Deny    Choice = "deny"
	Grant   Choice = "grant"
	// Later leaves a change set as it is. To any other question it is a no.
	Later Choice = "later"
)

// Answer answers one question.
type Answer struct {
	ID     string `json:"id"`
	Choice Choice `json:"answer"`
	// Version is that of the question as it was shown.
	Version int `json:"version,omitzero"`
	// Offer is the id of a rule to make: an allow rule with Approve, a block rule with Deny.
	Offer string `json:"offer,omitempty"`
	// Note goes to the model with a denial.
	Note string `json:"note,omitempty"`
	// Skip leaves paths out of a change set, and Include takes in flagged ones. A folder stands for all that it holds.
	Skip    []string `json:"skip,omitempty"`
	Include []string `json:"include,omitempty"`
	// Content is a form's values, as JSON text.
	Content string `json:"content,omitempty"`
	// Unanswered is set on a denial that is not the user's word, and says why none could be had.
	Unanswered string `json:"unanswered,omitempty"`
	// At is set by the inbox.
	At time.Time `json:"at,omitzero"`
}
