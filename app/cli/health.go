package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"assent/app"
	"assent/policy/problem"
	"assent/store"
)

func (c *cli) doctor() *cobra.Command {
	cmd := command("doctor", "Check the models, servers, sandbox, keychain and history", c.withService(func(s invocation) error {
		checks, err := s.Doctor(s.ctx)
		if err != nil {
			return err
		}
		if c.json {
			c.emit(checks)
		}
		failed := 0
		for _, check := range checks {
			if check.Problem != nil {
				failed++
				c.report().line("PROBLEM  %s: %s", check.Name, check.Problem)
			} else if !c.json {
				c.out.line("ok       %s%s", check.Name, textIf(check.Detail != "", ": "+check.Detail))
			}
		}
		if failed > 0 {
			return problem.New("Each names its remedy.", "%d of %d checks found a problem.", failed, len(checks))
		}
		return nil
	}))
	return withHelp(c.withJSON(cmd), "The exit status is 1 if anything needs your attention.", "doctor")
}

func (c *cli) stats() *cobra.Command {
	var days uint16
	var server, tool string
	cmd := command("stats", "Show calls, approvals, errors, latency and tokens, by tool and by day", c.withService(func(s invocation) error {
		var since time.Time
		if now := time.Now(); days > 0 {
			since = time.Date(now.Year(), now.Month(), now.Day()+1-int(days), 0, 0, 0, 0, time.Local)
		}
		insights, err := s.Insights(since, server, tool)
		if err != nil {
			return err
		} else if c.json {
			return c.out.json(insights)
		}
		c.showInsights(insights)
		return nil
	}))
	cmd.Flags().Uint16Var(&days, "days", 30, "cover the last `N` days, or with 0 all time")
	cmd.Flags().StringVar(&server, "server", "", "count only the calls to the server `NAME` in each day")
	cmd.Flags().StringVar(&tool, "tool", "", "count only the calls to the tool `NAME` in each day")
	return c.withJSON(cmd)
}

func (c *cli) showInsights(insights app.Insights) {
	if len(insights.Days) == 0 {
		c.err.line("Nothing has run in that time.")
		return
	}
	const callHeadings = "CALLS,ASKED,DENIED,ERRORS,MEDIAN,P95"
	cells := func(s store.CallStats, lead ...string) []string {
		return append(lead, strconv.Itoa(s.Calls), strconv.Itoa(s.Asked), strconv.Itoa(s.Denied),
			strconv.Itoa(s.Errors), milliseconds(s.MedianMS), milliseconds(s.P95MS))
	}
	var tools, days [][]string
	for _, tool := range insights.Tools {
		tools = append(tools, cells(tool.CallStats, tool.Server, tool.Tool))
	}
	for _, day := range insights.Days {
		u := day.Usage
		days = append(days, append(cells(day.CallStats, day.Day), strconv.Itoa(u.Input),
			strconv.Itoa(u.Output), fmt.Sprintf("%d%%", 100*u.Definitions/max(u.Input, 1))))
	}
	c.out.table("SERVER,TOOL,"+callHeadings, tools)
	c.out.line("")
	c.out.table("DAY,"+callHeadings+",TOKENS IN,OUT,ON TOOL DEFINITIONS", days)
	for _, hint := range insights.Hints {
		c.out.line("")
		c.out.line("You approved %s %s %d times. A rule would save that: %s", hint.Server, hint.Tool, hint.Approved, hint.Label)
		c.out.line("  %s", c.suggest("rules", "accept", hint.ID))
	}
}
