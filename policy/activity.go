package policy

import (
	"slices"
	"strings"
)

// Activity is what a rule is about when it names no tool. It holds in every tool and argument of the workspace.
type Activity string

// The activities.
const (
	// Reading, when blocked, keeps every call out of the folder, since an edit, a move or even an error can reveal what is there.
	Reading Activity = "reading"
	// Writing, when allowed, creates and edits. When blocked, it stops every change.
	Writing  Activity = "writing"
	Moving   Activity = "moving"
	Deleting Activity = "deleting"
	// Changing is writing, moving and deleting together.
	Changing Activity = "changing"
	Visiting Activity = "visiting"
	// Browsing is visiting a site with one server's browser, and working in its pages.
	Browsing Activity = "browsing"
	Sending  Activity = "sending"
	// PrivateReads are all the sensitive reads of one server.
	PrivateReads Activity = "private-reads"
)

// Role returns the role of the activity's targets, or "" if it has none.
func (a Activity) Role() Role {
	switch a {
	case Reading, Writing, Moving, Deleting, Changing:
		return RolePath
	case Visiting, Browsing:
		return RoleSite
	case Sending:
		return RoleRecipient
	}
	return ""
}

// phrase follows "Allow" or "Block" in a label or a sentence.
func (a Activity) phrase(targets []string, server string) string {
	list := strings.Join(targets, " or ")
	switch a {
	case Changing:
		return "writing, moving and deleting under " + list
	case Visiting:
		return "visiting " + list
	case Browsing:
		return "visiting, clicking and typing on " + list + " with " + server
	case Sending:
		return "sending to " + list
	case PrivateReads:
		return "all private reads from " + server
	}
	return string(a) + " under " + list
}

// blocksActivity reports whether a block rule stops a call. In doubt it does: a call that may be the forbidden activity is blocked.
func (r *indexedRule) blocksActivity(c *call) (blocked bool, why string) {
	switch r.Activity.Role() {
	case RolePath:
		return r.blocksFolder(c)
	case RoleSite:
		return r.blocksSite(c)
	case RoleRecipient:
		return r.blocksRecipient(c), ""
	}
	return false, ""
}

func (r *indexedRule) blocksFolder(c *call) (blocked bool, why string) {
	for _, u := range c.uses() {
		for _, folder := range r.wants {
			inside := Within(u.folded, folder)
			if !inside && (u.shallow || !Within(folder, u.folded)) || !u.mayBe(r.Activity, folder) {
				continue
			}
			if inside {
				return true, ""
			}
			return true, " The call names a folder above that one, and could reach into it."
		}
	}
	return false, ""
}

func (r *indexedRule) blocksSite(c *call) (blocked bool, why string) {
	addresses := c.values(RoleSite)
	if c.Traits.InPage && c.Page != "" {
		addresses = append(addresses, c.Page)
	}
	for _, address := range addresses {
		if !slices.ContainsFunc(r.wants, func(host string) bool { return blockedHost(address, host) }) {
			continue
		}
		if SiteOf(address) == "" {
			return true, " The call has an address that Assent cannot read, which could lead there."
		}
		return true, ""
	}
	return false, ""
}

// allowingActivity finds the rule about an activity that allows a call. The call's class must let a
// rule skip the dialog, and the rules must cover every target.
func allowingActivity(rules []*indexedRule, c *call) *indexedRule {
	if r := first(rules, func(r *indexedRule) bool { return r.allowsPrivateRead(c) || r.allowsOnSite(c) }); r != nil {
		return r
	}
	if !c.onlyUsesFiles() {
		return nil
	}
	// Each path may be covered by another rule.
	var decider *indexedRule
	for _, u := range c.uses() {
		r := first(rules, func(r *indexedRule) bool {
			return slices.Contains(allowedBy[u.act], r.Activity) && slices.ContainsFunc(r.wants, func(f string) bool { return Within(u.path, f) })
		})
		if r == nil {
			return nil
		}
		if decider == nil {
			decider = r
		}
	}
	return decider
}

func (r *indexedRule) allowsPrivateRead(c *call) bool {
	return r.Activity == PrivateReads && c.class == SensitiveRead && r.isFor(c)
}

// allowsOnSite reports whether a rule allows a call on a site. Only a conversation's grant can, since no lasting rule may allow
// sending anything.
func (r *indexedRule) allowsOnSite(c *call) bool {
	if r.Activity.Role() != RoleSite || r.Conversation == "" || len(r.wants) != 1 {
		return false
	}
	if r.Activity == Browsing && !r.isFor(c) || r.Activity == Visiting && !c.Traits.VisitOnly {
		return false
	}
	site := c.onlySite()
	return site != "" && site == r.wants[0]
}

// isFor reports whether r was made for the call's server, with the tools that it has now.
func (r *Rule) isFor(c *call) bool {
	return r.ServerID == c.ServerID && r.Fingerprint != "" && !r.Paused(c.ServerFingerprint)
}
