package app

import (
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
)

// EventType is what an [Event] reports.
type EventType string

// The types of event.
const (
	EventChanged  EventType = "changed"  // the overview, the conversations or the history changed
	EventUpdate   EventType = "update"   // Update, in Conversation
	EventCall     EventType = "call"     // Call, made by hand, has a new status or progress
	EventQuestion EventType = "question" // a call in this process waits for Question
	EventSettled  EventType = "settled"  // it no longer waits for the question whose id is Text
	EventInbox    EventType = "inbox"    // the open questions changed
	EventNotice   EventType = "notice"   // Text is a sentence for the user
	EventDownload EventType = "download" // a model's Download has come further
	EventMenu     EventType = "menu"     // Text is a menu command
	EventDrop     EventType = "drop"     // Paths were dropped on the window
)

// Event is something that a front door should show.
type Event struct {
	Type         EventType       `json:"type"`
	Conversation string          `json:"conversation,omitempty"`
	Update       *chat.Update    `json:"update,omitempty"`
	Download     *model.Download `json:"download,omitempty"`
	Call         *result.Card    `json:"call,omitempty"`
	Question     *inbox.Question `json:"question,omitempty"`
	Text         string          `json:"text,omitempty"`
	Paths        []string        `json:"paths,omitempty"`
}
