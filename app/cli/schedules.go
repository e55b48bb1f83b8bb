package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"

	"assent/app"
	"assent/app/notify"
	"assent/mcphost/chat"
	"assent/mcphost/inbox"
	"assent/mcphost/schedule"
	"assent/policy/problem"
)

func (c *cli) schedules() *cobra.Command {
	pause := func(paused bool, done string) runner {
		return c.withService(func(s invocation) error { return c.confirm(s.PauseSchedule(s.args[0], paused), done, s.args[0]) })
	}
	return c.groupWithDefault("schedules", "Have something done again and again, while you are away",
		c.withJSON(command("list", "List the workspace's schedules, with their next times", c.withService(c.listSchedules))),
		c.addSchedule(),
		c.withJSON(command("run NAME", "Run a schedule now, leaving its questions in the inbox", c.action(c.runSchedule))),
		command("pause NAME", "Keep a schedule from running", pause(true, "Paused the schedule %s.")),
		command("resume NAME", "Let a paused schedule run again, from its next time on", pause(false, "Resumed the schedule %s.")),
		command("remove NAME", "Remove a schedule and its rules; its conversations stay", c.withService(func(s invocation) error {
			return c.confirm(s.RemoveSchedule(s.args[0]), "Removed the schedule %s.", s.args[0])
		})),
		withHelp(command("timer [on|off]", "Show or choose whether schedules run while the window is closed", c.withService(c.setTimer)),
			`This holds for every workspace. It uses a systemd user timer, launchd or Task
Scheduler, and nothing of Assent's stays running.`,
			"schedules timer on"),
		c.runDue())
}

func (c *cli) listSchedules(s invocation) error {
	all, err := s.Schedules()
	if err != nil {
		return err
	}
	const none = `No schedules yet. "assent schedules add" makes one.`
	err = list(c, all, none, "NAME,WHEN,NEXT,LAST RUN,PROMPT", func(r app.Schedule) []string {
		next, last := "paused", "-"
		if len(r.Next) > 0 {
			next = when(r.Next[0])
		}
		if len(r.Runs) > 0 {
			last = string(r.Runs[0].Outcome) + ", " + when(r.Runs[0].Started)
		}
		return []string{r.Name, r.Words, next, last, brief(r.Prompt)}
	})
	if !c.json && len(all) > 0 {
		c.adviseOn(s, all...)
	}
	return err
}

// adviseOn says what could keep some schedules from running.
func (c *cli) adviseOn(s invocation, schedules ...app.Schedule) {
	for _, r := range schedules {
		c.err.lines(r.Name+": ", r.Warnings)
	}
	if timer, err := s.Timer(); err == nil && !timer.On {
		c.err.line("Schedules run only while the window is open. To change that: assent schedules timer on")
	}
}

func (c *cli) addSchedule() *cobra.Command {
	form := app.ScheduleForm{When: schedule.Choice{Repeat: schedule.Custom}}
	var tools, rules []string
	add := command("add NAME PROMPT", "Make a schedule", c.action(func(args []string) error {
		form.Name, form.Prompt, form.Limited = args[0], args[1], len(tools) > 0
		for _, text := range rules {
			rule, err := quotedRule(text)
			if err != nil {
				return err
			}
			form.AddRules = append(form.AddRules, rule)
		}
		return c.serve(args, func(s invocation) (err error) {
			if form.Tools, err = toolKeys(s, tools); err != nil {
				return err
			}
			made, err := s.SaveSchedule(form)
			if err != nil {
				return err
			}
			c.out.line("Made the schedule %s, which runs %s. The next times:", made.Name, made.Words)
			for _, next := range made.Next {
				c.out.line("  %s", next.Format("Mon 2006-01-02 15:04 MST"))
			}
			for _, rule := range made.Rules {
				c.out.line("Its rule %s: %s", rule.ID, ruleText(rule))
			}
			c.adviseOn(s, made)
			return nil
		})
	}))
	flags := add.Flags()
	flags.StringVar(&form.When.Cron, "cron", "", "when it runs, as a cron `EXPRESSION` in this computer's time")
	flags.StringVar(&form.Model, "model", "", "use the model with this `NAME`, not the default one")
	flags.StringArrayVar(&tools, "tool", nil, "give it only this `SERVER[/TOOL]`, and not every tool (repeatable)")
	flags.StringArrayVar(&rules, "rule", nil, "give it a `RULE` of its own, in the words of \"rules add\" (repeatable)")
	budgetFlags(flags, &form.Budget)
	_ = add.MarkFlagRequired("cron") // The flag is there.
	return withHelp(add, `Each run is a conversation that asks nothing: its changes and its questions wait
in the inbox. The workspace's blocks hold in it, but only its own rules allow.`,
		`schedules add report --cron "0 9 * * MON" "Summarise last week's notes into report.md"`,
		`schedules add tidy --cron @daily --tool folders --rule "allow moving $HOME/Downloads" "Sort new downloads"`)
}

func quotedRule(text string) (app.RuleForm, error) {
	parser := shellwords.NewParser()
	words, err := parser.Parse(strings.ReplaceAll(text, `\`, `\\`)) // A backslash is part of a path.
	if err != nil || parser.Position >= 0 || len(words) < 3 || len(words) > 4 {
		return app.RuleForm{}, misused(`--rule takes "allow|block WHAT TARGET [TOOL]", not %q; quote a target with spaces`, text)
	}
	form, err := ruleForm(words, 0)
	if strings.HasPrefix(words[2], "~") { // No shell has seen it.
		form.Target = words[2]
	}
	return form, err
}

// toolKeys puts the servers' ids in place of their names.
func toolKeys(s invocation, named []string) (keys []string, err error) {
	o, err := s.Overview()
	if err != nil {
		return nil, err
	}
	for _, each := range named {
		name, tool, _ := strings.Cut(each, "/")
		i := slices.IndexFunc(o.Servers, func(server app.ServerRow) bool { return server.Name == name })
		if i < 0 {
			return nil, noSuch("server", name, "servers list")
		}
		keys = append(keys, o.Servers[i].ID+textIf(tool != "", "/"+tool))
	}
	return keys, nil
}

func (c *cli) runSchedule(args []string) error {
	return c.work(args, func(s invocation, f *feed) (chat.End, error) {
		end, err := s.RunSchedule(s.ctx, args[0])
		if last, _ := f.last(); last == nil { // It did not start, so there is nothing to go on with.
			return end, err
		}
		return c.resumable(end), err
	})
}

func (c *cli) setTimer(s invocation) (err error) {
	switch word := strings.Join(s.args, ""); word {
	case "on", "off":
		err = s.SetTimer(word == "on")
	case "":
	default:
		return misused("say on or off, not %q", word)
	}
	timer, unread := s.Timer()
	if err = cmp.Or(err, unread); timer.On {
		return c.confirm(err, "Schedules also run while the window is closed, through %s.", timer.Means)
	}
	return c.confirm(err, "Schedules run only while the window is open.")
}

func (c *cli) runDue() *cobra.Command {
	var data string
	cmd := command("due", "Run the schedules that are due, in every workspace, and end", c.action(func(args []string) error {
		if data != "" {
			if _, err := os.Stat(data); err != nil { // A timer must not make a new profile where one was deleted.
				return problem.New("Remove the system's timer for it.", "The data folder %s is gone.", data)
			}
			if err := os.Setenv("ASSENT_DATA", data); err != nil {
				return err
			}
		}
		err := c.serve(args, func(s invocation) error {
			if timer, err := s.Timer(); err != nil || data != "" && !timer.On {
				return err
			}
			return s.RunDue(s.ctx)
		})
		if err != nil && data != "" {
			c.announce("Schedules could not run", "Open Assent to see why.")
		}
		return err
	}))
	cmd.Flags().StringVar(&data, "data", "", "act as the system's timer for the profile in this `FOLDER`")
	return cmd
}

// announce shows a notification if it can. Without a desktop, the inbox and the exit status say the same.
func (*cli) announce(title, body string) { _ = notify.Send(title, body) }

// failureSentence says what a failed run in the inbox is about.
func failureSentence(f *inbox.Failure) string {
	return "The schedule " + f.Name + " failed" + textIf(f.Paused, ", and is paused") + ". " + f.Error()
}

// askAgain shows a failed run, and asks whether to run its schedule again.
func (c *cli) askAgain(ctx context.Context, f *inbox.Failure) inbox.Answer {
	c.err.line("%s", failureSentence(f))
	reply, open := c.ask(ctx, "Run it again now"+textIf(f.Paused, ", and resume it")+"? A no only dismisses this. [y/N]")
	if !open {
		return inputClosed
	} else if isYes(reply) {
		return inbox.Answer{Choice: inbox.Approve}
	}
	return inbox.Answer{}
}
