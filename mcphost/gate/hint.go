package gate

import (
	"slices"
	"time"

	"assent/policy"
	"assent/store"
)

// RuleFor returns the narrowest workspace rule that would spare the dialog of a recorded call,
// unless no rule can, or one already does. It sends nothing.
func (g *Gate) RuleFor(call store.Record) (policy.Offer, bool) {
	arguments, err := g.store.Proposal(call.ID)
	r := &run{turn: g.Begin(Scope{Workspace: call.Workspace}), proposal: Proposal{Server: call.Server, Name: call.Tool, Arguments: arguments}}
	if err != nil || r.admit() != nil {
		return policy.Offer{}, false
	}
	p := r.plan
	request := policy.Request{
		ServerID: p.member.ID, Tool: p.key.Name, Fingerprint: p.item.Fingerprint, Traits: p.traits,
		Fields: p.frozen.Fields(), Now: time.Now(), Covered: p.member.Offline(), Folders: p.folders(),
	}
	if slices.ContainsFunc(p.places, policy.HoldsCredentials) || (p.hasEffect() && slices.ContainsFunc(p.places, policy.RunsLater)) {
		return policy.Offer{}, false
	}
	offers := policy.Offers(request)
	i := slices.IndexFunc(offers, func(o policy.Offer) bool { return !o.Rule.Block })
	if i < 0 || policy.Decide(request, p.view.RuleSet).Verdict != policy.Ask {
		return policy.Offer{}, false
	}
	return offers[i], true
}
