package app

import (
	"context"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/gate"
	"assent/mcphost/server"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// CallsAPI makes calls by hand, and shows what became of any call.
type CallsAPI interface {
	// Offered lists the reviewed tools, prompts and templates that are switched on.
	Offered() ([]Offered, error)
	Resources(ctx context.Context, server string) ([]Resource, error)
	// CallTool runs a tool by hand, through the gate. The arguments are JSON text.
	CallTool(ctx context.Context, server string, tool string, arguments string) (gate.Call, error)
	// ReadResource and GetPrompt go through the gate. Attach the result to a message by its id.
	ReadResource(ctx context.Context, server string, uri string) (gate.Call, error)
	GetPrompt(ctx context.Context, server string, prompt string, arguments map[string]string) (gate.Call, error)
	// StopByHand stops the calls that were made by hand in this workspace.
	StopByHand()
	// Answer answers a waiting question. One that is not waiting is refused.
	Answer(answer gate.Answer) error
	CallDetail(id string) (gate.Detail, error)
	// Reveal records the disclosure and returns a message for the user to send, which holds one masked value.
	Reveal(call string, mask string) (string, error)
	// Resolve marks what really happened to a call whose completion is unknown.
	Resolve(call string, resolution store.Resolution) error
}

type callService struct{ scope }

// Offered is a reviewed tool, prompt or template.
type Offered struct {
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

// Resource is something that a server can be asked to read.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	MIME        string `json:"mimeType,omitempty"`
}

// Offered implements [CallsAPI].
func (s callService) Offered() ([]Offered, error) {
	view, err := s.view()
	if err != nil {
		return nil, err
	}
	var all []Offered
	for _, m := range view.Members {
		for _, u := range m.Offered() {
			d, class := u.Def(), u.Choice.Class
			if m.BuiltIn && u.Choice.FileWrite && class == policy.IrreversibleWrite {
				class = policy.ReversibleWrite // As nearly all its calls count. The dialog says where one does not.
			}
			all = append(all, Offered{
				ServerID: m.ID, Server: m.Name, Kind: u.Kind, Name: u.Name, Title: d.Title, Description: d.Description,
				Class: class, Roles: u.Choice.Roles, Schema: string(u.Schema()), Arguments: d.Arguments, URITemplate: d.URITemplate,
			})
		}
	}
	return all, nil
}

var resourcesKey = catalog.Key{Kind: catalog.KindResources, Name: catalog.ResourcesName}

// Resources implements [CallsAPI].
func (s callService) Resources(ctx context.Context, name string) ([]Resource, error) {
	m, err := s.active(name)
	if err != nil {
		return nil, err
	}
	if u := m.Listing.Find(resourcesKey); u == nil || u.Choice.Off {
		return nil, problem.New("Review it to see what it offers.", "%s has no resources that you have switched on.", name)
	}
	session, err := s.roster.Open(ctx, m, 0)
	if err != nil {
		return nil, err
	}
	var resources []Resource
	err = session.Use(func(conn *server.Conn, _ uint64) error {
		list, err := conn.Resources(ctx)
		for _, raw := range list {
			if r := new(Resource); json.Unmarshal(raw, r) == nil && r.URI != "" {
				resources = append(resources, *r)
			}
		}
		return err
	})
	return resources, err
}

// CallTool implements [CallsAPI].
func (s callService) CallTool(ctx context.Context, server, tool, arguments string) (gate.Call, error) {
	return s.byHand(ctx, gate.Proposal{Server: server, Kind: catalog.KindTool, Name: tool, Arguments: []byte(arguments)})
}

// ReadResource implements [CallsAPI].
func (s callService) ReadResource(ctx context.Context, server, uri string) (gate.Call, error) {
	return s.fetch(ctx, server, resourcesKey, map[string]string{"uri": uri})
}

// GetPrompt implements [CallsAPI].
func (s callService) GetPrompt(ctx context.Context, server, prompt string, arguments map[string]string) (gate.Call, error) {
	return s.fetch(ctx, server, catalog.Key{Kind: catalog.KindPrompt, Name: prompt}, arguments)
}

func (s callService) fetch(ctx context.Context, server string, key catalog.Key, values map[string]string) (gate.Call, error) {
	arguments, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		return gate.Call{}, err
	}
	return s.byHand(ctx, gate.Proposal{Server: server, Kind: key.Kind, Name: key.Name, Arguments: arguments})
}

func (s callService) byHand(ctx context.Context, proposal gate.Proposal) (gate.Call, error) {
	ctx, done, err := s.begin(ctx, taskName{byHandWork, s.workspace})
	if err != nil {
		return gate.Call{}, err
	}
	defer done()
	turn := s.gate.Begin(gate.Scope{
		Workspace: s.workspace, Sample: s.chat.Sample,
		OnCall: func(call gate.Call) { s.emit(Event{Type: EventCall, Call: &call}) },
	})
	defer turn.End()
	turn.Typed(string(proposal.Arguments))
	proposal.ID = gate.NewID()
	result := turn.Run(ctx, []gate.Proposal{proposal})[0]
	return result.Call, s.store.Flush()
}

// StopByHand implements [CallsAPI].
func (s callService) StopByHand() { s.stop(taskName{byHandWork, s.workspace}) }

// Answer implements [CallsAPI].
func (s callService) Answer(answer gate.Answer) error { return s.gate.Answer(answer) }

// CallDetail implements [CallsAPI].
func (s callService) CallDetail(id string) (gate.Detail, error) {
	detail, err := s.gate.Detail(id)
	if s.options.Window {
		detail.Abridge()
	}
	return detail, err
}

// Reveal implements [CallsAPI].
func (s callService) Reveal(call, mask string) (string, error) {
	message, err := s.gate.Reveal(call, mask)
	if err != nil {
		return "", err
	}
	s.changed()
	return message, nil
}

// Resolve implements [CallsAPI].
func (s callService) Resolve(call string, resolution store.Resolution) error {
	return s.applied(s.store.Resolve(call, resolution))
}
