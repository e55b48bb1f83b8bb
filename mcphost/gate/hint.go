package gate

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/store"
)

// RuleFor returns the first workspace rule that a recorded call's dialog would offer now,
// unless no rule can spare that dialog, or one already does. It sends nothing.
func (g *Gate) RuleFor(call store.Record) (policy.RuleOffer, bool) {
	t := g.Begin(Scope{Workspace: call.Workspace, Memory: memory.ByHand(g.store, "")})
	config, err := t.SyncConfig()
	if err != nil {
		return policy.RuleOffer{}, false
	}
	request, ok := t.recordedRequest(config, call)
	if !ok || policy.Decide(request, config.RuleSet).Verdict != policy.Ask {
		return policy.RuleOffer{}, false
	}
	offers := policy.RuleOffers(request)
	if i := slices.IndexFunc(offers, func(o policy.RuleOffer) bool { return !o.Rule.Block }); i >= 0 {
		return offers[i], true
	}
	return policy.RuleOffer{}, false
}

// recordedRequest returns what the rules would be asked about a recorded call, unless it would ask whatever they say.
func (t *Turn) recordedRequest(config *Config, call store.Record) (request policy.Request, ok bool) {
	arguments, err := t.store.Proposal(call.ID)
	member := config.ByID(call.ServerID)
	if err != nil || member == nil {
		return request, false
	}
	if key := (catalog.Key{Kind: catalog.KindTool, Name: call.Tool}); member.Applies(key) {
		var set struct {
			Changes []undo.Change `json:"changes"`
		}
		err := json.Unmarshal(arguments, &set)
		request = member.Request(member.Listing.Find(key))
		request.Fields, request.Covered, request.Now = changeFields(set.Changes), true, time.Now()
		return request, err == nil
	}
	a, err := t.admit(Proposal{Call: inbox.Call{Server: member.Name, Name: call.Tool, Arguments: arguments}})
	if err != nil || a.guarded() || a.manner.MustAsk != "" {
		return request, false
	}
	// In a conversation the built-in server's changes are staged, and ask only where no rule could cover them.
	if a.Effect && (member.BuiltIn && call.Conversation != "" || a.touches(policy.RunsLater)) {
		return request, false
	}
	request = t.request(a)
	request.Covered = !a.manner.Network
	return request, true
}
