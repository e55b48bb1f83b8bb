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

// Offered implements [API].
func (s *Service) Offered() ([]Offered, error) {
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

// Resources implements [API].
func (s *Service) Resources(ctx context.Context, name string) ([]Resource, error) {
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

// CallTool implements [API].
func (s *Service) CallTool(ctx context.Context, server, tool, arguments string) (gate.Call, error) {
	return s.byHand(ctx, gate.Proposal{Server: server, Kind: catalog.KindTool, Name: tool, Arguments: []byte(arguments)})
}

// ReadResource implements [API].
func (s *Service) ReadResource(ctx context.Context, server, uri string) (gate.Call, error) {
	return s.fetch(ctx, server, resourcesKey, map[string]string{"uri": uri})
}

// GetPrompt implements [API].
func (s *Service) GetPrompt(ctx context.Context, server, prompt string, arguments map[string]string) (gate.Call, error) {
	return s.fetch(ctx, server, catalog.Key{Kind: catalog.KindPrompt, Name: prompt}, arguments)
}

func (s *Service) fetch(ctx context.Context, server string, key catalog.Key, values map[string]string) (gate.Call, error) {
	arguments, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		return gate.Call{}, err
	}
	return s.byHand(ctx, gate.Proposal{Server: server, Kind: key.Kind, Name: key.Name, Arguments: arguments})
}

func (s *Service) byHand(ctx context.Context, proposal gate.Proposal) (gate.Call, error) {
	ctx, done, err := s.begin(ctx, "")
	if err != nil {
		return gate.Call{}, err
	}
	defer done()
	turn := s.gate.Begin(gate.Scope{
		Workspace: s.current(), Sample: s.chat.Sample,
		OnCall: func(call gate.Call) { s.emit(Event{Type: EventCall, Call: &call}) },
	})
	defer turn.End()
	turn.Typed(string(proposal.Arguments))
	proposal.ID = gate.NewID()
	result := turn.Run(ctx, []gate.Proposal{proposal})[0]
	return result.Call, s.store.Flush()
}

// Answer implements [API].
func (s *Service) Answer(answer gate.Answer) error { return s.gate.Answer(answer) }

// CallDetail implements [API].
func (s *Service) CallDetail(id string) (gate.Detail, error) {
	detail, err := s.gate.Detail(id)
	if s.options.Window {
		detail.Abridge()
	}
	return detail, err
}

// Reveal implements [API].
func (s *Service) Reveal(call, mask string) (string, error) {
	message, err := s.gate.Reveal(call, mask)
	if err != nil {
		return "", err
	}
	s.changed()
	return message, nil
}

// Resolve implements [API].
func (s *Service) Resolve(call string, resolution store.Resolution) error {
	return s.applied(s.store.Resolve(call, resolution))
}
