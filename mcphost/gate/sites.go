package gate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"assent/mcphost/catalog"
	"assent/mcphost/result"
	"assent/mcphost/sites"
	"assent/policy"
)

// A call bears on its server's sites in two ways: a yes to a visit gives the site, and a result says which sites the server was kept from.

const (
	plainPort, securePort = 80, 443
	// mostKeptFrom bounds the sites that one call keeps track of, and namedKeptFrom those that its card names.
	mostKeptFrom, namedKeptFrom = 50, 3
)

// sitesToGive returns the public sites that a call visits, and that its server would have to ask about.
func (j judged) sitesToGive() (give []sites.Site) {
	if !j.Traits.VisitOnly || !j.member.HeldToSites() {
		return nil
	}
	rules := j.member.SiteRules(j.member.Entry.Reach)
	for _, address := range j.Arguments.Values(policy.RoleSite) {
		visited, err := sites.Parse(policy.SiteOf(address))
		if err != nil || visited.Local() {
			continue
		}
		ports := []uint16{visited.Port}
		if visited.Port == 0 && strings.HasPrefix(strings.ToLower(address), "http://") {
			ports = []uint16{plainPort, securePort} // Browsers and sites both move a plain address to HTTPS.
		} else if visited.Port == 0 {
			ports = []uint16{securePort}
		}
		for _, port := range ports {
			if site := (sites.Site{Host: visited.Host, Port: port}); !rules.Allows(site) && !rules.Refuses(site) && !slices.Contains(give, site) {
				give = append(give, site)
			}
		}
	}
	return give
}

// givingNote tells the user which sites a yes would give, or is empty.
func (j judged) givingNote() string {
	var places []string
	for _, site := range j.sitesToGive() {
		places = append(places, siteLabel(site))
	}
	if len(places) == 0 {
		return ""
	}
	return fmt.Sprintf("If you approve, %s can connect to %s from now on, and could send what is in its folders there.",
		j.member.Name, strings.Join(slices.Compact(places), ", "))
}

// siteLabel is a site as people say it: without its port, if that is the web's own.
func siteLabel(site sites.Site) string {
	if site.Port == plainPort || site.Port == securePort {
		return site.Host
	}
	return site.String()
}

// giveSites stores the sites that came with the user's yes, but for any that has been refused since.
func (t *Turn) giveSites(c consented) {
	for _, site := range c.gives {
		if slices.Contains(c.sitesToGive(), site) {
			_ = t.roster.SetSite(c.member, site, catalog.SiteAllowed) // If this fails, the connection asks.
		}
	}
}

// unreachedSites holds the sites that a server did not get through to during one call. It is safe for concurrent use.
type unreachedSites struct {
	mu    sync.Mutex
	sites []sites.Site
}

// add records a site, and reports whether it was not recorded before.
func (k *unreachedSites) add(site sites.Site) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.sites) == mostKeptFrom || slices.Contains(k.sites, site) {
		return false
	}
	k.sites = append(k.sites, site)
	return true
}

func (k *unreachedSites) remove(site sites.Site) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sites = slices.DeleteFunc(k.sites, func(other sites.Site) bool { return other == site })
}

func (k *unreachedSites) all() []sites.Site {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.sites)
}

// noteUnreachedSites says on a call's card where its server was not let through. The server's own error can only speak of a
// broken connection. Where the call succeeded, a host that the user has refused is no news.
func (t *Turn) noteUnreachedSites(card *result.Card, s sent) {
	var names []string
	for _, site := range s.keptFrom.all() {
		if rules, _ := t.siteRules(s.member); card.Status != policy.Succeeded || !rules.RefusesHost(site) {
			names = append(names, site.String())
		}
	}
	if len(names) == 0 {
		return
	}
	list := strings.Join(names[:min(len(names), namedKeptFrom)], ", ")
	if len(names) > namedKeptFrom {
		list += " and other sites"
	}
	card.Notices = append(card.Notices, s.mask(fmt.Sprintf("During this call, %s was kept from connecting to %s.", s.member.Name, list)))
	if card.Status == policy.Failed && card.Problem.Remedy == "" {
		// The model reads a remedy as the host's words, so it names no site: the server chose those names.
		card.Problem.Remedy = "If it needs a site that it was kept from, that can be allowed on its page under Servers."
	}
}
