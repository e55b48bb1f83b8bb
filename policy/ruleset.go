package policy

import (
	"slices"
	"time"
)

// RuleSet is one workspace's rules, ready to be compared. It never changes, so it is safe to share. A nil one has no rules.
type RuleSet struct {
	rules map[ruleKey][]*indexedRule
}

// ruleKey has no server and no tool for the rules about an activity.
type ruleKey struct {
	block          bool
	serverID, tool string
}

// indexedRule holds a rule's conditions and targets in the form in which they are compared.
type indexedRule struct {
	Rule
	tests []Condition
	wants []string
}

// NewRuleSet indexes those of the rules that belong to workspace, and not to one of its schedules.
func NewRuleSet(workspace string, rules []Rule) *RuleSet {
	set := &RuleSet{rules: map[ruleKey][]*indexedRule{}}
	for _, r := range rules {
		key := ruleKey{block: r.Block}
		if r.Activity == "" {
			key.serverID, key.tool = r.ServerID, r.Tool
		}
		if r.Workspace == workspace && r.Schedule == "" {
			set.rules[key] = append(set.rules[key], indexRule(r))
		}
	}
	return set
}

func indexRule(r Rule) *indexedRule {
	indexed := &indexedRule{Rule: r}
	for _, c := range r.Conditions {
		indexed.tests = append(indexed.tests, Condition{c.Argument, c.Kind, r.normalised(c.Kind, c.Values)})
	}
	switch r.Activity.Role() {
	case RolePath:
		indexed.wants = r.normalised(UnderFolder, r.Targets)
	case RoleSite:
		indexed.wants = r.normalised(OnSite, r.Targets)
	case RoleRecipient:
		for _, recipient := range r.Targets {
			indexed.wants = append(indexed.wants, mailboxes(recipient)...)
		}
	}
	return indexed
}

func (r *Rule) normalised(kind ConditionKind, values []string) []string {
	values = slices.Clone(values)
	for i, v := range values {
		switch {
		case kind == UnderFolder:
			v = cleanPath(v)
		case kind == OnSite && r.Block:
			v = hostOf(SiteOf(v))
		case kind == OnSite:
			v = SiteOf(v)
		}
		if r.Block {
			v = fold(v)
		}
		values[i] = v
	}
	return values
}

// inForce returns the block rules or the allow rules that bear on a call.
func (s *RuleSet) inForce(c *call, block bool) (ofTool, ofActivities []*indexedRule) {
	if s == nil {
		return nil, nil
	}
	keep := func(rules []*indexedRule) []*indexedRule {
		idle := func(r *indexedRule) bool { return !r.inForce(c.Conversation, c.Now) }
		if !slices.ContainsFunc(rules, idle) {
			return rules
		}
		return slices.DeleteFunc(slices.Clone(rules), idle)
	}
	return keep(s.rules[ruleKey{block, c.ServerID, c.Tool}]), keep(s.rules[ruleKey{block: block}])
}

// blocking returns the first rule that blocks a call, if any, and a sentence to add where the reason is not plain.
func (s *RuleSet) blocking(c *call) (rule *indexedRule, why string) {
	ofTool, ofActivities := s.inForce(c, true)
	if c.Effect && c.class.IsRead() && len(ofActivities) > 0 {
		c = newCall(c.Request, IrreversibleWrite) // Lowering a class spares a dialog, and lifts no block.
	}
	for _, r := range ofActivities {
		if blocked, why := r.blocksActivity(c); blocked {
			return r, why
		}
	}
	return first(ofTool, func(r *indexedRule) bool { return r.blocksTool(c) }), ""
}

// allowing returns a rule that spares a call its dialog, if any.
func (s *RuleSet) allowing(c *call) *indexedRule {
	ofTool, ofActivities := s.inForce(c, false)
	if r := first(ofTool, func(r *indexedRule) bool { return r.allowsTool(c) }); r != nil {
		return r
	}
	return allowingActivity(ofActivities, c)
}

func first(rules []*indexedRule, match func(*indexedRule) bool) *indexedRule {
	if i := slices.IndexFunc(rules, match); i >= 0 {
		return rules[i]
	}
	return nil
}

// Unreadable returns the folders that block rules keep every tool out of, sorted.
func (s *RuleSet) Unreadable(conversation string, now time.Time) []string {
	return s.blockedFolders(conversation, now, Reading)
}

// Unchangeable returns the folders in which block rules allow no change at all, sorted. The unreadable ones are among them.
func (s *RuleSet) Unchangeable(conversation string, now time.Time) []string {
	return s.blockedFolders(conversation, now, Reading, Writing, Changing)
}

func (s *RuleSet) blockedFolders(conversation string, now time.Time, activities ...Activity) []string {
	if s == nil {
		return nil
	}
	var folders []string
	for _, r := range s.rules[ruleKey{block: true}] {
		if slices.Contains(activities, r.Activity) && r.inForce(conversation, now) {
			folders = append(folders, r.Targets...)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
