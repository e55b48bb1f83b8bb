package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/views"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// byView ends the sentence of whatever a view asks for, on its card, in its dialog and in History.
const byView = " Its view asked for this."

// View is a tool's view that was found to be the pinned one. All that it asks for goes through its methods.
type View struct {
	gate *Gate
	// Call is the record of the call whose result it shows.
	Call    store.Record
	key     catalog.Key
	summary views.Summary
	// given are the sites that the user gave it. It can reach those in Sites, and not those in Inward, whose names
	// lead to this computer or its network. Denied are the others that it asks for.
	given, Sites, Inward, Denied []string
}

// ViewContent is what a view starts from.
type ViewContent struct {
	HTML          []byte
	ContentPolicy string
	// Arguments and Result are the call's, as masked JSON.
	Arguments, Result string
}

// OpenView reads the view of a call's result from its server. One that is not the pinned view is withheld from then on.
func (g *Gate) OpenView(ctx context.Context, workspace, call string) (_ *View, content ViewContent, err error) {
	v := &View{gate: g}
	if v.Call, err = g.store.Get(call); err != nil {
		return nil, content, err
	}
	stored, _, err := result.Shelf{Store: g.store}.Get(call)
	if err != nil {
		return nil, content, err
	} else if v.Call.Workspace != workspace || stored.Card.View == nil {
		return nil, content, problem.New("", "That call has no view in this workspace.")
	}
	v.key = catalog.Key{Kind: catalog.KindView, Name: stored.Card.View.URI}
	page, err := v.read(ctx)
	if err != nil {
		return nil, content, err
	}
	config, m, err := v.server(v.turn(nil, false))
	if err != nil {
		return nil, content, err
	}
	v.summary = page.Summary
	if item := m.Listing.Find(v.key); item == nil || !item.IsView(v.summary) {
		if err := g.roster.WithholdView(m, v.key); err != nil {
			return nil, content, err
		}
		return nil, content, errViewWithheld(m)
	}
	v.given, v.Denied = v.sites(config, m)
	v.Sites, v.Inward = resolveSites(ctx, m, v.given)
	answer, err := stored.AsToolResult(false)
	return v, ViewContent{page.HTML, page.ContentPolicy(v.Sites), stored.ForView.Arguments, string(answer)}, err
}

func errViewWithheld(m *roster.Member) error {
	return blocked("Review "+m.Name+" to see it.", "This view is new or has changed since you reviewed its server.")
}

func (v *View) read(ctx context.Context) (page views.Page, _ error) {
	_, m, err := v.server(v.turn(nil, false))
	if err != nil {
		return page, err
	}
	checked, err := v.gate.roster.Open(ctx, m, 0)
	if err == nil {
		err = checked.Use(func(conn *server.Conn, epoch uint64) (err error) {
			page, err = conn.ReadView(ctx, epoch, v.key.Name)
			return err
		})
	}
	if err != nil {
		cause := problem.Of(err)
		return page, problem.New(cause.Remedy, "%s", v.gate.roster.Mask(m.Workspace, cause.Cause))
	}
	return page, nil
}

// turn is the gate as one request of the view sees it. A view never has the conversation's change set reviewed,
// since the model would not hear what became of it.
func (v *View) turn(seen *memory.Memory, mayAsk bool) *Turn {
	t := v.gate.Begin(Scope{
		Workspace: v.Call.Workspace, Memory: seen,
		Caller: inbox.Caller{Conversation: v.Call.Conversation, Turn: store.NewID(), View: true},
	})
	t.view, t.viewMayAsk = v, mayAsk
	t.putOff.Store(true)
	return t
}

// server returns the view's server, unless the user has since taken the view away.
func (v *View) server(t *Turn) (*Config, *roster.Member, error) {
	config, err := t.SyncConfig()
	if err != nil {
		return nil, nil, err
	}
	m := config.ByID(v.Call.ServerID)
	switch {
	case m == nil:
		return nil, nil, blocked("", "The server %s has been removed.", v.Call.Server)
	case m.Active() && m.Withheld(v.key):
		return nil, nil, errViewWithheld(m)
	case m.Active() && m.Listing.Find(v.key) == nil && v.summary.HTML == "":
		return config, m, nil // Reading it tells whether there is a view to review.
	case m.Active() && m.Listing.Find(v.key) == nil:
		return nil, nil, blocked("", "The server %s no longer has this view.", m.Name)
	}
	_, err = config.usable(m, v.key)
	return config, m, err
}

// Check says why an open view must now be closed, or returns nil.
func (v *View) Check() error {
	_, _, err := v.current(v.turn(nil, false))
	return err
}

// current is [View.server] for a view that is open: it must still be the pinned one, with all the sites that it got.
func (v *View) current(t *Turn) (*Config, *roster.Member, error) {
	config, m, err := v.server(t)
	if err != nil {
		return nil, nil, err
	}
	given, _ := v.sites(config, m)
	if !m.Listing.Find(v.key).IsView(v.summary) || !slices.Equal(given, v.given) {
		return nil, nil, blocked("Show it again.", "This view, or the list of its sites, has changed since it was opened.")
	}
	return config, m, nil
}

// sites sorts the sites that the view asks for. A block, or a no to the server itself, wins over the switch in review.
func (v *View) sites(config *Config, m *roster.Member) (given, denied []string) {
	barred := catalog.SitesWith(catalog.SiteRefused, m.Contacts())
	for _, rule := range config.Rules {
		if rule.Block && rule.Activity == policy.Visiting && !rule.Ended(time.Now()) &&
			(rule.Conversation == "" || rule.Conversation == v.Call.Conversation) {
			barred = append(barred, rule.Targets...)
		}
	}
	for _, site := range v.summary.Sites() {
		origin, _ := views.ParseOrigin(site) // Only origins are kept.
		covers := func(text string) bool {
			other, ok := views.ParseOrigin(text)
			return ok && origin.Covers(other.Host)
		}
		item := m.Listing.Find(catalog.Key{Kind: catalog.KindViewSite, Name: site})
		if item == nil || item.Choice.Off || slices.ContainsFunc(barred, covers) || v.blocked(config, m, "https://"+origin.Host) != nil {
			denied = append(denied, site)
		} else {
			given = append(given, site)
		}
	}
	return given, denied
}

// resolveSites sorts a view's sites by where their names lead. As for its server, a local address counts only if that was given too.
func resolveSites(ctx context.Context, m *roster.Member, given []string) (reachable, inward []string) {
	rules, leadsInward := m.SiteRules(m.Entry.Reach), make([]bool, len(given))
	var lookups sync.WaitGroup
	for i, site := range given {
		origin, _ := views.ParseOrigin(site) // Only origins are kept.
		origin.Port = cmp.Or(origin.Port, securePort)
		lookups.Go(func() { leadsInward[i] = rules.LeadsInward(ctx, origin.Site) })
	}
	lookups.Wait()
	for i, site := range given {
		if leadsInward[i] {
			inward = append(inward, site)
		} else {
			reachable = append(reachable, site)
		}
	}
	return reachable, inward
}

// blocked returns an error if a rule forbids visiting an address.
func (v *View) blocked(config *Config, m *roster.Member, address string) error {
	decision := policy.Decide(policy.Request{
		ServerID: m.ID, ServerName: m.Name, Conversation: v.Call.Conversation, Now: time.Now(), Effect: true,
		Traits: policy.Traits{Class: policy.ExternalCommunication, VisitOnly: true, Roles: policy.Roles{"url": policy.RoleSite}},
		Fields: []policy.Field{{Name: "url", Value: address, Role: policy.RoleSite}},
	}, config.RuleSet)
	if decision.Verdict == policy.Block {
		return blocked("", "%s", decision.Reason)
	}
	return nil
}

// Request takes a view's tool call or resource read through the gate, to its own server. Without mayAsk, one that needs
// a dialog is refused. It returns the card, and the server's masked answer as JSON where there is one.
func (v *View) Request(
	ctx context.Context, seen *memory.Memory, key catalog.Key, arguments []byte, mayAsk bool,
) (result.Card, []byte, error) {
	t := v.turn(seen, mayAsk)
	_, m, err := v.current(t)
	if err != nil {
		return result.Card{}, nil, err
	}
	proposal := Proposal{ID: store.NewID(), Call: inbox.Call{Server: m.Name, Kind: key.Kind, Name: key.Name, Arguments: arguments}}
	card := t.Run(ctx, []Proposal{proposal})[0].Card
	stored, _, err := result.Shelf{Store: v.gate.store}.Get(card.ID)
	var answer []byte
	switch succeeded := card.Status == policy.Succeeded; {
	case err != nil && succeeded:
		return card, nil, err
	case succeeded && key.Kind == catalog.KindResources:
		answer, err = stored.AsResource()
	case succeeded, card.Status == policy.Failed && key.Kind == catalog.KindTool && len(stored.Blocks) > 0:
		answer, err = stored.AsToolResult(!succeeded)
	default:
		return card, nil, nil
	}
	return card, answer, err
}

// checkCaller refuses an item that is not meant for whoever proposes it. It is part of admitting, so it holds again at dispatch.
func (t *Turn) checkCaller(m *roster.Member, item *catalog.Usable) error {
	if t.view == nil {
		if !item.Listed() {
			return blocked("Use another tool.", "Only the views of %s can use %s.", m.Name, item.Name)
		}
		return nil
	}
	_, own, err := t.view.current(t)
	if err == nil && (own.ID != m.ID || item.UI.ModelOnly) {
		return blocked("", "A view cannot use %s.", item.Name)
	}
	return err
}

var errViewMayNotAsk = &refusal{
	status: policy.Denied, forUser: "You had said no to this view, so it could not ask again.",
	err: problem.New("", "The user said no to this view earlier."),
}

// addViewParts keeps with a result what only a view gets of it, and says on its card that it has a view.
func (t *Turn) addViewParts(r *result.Result, s sent, meta result.Meta) {
	view := s.member.Listing.Find(catalog.Key{Kind: catalog.KindView, Name: s.item.UI.URI})
	hasView := s.item.UI.URI != "" && (view == nil || !view.Choice.Off) && t.scope.Conversation != "" && t.scope.App == ""
	if t.view == nil && (!hasView || r.Card.Status != policy.Succeeded) {
		return
	}
	if encoded, err := json.Marshal(meta, jsontext.AllowInvalidUTF8(true)); err == nil && len(meta) > 0 {
		masked, _ := s.redactor.RedactJSON(encoded)
		r.ForView.Meta = string(masked)
	}
	if t.view == nil {
		masked, _ := s.redactor.RedactJSON(s.Arguments.Bytes())
		r.ForView.Arguments, r.Card.View = string(masked), &result.View{URI: s.item.UI.URI, Ended: time.Now()}
	}
}
