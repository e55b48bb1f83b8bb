package gate

import "assent/policy"

// setRules gives a conversation's configuration its rules: the workspace's, or those of the schedule whose run it is.
// That goes by what is stored, so a run's paused call is judged by the same rules in whichever process takes it up.
func (t *Turn) setRules(c *Config) (err error) {
	if c.Rules, c.RuleSet = c.View.Rules, c.View.RuleSet; t.scope.Conversation == "" {
		return nil
	}
	if c.Schedule, err = t.store.ScheduleOf(t.scope.Conversation); c.Schedule != "" {
		c.Rules = policy.InRunOf(c.Schedule, c.Rules)
		c.RuleSet = policy.NewRuleSet(c.Workspace.ID, c.Rules)
	}
	return err
}
