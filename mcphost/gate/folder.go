package gate

import (
	"errors"
	"slices"

	"assent/mcphost/access"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/store"
)

// FolderFor returns the workspace's folder for want of which a recorded call would be blocked now, or "". It sends nothing.
func (g *Gate) FolderFor(call store.Record) string {
	arguments, err := g.store.Proposal(call.ID)
	if err != nil || call.Server == "" {
		return ""
	}
	t := g.Begin(Scope{Workspace: call.Workspace, Memory: memory.ByHand(g.store, "")})
	a, err := t.admit(Proposal{Call: inbox.Call{Server: call.Server, Name: call.Tool, Arguments: arguments}})
	unreached, ok := errors.AsType[*access.UnreachedError](err)
	if !ok || a.member.ID != call.ServerID {
		return ""
	}
	// A bare name could be meant for any folder, and the first one that will do is offered.
	for _, root := range a.config.Roots {
		place, err := workspace.New([]store.Root{root}, g.store.Dir()).Resolve(unreached.Path)
		given := func(own store.Root) bool { return policy.Within(place.Path, own.Path) }
		if err == nil && !slices.ContainsFunc(a.member.Space.Roots(), given) {
			return root.Path
		}
	}
	return ""
}
