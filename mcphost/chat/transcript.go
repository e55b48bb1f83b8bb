package chat

import (
	"assent/mcphost/result"
	"assent/policy/problem"
	"assent/store"
)

// ItemKind is what a piece of the transcript is.
type ItemKind string

// The kinds of item.
const (
	ItemUser       ItemKind = "user"
	ItemAssistant  ItemKind = "assistant"
	ItemCall       ItemKind = "call"
	ItemCompaction ItemKind = "compaction" // Text is the summary
	ItemChecklist  ItemKind = "checklist"  // it takes the place of any earlier one
	ItemNotice     ItemKind = "notice"     // Text says what the model could not be given
	ItemEnd        ItemKind = "end"        // closes a turn
)

// Item is one piece of a conversation as the user sees it.
type Item struct {
	// Key is unique in its conversation, and the same while streaming and after a reload.
	Key string `json:"key"`
	// Seq is the stored message that it belongs to.
	Seq       int64    `json:"seq"`
	Turn      string   `json:"turn"`
	Kind      ItemKind `json:"kind"`
	Text      string   `json:"text,omitempty"`
	Reasoning string   `json:"reasoning,omitempty"`
	// Attachments are the names of a user message's files.
	Attachments []string `json:"attachments,omitempty"`
	// Notices say what in those files is doubtful or was left out.
	Notices []string `json:"notices,omitempty"`
	// Version says which of a user message's Versions this is, from 1. Both are zero where there is only one.
	Version  int `json:"version,omitempty"`
	Versions int `json:"versions,omitempty"`
	// Partial says that the answer breaks off where its process was killed, or is still coming in another process.
	Partial bool `json:"partial,omitempty"`
	// Revealed are the masks whose values it disclosed.
	Revealed []string     `json:"revealed,omitempty"`
	Call     *result.Card `json:"call,omitempty"`
	End      *End         `json:"end,omitempty"`

	Checklist []ChecklistItem `json:"checklist,omitempty"`
}

// Reason is why a turn ended.
type Reason string

// The reasons. After any but Finished, the turn can be continued.
const (
	Finished  Reason = "finished"
	Stopped   Reason = "stopped"
	StepLimit Reason = "step_limit"
	Expired   Reason = "expired"
	Waiting   Reason = "waiting" // an unattended turn left a question in the inbox
	Length    Reason = "length"
	Failed    Reason = "error"

	OverBudget Reason = "budget"    // its tokens, time or money ran out
	Repeating  Reason = "repeating" // the model kept making a call that gave the same result
)

// End is how a turn ended, and what it used.
type End struct {
	Reason  Reason           `json:"reason"`
	Problem *problem.Problem `json:"problem,omitempty"`
	Usage   store.Usage      `json:"usage"`
	// Restored says that the turn was to replace another and failed, so the earlier one is on show again.
	Restored bool `json:"restored,omitzero"`
	// Spending is nil where the model could not be asked.
	Spending *Spending `json:"spending,omitempty"`
}

// UpdateKind is what changed in a running turn.
type UpdateKind string

// The kinds of update.
const (
	UpdateItem      UpdateKind = "item"      // add Item, or replace the one with its key
	UpdateText      UpdateKind = "text"      // append Text to the item with Key
	UpdateReasoning UpdateKind = "reasoning" // append Text to the reasoning of the item with Key
	UpdateWaiting   UpdateKind = "waiting"   // Text says what the turn waits for, until the next update
	UpdateTruncate  UpdateKind = "truncate"  // drop the items from Seq on
	UpdateReload    UpdateKind = "reload"    // another version is on show from Seq on, so read the transcript again
	UpdateSpending  UpdateKind = "spending"  // Spending is what the turn has used so far
)

// Update is one change to a transcript. A turn's last update is its end item, or a reload if its end says Restored.
type Update struct {
	Kind UpdateKind `json:"kind"`
	Item *Item      `json:"item,omitempty"`
	Key  string     `json:"key,omitempty"`
	Text string     `json:"text,omitempty"`
	Seq  int64      `json:"seq,omitempty"`

	Spending *Spending `json:"spending,omitempty"`
}

// Page is a run of a transcript, oldest first.
type Page struct {
	Items []Item `json:"items"`
	// Earlier is the Seq to ask for the page before this one, or zero at the start.
	Earlier int64 `json:"earlier,omitempty"`
	// Usage is the whole conversation's.
	Usage store.Usage `json:"usage"`
}

// Attachment is a file or a server's text that goes with a message. It has one of Path, Data and Call.
type Attachment struct {
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	// Data is base64, for what was pasted.
	Data string `json:"data,omitempty"`
	// Call is the id of a resource read or a prompt fetch. Its result is attached as that server's words.
	Call string `json:"call,omitempty"`
	// Prompt says that Call fetched a prompt which the user picked to be carried out.
	Prompt bool `json:"prompt,omitempty"`
}

// Message is what the user sends.
type Message struct {
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Replaces is the Seq of an earlier user message of which this is a new version. It keeps that one's attachments.
	Replaces int64 `json:"replaces,omitempty"`
	// Removes has the places, from 0, of those attachments that it does not keep.
	Removes []int `json:"removes,omitempty"`
	// Reveals are masked values of this conversation that the message discloses.
	Reveals []Reveal `json:"reveals,omitempty"`
	Options
}

// Options say how a turn runs.
type Options struct {
	// MaxSteps is zero for the default.
	MaxSteps int `json:"maxSteps,omitempty"`
	// Budget's limits take the place of the profile's. Continuing a turn gives it a whole budget again.
	Budget store.Budget `json:"budget,omitzero"`
	// Unattended asks nothing. A question is left in the inbox, and pauses the turn.
	Unattended bool `json:"unattended,omitempty"`
}
