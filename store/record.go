package store

import (
	"time"

	"assent/policy"
)

// Kind is what a history record is about.
type Kind string

// The kinds of record.
const (
	KindCall     Kind = "call"
	KindQuestion Kind = "question" // a request for approval, or a server's own question
	KindReview   Kind = "review"
	KindRule     Kind = "rule"
	KindSetting  Kind = "setting"
	KindReveal   Kind = "reveal"
	KindUndo     Kind = "undo"
	KindErase    Kind = "erase"
)

// Record is one item of the history, with secrets already masked. A call is one
// record, though its intent and its outcome are separate links of the chain.
type Record struct {
	ID           string    `json:"id"`
	Seq          int64     `json:"seq"`
	Time         time.Time `json:"time"`
	Kind         Kind      `json:"kind"`
	Workspace    string    `json:"workspace"`
	Conversation string    `json:"conversation,omitempty"`
	Turn         string    `json:"turn,omitempty"`

	ServerID string       `json:"serverId,omitempty"`
	Server   string       `json:"server,omitempty"`
	Tool     string       `json:"tool,omitempty"`
	Class    policy.Class `json:"class,omitempty"`
	// Summary is the host's own sentence for what was asked or changed.
	Summary string `json:"summary"`
	// Arguments is bounded, masked text. Digest is keyed, over the whole bytes that were sent.
	Arguments string `json:"arguments,omitempty"`
	Digest    string `json:"digest,omitempty"`
	// Identity is a keyed digest that is the same for proposals that would do the same.
	Identity string `json:"-"`
	// Effect says that the call can change something, whatever its class. It is decided once, when the call is admitted.
	Effect bool `json:"-"`
	// Settles is the id of this process's question that the call ends. It is removed as the record is stored, and is not kept.
	Settles string `json:"-"`

	// Asked says that the user got a dialog. Why answers "why was this allowed?", or refused.
	Asked    bool     `json:"asked,omitempty"`
	Why      string   `json:"why,omitempty"`
	Rule     string   `json:"rule,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	WaitMS   float64  `json:"waitMs,omitempty"`

	Outcome
	// Resolution is the user's word on a call whose completion was unknown.
	Resolution Resolution `json:"resolution,omitempty"`
	// Erased says that retention removed the content. The chain still holds its digest.
	Erased bool `json:"erased,omitempty"`
}

// Outcome is how a call ended.
type Outcome struct {
	Status policy.Status `json:"status,omitempty"`
	// Result is a bounded, masked excerpt of the result or the error.
	Result string  `json:"result,omitempty"`
	RunMS  float64 `json:"runMs,omitempty"`
}

// Resolution is what the user found had really happened.
type Resolution string

// The resolutions.
const (
	Happened    Resolution = "happened"
	NotHappened Resolution = "not_happened"
)

// Filter selects records. Zero fields select everything. A workspace also selects
// the records of the profile, and Text those that hold all of its words. Text that is a record's id
// selects that record whatever else is set, since the verifier names records of any workspace.
type Filter struct {
	Workspace    string        `json:"workspace,omitempty"`
	Conversation string        `json:"conversation,omitempty"`
	Kind         Kind          `json:"kind,omitempty"`
	Server       string        `json:"server,omitempty"`
	Tool         string        `json:"tool,omitempty"`
	Status       policy.Status `json:"status,omitempty"`
	Text         string        `json:"text,omitempty"`
	Since        time.Time     `json:"since,omitzero"`
	Until        time.Time     `json:"until,omitzero"`
	// Before is the Seq at which the previous page ended.
	Before int64 `json:"before,omitempty"`
	Limit  int   `json:"limit,omitempty"`
}

// Integrity is the verifier's finding.
type Integrity string

// The findings. A missing key is Unverifiable, never Altered.
const (
	Intact       Integrity = "intact"
	Altered      Integrity = "altered"
	Unverifiable Integrity = "cannot_verify"
)

// Verification is the result of verifying the history.
type Verification struct {
	Integrity Integrity `json:"integrity"`
	Links     int64     `json:"links"`
	// FirstBad is the id of the first record that fails, where one can be named.
	FirstBad string `json:"firstBad,omitempty"`
	Message  string `json:"message"`
}

// Stats sums up a workspace's calls and tokens over a period.
type Stats struct {
	Days  []DayStats  `json:"days"`
	Tools []ToolStats `json:"tools"`
}

// CallStats counts calls. Errors are those that ended failed, invalid or unknown.
type CallStats struct {
	Calls    int     `json:"calls"`
	Asked    int     `json:"asked"`
	Denied   int     `json:"denied"`
	Errors   int     `json:"errors"`
	MedianMS float64 `json:"medianMs"`
	P95MS    float64 `json:"p95Ms"`
}

// DayStats is one local day, as YYYY-MM-DD.
type DayStats struct {
	Day string `json:"day"`
	CallStats
	Usage Usage `json:"usage"`
}

// ToolStats is one tool.
type ToolStats struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
	CallStats
}

// Usage counts tokens. Cached and Definitions are parts of Input; Definitions is an estimate.
type Usage struct {
	Input       int `json:"input"`
	Output      int `json:"output"`
	Cached      int `json:"cached"`
	Definitions int `json:"definitions"`
}
