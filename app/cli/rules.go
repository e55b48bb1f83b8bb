package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assent/app"
)

func (c *cli) rules() *cobra.Command {
	return c.groupWithDefault("rules", "Allow or block things in advance, and list and revoke such rules",
		c.withJSON(command("list", "List the workspace's rules, with their uses", c.withService(func(s invocation) error {
			rules, err := s.Rules()
			if err != nil {
				return err
			}
			const none = `No rules yet. An approval offers them, and "assent rules add" makes one.`
			return list(c, rules, none, "ID,USES,ENDS,RULE", func(r app.Rule) []string {
				return []string{r.ID, strconv.Itoa(r.Uses), cmp.Or(when(r.Ends), "-"), ruleText(r)}
			})
		}))),
		c.addRule(),
		command("revoke ID", "Revoke a rule, at once and in every process", c.withService(func(s invocation) error {
			return c.confirm(s.RevokeRule(s.args[0]), "Revoked the rule.")
		})),
		command("accept ID", `Make a rule that "assent stats" offered`, c.withService(func(s invocation) error {
			return c.confirm(s.AcceptHint(s.args[0]), "Made the rule.")
		})))
}

func ruleText(r app.Rule) string {
	r.Sentence += textIf(r.ScheduleName != "", " (only in the runs of "+r.ScheduleName+")")
	if r.Tool == "" {
		return r.Sentence + textIf(r.Gap != "", " "+r.Gap) + textIf(r.Paused, " (paused: the server's tools have changed)")
	}
	return r.Sentence + " (server " + r.Server + ")" + textIf(r.Paused, " (paused: its tool has changed)")
}

func (c *cli) addRule() *cobra.Command {
	var days int
	add := command("add allow|block WHAT TARGET [TOOL]", "Make a rule for this workspace", c.withService(func(s invocation) error {
		form, err := ruleForm(s.args, days)
		if err != nil {
			return err
		}
		rule, err := s.AddRule(form)
		return c.confirm(err, "Made the rule %s: %s", rule.ID, strings.TrimSpace(ruleText(rule)+" "+rule.Meaning))
	}))
	add.Flags().IntVar(&days, "days", 0, "end the rule after `N` days, and not only when you revoke it")
	return withHelp(add, ruleKindsHelp(),
		"rules add block reading ~/Documents/Private", "rules add allow writing ~/Invoices --days 30",
		"rules add block sending eve@example.com", "rules add block tool mail delete_email")
}

func ruleForm(args []string, days int) (form app.RuleForm, err error) {
	form = app.RuleForm{Block: args[0] == "block", Kind: args[1], Target: args[2], Days: days}
	switch {
	case !form.Block && args[0] != "allow":
		return form, misused("a rule starts with allow or block, not %q", args[0])
	case form.Kind == "tool" && len(args) == 3:
		return form, misused("TOOL is missing; give the server and then its tool")
	case form.Kind == "tool":
		form.Tool = args[3]
	case len(args) > 3:
		return form, misused("unexpected argument %q; put quotes around text with spaces", args[3])
	case slices.ContainsFunc(app.RuleKinds(), func(k app.RuleKind) bool { return k.Name == form.Kind && k.Takes == "folder" }):
		form.Target, err = filepath.Abs(form.Target)
	}
	return form, err
}

func ruleKindsHelp() string {
	var help strings.Builder
	for _, kind := range app.RuleKinds() {
		verb, takes := "allow", strings.Replace(strings.ToUpper(kind.Takes), "TOOL", "SERVER TOOL", 1)
		if kind.Block {
			verb = "block"
		}
		fmt.Fprintf(&help, "  %-28s %s\n", verb+" "+kind.Name+" "+takes, kind.Meaning)
	}
	return help.String() + "\nA block always wins. Sending always asks, and a visit is allowed only for one conversation."
}
