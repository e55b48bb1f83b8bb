package views

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"assent/mcphost/sites"
)

// Origin is a site as a view asks for it.
type Origin struct {
	Scheme string
	sites.Site
	// Subdomains says that it stands for every name under Host.
	Subdomains bool
}

// ParseOrigin reads https://example.com, wss://*.example.com:8443 and the like. A path is dropped, since the user gives whole sites.
func ParseOrigin(text string) (Origin, bool) {
	scheme, rest, found := strings.Cut(strings.ToLower(text), "://")
	if !found {
		scheme, rest = "https", scheme
	}
	rest, _, _ = strings.Cut(rest, "/")
	rest, subdomains := strings.CutPrefix(rest, "*.")
	site, err := sites.Parse(rest)
	// A content policy can spell neither an IPv6 address nor an underscore. And *.com is no site.
	if err != nil || !slices.Contains([]string{"https", "http", "wss", "ws"}, scheme) || strings.ContainsAny(site.Host, ":_") ||
		subdomains && !strings.Contains(site.Host, ".") {
		return Origin{}, false
	}
	if strings.HasPrefix(rest, "127.0.0.1") && site.Host == "localhost" {
		site.Host = "127.0.0.1" // The web view compares the two as text.
	}
	if _, err := netip.ParseAddr(site.Host); err != nil && !site.Local() {
		scheme, site = encrypted(scheme, site)
	}
	return Origin{scheme, site, subdomains}, true
}

// encrypted moves a public name to TLS. The web view resolves names by itself, at any time, so a name could be made to lead
// to this computer or its network. No service there has that name's certificate, so none gets a request.
func encrypted(scheme string, site sites.Site) (string, sites.Site) {
	if scheme == "https" || scheme == "wss" {
		return scheme, site
	}
	if site.Port == 80 {
		site.Port = 0
	}
	return scheme + "s", site
}

// String is the stored form, which is also one source in a content policy.
func (o Origin) String() string {
	if o.Subdomains {
		return o.Scheme + "://*." + o.Site.String()
	}
	return o.Scheme + "://" + o.Site.String()
}

// Covers reports whether the origin names a host, on any port.
func (o Origin) Covers(host string) bool {
	return host == o.Host || o.Subdomains && strings.HasSuffix(host, "."+o.Host)
}

// origins returns the stored form of those texts that are origins. Nothing else can reach a content policy.
func origins(texts []string) (stored []string) {
	for _, text := range texts {
		if origin, ok := ParseOrigin(text); ok {
			stored = append(stored, origin.String())
		}
	}
	slices.Sort(stored)
	return slices.Compact(stored)
}

// ContentPolicy lets a view run its own code, and reach those of the sites that it asks for which it was given.
// Evaluating text is allowed, because a page that may run inline scripts can already do that.
func (s Summary) ContentPolicy(given []string) string {
	sources := func(asked []string) string {
		kept := slices.DeleteFunc(slices.Clone(asked), func(origin string) bool { return !slices.Contains(given, origin) })
		return strings.Join(append([]string{"data:", "blob:"}, kept...), " ")
	}
	return fmt.Sprintf("default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' %[1]s; style-src 'unsafe-inline' %[1]s; "+
		"img-src %[1]s; font-src %[1]s; media-src %[1]s; connect-src %[2]s; worker-src blob:; form-action 'none'; base-uri 'none'",
		sources(s.Load), sources(s.Connect))
}
