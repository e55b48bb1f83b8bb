// Package app is the service that both front doors call: the window and the command line.
package app

import (
	"context"
	"sync"
	"time"

	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/roster"
	"assent/mcphost/workspace/undo"
	"assent/policy/problem"
	"assent/store"
)

// Version is set by the linker.
var Version = "dev"

// A command has no later moment at which to finish undo's first snapshot, so it waits longer.
const (
	windowSnapshotWait  = 200 * time.Millisecond
	commandSnapshotWait = 30 * time.Second
)

// Options say which profile to open, and for whom.
type Options struct {
	// Dir is the profile's folder, or empty for the usual one.
	Dir string
	// OnEvent is called from any goroutine, and must not block for long.
	OnEvent func(Event)
	OpenURL func(url string) error
	// Window says that the service will live long, and so does upkeep in the background.
	Window bool
	// Unattended says that nobody is there to answer, so no question waits.
	Unattended bool
	// Notify, which is optional, shows a system notification.
	Notify func(title, body string)
	// Clock is nil for the system's.
	Clock Clock
}

// Service is an open profile. [Service.In] gives its [API] for one workspace. It is safe for concurrent use.
type Service struct {
	options Options
	store   *store.Store
	roster  *roster.Roster
	undo    *undo.Keeper
	inbox   *inbox.Inbox
	gate    *gate.Gate
	chat    *chat.Chat

	life context.Context
	end  context.CancelFunc
	work sync.WaitGroup
	// upkeep is held while erasing, so that a caller can wait for what the background has begun.
	upkeep sync.Mutex

	mu      sync.Mutex
	tasks   map[*task]bool
	reviews map[string]*pendingReview
	views   map[string]*openView
	// preparing counts the files so far in each root's first snapshot.
	preparing map[string]int
}

// Open opens a profile. It starts no server and contacts no address.
func Open(options Options) (*Service, error) {
	if options.Dir == "" {
		var err error
		if options.Dir, err = store.DefaultDir(); err != nil {
			return nil, err
		}
	}
	st, err := store.Open(options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Service{
		options: options, store: st, undo: undo.New(st.Dir(), st.Digest),
		tasks: map[*task]bool{}, reviews: map[string]*pendingReview{}, preparing: map[string]int{}, views: map[string]*openView{},
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.roster = roster.New(st, s.undo, roster.Options{
		OpenURL: s.openURL, OnChange: s.serversChanged, OnNotice: s.notice, HostTools: s.hostTools(),
	})
	wait := commandSnapshotWait
	if options.Window {
		wait = windowSnapshotWait
	}
	s.inbox = inbox.New(st, inbox.Options{
		OnQuestion: func(q inbox.Question) { s.emit(Event{Type: EventQuestion, Conversation: q.Conversation, Question: &q}) },
		OnSettled:  func(id string) { s.emit(Event{Type: EventSettled, Text: id}) },
		OnChange:   func() { s.emit(Event{Type: EventInbox}) },
		OpenURL:    s.openURL, Patience: s.questionLife,
	})
	if s.options.Unattended {
		s.inbox.SetUnattended()
	}
	s.gate = gate.New(st, s.roster, s.inbox, s.undo, wait)
	s.chat = chat.New(st, s.roster, s.inbox, s.gate, s.modelNamed, s.signIns())
	if err := s.undo.Recover(s.life); err != nil {
		s.notice("An interrupted undo could not be finished. " + err.Error())
	}
	s.pauseIfCopied()
	s.startUpkeep()
	if options.Window {
		s.background(func() { s.inbox.Watch(s.life) })
		s.background(s.runSchedulesWhileOpen)
		s.In(s.LastShown()).prepareUndo()
	}
	return s, nil
}

// Close stops all work, leaves its questions in the inbox, and returns when every server has ended and every record is stored.
func (s *Service) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
	s.chat.Close()
	s.roster.Close()
	return s.store.Close()
}

func (s *Service) emit(e Event) {
	if s.options.OnEvent != nil {
		s.options.OnEvent(e)
	}
}

func (s *Service) changed()               { s.emit(Event{Type: EventChanged}) }
func (s *Service) notice(sentence string) { s.emit(Event{Type: EventNotice, Text: sentence}) }

func (s *Service) openURL(url string) error {
	if s.options.OpenURL == nil {
		return problem.New("Do this in the window.", "No browser can be opened from here.")
	}
	return s.options.OpenURL(url)
}
