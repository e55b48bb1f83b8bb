package cli

import (
	"github.com/spf13/cobra"

	"assent/app"
	"assent/mcphost/catalog"
	"assent/mcphost/sites"
)

func (c *cli) serverSites() *cobra.Command {
	var allow, refuse, forget []string
	cmd := command("sites NAME", "List a server's sites, or change them", c.withService(func(s invocation) error {
		for _, change := range []struct {
			sites    []string
			standing catalog.Standing
		}{{forget, ""}, {allow, catalog.SiteAllowed}, {refuse, catalog.SiteRefused}} {
			for _, site := range change.sites {
				if err := s.SetSite(s.args[0], site, change.standing); err != nil {
					return err
				}
			}
		}
		rows, err := s.Sites(s.args[0])
		if err != nil {
			return err
		}
		none := "No site is listed. To see what it can reach: " + c.suggest("servers", "review", s.args[0])
		return list(c, rows, none, "SITE,STANDING", func(r app.ServerSite) []string {
			return []string{r.Site, string(r.Standing) + textIf(r.Local, ", local")}
		})
	}))
	cmd.Flags().Var(siteList{&allow}, "allow", "let it connect to `HOST[:PORT]` (repeatable)")
	cmd.Flags().Var(siteList{&refuse}, "refuse", "keep it from `HOST[:PORT]`, without asking (repeatable)")
	cmd.Flags().Var(siteList{&forget}, "forget", "take `HOST[:PORT]` off the list (repeatable)")
	return withHelp(c.withJSON(cmd), `A "missed" site is one that the server tried without getting there.`,
		"servers sites tracker", "servers sites tracker --allow localhost:5432")
}

// siteList is a repeatable flag that takes sites.
type siteList struct{ stored *[]string }

func (siteList) String() string { return "" }
func (siteList) Type() string   { return "site" }

func (l siteList) Set(text string) error {
	site, err := sites.Parse(text)
	if err == nil {
		*l.stored = append(*l.stored, site.String())
	}
	return err
}
