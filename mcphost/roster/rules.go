package roster

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/sandbox"
	"assent/policy"
	"assent/store"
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

// blocked returns the folders that the workspace's rules now block.
func (m *Member) blocked() (unreadable, unchangeable []string) {
	now := time.Now()
	return m.rules.Unreadable("", now), m.rules.Unchangeable("", now)
}

// blocks are the blocked folders that a sandbox guards. It cannot take up others while its server runs.
type blocks struct{ unreadable, unchangeable []string }

func (b blocks) equal(other blocks) bool {
	return slices.Equal(b.unreadable, other.unreadable) && slices.Equal(b.unchangeable, other.unchangeable)
}

// blocksInReach leaves out the blocks on folders that the server cannot reach anyway, so that those do not restart it.
func (m *Member) blocksInReach() blocks {
	if m.BuiltIn || !m.Local() || m.Unconfined() {
		return blocks{}
	}
	unreadable, unchangeable := m.blocked()
	outOfReach := func(folder string) bool {
		return !slices.ContainsFunc(m.reachablePaths(m.Roots), func(way store.Root) bool { return overlap(folder, way.Path) })
	}
	return blocks{slices.DeleteFunc(unreadable, outOfReach), slices.DeleteFunc(unchangeable, outOfReach)}
}

// Reaches reports whether a server other than Assent's own was given any part of a folder, to read or to change.
func (m *Member) Reaches(folder string, toChange bool) bool {
	if m.BuiltIn || m.Host != nil || !m.Local() {
		return false
	}
	return slices.ContainsFunc(slices.Concat(m.Roots, m.Entry.Reach.Extra), func(way store.Root) bool {
		return overlap(folder, way.Path) && (!toChange || !way.ReadOnly)
	})
}

// reachablePaths returns the files and folders of the user's that a confined server could reach with these roots.
func (m *Member) reachablePaths(roots []store.Root) []store.Root {
	ways := slices.Concat(roots, m.Entry.Reach.Extra)
	for _, path := range m.Listing.Program {
		ways = append(ways, store.Root{Path: path, ReadOnly: true})
	}
	return ways
}

func overlap(a, b string) bool { return policy.Covers(a, b) || policy.Covers(b, a) }

// Unbound names the servers that a block on folders stops only where a call names a path there, because no sandbox holds them to it.
func (s *Setup) Unbound(rule policy.Rule) (names []string) {
	if !rule.Block || rule.Activity.Role() != policy.RolePath {
		return nil
	}
	for _, m := range s.Members {
		if !m.BuiltIn && m.Active() && m.Local() && (m.Unconfined() || !s.sandboxKeeps(m, rule)) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (s *Setup) sandboxKeeps(m *Member, rule policy.Rule) bool {
	spec := sandbox.Spec{Folders: m.Space.Roots(), Hidden: s.store.Dir()}
	switch rule.Activity {
	case policy.Reading:
		spec.Unreadable = rule.Targets
	case policy.Writing:
		spec.Unchangeable = rule.Targets
	default:
		// A sandbox cannot tell one kind of change from another.
		return !slices.ContainsFunc(spec.Folders, func(root store.Root) bool {
			return !root.ReadOnly && slices.ContainsFunc(rule.Targets, func(folder string) bool { return overlap(folder, root.Path) })
		})
	}
	return len(sandbox.Unenforced(spec)) == 0
}

// restateRules brings rules that an earlier release stored up to date. It stores the result, since a block's meaning
// followed from a tool that may later change or go, and the block must outlast that.
func (s *Setup) restateRules() {
	for i, rule := range s.Rules {
		if restated, ok := s.restated(rule); ok {
			s.Rules[i] = restated
			_ = s.store.RestateRule(restated) // It holds in this setup regardless, and the next setup tries again.
		}
	}
}

func (s *Setup) restated(rule policy.Rule) (policy.Rule, bool) {
	m := s.ByID(rule.ServerID)
	if m == nil || m.Listing == nil {
		return rule.Widened(policy.Traits{})
	}
	switch item := m.Listing.Find(catalog.Key{Kind: catalog.KindTool, Name: rule.Tool}); {
	case item == nil:
		return rule.Widened(policy.Traits{})
	case m.BuiltIn && rule.Paused(item.Fingerprint):
		// A new release of Assent's own tool is no reason to pause. The rule still covers only the arguments that it names.
		rule.Fingerprint = item.Fingerprint
		return rule, true
	default:
		return rule.Widened(item.Choice.Traits)
	}
}
