package gateway

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/store"
)

const (
	// DefaultIdle is the pause that ends a turn. Assent cannot see where the app's own turns end.
	DefaultIdle = 15 * time.Second
	// listingLife is how long calls may share one listing of their servers' tools.
	listingLife = time.Second
	// touchEvery is how far the conversation's time may trail its calls. Storing it for each would slow the next.
	touchEvery = time.Second
)

// conversation is the calls of one connection. It is stored when the first is made, and anew if the user has deleted it.
type conversation struct {
	Gateway
	// life ends, with [inbox.ErrClosing], when the connection does.
	life      context.Context
	workspace string
	app       string
	idle      time.Duration
	work      sync.WaitGroup

	mu     sync.Mutex
	caller inbox.Caller
	// disconnect is nil before the first call, and unlock between turns.
	disconnect, unlock func()
	seen               *memory.Memory
	turn               *gate.Turn
	listed, touched    time.Time
	// running holds the calls that have not ended, by id, and lastEnd is when the last one did.
	running map[string]*call
	lastEnd time.Time
	// left names, by key, the conversations of the uncollected calls that this process is not running.
	left map[string]string
}

// beginTurn begins a turn, unless one is under way. The caller holds the lock.
func (c *conversation) beginTurn() error {
	if c.unlock != nil {
		return nil
	}
	left, err := c.leftBehind(c.workspace, c.app)
	if err != nil {
		return err
	}
	unlock, err := c.claim()
	if err != nil {
		return err
	}
	maps.Copy(left, c.left)
	c.unlock, c.left, c.caller.Turn, c.turn = unlock, left, store.NewID(), nil
	return nil
}

// claim locks the stored conversation, which it makes if there is none.
func (c *conversation) claim() (unlock func(), err error) {
	if c.disconnect != nil {
		if unlock, err = c.Store.AwaitConversation(c.life, c.caller.Conversation); err != nil {
			return nil, err
		}
		if _, err = c.Store.Conversation(c.caller.Conversation); err == nil {
			return unlock, nil
		}
		if unlock(); !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		c.disconnect()
		c.disconnect = nil
	}
	title := c.app + ", " + time.Now().Format("2 Jan 15:04")
	stored, err := c.Store.CreateConversation(store.Conversation{Workspace: c.workspace, Title: title, App: c.app})
	if err != nil {
		return nil, err
	}
	if c.disconnect, err = c.Store.MarkConnected(c.life, stored.ID); err != nil {
		return nil, err
	}
	c.caller, c.seen, c.running = inbox.Caller{Conversation: stored.ID, App: c.app}, c.memory(stored.ID), map[string]*call{}
	return c.Store.AwaitConversation(c.life, stored.ID)
}

// endTurnWhenIdle ends the turn once the app has paused.
func (c *conversation) endTurnWhenIdle() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.running) > 0 || time.Since(c.lastEnd) < c.idle {
		return nil
	}
	return c.endTurn()
}

// endTurn leaves the change set in the inbox, since the app's model may never ask for the review. No call is running, and
// the caller holds the lock, so that no review begins meanwhile and puts a second question.
func (c *conversation) endTurn() error {
	if c.unlock == nil {
		return nil
	}
	err := c.Gate.Begin(c.scope(c.workspace, c.caller, c.seen)).LeaveReviewInInbox()
	c.Store.TouchConversation(c.caller.Conversation)
	c.unlock()
	c.unlock = nil
	return err
}

// close waits for the calls, which the end of its life has stopped, and ends the turn.
func (c *conversation) close() error {
	c.work.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.disconnect != nil {
		defer c.disconnect()
	}
	return c.endTurn()
}

// touch moves the conversation up the list. The caller holds the lock.
func (c *conversation) touch() {
	if time.Since(c.touched) > touchEvery {
		c.Store.TouchConversation(c.caller.Conversation)
		c.touched = time.Now()
	}
}

// currentTurn returns the gate as a call that is made now sees it.
func (c *conversation) currentTurn() *gate.Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turn == nil || time.Since(c.listed) > listingLife {
		scope := c.scope(c.workspace, c.caller, c.seen)
		scope.OnCard = c.onCard
		c.turn, c.listed = c.Gate.Begin(scope), time.Now()
	}
	return c.turn
}

// stored returns the conversation's id and its memory. Both are zero before its first call.
func (c *conversation) stored() (string, *memory.Memory) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.caller.Conversation, c.seen
}

// inherit takes in what the app's model knows when it comes back for a call. After another connection, that is all which was
// seen there: without it, the question would lose its warnings, and private values their masks.
func (c *conversation) inherit(from, call string) error {
	id, seen := c.stored()
	if from == id {
		return seen.Inherit(from, call)
	}
	own, err := c.Store.ResultIDs(from)
	handedDown, unread := c.inherited(from)
	known, unknown := c.inherited(id)
	if err := errors.Join(err, unread, unknown); err != nil {
		return err
	}
	calls := slices.DeleteFunc(append(handedDown, own...), func(call string) bool { return slices.Contains(known, call) })
	for _, call := range calls {
		c.Store.AddNote(id, store.Note{Kind: noteInherited, Body: []byte(call)})
	}
	return seen.Inherit(from, calls...)
}
