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
	EventChanged  EventType = "changed"  // Parts changed, or anything may have if there are none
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

// Part is something that the page fetches by itself, so that a change elsewhere need not fetch it again.
type Part string

// The parts.
const (
	PartOverview      Part = "overview"      // the overview, and the configuration that it sums up
	PartConversations Part = "conversations" // the event's Conversation, or the whole list if it names none
	PartHistory       Part = "history"       // the records, and all that is worked out from them
)

// changedOnly tells the page which parts to fetch again.
func (s *Service) changedOnly(parts ...Part) { s.emit(Event{Type: EventChanged, Parts: parts}) }

// serversChanged tells the page that a server's state has changed, which History may have recorded.
func (s *Service) serversChanged() { s.changedOnly(PartOverview, PartHistory) }

// conversationChanged tells the page to fetch one conversation again, and any other parts.
func (s *Service) conversationChanged(id string, others ...Part) {
	s.emit(Event{Type: EventChanged, Conversation: id, Parts: append(others, PartConversations)})
}

// Event is something that a front door should show.
type Event struct {
	Type         EventType       `json:"type"`
	Conversation string          `json:"conversation,omitempty"`
	Parts        []Part          `json:"parts,omitempty"`
	Update       *chat.Update    `json:"update,omitempty"`
	Download     *model.Download `json:"download,omitempty"`
	Call         *result.Card    `json:"call,omitempty"`
	Question     *inbox.Question `json:"question,omitempty"`
	Text         string          `json:"text,omitempty"`
	Paths        []string        `json:"paths,omitempty"`
}
