package roster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/sandbox"
	"assent/mcphost/server"
	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// mostMissed bounds the sites that a server can put in its pin, and so in the history, on its own.
const mostMissed = 50

// SiteAsker puts a server's first contact with a site to the user, and stores the answer with [Roster.SetSite].
type SiteAsker func(context.Context, *Member, sites.Contact)

// AskWith says how to ask about a contact that comes between calls. It must be called before any server starts.
func (r *Roster) AskWith(ask SiteAsker) { r.askSite = ask }

// NamedSites returns the sites that a server's command and variables name, once their references are expanded.
func NamedSites(st *store.Store, s store.Server) []string {
	entry, err := server.Config{Entry: s.Entry, Secrets: Secrets(st, s)}.Expand()
	if err != nil {
		return nil
	}
	return sites.Named(entry.Args, entry.Env)
}

// learnSites prepares what a member knows of its sites. It is worked out on first use, since that may read secrets.
func (m *Member) learnSites(st *store.Store) {
	m.contacts = sync.OnceValue(func() (contacts []catalog.Contact) {
		if m.Listing == nil {
			return nil
		} else if !m.PredatesSites() {
			return m.Listing.Contacts
		}
		if m.Local() && !m.Entry.Reach.NoNetwork {
			for _, site := range NamedSites(st, m.Server) {
				contacts = append(contacts, catalog.Contact{Site: site, Standing: catalog.SiteAllowed})
			}
		}
		return contacts
	})
	m.held = sync.OnceValue(func() bool {
		return m.Local() && m.Listing != nil && !m.Unconfined() && !m.Entry.Reach.NoNetwork && sandbox.HoldsToSites(st.Dir())
	})
}

// PredatesSites reports whether the server was reviewed when the network was all or nothing. The user then agreed to all of it,
// so what its entry names is allowed, and it still starts on a computer that cannot hold it to sites.
func (m *Member) PredatesSites() bool { return m.Listing != nil && m.Listing.Contacts == nil }

// Contacts returns the sites that the server has come to know, beside those of its reach.
func (m *Member) Contacts() []catalog.Contact { return m.contacts() }

// HeldToSites reports whether the server has the network, and reaches only what its sites allow.
func (m *Member) HeldToSites() bool { return m.held() }

// gaps returns the ids of the sandbox's gaps that the user has agreed to.
func (m *Member) gaps() []string {
	if m.PredatesSites() {
		return append(slices.Clip(m.Listing.Gaps), sandbox.GapSites)
	}
	return m.Listing.Gaps
}

// SiteRules returns what the server could reach, were it to have that reach.
func (m *Member) SiteRules(reach store.Reach) sites.Rules {
	contacts := m.ContactsUnder(reach)
	rules := sites.Rules{Open: reach.OpenInternet(), Refused: catalog.SitesWith(catalog.SiteRefused, contacts)}
	for _, site := range slices.Concat(reach.Sites, catalog.SitesWith(catalog.SiteAllowed, contacts)) {
		if !slices.Contains(rules.Refused, site) && !slices.Contains(rules.Given, site) {
			rules.Given = append(rules.Given, site)
		}
	}
	rules.Blocked = hostsOf(m.siteBlocks)
	return rules
}

// BlockedHosts returns the hosts that rules block now, in every conversation.
func BlockedHosts(rules []policy.Rule) []string { return hostsOf(siteBlocks(rules)) }

func hostsOf(blocks []policy.Rule) (hosts []string) {
	for _, rule := range blocks {
		for _, target := range rule.Targets {
			if site, err := sites.Parse(target); err == nil && !rule.Ended(time.Now()) {
				hosts = append(hosts, site.Host)
			}
		}
	}
	return hosts
}

// ContactsUnder is [Member.Contacts] less what a new reach overrules: giving a site in review takes back an earlier no.
func (m *Member) ContactsUnder(reach store.Reach) []catalog.Contact {
	return slices.DeleteFunc(slices.Clone(m.Contacts()), func(c catalog.Contact) bool {
		site, _ := sites.Parse(c.Site) // What cannot be read is in no list.
		return site.In(reach.Sites) && !site.In(m.Listing.Launch.Reach.Sites)
	})
}

// siteBlocks returns the rules that block visiting a site in the whole workspace. A server outlasts a conversation.
func siteBlocks(rules []policy.Rule) []policy.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r policy.Rule) bool {
		return !r.Block || r.Activity != policy.Visiting || r.Conversation != "" || r.Schedule != ""
	})
}

// lostSite reports whether a connection that was allowed earlier may be refused now.
func lostSite(was, now *Member) bool {
	if was.Listing == now.Listing && len(was.siteBlocks) >= len(now.siteBlocks) || !now.HeldToSites() {
		return false
	}
	before, after := was.SiteRules(was.Entry.Reach), now.SiteRules(now.Entry.Reach)
	beyond := func(list, other []string) bool {
		return slices.ContainsFunc(list, func(site string) bool { return !slices.Contains(other, site) })
	}
	newlyRefused := func(text string) bool {
		site, _ := sites.Parse(text) // What cannot be read was not allowed.
		return before.Allows(site)
	}
	return beyond(before.Given, after.Given) || slices.ContainsFunc(after.Refused, newlyRefused) ||
		beyond(after.Blocked, before.Blocked) && (before.Open || len(before.Given) > 0)
}

// sitePolicy holds a link's server to its sites as they are at each connection, whichever process has changed them.
func (r *Roster) sitePolicy(l *link) *sites.Policy {
	first := l.member.Load()
	return &sites.Policy{
		Registries: first.Entry.Reach.OpenInternet(),
		Rules: func() sites.Rules {
			if _, err := r.Sync(first.Workspace); err != nil || l.cut.Load() != nil {
				return sites.Rules{}
			}
			m := l.member.Load()
			return m.SiteRules(m.Entry.Reach)
		},
		Ask: func(ctx context.Context, contact sites.Contact) {
			if r.askSite != nil {
				r.askSite(ctx, l.member.Load(), contact)
			}
		},
		OnContact: func(contact sites.Contact, allowed bool) {
			if !allowed {
				r.noteMissed(l.member.Load(), contact)
			}
		},
	}
}

// noteMissed records the first time that a server is kept from a site, and lists the site on its page.
func (r *Roster) noteMissed(m *Member, contact sites.Contact) {
	site := contact.String()
	isNews := func(contacts []catalog.Contact) bool {
		return len(catalog.SitesWith(catalog.SiteMissed, contacts)) < mostMissed &&
			!slices.ContainsFunc(contacts, func(c catalog.Contact) bool { return c.Site == site })
	}
	if !isNews(m.Contacts()) || r.Mask(m.Workspace, site) != site {
		return
	}
	sentence := fmt.Sprintf("%s was kept from connecting to %s.", m.Name, site)
	if contact.Via != "" {
		sentence = r.Mask(m.Workspace, fmt.Sprintf("%s was kept from connecting to %s, which leads to %s.", m.Name, contact.Via, site))
	}
	noted := false
	// The connection is refused whether or not this is stored.
	err := r.updateContacts(m, sentence, func(contacts []catalog.Contact) []catalog.Contact {
		if noted = isNews(contacts); noted {
			return catalog.WithContact(contacts, site, catalog.SiteMissed)
		}
		return contacts
	})
	if err == nil && noted {
		r.options.OnNotice(sentence)
	}
}

// SetSite stores the user's word on a site in the server's pin. The empty standing forgets the site.
func (r *Roster) SetSite(m *Member, site sites.Site, standing catalog.Standing) error {
	format, ok := map[catalog.Standing]string{
		catalog.SiteAllowed: "You let %s connect to %s.", catalog.SiteRefused: "You refused to let %s connect to %s.",
		"": "You made %s forget %s.",
	}[standing]
	if !ok {
		return problem.New("A site can be allowed, refused or forgotten.", "%.40q is no answer about a site.", standing)
	}
	return r.updateContacts(m, r.Mask(m.Workspace, fmt.Sprintf(format, m.Name, site)), func(contacts []catalog.Contact) []catalog.Contact {
		return catalog.WithContact(contacts, site.String(), standing)
	})
}

func (r *Roster) updateContacts(m *Member, sentence string, change func([]catalog.Contact) []catalog.Contact) error {
	named := m.Contacts() // Secrets cannot be read inside the transaction.
	err := r.store.UpdatePin(m.Workspace, m.ID, func(stored store.Pinned) (store.Pinned, store.Record, error) {
		pin, err := catalog.Decode(stored.Pin)
		if err != nil {
			return stored, store.Record{}, err
		}
		if pin.Contacts == nil {
			pin.Contacts = named
		}
		pin.Contacts = change(pin.Contacts)
		stored.Pin, err = catalog.Encode(pin)
		return stored, store.Record{Kind: store.KindSetting, Workspace: m.Workspace, ServerID: m.ID, Server: m.Name, Summary: sentence}, err
	})
	if err != nil {
		return err
	}
	_, err = r.Sync(m.Workspace)
	r.options.OnChange()
	return err
}

// trial is what a server tries to reach while review starts it. Nobody is asked then: review suggests it instead.
type trial struct {
	mu             sync.Mutex
	tried, refused []sites.Site
}

func (t *trial) note(contact sites.Contact, allowed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.tried) < mostMissed && !slices.Contains(t.tried, contact.Site) {
		if t.tried = append(t.tried, contact.Site); !allowed {
			t.refused = append(t.refused, contact.Site)
		}
	}
}

func (t *trial) sites() []sites.Site {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(slices.Values(t.tried), func(a, b sites.Site) int { return strings.Compare(a.String(), b.String()) })
}

// explain adds to a failed start the sites that the server was kept from.
func (t *trial) explain(err error, mask func(string) string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.refused) == 0 {
		return err
	}
	names := make([]string, len(t.refused))
	for i, site := range t.refused {
		names[i] = site.String()
	}
	return problem.New(`If it needs one of them, add that under "Change what it can reach", or with --site.`,
		"%s It was kept from these sites: %s.", problem.Of(err).Cause, mask(strings.Join(names, ", ")))
}
