package roster

import (
	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/policy"
	"assent/store"
)

// hostListing is the pin of the server whose tools act on Assent itself.
func hostListing(host *hosttool.Server) *catalog.Listing {
	var tools []catalog.Definition
	var choices []catalog.Choice
	for _, t := range host.Tools {
		tools = append(tools, catalog.Definition{Name: t.Name, Description: t.Description, InputSchema: []byte(t.Schema)})
		choices = append(choices, catalog.Choice{Traits: policy.Traits{Class: t.Class}})
	}
	return catalog.List(hosttool.Name, catalog.PinOf(tools, choices))
}

// hostMember is that server in one configuration. It reaches no folder and no site.
func (r *Roster) hostMember(config store.Config) *Member {
	m := &Member{
		Server: store.Server{
			ID: hosttool.Name, Workspace: config.Workspace.ID, Name: hosttool.Name, Entry: store.Entry{Reach: store.Reach{NoNetwork: true}},
		},
		BuiltIn: true, Host: r.host, Listing: r.hostListing(), Reviewed: true, unoffered: map[string]bool{},
	}
	for _, t := range r.host.Tools {
		m.unoffered[t.Name] = t.Enabled != nil && !t.Enabled(config)
	}
	return m
}

// WithHost returns the members and, last, the server whose tools act on Assent itself: all that a conversation can call.
func (s *Setup) WithHost() []*Member {
	if s == nil {
		return nil
	}
	return s.withHost
}

// aliasPrefix is the name from which the aliases of an added server's tools are made. A stored server may
// have the name that now stands for Assent's own tools, and its tools must not take their place.
func (m *Member) aliasPrefix() string {
	if m.Name == hosttool.Name {
		return m.Name + " server"
	}
	return m.Name
}
