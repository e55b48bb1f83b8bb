package roster

import (
	"bytes"
	"slices"
	"sync"

	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// Setup is a workspace's configuration at one generation. It never changes.
type Setup struct {
	store.Config
	// Members has the built-in server first.
	Members []*Member
	RuleSet *policy.RuleSet

	store    *store.Store
	aliases  func() map[string]Ref
	withHost []*Member

	mu       sync.Mutex
	redactor *redact.Redactor
}

// Member is one server of a setup.
type Member struct {
	store.Server
	BuiltIn bool
	// Host is set for the built-in server whose tools act on Assent itself, which is not among a setup's Members.
	Host *hosttool.Server
	// Listing is nil until the server has been reviewed.
	Listing *catalog.Listing
	Drift   catalog.Drift
	// Reviewed says that the user agreed to this very command or URL, and to its reach.
	Reviewed bool
	// Roots are those that review gave it, as far as the workspace still has them.
	Roots []store.Root
	// Space holds Roots and what was allowed for this server alone.
	Space workspace.Space

	rules       *policy.RuleSet
	document    []byte
	fingerprint func() string
	withheld    map[catalog.Key]bool
	unoffered   map[string]bool
	contacts    func() []catalog.Contact
	held        func() bool
	siteBlocks  []policy.Rule
}

// Ref names an item of a server.
type Ref struct {
	Member *Member
	Key    catalog.Key
}

var builtIn = sync.OnceValue(func() *catalog.Listing {
	var tools []catalog.Definition
	var choices []catalog.Choice
	for _, t := range folders.Tools() {
		tools = append(tools, catalog.Definition{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
		choices = append(choices, catalog.Choice{Traits: t.Traits})
	}
	return catalog.List(folders.Name, catalog.PinOf(tools, choices))
})

func newSetup(st *store.Store, config store.Config, host *Member, earlier *Setup) *Setup {
	s := &Setup{Config: config, store: st}
	s.aliases = sync.OnceValue(s.indexAliases)
	s.Members = append(s.Members, &Member{
		Server: store.Server{
			ID: folders.Name, Workspace: config.Workspace.ID, Name: folders.Name,
			Entry: store.Entry{Reach: store.Reach{AllRoots: true, NoNetwork: true}},
		},
		BuiltIn: true, Listing: builtIn(), Reviewed: true,
	})
	for _, server := range config.Servers {
		s.Members = append(s.Members, newMember(server, config.Pins[server.ID], earlier))
	}
	s.withHost = append(slices.Clip(s.Members), host)
	for _, m := range s.withHost {
		m.Roots = s.RootsOf(m.Entry.Reach)
		m.Space = workspace.New(slices.Concat(m.Roots, m.Entry.Reach.Extra), st.Dir())
		m.fingerprint = sync.OnceValue(m.hashItems)
		m.learnSites(st)
	}
	s.restateRules()
	s.RuleSet = policy.NewRuleSet(config.Workspace.ID, s.Rules)
	blocks := siteBlocks(s.Rules)
	for _, m := range s.withHost {
		m.rules, m.siteBlocks = s.RuleSet, blocks
	}
	return s
}

func newMember(server store.Server, pinned store.Pinned, earlier *Setup) *Member {
	m := &Member{Server: server, document: pinned.Pin}
	if len(pinned.Pin) == 0 {
		return m
	}
	// An unchanged pin keeps its compiled schemas.
	if was := earlier.ByID(server.ID); was != nil && was.Name == server.Name && bytes.Equal(was.document, pinned.Pin) {
		m.Listing = was.Listing
	} else if pin, err := catalog.Decode(pinned.Pin); err == nil {
		m.Listing = catalog.List(m.aliasPrefix(), pin)
	}
	m.Reviewed = m.Listing != nil && m.Listing.Launch.Equal(catalog.LaunchOf(server.Entry))
	if len(pinned.Drift) > 0 {
		m.Drift, m.withheld = catalog.DecodeDrift(pinned.Drift), map[catalog.Key]bool{}
		for _, key := range slices.Concat(m.Drift.Withheld, m.Drift.New) {
			m.withheld[key] = true
		}
	}
	return m
}

// RootsOf returns the roots that a reach comes to. A root inside a given folder comes
// along, so that its being read-only holds.
func (s *Setup) RootsOf(reach store.Reach) []store.Root {
	if reach.AllRoots {
		return s.Roots
	}
	var given []store.Root
	space := workspace.New(s.Roots, s.store.Dir())
	for _, path := range reach.Roots {
		if place, err := space.Locate(path); err == nil {
			given = append(given, store.Root{Path: path, ReadOnly: place.Root.ReadOnly})
		}
	}
	for _, root := range s.Roots {
		inside := func(path string) bool { return policy.Within(root.Path, path) }
		within := func(extra store.Root) bool { return root.ReadOnly && inside(extra.Path) }
		if !slices.Contains(given, root) && (slices.ContainsFunc(reach.Roots, inside) || slices.ContainsFunc(reach.Extra, within)) {
			given = append(given, root)
		}
	}
	return given
}

// ByID returns a member, or nil.
func (s *Setup) ByID(id string) *Member {
	return find(s.WithHost(), func(m *Member) bool { return m.ID == id })
}

// Named returns a member, or says that there is none.
func (s *Setup) Named(name string) (*Member, error) {
	if m := find(s.Members, func(m *Member) bool { return m.Name == name }); m != nil {
		return m, nil
	}
	return nil, problem.New("Check the name in the list of servers.", "The workspace %s has no server named %q.", s.Workspace.Name, name)
}

func find(members []*Member, match func(*Member) bool) *Member {
	if i := slices.IndexFunc(members, match); i >= 0 {
		return members[i]
	}
	return nil
}

// Resolve returns the tool that a model's name stands for, whether or not it may be used.
func (s *Setup) Resolve(alias string) (Ref, bool) {
	ref := s.aliases()[alias]
	return ref, ref.Member != nil
}

func (s *Setup) indexAliases() map[string]Ref {
	refs := map[string]Ref{}
	// Should two tools ever share an alias, it stands for neither.
	add := func(alias string, ref Ref) {
		if _, taken := refs[alias]; taken {
			ref = Ref{}
		}
		refs[alias] = ref
	}
	for _, m := range s.withHost {
		if m.Listing == nil {
			continue
		}
		for _, u := range m.Listing.Usable {
			if u.Kind == catalog.KindTool {
				add(u.Alias, Ref{m, u.Key})
			}
		}
		for _, key := range m.Drift.New {
			if key.Kind == catalog.KindTool {
				add(catalog.Alias(m.aliasPrefix(), key.Name), Ref{m, key})
			}
		}
	}
	return refs
}

// Local reports whether the server runs on this computer.
func (m *Member) Local() bool { return m.Entry.URL == "" }

// Offline reports whether the server can send nothing without asking: it has no network, or no site, and nor have its views.
func (m *Member) Offline() bool {
	if m.Listing != nil && m.Listing.ViewsHaveSites {
		return false
	}
	if reach := m.Entry.Reach; !reach.OpenInternet() && m.HeldToSites() {
		return len(m.SiteRules(reach).Given) == 0
	}
	return m.Local() && m.Entry.Reach.NoNetwork && !m.Unconfined()
}

// Unconfined reports whether the server is a local one that can reach anything.
func (m *Member) Unconfined() bool {
	return m.Local() && (m.Entry.Reach.NoSandbox || (m.Listing != nil && slices.Contains(m.Listing.Gaps, "unconfined")))
}

// Withheld reports whether an item is new, changed or gone since review.
func (m *Member) Withheld(key catalog.Key) bool { return m.withheld[key] }

// Active reports whether the server may be started and called.
func (m *Member) Active() bool { return m.Reviewed && !m.Off }

// Applies reports whether an item is the tool that applies a change set, which only the host calls.
func (m *Member) Applies(key catalog.Key) bool { return m.BuiltIn && key.Name == folders.ApplyChanges }

// UsableItems returns the items that may be used now.
func (m *Member) UsableItems() []*catalog.Usable {
	if !m.Active() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Listing.Usable), func(u *catalog.Usable) bool {
		return u.Choice.Off || !u.Listed() || m.withheld[u.Key] || m.Applies(u.Key) || m.unoffered[u.Name]
	})
}

// Watched returns the folders in which undo looks for a member's changes.
func (s *Setup) Watched(m *Member) []store.Root {
	switch {
	case !m.Local():
		return nil
	case m.Unconfined():
		return slices.Concat(s.Roots, m.Entry.Reach.Extra)
	}
	return m.Space.Roots()
}
