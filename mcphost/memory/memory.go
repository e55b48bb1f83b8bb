// Package memory is what a conversation has seen and agreed to.
//
// It is rebuilt from the store, so it is the same in whichever process the conversation goes on.
// Every call needs the private values, which are few. The rest is read only for a call that needs
// it, and only as far as the model was shown it, since the model cannot repeat what it never saw.
package memory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	"assent/mcphost/result"
	"assent/policy/origin"
	"assent/store"
)

// notePage is the kind of note that says which further part of a result the model has read.
const notePage = "page"

// heldBytes bounds the text of results that stays in memory. The rest is read again for each call that needs it.
const heldBytes = 8 << 20

// Request is one message of the user's.
type Request struct {
	Text        string
	Attachments []Attachment
	// Summarised says that the model now has only a summary of it.
	Summarised bool
}

// Attachment is a file's text, or the result of the call with that id.
type Attachment struct {
	Name, Text, Call string
	// Source says which file it is, where that is known.
	Source result.Source
}

// Transcript is what only the conversation's messages can say. It is asked only when that is needed.
type Transcript interface {
	// Requests returns all that the user has sent.
	Requests() ([]Request, error)
	// Summarised reports whether the model now has only a summary of a call's result.
	Summarised(callID string) bool
}

// byHandTranscript is the transcript of a call by hand.
type byHandTranscript string

func (t byHandTranscript) Requests() ([]Request, error) { return []Request{{Text: string(t)}}, nil }
func (byHandTranscript) Summarised(string) bool         { return false }

// Memory is safe for concurrent use.
type Memory struct {
	shelf        result.Shelf
	conversation string
	transcript   Transcript

	mu sync.Mutex
	// private and seen are nil until they are first needed.
	private *[]string
	seen    *seen
	denied  []string
}

// seen is what the model has been shown.
type seen struct {
	origins origin.Index
	// reads holds each result's reading by its call.
	reads map[string]*reading
	files files
	// held counts the bytes of text in origins, and unread is why one of its other texts could not be read again.
	held   int
	unread error
}

// New returns a conversation's memory.
func New(st *store.Store, conversation string, transcript Transcript) *Memory {
	return &Memory{shelf: result.Shelf{Store: st}, conversation: conversation, transcript: transcript}
}

// ByHand returns the memory of a call that the user makes by hand, having typed its arguments.
func ByHand(st *store.Store, arguments string) *Memory {
	return New(st, "", byHandTranscript(arguments))
}

// Keep stores a result whose rendered text the model is about to be shown the start of.
func (m *Memory) Keep(r result.Result, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shelf.Save(m.conversation, r)
	m.notePrivate(r)
	if m.seen != nil {
		m.add(m.seen, r, text[:r.Shown])
	}
}

// Refresh makes the memory ask its transcript again, to which the user has added.
func (m *Memory) Refresh() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen = nil
}

// named returns the id of the one result that has this id or [result.Ref], or "".
func (s *seen) named(name string) (id string) {
	if s.reads[name] != nil {
		return name
	}
	for other := range s.reads {
		if result.Ref(other) == name {
			if id != "" {
				return ""
			}
			id = other
		}
	}
	return id
}

// Page returns up to n bytes of a result, for the model. Only what this conversation has seen the start of can be read.
func (m *Memory) Page(call string, offset, n int) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.load(); err != nil {
		return "", err
	}
	callID := m.seen.named(call)
	r, _, err := m.shelf.Get(callID)
	if err != nil {
		return "", errors.New("this conversation has no kept result with that call id")
	}
	page, start, end := r.Page(offset, n)
	m.shelf.Store.AddNote(m.conversation, store.Note{Kind: notePage, Body: fmt.Appendf(nil, "%s %d %d", callID, start, end)})
	m.seen.reads[callID].readOn(start, end)
	m.addText(m.seen, r, r.Render().Text[start:end], start)
	return page, nil
}

// Inspect says where a call's destinations and outgoing text came from.
func (m *Memory) Inspect(call origin.Call) (origin.Report, error) {
	if !call.HasOrigins() {
		return origin.Report{}, nil
	}
	var unread error
	report, err := recall(m, func(s *seen) origin.Report {
		defer func() { unread, s.unread = s.unread, nil }()
		return s.origins.Inspect(call)
	})
	return report, cmp.Or(err, unread)
}

func recall[T any](m *Memory, get func(*seen) T) (none T, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.load(); err != nil {
		return none, err
	}
	return get(m.seen), nil
}

// load reads what the model has been shown, once.
func (m *Memory) load() error {
	if m.seen != nil {
		return nil
	}
	s := &seen{reads: map[string]*reading{}, files: files{map[string]*reading{}, map[string][]*reading{}}}
	requests, err := m.transcript.Requests()
	if err != nil {
		return err
	}
	var calls []string
	for _, request := range requests {
		s.origins.AddTyped(request.Text)
		for _, a := range request.Attachments {
			if a.Call != "" {
				calls = append(calls, a.Call)
			} else {
				s.origins.AddResult(origin.Result{Label: a.Name, Text: a.Text, File: true})
				s.files.add(&reading{Source: a.Source, inContext: func() bool { return !request.Summarised }})
			}
		}
	}
	if m.conversation != "" {
		own, err := m.shelf.Store.ResultIDs(m.conversation)
		if err != nil {
			return err
		}
		if err := m.loadResults(s, append(calls, own...)); err != nil {
			return err
		}
	}
	m.seen = s
	return nil
}

func (m *Memory) loadResults(s *seen, calls []string) error {
	notes, err := m.shelf.Store.Notes(m.conversation, notePage)
	if err != nil {
		return err
	}
	pages := map[string][][2]int{}
	for _, note := range notes {
		var call string
		var start, end int
		_, _ = fmt.Sscan(string(note.Body), &call, &start, &end)
		pages[call] = append(pages[call], [2]int{start, end})
	}
	for _, call := range calls {
		r, err := m.shelf.Start(call, func(r result.Result) int {
			furthest := cmp.Or(r.Shown, math.MaxInt) // Format 1 does not say how much was read.
			for _, page := range pages[call] {
				furthest = max(furthest, page[1])
			}
			return furthest
		})
		if errors.Is(err, store.ErrNotFound) { // Retention may have erased what was attached.
			continue
		} else if err != nil {
			return err
		}
		m.add(s, r, r.Render().Text)
		for _, page := range pages[call] {
			s.reads[call].readOn(page[0], page[1])
		}
	}
	return nil
}

func (m *Memory) add(s *seen, r result.Result, text string) {
	id := r.Card.ID // A closure over r would keep all its text.
	read := &reading{Source: r.Source, size: r.Size, unbroken: r.Shown, inContext: func() bool { return !m.transcript.Summarised(id) }}
	s.reads[id] = read
	s.files.add(read)
	s.origins.AddApproved(r.ServerID, r.Card.Tool, r.Approved)
	if text != "" {
		m.addText(s, r, text, 0)
	}
}

// addText adds the part of a result's text that begins at an offset.
func (m *Memory) addText(s *seen, r result.Result, text string, start int) {
	id, end := r.Card.ID, start+len(text)
	shown := origin.Result{CallID: id, Label: r.Label, ServerID: r.ServerID, File: r.File, Sensitive: r.Sensitive}
	if s.held+len(text) <= heldBytes {
		shown.Text, s.held = strings.Clone(text), s.held+len(text)
	} else {
		shown.Stored = storedPart{m.shelf, s, id, start, end}
	}
	s.origins.AddResult(shown)
}

// storedPart is text that the model was shown, and that is not held in memory.
type storedPart struct {
	shelf      result.Shelf
	seen       *seen
	call       string
	start, end int
}

// Text leaves a failure with the memory, whose inspection then fails.
func (p storedPart) Text() string {
	r, err := p.shelf.Start(p.call, func(result.Result) int { return p.end })
	p.seen.unread = cmp.Or(p.seen.unread, err)
	text := r.Render().Text
	return text[min(p.start, len(text)):]
}
