package policy

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// offerLife is how long the shorter of the offered workspace rules lasts. Its label says "a week".
const offerLife = 7 * 24 * time.Hour

// RuleOffer is a rule that a dialog may offer. Its ID and Workspace are for the caller to fill.
type RuleOffer struct {
	Label string `json:"label"`
	Rule  Rule   `json:"rule"`
	// Grant marks the one offer that the answer "grant" takes.
	Grant bool `json:"grant,omitempty"`
}

// RuleOffers returns the allow rules that would spare the dialog for calls like req, narrowest
// first, and last a block rule that would stop req.
func RuleOffers(req Request) []RuleOffer {
	c := newCall(&req, req.class())
	var offers []RuleOffer
	if req.MustAsk == "" {
		offers = slices.DeleteFunc(c.allowOffers(), func(o RuleOffer) bool { return NewRuleSet("", []Rule{o.Rule}).allowing(c) == nil })
	}
	// A grant to read is as wide as it can be, and a grant to act as narrow.
	grant := -1
	for i, o := range offers {
		if o.Rule.Conversation != "" && (grant < 0 || c.class.IsRead() && offers[grant].Rule.Activity != Browsing) {
			grant = i
		}
	}
	if grant >= 0 {
		offers[grant].Grant = true
	}
	keepToSchedule(req.Schedule, offers)
	return append(offers, c.blockOffer())
}

// allowOffers lists the candidates. [RuleOffers] keeps those that would really allow the call.
func (c *call) allowOffers() []RuleOffer {
	if c.appliesChanges() {
		return c.changeSetOffers()
	}
	var offers []RuleOffer
	if site := c.onlySite(); site != "" && c.Browser {
		offers = c.forConversation(c.activityOffer(Browsing, site))
	} else if site != "" {
		offers = c.forConversation(c.activityOffer(Visiting, site))
	}
	if c.class == ExternalCommunication {
		return offers
	}
	for i, o := range c.subjects() {
		offers = append(offers, c.forConversation(o)...)
		if i == 0 || o.Rule.Activity == PrivateReads {
			offers = append(offers, c.forAWeek(o))
		}
		if i == 0 {
			offers = append(offers, RuleOffer{Label: o.Label + ", until you revoke it", Rule: o.Rule})
		}
	}
	return offers
}

// subjects returns what an allow rule for this call could be about, narrowest first.
func (c *call) subjects() []RuleOffer {
	var subjects []RuleOffer
	targets := c.targets(func(f Field) bool { return f.Role.IsTarget() })
	if len(targets) == 0 && c.class == ReversibleWrite {
		targets = c.targets(namesContainer)
	}
	// Where a tool's name does not say what it does to a file, the narrowest rule names the tool.
	activity, folders := c.folderActivity(), c.usedFolders()
	if n := c.narrow(targets); len(n.conditions) > 0 && (activity == "" || activity == Changing || folders == nil) {
		subjects = append(subjects, c.toolOffer(n, false))
	}
	if activity != "" && folders != nil {
		subjects = append(subjects, c.activityOffer(activity, folders...))
	}
	if len(subjects) == 0 || c.class == ReversibleWrite {
		subjects = append(subjects, c.toolOffer(narrowing{}, false))
	}
	if c.class == SensitiveRead {
		subjects = append(subjects, c.activityOffer(PrivateReads))
	}
	return subjects
}

func (c *call) changeSetOffers() []RuleOffer {
	folders, roots := c.usedFolders(), slices.Sorted(maps.Keys(c.foldersByRoot()))
	if folders == nil {
		return nil
	}
	always := c.activityOffer(Changing, folders...)
	always.Label = "Always apply changes under " + strings.Join(baseNames(folders), " or ") + ", deletions included"
	if slices.Contains(roots, "") {
		roots = folders
	}
	return append(c.forConversation(c.activityOffer(Changing, roots...)), always)
}

func (c *call) forConversation(o RuleOffer) []RuleOffer {
	if c.Conversation == "" {
		return nil
	}
	o.Label, o.Rule.Conversation = o.Label+", in this conversation", c.Conversation
	return []RuleOffer{o}
}

func (c *call) forAWeek(o RuleOffer) RuleOffer {
	o.Label, o.Rule.Ends = o.Label+", for a week", c.Now.Add(offerLife)
	return o
}

func (c *call) activityOffer(activity Activity, targets ...string) RuleOffer {
	rule := Rule{Activity: activity, Targets: targets, Created: c.Now}
	if activity == Browsing || activity == PrivateReads {
		rule.ServerID, rule.Fingerprint = c.ServerID, c.ServerFingerprint
	}
	return c.labelled(rule)
}

// labelled gives a rule about an activity its label, which names a folder by its last part.
func (c *call) labelled(rule Rule) RuleOffer {
	shown := rule.Targets
	if rule.Activity.Role() == RolePath {
		shown = baseNames(shown)
	}
	return RuleOffer{Label: rule.verb() + rule.Activity.phrase(shown, c.ServerName), Rule: rule}
}

func (c *call) toolOffer(n narrowing, block bool) RuleOffer {
	rule := Rule{Block: block, ServerID: c.ServerID, Tool: c.Tool, Conditions: n.conditions, Created: c.Now}
	if !block {
		rule.Fingerprint = c.Fingerprint
	}
	return RuleOffer{Label: rule.verb() + c.Tool + n.words, Rule: rule}
}

// blockOffer blocks an activity at the call's first target where it can, since one target blocks more than several conditions would.
func (c *call) blockOffer() RuleOffer {
	targets := c.targets(func(f Field) bool { return f.Role.IsTarget() })
	// Whom a message goes to matters more than what is attached to it.
	if i := slices.IndexFunc(targets, func(group []Field) bool { return group[0].Role != RolePath }); i > 0 && !c.Traits.FileWrite {
		targets = targets[i:]
	}
	n := c.narrow(targets[:min(1, len(targets))])
	rule := Rule{Block: true, Created: c.Now}
	switch {
	case c.appliesChanges() && c.usedFolders() != nil:
		rule.Activity, rule.Targets = Writing, c.usedFolders()
	case len(targets) == 0 && c.Traits.InPage && c.Page != "":
		rule.Activity, rule.Targets = Visiting, []string{c.Page}
	case len(n.conditions) > 0:
		rule.Activity, rule.Targets = c.blockedActivity(targets[0][0]), n.conditions[0].Values
	}
	if blocking, _ := NewRuleSet("", []Rule{rule}).blocking(c); rule.Activity == "" || blocking == nil {
		return c.toolOffer(n, true)
	}
	return c.labelled(rule)
}

// blockedActivity returns what the call does at a target, or "" if only the tool's name can say that.
func (c *call) blockedActivity(target Field) Activity {
	switch act := c.argumentAct(c.toolAct(), target.Name); {
	case target.Role == RoleSite && c.Traits.VisitOnly:
		return Visiting
	case target.Role == RoleRecipient && c.class == ExternalCommunication:
		return Sending
	case target.Role != RolePath || (!c.class.IsRead() && !c.Traits.FileWrite):
		return ""
	case act == changesSomehow:
		return Writing
	case act == copiesFrom:
		return Reading
	default:
		return allowedBy[act][0]
	}
}

// folderActivity returns the narrowest activity that allows all that the call does, or "" if none does.
func (c *call) folderActivity() Activity {
	if !c.onlyUsesFiles() {
		return ""
	}
	for _, activity := range []Activity{Reading, Writing, Moving, Deleting} {
		if !slices.ContainsFunc(c.uses(), func(u use) bool { return !slices.Contains(allowedBy[u.act], activity) }) {
			return activity
		}
	}
	return Changing
}

// usedFolders returns, for each root that the call touches, the deepest folder that holds all its paths there.
// It returns nil if one of those would be a whole disk.
func (c *call) usedFolders() []string {
	var used []string
	for _, folders := range c.foldersByRoot() {
		used = append(used, commonFolder(folders))
	}
	if slices.Sort(used); slices.Contains(used, "") {
		return nil
	}
	return used
}

// foldersByRoot groups the folders of the call's paths by the outermost root that holds them, or under "".
func (c *call) foldersByRoot() map[string][]string {
	groups, folderOf, roots := map[string][]string{}, c.folderOf(), slices.Sorted(slices.Values(c.Roots))
	for _, u := range c.uses() {
		root, folder := "", folderOf(u.path)
		if i := slices.IndexFunc(roots, func(root string) bool { return Within(folder, root) }); i >= 0 {
			root = roots[i]
		}
		groups[root] = append(groups[root], folder)
	}
	return groups
}

func baseNames(folders []string) []string {
	names := make([]string, len(folders))
	for i, folder := range folders {
		names[i] = filepath.Base(folder)
	}
	return names
}
