package roster

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"assent/mcphost/catalog"
	"assent/policy"
)

// Request starts the request for a call to one of the member's items, with all that the configuration says about it.
func (m *Member) Request(item *catalog.Usable) policy.Request {
	request := policy.Request{
		ServerID: m.ID, ServerName: m.Name, ServerFingerprint: m.Fingerprint(), HidesBlocked: m.BuiltIn,
		Browser: slices.ContainsFunc(m.Listing.Usable, func(u *catalog.Usable) bool { return u.Choice.InPage }),
		Tool:    item.Name, Fingerprint: item.Fingerprint, Traits: item.Choice.Traits,
	}
	for _, root := range m.Space.Roots() {
		request.Roots = append(request.Roots, root.Path)
	}
	return request
}

// Fingerprint stands for all that a rule about the whole server was agreed for: its items and their classes.
// It is empty until the server has been reviewed.
func (m *Member) Fingerprint() string { return m.fingerprint() }

func (m *Member) hashItems() string {
	if m.Listing == nil {
		return ""
	}
	lines := make([]string, len(m.Listing.Usable))
	for i, u := range m.Listing.Usable {
		lines[i] = fmt.Sprint(u.Fingerprint, u.Choice.Class, u.Choice.VisitOnly, u.Choice.InPage, u.Choice.Off)
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Append(nil, lines))
	return hex.EncodeToString(sum[:])
}

// widenBlocks gives the first release's blocks the meaning of their labels. It stores the result, since the label
// followed from a tool that may later change or go, and the block must outlast that.
func (v *View) widenBlocks() {
	for i, rule := range v.Rules {
		var traits policy.Traits
		if m := v.ByID(rule.ServerID); m != nil && m.Listing != nil {
			if item := m.Listing.Find(catalog.Key{Kind: catalog.KindTool, Name: rule.Tool}); item != nil {
				traits = item.Choice.Traits
			}
		}
		if wide, ok := rule.Widened(traits); ok {
			v.Rules[i] = wide
			_ = v.store.RestateRule(wide) // It holds in this view regardless, and the next view tries again.
		}
	}
}
