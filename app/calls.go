package app

import (
	"context"
	"io"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/policy"
	"assent/store"
)

// CallsAPI makes calls by hand, and shows what became of any call.
type CallsAPI interface {
	// ReviewedItems lists the reviewed tools, prompts and templates that are switched on.
	ReviewedItems() ([]ReviewedItem, error)
	Resources(ctx context.Context, server string) ([]gate.Resource, error)
	// CallTool runs a tool by hand, through the gate. The arguments are JSON text.
	CallTool(ctx context.Context, server string, tool string, arguments string) (result.Card, error)
	// ReadResource and GetPrompt go through the gate. Attach the result to a message by its id.
	ReadResource(ctx context.Context, server string, uri string) (result.Card, error)
	GetPrompt(ctx context.Context, server string, prompt string, arguments map[string]string) (result.Card, error)
	// StopByHand stops the calls that were made by hand in this workspace.
	StopByHand()
	CallDetail(id string) (result.Detail, error)
	// SaveBlock writes one block of a result, counting from zero, as the server sent it.
	SaveBlock(call string, index int, path string) error
	// Resolve marks what really happened to a call whose completion is unknown.
	Resolve(call string, resolution store.Resolution) error
}

type callService struct{ scope }

// ReviewedItem is a reviewed tool, prompt or template.
type ReviewedItem struct {
	ServerID    string       `json:"serverId"`
	Server      string       `json:"server"`
	Kind        catalog.Kind `json:"kind"`
	Name        string       `json:"name"`
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	Class       policy.Class `json:"class"`
	// Schema is a tool's input schema, as JSON text.
	Schema      string                `json:"schema,omitempty"`
	Arguments   []catalog.PromptInput `json:"arguments,omitempty"`
	URITemplate string                `json:"uriTemplate,omitempty"`
	Roles       policy.Roles          `json:"roles,omitempty"`
}

// ReviewedItems implements [CallsAPI].
func (s callService) ReviewedItems() ([]ReviewedItem, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	var all []ReviewedItem
	for _, m := range setup.Members {
		for _, u := range m.UsableItems() {
			d, class := u.Def(), u.Choice.Class
			if m.BuiltIn && u.Choice.FileWrite && class == policy.IrreversibleWrite {
				class = policy.ReversibleWrite // As nearly all its calls count. The dialog says where one does not.
			}
			all = append(all, ReviewedItem{
				ServerID: m.ID, Server: m.Name, Kind: u.Kind, Name: u.Name, Title: d.Title, Description: d.Description,
				Class: class, Roles: u.Choice.Roles, Schema: string(u.Schema()), Arguments: d.Arguments, URITemplate: d.URITemplate,
			})
		}
	}
	return all, nil
}

// Resources implements [CallsAPI].
func (s callService) Resources(ctx context.Context, name string) ([]gate.Resource, error) {
	m, err := s.active(name)
	if err != nil {
		return nil, err
	}
	return s.gate.Resources(ctx, m)
}

// CallTool implements [CallsAPI].
func (s callService) CallTool(ctx context.Context, server, tool, arguments string) (result.Card, error) {
	return s.byHand(ctx, newProposal(server, catalog.Key{Kind: catalog.KindTool, Name: tool}, []byte(arguments)))
}

// ReadResource implements [CallsAPI].
func (s callService) ReadResource(ctx context.Context, server, uri string) (result.Card, error) {
	return s.fetch(ctx, server, catalog.Key{Kind: catalog.KindResources, Name: catalog.ResourcesName}, map[string]string{"uri": uri})
}

// GetPrompt implements [CallsAPI].
func (s callService) GetPrompt(ctx context.Context, server, prompt string, arguments map[string]string) (result.Card, error) {
	return s.fetch(ctx, server, catalog.Key{Kind: catalog.KindPrompt, Name: prompt}, arguments)
}

func (s callService) fetch(ctx context.Context, server string, key catalog.Key, values map[string]string) (result.Card, error) {
	arguments, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		return result.Card{}, err
	}
	return s.byHand(ctx, newProposal(server, key, arguments))
}

func newProposal(server string, key catalog.Key, arguments []byte) gate.Proposal {
	return gate.Proposal{ID: store.NewID(), Call: inbox.Call{Server: server, Kind: key.Kind, Name: key.Name, Arguments: arguments}}
}

func (s callService) byHand(ctx context.Context, proposal gate.Proposal) (result.Card, error) {
	ctx, done, err := s.begin(ctx, taskName{byHandWork, s.workspace})
	if err != nil {
		return result.Card{}, err
	}
	defer done()
	reply := s.handTurn(proposal.Call).Run(ctx, []gate.Proposal{proposal})[0]
	return reply.Card, s.store.Flush()
}

// handTurn returns the gate turn in which a call that the user makes by hand runs.
func (s callService) handTurn(call inbox.Call) *gate.Turn {
	return s.gate.Begin(gate.Scope{
		Workspace: s.workspace, Memory: memory.ByHand(s.store, string(call.Arguments)), Sample: s.chat.Sample,
		OnCard: func(card result.Card) { s.emit(Event{Type: EventCall, Call: &card}) },
	})
}

// StopByHand implements [CallsAPI].
func (s callService) StopByHand() { s.stop(taskName{byHandWork, s.workspace}) }

// CallDetail implements [CallsAPI].
func (s callService) CallDetail(id string) (result.Detail, error) {
	if len(id) == result.RefLength { // A model cites a small result so.
		var err error
		if id, err = s.store.CallEndingIn(s.workspace, id); err != nil {
			return result.Detail{}, err
		}
	}
	detail, err := result.Shelf{Store: s.store}.Detail(id)
	if s.options.Window {
		detail.Abridge()
	}
	return detail, err
}

// SaveBlock implements [CallsAPI].
func (s callService) SaveBlock(call string, index int, path string) error {
	data, err := result.Shelf{Store: s.store}.Bytes(call, index)
	if err != nil {
		return err
	}
	return save(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Resolve implements [CallsAPI].
func (s callService) Resolve(call string, resolution store.Resolution) error {
	return s.applyConfig(s.store.Resolve(call, resolution))
}
