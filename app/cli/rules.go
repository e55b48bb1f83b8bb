package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"assent/app"
)

func (c *cli) rules() *cobra.Command {
	return c.listing("rules", "List and revoke the rules that you made when asked for approval",
		c.withJSON(command("list", "List the workspace's rules, with their uses", c.serving(func(s session) error {
			rules, err := s.Rules()
			if err != nil {
				return err
			}
			return list(c, rules, "No rules yet. An approval offers them.", "ID,USES,ENDS,RULE", func(r app.Rule) []string {
				return []string{r.ID, strconv.Itoa(r.Uses), cmp.Or(when(r.Ends), "-"), r.Sentence + mark(r.Paused, " (paused: its tool has changed)")}
			})
		}))),
		command("revoke ID", "Revoke a rule, at once and in every process", c.serving(func(s session) error {
			return c.confirm(s.RevokeRule(s.args[0]), "Revoked the rule.")
		})),
		command("accept ID", `Make a rule that "assent stats" offered`, c.serving(func(s session) error {
			return c.confirm(s.AcceptHint(s.args[0]), "Made the rule.")
		})))
}
