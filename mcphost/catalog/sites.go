package catalog

import (
	"slices"

	"assent/mcphost/sites"
)

// Standing is what the user has said about a site.
type Standing string

// The standings. A server has tried a missed site and did not get there, and the user has said nothing.
const (
	SiteAllowed Standing = "allowed"
	SiteRefused Standing = "refused"
	SiteMissed  Standing = "missed"
)

// Contact is a site that a server has come to know, beside those of its reach.
type Contact struct {
	Site     string   `json:"site"`
	Standing Standing `json:"standing"`
}

// WithContact returns contacts in which a site has that standing. The empty standing forgets the site.
func WithContact(contacts []Contact, site string, standing Standing) []Contact {
	contacts = slices.DeleteFunc(slices.Clone(contacts), func(c Contact) bool { return c.Site == site })
	if standing == "" {
		return contacts
	}
	return append(contacts, Contact{site, standing})
}

// SitesWith returns the sites that have a standing.
func SitesWith(standing Standing, contacts []Contact) (found []string) {
	for _, c := range contacts {
		if c.Standing == standing {
			found = append(found, c.Site)
		}
	}
	return found
}

// suggestSites gives a line to each site that the server tried while starting, and would not get afterwards.
// It returns those that accepting allows unless the user says otherwise.
func (d *Draft) suggestSites(s Subject) (suggested []string) {
	reach := d.pin.Launch.Reach
	for _, site := range s.Tried {
		known := slices.ContainsFunc(d.pin.Contacts, func(c Contact) bool { return c.Site == site.String() })
		if known || site.In(reach.Sites) || reach.OpenInternet() && !site.Local() {
			continue
		}
		line := Line{Kind: KindSite, Name: site.String(), Status: New, Choice: Choice{Off: site.Local()}}
		line.Description = []Span{{Text: "The server tried this site while starting. With it, the server could send your files there."}}
		if site.Local() {
			line.Description[0].Text = "The server tried this address on your computer or local network while starting."
		} else {
			suggested = append(suggested, line.Name)
		}
		d.Review.Others = append(d.Review.Others, line)
		d.pin.Contacts = WithContact(d.pin.Contacts, line.Name, standingOf(site, line.Off))
	}
	return suggested
}

// standingOf is what a site's switch in review comes to. A local address starts switched off, so that is no refusal.
func standingOf(site sites.Site, off bool) Standing {
	switch {
	case !off:
		return SiteAllowed
	case site.Local():
		return SiteMissed
	}
	return SiteRefused
}
