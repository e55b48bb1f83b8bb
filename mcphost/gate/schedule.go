package gate

import (
	"slices"
	"time"

	"assent/mcphost/roster"
	"assent/policy"
)

// setRules gives a conversation's configuration its rules: the workspace's, or those of the schedule whose run it is.
// That goes by what is stored, so a run's paused call is judged by the same rules in whichever process takes it up.
func (t *Turn) setRules(c *Config) (err error) {
	if c.Rules, c.RuleSet = c.Setup.Rules, c.Setup.RuleSet; t.scope.Conversation == "" {
		return nil
	}
	if c.Schedule, err = t.store.ScheduleOf(t.scope.Conversation); err != nil {
		return err
	}
	if c.Schedule == "" {
		if outlived, err := t.store.OutlivedSchedule(t.scope.Conversation); err != nil || !outlived {
			return err
		}
	}
	c.Rules = policy.InRunOf(c.Schedule, c.Rules)
	c.RuleSet = policy.NewRuleSet(c.Workspace.ID, c.Rules)
	now := time.Now()
	c.ownUnreadable = without(c.RuleSet.Unreadable(t.scope.Conversation, now), c.Setup.RuleSet.Unreadable("", now))
	c.ownUnchangeable = without(c.RuleSet.Unchangeable(t.scope.Conversation, now), c.Setup.RuleSet.Unchangeable("", now))
	c.ownBlockedHosts = without(roster.BlockedHosts(c.Rules), roster.BlockedHosts(c.Setup.Rules))
	return nil
}

func without(names, others []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(others, name) })
}

// checkOwnBlocks keeps a run from a server that could reach a folder which only the run's rules block.
// The server's sandbox is shared with the whole workspace, so it holds the server to the workspace's blocks alone.
func (a admitted) checkOwnBlocks() error {
	const remedy = "Use the tools of folders, which keep to that rule."
	for _, folder := range a.config.ownUnreadable {
		if a.member.Reaches(folder, false) {
			return blocked(remedy, "Your rule blocks reading %s in this run, and %s could read there.", folder, a.member.Name)
		}
	}
	for _, folder := range a.config.ownUnchangeable {
		if a.Effect && a.member.Reaches(folder, true) {
			return blocked(remedy, "Your rule blocks changes to %s in this run, and %s could make some.", folder, a.member.Name)
		}
	}
	return nil
}
