package app

import (
	"cmp"
	"slices"
	"strings"

	"assent/mcphost/catalog"
	"assent/mcphost/sandbox"
	"assent/mcphost/sites"
	"assent/policy/problem"
	"assent/store"
)

// ServerSite is a site on a server's page.
type ServerSite struct {
	catalog.Contact
	// Reviewed marks a site that was given in review. It can be refused, but only review takes it off the list.
	Reviewed bool `json:"reviewed,omitempty"`
	// Local marks one on this computer or the local network.
	Local bool `json:"local,omitempty"`
}

// Sites implements [ServersAPI].
func (s serverService) Sites(name string) ([]ServerSite, error) {
	_, m, err := s.userServer(name)
	rows := []ServerSite{}
	if err != nil || !m.Reviewed || !m.HeldToSites() {
		return rows, err
	}
	contacts := m.Contacts()
	for _, site := range m.Entry.Reach.Sites {
		if !slices.Contains(catalog.SitesWith(catalog.SiteRefused, contacts), site) {
			contacts = catalog.WithContact(contacts, site, catalog.SiteAllowed)
		}
	}
	rules := m.SiteRules(m.Entry.Reach)
	for _, contact := range contacts {
		site, _ := sites.Parse(contact.Site) // Only sites that were read are stored.
		if rules.Refuses(site) {             // A rule, or a no to its whole host, may have come since.
			contact.Standing = catalog.SiteRefused
		}
		rows = append(rows, ServerSite{contact, slices.Contains(m.Entry.Reach.Sites, contact.Site), site.Local()})
	}
	slices.SortFunc(rows, func(a, b ServerSite) int { return cmp.Compare(a.Site, b.Site) })
	return rows, nil
}

// SetSite implements [ServersAPI].
func (s serverService) SetSite(name, text string, standing catalog.Standing) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	site, err := sites.Parse(text)
	switch {
	case err != nil:
		return err
	case !m.Reviewed || !m.HeldToSites():
		return problem.New("Review it to see what it can reach.", "%s is not held to a list of sites.", name)
	case standing == "" && slices.Contains(m.Entry.Reach.Sites, site.String()):
		return problem.New("Refuse it instead.", "%s was given to %s in review, so it cannot be forgotten.", site, name)
	}
	if rules := m.SiteRules(m.Entry.Reach); standing == catalog.SiteAllowed {
		if (sites.Rules{Blocked: rules.Blocked}).Refuses(site) {
			return problem.New("Revoke that rule first.", "A rule blocks visiting %s.", site.Host)
		} else if site.Port != 0 && slices.Contains(rules.Refused, site.Host) {
			return problem.New("Forget that first, or allow the whole host.", "You have refused %s every port of %s.", name, site.Host)
		}
	}
	return s.applyConfig(s.roster.SetSite(m, site, standing))
}

// ForgetSite implements [ServersAPI].
func (s serverService) ForgetSite(name, site string) error { return s.SetSite(name, site, "") }

// storedSites returns sites in their stored form, sorted.
func storedSites(typed []string) (stored []string, _ error) {
	for _, text := range typed {
		site, err := sites.Parse(text)
		if err != nil {
			return nil, err
		}
		stored = append(stored, site.String())
	}
	slices.Sort(stored)
	return slices.Compact(stored), nil
}

// describeNetwork says where a confined server's network leads.
func (l *Launch) describeNetwork(confinement sandbox.Confinement, rules sites.Rules) {
	say := func(sentence string) { l.Summary = append(l.Summary, sentence) }
	reached := slices.DeleteFunc(slices.Concat(rules.Given, confinement.Registries), func(text string) bool {
		site, _ := sites.Parse(text) // Only sites that were read are stored.
		return rules.Refuses(site)
	})
	switch given := strings.Join(reached, ", "); {
	case !confinement.Network:
		say("It cannot use the network.")
	case !confinement.HeldToSites:
		say("It can use the network.")
	case rules.Open && given == "":
		say("It can reach any public site, but nothing on this computer or your local network.")
	case rules.Open:
		say("It can reach any public site, and " + given + ". It reaches nothing else on this computer or your local network.")
	case given == "":
		say("It has no sites. It asks before it connects to one.")
	default:
		say("It can reach " + given + ", and asks before it connects to another site.")
	}
	if confinement.HeldToSites && len(rules.Refused) > 0 {
		say("You have refused it " + strings.Join(rules.Refused, ", ") + ". That holds until you change it in its list of sites.")
	}
	if confinement.Network && l.Reach.HasFolders() && (rules.Open || !confinement.HeldToSites) {
		l.Warnings = append(l.Warnings, "With both folders and the network, it could send your files elsewhere.")
	}
}

// networkWords ends the history's sentence about a reach.
func networkWords(reach store.Reach, held bool) string {
	given := strings.Join(reach.Sites, ", ")
	switch {
	case reach.NoNetwork:
		return "no network"
	case !held:
		return "the network"
	case reach.OpenInternet():
		return strings.TrimSuffix("any public site, "+given, ", ")
	}
	return cmp.Or(given, "only the sites that you allow")
}
