// Package gate is the one path from a proposal to a result:
//
//	look up the pin → freeze → scope → decide → ask → record intent → send → normalise → record outcome
//
// Nothing else sends tools/call. A caller begins a [Turn], takes its [Offering] for
// each model request, and hands each step's proposals to [Turn.Run].
package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/mcphost/workspace/undo"
	"assent/policy/redact"
	"assent/store"
)

// Options are a gate's ties to its front door. The functions are required.
type Options struct {
	// OnQuestion and OnSettled say that a question waits, and that it no longer does.
	OnQuestion func(Question)
	OnSettled  func(id string)
	OpenURL    func(url string) error
	// QuestionLife is how long a question asked now may wait.
	QuestionLife func() time.Duration
	// SnapshotWait is how long a call waits for undo's first snapshot of its server's folders.
	SnapshotWait time.Duration
}

// Gate is safe for concurrent use.
type Gate struct {
	store   *store.Store
	roster  *roster.Roster
	undo    *undo.Keeper
	options Options

	mu      sync.Mutex
	waiting []*waiter
}

// New returns a gate.
func New(st *store.Store, servers *roster.Roster, keeper *undo.Keeper, options Options) *Gate {
	return &Gate{store: st, roster: servers, undo: keeper, options: options}
}

// NewID returns an id for a proposal.
func NewID() string { return store.NewID() }

// SampleMessage is one message of a server's request to the model.
type SampleMessage struct{ Role, Text string }

// Scope says on whose behalf a turn runs.
type Scope struct {
	// Conversation and Turn are empty for a call by hand.
	Workspace, Conversation, Turn string
	// ResultBytes lowers the limit on result text, for a small context.
	ResultBytes int
	// Redo says that the turn replaces one that had effects, so every effect asks.
	Redo bool
	// OnCall, which is optional, reports each change to a card, from any goroutine.
	OnCall func(Call)
	// Sample answers a server's request to the model. Without it, such a request is refused.
	Sample func(ctx context.Context, system string, messages []SampleMessage, maxTokens int) (text, model string, err error)
}

// Turn is the gate as one turn sees it.
type Turn struct {
	gate   *Gate
	scope  Scope
	memory memory

	mu    sync.Mutex
	view  *roster.View
	off   []string
	offer *Offering
	// called says, for each server, when the turn's first call to it was proposed.
	called map[string]roster.Moment
	warm   *time.Timer
}

// Begin starts a turn. The caller must end it.
func (g *Gate) Begin(scope Scope) *Turn {
	return &Turn{gate: g, scope: scope, called: map[string]roster.Moment{}}
}

// End ends the turn.
func (t *Turn) End() {
	if t.warm != nil {
		t.warm.Stop()
	}
}

// current returns the configuration, and what the conversation has switched off.
func (t *Turn) current() (*roster.View, []string, error) {
	view, err := t.gate.roster.View(t.scope.Workspace)
	if err != nil {
		return nil, nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.view == nil || t.view.Generation < view.Generation {
		var conversation store.Conversation
		if t.scope.Conversation != "" {
			if conversation, err = t.gate.store.Conversation(t.scope.Conversation); err != nil {
				return nil, nil, err
			}
		}
		t.view, t.off, t.offer = view, conversation.Off, nil
	}
	return t.view, t.off, nil
}

func switchedOff(off []string, server, tool string) bool {
	return len(off) > 0 && (slices.Contains(off, server) || slices.Contains(off, server+"/"+tool))
}

// Offering is all that a model may be told of the workspace. Its server text is pinned text only.
type Offering struct {
	Tools                 []catalog.Tool
	Instructions          []catalog.Instructions
	Roots                 []store.Root
	WorkspaceInstructions string
}

// Offer returns the same pointer while nothing has changed. It waits for no server to start.
func (t *Turn) Offer() (*Offering, error) {
	t.gate.roster.Settle(t.scope.Workspace)
	if _, _, err := t.current(); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.offer == nil {
		redactor, err := t.view.Redactor()
		if err != nil {
			return nil, err
		}
		t.offer = offerOf(t.view, t.off, redactor.WithoutWords())
	}
	return t.offer, nil
}

func offerOf(view *roster.View, off []string, redactor *redact.Redactor) *Offering {
	offer := &Offering{Roots: view.Roots, WorkspaceInstructions: view.Workspace.Instructions}
	for _, m := range view.Members {
		if m.BuiltIn && len(m.Roots) == 0 {
			continue
		}
		before := len(offer.Tools)
		for _, u := range m.Offered() {
			// Only tools have aliases, and one that two tools share stands for neither.
			if _, named := view.Resolve(u.Alias); named && !switchedOff(off, m.ID, u.Name) {
				description, schema := u.ForModel(redactor)
				offer.Tools = append(offer.Tools, catalog.Tool{
					Alias: u.Alias, ServerID: m.ID, Server: m.Name, Name: u.Name,
					Description: description, Schema: schema, Fingerprint: u.Fingerprint,
				})
			}
		}
		if len(offer.Tools) > before && m.Listing.Instructions != "" {
			text, _ := redactor.Redact(m.Listing.Instructions)
			offer.Instructions = append(offer.Instructions, catalog.Instructions{ServerID: m.ID, Server: m.Name, Text: text})
		}
	}
	return offer
}

const (
	// warmServers bounds the servers that start on a guess.
	warmServers = 3
	// warmDelay keeps the less likely ones from competing with the likeliest for the processor.
	warmDelay = 300 * time.Millisecond
)

// Warm starts the servers that the turn will probably need, likeliest first, while the model thinks.
func (t *Turn) Warm(serverIDs ...string) {
	view, _, err := t.current()
	if err != nil {
		return // The next Offer reports it.
	}
	var likely []*roster.Member
	for _, id := range serverIDs {
		if m := view.ByID(id); m != nil && len(likely) < warmServers && !slices.Contains(likely, m) {
			likely = append(likely, m)
		}
	}
	if len(likely) == 0 {
		return
	}
	t.gate.roster.Warm(likely[0])
	t.End()
	t.warm = time.AfterFunc(warmDelay, func() {
		for _, m := range likely[1:] {
			t.gate.roster.Warm(m)
		}
	})
}

// firstCall returns the moment since which a server must have been listed for this turn's calls.
func (t *Turn) firstCall(serverID string) roster.Moment {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.called[serverID] == 0 {
		t.called[serverID] = roster.Now()
	}
	return t.called[serverID]
}
