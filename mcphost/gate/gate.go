// Package gate is the one path from a proposal to a result:
//
//	proposal → admit → judge → ask → record intent → send → normalise → record outcome
//
// Each stage is a function from one value to the next, and changes neither. [Turn.pass] is that
// line. batch.go and step.go decide when each call of a step may take it. Nothing else reaches a
// server's tools, resources or prompts.
package gate

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/store"
)

// Gate is safe for concurrent use.
type Gate struct {
	store  *store.Store
	roster *roster.Roster
	inbox  *inbox.Inbox
	undo   *undo.Keeper
	// snapshotWait is how long a call waits for undo's first snapshot of its server's folders.
	snapshotWait time.Duration
	// calledUnattended says, by a server's id, whether its latest call was made with nobody there.
	calledUnattended sync.Map
}

// New returns a gate.
func New(st *store.Store, servers *roster.Roster, questions *inbox.Inbox, keeper *undo.Keeper, snapshotWait time.Duration) *Gate {
	g := &Gate{store: st, roster: servers, inbox: questions, undo: keeper, snapshotWait: snapshotWait}
	servers.AskWith(g.askBetweenCalls)
	return g
}

// Proposal is a call as a model, another app or the user asked for it.
type Proposal struct {
	// ID is a new one from [store.NewID]. The proposer makes it, so that it can store it before the call runs.
	ID string
	inbox.Call
	// Resumes is the question that an earlier proposal of the same call left, and that this process now owns.
	Resumes *inbox.Entry
}

// Resume returns the proposal that takes up a question again.
func Resume(e inbox.Entry) Proposal { return Proposal{ID: store.NewID(), Call: e.Call, Resumes: &e} }

// SampleMessage is one message of a server's request to the model.
type SampleMessage struct{ Role, Text string }

// Scope says on whose behalf a turn runs.
type Scope struct {
	Workspace string
	inbox.Caller
	// Memory is what the caller has seen and agreed to.
	Memory *memory.Memory
	// ResultBytes, unless it is zero, takes the place of the usual limit on each result's text.
	ResultBytes int
	// OnlyReads refuses all but those readings of the user's files that need no approval.
	OnlyReads bool
	// Redo says that the turn replaces one that had effects, so every effect asks.
	Redo bool
	// Unattended leaves each question in the inbox, and waits for none.
	Unattended bool
	// OnCard, which is optional, reports each change to a card, from any goroutine.
	OnCard func(result.Card)
	// Sample answers a server's request to the model. Without it, such a request is refused.
	Sample func(ctx context.Context, system string, messages []SampleMessage, maxTokens int) (text, model string, err error)
}

// Turn is the gate as one turn sees it.
type Turn struct {
	*Gate
	scope Scope
	// view is set where a server's view makes the request, which may then need a dialog only if viewMayAsk.
	view       *View
	viewMayAsk bool

	mu     sync.Mutex
	config *Config
	// firstCalls says, for each server, when the turn's first call to it was proposed.
	firstCalls map[string]roster.Moment
	// putOff says that the user has left the change set undecided, and is not asked again before the turn ends.
	putOff atomic.Bool
}

// Begin starts a turn.
func (g *Gate) Begin(scope Scope) *Turn {
	return &Turn{Gate: g, scope: scope, firstCalls: map[string]roster.Moment{}}
}

// pass takes an admitted call through the remaining stages. If a stage fails, nothing has been sent.
func (t *Turn) pass(ctx context.Context, a admitted, place *slot) result.Reply {
	j, err := t.judge(ctx, a)
	if err == nil {
		err = t.checkReading(j)
	}
	if err != nil {
		return t.refuse(ctx, j.account, err)
	}
	c, err := t.ask(ctx, j, place)
	if err != nil {
		return t.refuse(ctx, c.account, err)
	}
	i, err := t.recordIntent(ctx, c, place)
	if err != nil {
		return t.refuse(ctx, i.account, err)
	}
	return t.recordOutcome(t.normalise(ctx, t.send(ctx, i)))
}

// Config is the configuration that a turn's calls are judged by. It never changes.
type Config struct {
	*roster.Setup
	// Schedule is set where the conversation is a schedule's run. Rules and RuleSet are those that hold in the conversation.
	Schedule string
	Rules    []policy.Rule
	RuleSet  *policy.RuleSet
	// ownUnreadable and ownUnchangeable are the folders that are blocked in a run, and not in the whole workspace.
	ownUnreadable, ownUnchangeable []string
	// ownBlockedHosts are the same for sites.
	ownBlockedHosts []string
	// off names the servers and tools that the conversation has switched off.
	off []string
}

// SwitchedOff reports whether the conversation has switched off a tool or its server.
func (c *Config) SwitchedOff(serverID, tool string) bool {
	return len(c.off) > 0 && (slices.Contains(c.off, serverID) || slices.Contains(c.off, serverID+"/"+tool))
}

// SyncConfig returns the current configuration, after stopping the servers that it no longer allows.
// It returns the same pointer while nothing has changed.
func (t *Turn) SyncConfig() (*Config, error) {
	setup, err := t.roster.Sync(t.scope.Workspace)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.config == nil || t.config.Generation < setup.Generation {
		var conversation store.Conversation
		if t.scope.Conversation != "" {
			if conversation, err = t.store.Conversation(t.scope.Conversation); err != nil {
				return nil, err
			}
		}
		config := &Config{Setup: setup, off: conversation.Off}
		if err := t.setRules(config); err != nil {
			return nil, err
		}
		t.config = config
	}
	return t.config, nil
}

// firstCall returns the moment since which a server must have been listed for this turn's calls.
func (t *Turn) firstCall(serverID string) roster.Moment {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.firstCalls[serverID] == 0 {
		t.firstCalls[serverID] = roster.Now()
	}
	return t.firstCalls[serverID]
}

// report updates a call's card.
func (t *Turn) report(card result.Card) {
	if t.scope.OnCard != nil {
		t.scope.OnCard(card)
	}
}
