package gate

import (
	"slices"

	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/policy"
	"assent/store"
)

// RuleFor returns the narrowest workspace rule that would spare the dialog of a recorded call,
// unless no rule can, or one already does. It sends nothing.
func (g *Gate) RuleFor(call store.Record) (policy.Offer, bool) {
	arguments, err := g.store.Proposal(call.ID)
	if err != nil {
		return policy.Offer{}, false
	}
	t := g.Begin(Scope{Workspace: call.Workspace, Memory: memory.ByHand(g.store, "")})
	a, err := t.admit(Proposal{Call: inbox.Call{Server: call.Server, Name: call.Tool, Arguments: arguments}})
	if err != nil || a.guarded() || (a.Effect && a.touches(policy.RunsLater)) {
		return policy.Offer{}, false
	}
	request := t.request(a)
	request.Covered = !a.manner.Network
	offers := policy.Offers(request)
	i := slices.IndexFunc(offers, func(o policy.Offer) bool { return !o.Rule.Block })
	if i < 0 || policy.Decide(request, a.config.RuleSet).Verdict != policy.Ask {
		return policy.Offer{}, false
	}
	return offers[i], true
}
