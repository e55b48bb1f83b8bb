package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assent/app"
)

// connectOptions is what "apps connect" or "apps disconnect" was asked for.
type connectOptions struct {
	move                 []string
	moveAll, yes, dryRun bool
}

func (c *cli) apps() *cobra.Command {
	var how connectOptions
	connect := command("connect APP", "Give another app the reviewed tools, through Assent", c.withService(func(s invocation) error {
		return c.connectApp(s, how)
	}))
	connect.Flags().StringArrayVar(&how.move, "move", nil, "move the app's own server with this `NAME` behind Assent (repeatable)")
	connect.Flags().BoolVar(&how.moveAll, "move-all", false, "move all of its servers that can be moved")
	disconnect := command("disconnect APP", "Take Assent out of an app, and put back what was there", c.withService(func(s invocation) error {
		change, err := s.PlanDisconnect(s.args[0])
		if err != nil || len(change.Files) == 0 {
			return c.confirm(err, "%s is not connected.", s.args[0])
		}
		if agreed, err := c.agreeTo(s, change, how); !agreed {
			return err
		}
		return c.confirm(s.DisconnectApp(s.args[0], change.Digest), "Disconnected. Restart the app if it is running.")
	}))
	for _, cmd := range []*cobra.Command{connect, disconnect} {
		cmd.Flags().BoolVar(&how.yes, "yes", false, "do not ask, even in a terminal")
		cmd.Flags().BoolVar(&how.dryRun, "dry-run", false, "only show the change")
	}
	return c.groupWithDefault("apps", "Connect other apps, such as Claude Code, to Assent",
		c.withJSON(command("list", "List the apps that can be connected", c.withService(c.listApps))),
		withHelp(connect, `It shows the change to the app's configuration, and keeps its comments and a
backup. The app's own tools, such as its shell, stay outside Assent.`, "apps connect claude-code", "apps connect codex --move-all"),
		disconnect)
}

func (c *cli) listApps(s invocation) error {
	all, err := s.Apps()
	if err != nil {
		return err
	}
	return list(c, all, "", "APP,NAME,STATE", func(a app.OtherApp) []string {
		state := "not found"
		switch {
		case a.Problem != nil:
			state = textIf(a.Connected, "connected, but broken. ") + a.Problem.Error()
		case a.Connected:
			state = "connected to the workspace " + a.Workspace
		case a.Found:
			state = "found"
		}
		return []string{a.ID, a.Name, state}
	})
}

func (c *cli) connectApp(s invocation, how connectOptions) error {
	name := s.args[0]
	change, err := s.PlanConnect(name, how.move)
	if err != nil {
		return err
	}
	offering := len(how.move) == 0 && !how.moveAll && !how.yes && !how.dryRun && c.in.interactive()
	var outside []string
	for _, server := range change.Servers {
		wanted := how.moveAll || slices.Contains(how.move, server.Name)
		if offering && server.Obstacle == "" {
			answer, ok := c.ask(s.ctx, "Move its server "+server.Name+" behind Assent? [y/N]")
			if wanted = isYes(answer); !ok {
				return errStopped
			}
		}
		switch {
		case wanted && server.Obstacle == "":
			how.move = append(how.move, server.Name)
			c.err.lines(server.Name+": ", server.Notes)
			continue
		case wanted:
			c.err.line("%s cannot be moved. %s", server.Name, server.Obstacle)
		}
		outside = append(outside, server.Name)
	}
	if change, err = s.PlanConnect(name, how.move); err != nil || len(change.Files) == 0 {
		c.out.lines("", change.Notes)
		return c.confirm(err, "%s is connected already.", name)
	}
	if agreed, err := c.agreeTo(s, change, how); !agreed {
		return err
	}
	backups, err := s.ConnectApp(name, how.move, change.Digest)
	if err != nil {
		return err
	}
	c.out.line("Connected. Restart the app if it is running.")
	c.out.lines("Backup: ", backups)
	if len(how.move) > 0 {
		c.out.line("A moved server is offered again once you have reviewed it: %s", c.suggest("servers", "review", "NAME"))
	}
	c.out.line("The app's own tools, such as its shell, are outside Assent.")
	if len(outside) > 0 {
		c.out.line("So are its other servers, unless you --move them: %s", strings.Join(outside, ", "))
	}
	return nil
}

// agreeTo shows a change, and asks about it where there is a terminal.
func (c *cli) agreeTo(s invocation, change app.AppChange, how connectOptions) (bool, error) {
	for _, file := range change.Files {
		c.out.lines("", strings.Split(strings.TrimSuffix(file.Diff, "\n"), "\n"))
	}
	if c.out.lines("", change.Notes); how.dryRun || how.yes || !c.in.interactive() {
		return !how.dryRun, nil
	}
	if answer, _ := c.ask(s.ctx, "Make this change? [y/N]"); !isYes(answer) {
		return false, errStopped
	}
	return true, nil
}
