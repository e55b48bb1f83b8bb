package app

import (
	"slices"
	"strings"

	"assent/mcphost/roster"
	"assent/mcphost/sites"
	"assent/store"
)

// A registry's entry is a stranger's text, so the folders and local addresses that it names are not suggested in review.
// Those that the user typed into its form are given when it is added.

// typedReach returns the reach of a registry's server that is being added.
func (s scope) typedReach(server store.Server, one Imported) (store.Reach, error) {
	setup, err := s.syncSetup()
	if err != nil || server.Entry.URL != "" {
		return server.Entry.Reach, err
	}
	typed := store.Server{ID: server.ID, Workspace: server.Workspace, Entry: store.Entry{Command: server.Entry.Command}}
	var hosts []sites.Site
	for _, input := range one.Candidate.Inputs {
		for line := range strings.Lines(one.Answers[input.Key]) {
			if line = strings.TrimSpace(line); line != input.Default {
				typed.Entry.Args = append(typed.Entry.Args, "--typed="+line)
				site, _ := sites.Parse(line) // Most answers are no site.
				hosts = append(hosts, site)
			}
		}
	}
	reach := s.withPaths(setup, server.Entry.Reach, commandNeeds(s.roster.Config(&roster.Member{Server: typed}, store.Reach{}, nil)).Paths)
	named := sites.Named(typed.Entry.Args, nil)
	for _, text := range sites.Named(server.Entry.Args, server.Entry.Env) {
		// A host that was typed alone has its port in another setting.
		if site, _ := sites.Parse(text); slices.Contains(hosts, sites.Site{Host: site.Host}) {
			named = append(named, text)
		}
	}
	if !reach.NoNetwork && !reach.NoSandbox {
		reach.Sites, err = storedSites(slices.Concat(reach.Sites, slices.DeleteFunc(named, isPublic)))
	}
	return reach, err
}

func isPublic(text string) bool {
	site, err := sites.Parse(text)
	return err == nil && !site.Local()
}

// unvettedWarnings says where a registry's server comes from, and what its command names and it does not get.
func (s scope) unvettedWarnings(setup *roster.Setup, m *roster.Member, reach store.Reach) []string {
	warnings := []string{"It is unvetted: it comes from the registry at " + m.Registry + ", and Assent has checked nothing about it."}
	if !m.Local() || reach.NoSandbox {
		return warnings
	}
	wanted := s.withPaths(setup, reach, commandNeeds(s.roster.Config(m, reach, nil)).Paths)
	withheld := wanted.Roots[len(reach.Roots):]
	for _, extra := range wanted.Extra[len(reach.Extra):] {
		withheld = append(withheld, extra.Path)
	}
	for _, text := range roster.NamedSites(s.store, m.Server) {
		if site, _ := sites.Parse(text); !reach.NoNetwork && site.Local() && !site.In(reach.Sites) {
			withheld = append(withheld, text)
		}
	}
	if len(withheld) > 0 {
		warnings = append(warnings, "It seems to want "+strings.Join(withheld, ", ")+". Since it is unvetted, it gets that only if you allow it.")
	}
	return warnings
}
