package app

import (
	"assent/mcphost/chat"
	"assent/mcphost/gate"
)

// EventType is what an [Event] reports.
type EventType string

// The types of event.
const (
	EventChanged  EventType = "changed"  // the overview, the conversations or the history changed
	EventUpdate   EventType = "update"   // Update, in Conversation
	EventCall     EventType = "call"     // Call, made by hand, has a new status or progress
	EventQuestion EventType = "question" // Question waits
	EventSettled  EventType = "settled"  // the question whose id is Text no longer waits
	EventNotice   EventType = "notice"   // Text is a sentence for the user
	EventMenu     EventType = "menu"     // Text is a menu command
	EventDrop     EventType = "drop"     // Paths were dropped on the window
)

// Event is something that a front door should show.
type Event struct {
	Type         EventType      `json:"type"`
	Conversation string         `json:"conversation,omitempty"`
	Update       *chat.Update   `json:"update,omitempty"`
	Call         *gate.Call     `json:"call,omitempty"`
	Question     *gate.Question `json:"question,omitempty"`
	Text         string         `json:"text,omitempty"`
	Paths        []string       `json:"paths,omitempty"`
}
