package policy

import (
	"slices"
	"strings"
)

// Widened returns a block on one tool as the rule that its label promised. The first release stored "Block reading under
// Private" as a condition on the tool that happened to ask, and chose the label from that tool's traits and name.
// The traits are zero if the tool has gone. Only those blocks have a fingerprint, and they lose it here, so each is read once.
// Any other rule comes back with ok false.
func (r Rule) Widened(traits Traits) (wide Rule, ok bool) {
	if !r.Block || r.Fingerprint == "" {
		return r, false
	}
	if r.Fingerprint = ""; len(r.Conditions) != 1 {
		return r, true
	}
	c, name := r.Conditions[0], strings.ToLower(r.Tool)
	gone, writes := !traits.Class.Valid(), traits.FileWrite || slices.Contains(traits.SavesTo, c.Argument)
	switch {
	case c.Kind == OnSite && (gone || traits.VisitOnly):
		r.Activity = Visiting
	case c.Kind != UnderFolder:
		return r, true
	case gone, traits.Class.IsRead() && !slices.Contains(traits.SavesTo, c.Argument):
		r.Activity = Reading
	case !writes:
		return r, true
	case strings.Contains(name, "delete"), strings.Contains(name, "remove"):
		r.Activity = Deleting
	case strings.Contains(name, "move"), strings.Contains(name, "rename"):
		r.Activity = Moving
	default:
		r.Activity = Writing
	}
	r.Targets, r.Conditions, r.ServerID, r.Tool = c.Values, nil, "", ""
	return r, true
}
