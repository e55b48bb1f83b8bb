package gate

import (
	"regexp"
	"sync"

	"assent/mcphost/result"
	"assent/policy"
)

// A grant for one site covers what is done in its pages, so the gate follows where a server's browser is.

// namedPage finds where a browser's result says which page is open.
var namedPage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:page url|current url|navigated to)\W+(\w+:[^\s"'<>]+?)[.,]?(?:[\s"'<>]|$)`)
})

// mayLeavePage reports whether a call can take a browser elsewhere by other means than its page's own links.
func (a admitted) mayLeavePage() bool {
	return len(a.Arguments.Values(policy.RoleSite)) > 0 || (a.Effect && !a.Traits.InPage)
}

// notePage notes the site that a browser is on after a call. Only an address that passed the gate sets it.
// A result is the page's own text, so it can only make it unknown.
func (s sent) notePage(content result.Content, err error) {
	site, visited := s.request.Page, false
	if addresses := s.Arguments.Values(policy.RoleSite); len(addresses) == 1 && s.Traits.VisitOnly && err == nil {
		site, visited = policy.SiteOf(addresses[0]), true
	}
	for _, block := range content.Blocks {
		for _, match := range namedPage().FindAllStringSubmatch(block.Text, -1) {
			if policy.SiteOf(match[1]) != site {
				s.checked.SetBrowserSite("")
				return
			}
		}
	}
	if visited {
		s.checked.SetBrowserSite(site)
	}
}
