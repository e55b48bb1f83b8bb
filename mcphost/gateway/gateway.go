// Package gateway makes Assent an MCP server for other apps.
//
// A connection is a conversation that has calls and no messages. Each call takes the gate like a model's,
// and its questions go to the inbox. Nothing in the protocol can answer one.
//
// server.go speaks the protocol, tools.go says what is offered, and conversation.go begins and ends turns. calls.go keeps a call
// going when its request must be answered sooner, and uncollected.go finds such a call again, whichever process went on with it.
package gateway

import (
	"context"
	"errors"

	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/store"
)

// Gateway is a profile as other apps use it. All its fields are required.
type Gateway struct {
	Store  *store.Store
	Roster *roster.Roster
	Inbox  *inbox.Inbox
	Gate   *gate.Gate
	// Sample answers a server's request to the user's own model.
	Sample func(ctx context.Context, system string, messages []gate.SampleMessage, maxTokens int) (text, model string, err error)
}

func (g Gateway) scope(workspace string, caller inbox.Caller, seen *memory.Memory) gate.Scope {
	return gate.Scope{Workspace: workspace, Caller: caller, Memory: seen, Sample: g.Sample}
}

func (g Gateway) memory(conversation string) *memory.Memory {
	return memory.New(g.Store, conversation, transcript{g, conversation})
}

// Reopen judges an app's paused question anew. See [gate.Turn.Reopen].
func (g Gateway) Reopen(ctx context.Context, e inbox.Entry) (inbox.Entry, error) {
	return g.Gate.Begin(g.scope(e.Workspace, e.Caller, g.memory(e.Conversation))).Reopen(ctx, e)
}

// RunAnswered runs the calls of an app's paused questions that were answered in this process. The app gets each result when it makes
// that call again.
func (g Gateway) RunAnswered(ctx context.Context, answered []inbox.Entry, onCard func(result.Card)) (err error) {
	for _, e := range answered {
		scope := g.scope(e.Workspace, e.Caller, g.memory(e.Conversation))
		scope.OnCard = onCard
		turn := g.Gate.Begin(scope)
		if e.IsReview() {
			replies, failure := turn.Review(ctx, false)
			if err = errors.Join(err, failure); len(replies) > 0 {
				g.noteUncollected(e.Conversation, applyKey, replies[len(replies)-1].ID)
			}
		} else if key, failure := g.keyOf(e.Call); failure != nil {
			err = errors.Join(err, failure)
		} else {
			proposal := gate.Resume(e)
			g.noteUncollected(e.Conversation, key, proposal.ID) // It is committed no later than the question goes.
			turn.Run(ctx, []gate.Proposal{proposal})
			err = errors.Join(err, turn.LeaveReviewInInbox())
		}
		g.Store.TouchConversation(e.Conversation)
	}
	return errors.Join(err, g.Store.Flush())
}

// ResumeTask follows a task that an app's connection left running. The app gets its result when it makes that call again.
func (g Gateway) ResumeTask(ctx context.Context, task store.Record, onCard func(result.Card)) error {
	conversation, err := g.Store.Conversation(task.Conversation)
	if err != nil {
		return err
	}
	caller := inbox.Caller{Conversation: conversation.ID, Turn: task.Turn, App: conversation.App}
	scope := g.scope(task.Workspace, caller, g.memory(conversation.ID))
	scope.OnCard = onCard
	_, err = g.Gate.Begin(scope).ResumeTask(ctx, task.ID)
	g.Store.TouchConversation(conversation.ID)
	return errors.Join(err, g.Store.Flush())
}

// transcript takes the place of a conversation whose messages stay in the other app. It holds no text that the user typed.
type transcript struct {
	gateway      Gateway
	conversation string
}

// Requests names the results of the earlier connections that this one goes on from, since the app's model has seen those too.
func (t transcript) Requests() ([]memory.Request, error) {
	calls, err := t.gateway.inherited(t.conversation)
	var inherited memory.Request
	for _, call := range calls {
		inherited.Attachments = append(inherited.Attachments, memory.Attachment{Call: call})
	}
	return []memory.Request{inherited}, err
}

func (transcript) Summarised(string) bool { return false }
