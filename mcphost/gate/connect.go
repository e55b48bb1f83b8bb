package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/roster"
	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// connectTool stands for the tool in a question about a site.
const connectTool = "connect"

// askBetweenCalls asks about a contact that comes of the server's own accord, unless it was last called with nobody there.
// Either way a refused contact is recorded once, and listed on the server's page.
func (g *Gate) askBetweenCalls(ctx context.Context, m *roster.Member, contact sites.Contact) {
	if unattended, _ := g.calledUnattended.Load(m.ID); unattended != true && !g.inbox.WaitsForNobody() {
		g.askAboutSite(ctx, Scope{}, m, contact)
	}
}

// askDuringCall asks about a contact on behalf of the call that is in flight.
func (t *Turn) askDuringCall(ctx context.Context, c consented, contact sites.Contact) {
	// It is noted first, since a server that gives up can answer the call before its question has ended.
	if news := c.keptFrom.add(contact.Site); !news && t.scope.Unattended {
		return
	}
	if t.scope.Unattended && c.config.Schedule != "" && t.leaveSiteQuestion(c.member, contact) == nil {
		return
	}
	t.askAboutSite(ctx, t.scope, c.member, contact)
	if rules, ok := t.siteRules(c.member); ok && contact.In(rules.Given) {
		c.keptFrom.remove(contact.Site)
	}
}

// askAboutSite puts a server's first contact with a site to the user, while the connection waits. A yes and a no are both
// kept in the server's pin, from which the connection is then decided. So whatever fails here leaves it refused.
func (g *Gate) askAboutSite(ctx context.Context, scope Scope, m *roster.Member, contact sites.Contact) {
	q := siteQuestion(scope.Caller, m, contact)
	answer, err := g.inbox.Ask(ctx, inbox.Request{
		Entry: inbox.Entry{Question: q, ServerID: m.ID}, Unattended: scope.Unattended,
		Obsolete: func() bool { return g.decided(m, contact.Site) },
	})
	if errors.Is(err, inbox.ErrPaused) && scope.Unattended {
		err = errNobodyThere
	}
	_ = g.settleSite(q, m, contact.Site, answer, err)
}

var errNobodyThere = errors.New("nobody was there to ask")

func siteQuestion(caller inbox.Caller, m *roster.Member, contact sites.Contact) inbox.Question {
	id := store.NewID()
	return inbox.Question{
		ID: id, Step: id, Kind: inbox.AskApproval, Workspace: m.Workspace, Caller: caller,
		Server: m.Name, Tool: connectTool, Approval: contactApproval(m, contact), Connection: true,
	}
}

// settleSite records how a question about a site ended, with an answer or else with err, and keeps a yes or a no.
func (g *Gate) settleSite(q inbox.Question, m *roster.Member, site sites.Site, answer inbox.Answer, err error) error {
	var standing catalog.Standing
	status, why := policy.Denied, cmp.Or(answer.Unanswered, "You said no.")
	switch {
	case errors.Is(err, errNobodyThere):
		status, why = policy.Expired, "Nobody was there to ask."
	case errors.Is(err, inbox.ErrPaused):
		status, why = policy.Expired, "You did not answer."
	case errors.Is(err, inbox.ErrObsolete):
		status, why = policy.Cancelled, "The question no longer applied."
	case err != nil:
		status, why = policy.Cancelled, "The server gave up before you answered."
	case answer.Choice == inbox.Approve:
		status, why, standing = policy.Succeeded, "You agreed.", catalog.SiteAllowed
	case answer.Unanswered == "":
		standing = catalog.SiteRefused
	}
	record := g.siteRecord(q, m, site, status, why)
	record.Settles = q.ID
	if _, err := g.store.Append(record, nil); err != nil || standing == "" {
		return err
	}
	return g.roster.SetSite(m, site, standing)
}

func (g *Gate) siteRecord(q inbox.Question, m *roster.Member, site sites.Site, status policy.Status, why string) store.Record {
	mask := func(text string) string { return g.roster.Mask(m.Workspace, text) }
	return store.Record{
		ID: q.ID, Kind: store.KindQuestion, Workspace: q.Workspace, Conversation: q.Conversation, Turn: q.Turn,
		ServerID: m.ID, Server: m.Name, Tool: connectTool, Summary: mask(fmt.Sprintf("%s asked to connect to %s.", m.Name, site)),
		Arguments: mask(q.Approval.Arguments), Asked: true, Why: why, Outcome: store.Outcome{Status: status},
	}
}

// mostLeftSites bounds the questions about sites that runs can leave in the inbox for one server.
const mostLeftSites = 10

// leaveSiteQuestion leaves a scheduled run's question about a site in the inbox, unless it is there already. The connection is refused.
// The question belongs to no conversation, since its answer holds for the server and there is no turn to go on with.
func (t *Turn) leaveSiteQuestion(m *roster.Member, contact sites.Contact) error {
	open, err := t.inbox.OpenQuestions()
	open = slices.DeleteFunc(open, func(e inbox.Entry) bool { return e.Site == "" || e.ServerID != m.ID })
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(open, func(e inbox.Entry) bool { return e.Site == contact.String() }):
	case len(open) >= mostLeftSites:
		return errNobodyThere
	default:
		q := siteQuestion(inbox.Caller{}, m, contact)
		q.Site, q.Approval.Why = contact.String(), "A scheduled run went on without it. "+q.Approval.Why
		if err := t.inbox.Leave(inbox.Entry{Question: q, ServerID: m.ID}, nil); err != nil {
			return err
		}
	}
	asked := siteQuestion(t.scope.Caller, m, contact)
	_, err = t.store.Append(t.siteRecord(asked, m, contact.Site, policy.Waiting, "The question was left in the Inbox."), nil)
	return err
}

// leftSite returns what a question that a run left is about. One that has been decided in another way is withdrawn.
func (g *Gate) leftSite(e inbox.Entry) (*roster.Member, sites.Site, error) {
	config, err := g.roster.Sync(e.Workspace)
	if err != nil {
		return nil, sites.Site{}, err
	}
	m := config.ByID(e.ServerID)
	site, err := sites.Parse(e.Site)
	if err == nil && (m == nil || g.decided(m, site)) {
		const why = "Its site has been given or refused since."
		err = errors.Join(problem.New("", "That question was withdrawn. %s", why), g.inbox.Withdraw(e, why))
	}
	return m, site, err
}

// CheckLeftSite fails where a question about a site, which a run left, no longer applies.
func (g *Gate) CheckLeftSite(e inbox.Entry) error {
	_, _, err := g.leftSite(e)
	return err
}

// SettleLeftSite acts on the answer to such a question, which this process has adopted.
func (g *Gate) SettleLeftSite(e inbox.Entry) error {
	m, site, err := g.leftSite(e)
	if err != nil {
		return err
	}
	return g.settleSite(e.Question, m, site, *e.Answer, nil)
}

// decided reports whether the user has spoken about a site by another way, such as the server's page.
func (g *Gate) decided(m *roster.Member, site sites.Site) bool {
	rules, ok := g.siteRules(m)
	return !ok || site.In(rules.Given) || rules.Refuses(site)
}

// siteRules returns what a server may reach by now, or false if it has gone.
func (g *Gate) siteRules(m *roster.Member) (sites.Rules, bool) {
	setup, err := g.roster.Sync(m.Workspace)
	if err != nil || setup.ByID(m.ID) == nil {
		return sites.Rules{}, false
	}
	m = setup.ByID(m.ID)
	return m.SiteRules(m.Entry.Reach), true
}

func contactApproval(m *roster.Member, contact sites.Contact) *inbox.Approval {
	place := contact.String()
	if contact.Port == securePort {
		place = contact.Host
	}
	arguments, _ := json.Marshal(contact.Site) // A site is ASCII text and a number.
	a := &inbox.Approval{
		Sentence: fmt.Sprintf("Let %s connect to %s.", m.Name, place), Class: policy.ExternalCommunication, Arguments: string(arguments),
		Why:     "It has not been given this site. Your answer holds from now on, and you can change it on the server's page.",
		Targets: []inbox.Target{{Value: contact.Host, Role: policy.RoleSite}},
		Fields: []inbox.Field{
			{Name: "Site", Value: contact.Host, Role: policy.RoleSite}, {Name: "Port", Value: strconv.Itoa(int(contact.Port))},
		},
		Warnings: []string{}, Offers: []inbox.OfferedRule{},
	}
	if m.Entry.Reach.HasFolders() {
		a.UndoNote = "It could send what is in its folders there, and Assent cannot see or undo what it sends."
	}
	if contact.Via != "" {
		a.Warnings = []string{contact.Via + " looks like a public site, but leads to this address on your computer or local network."}
	}
	return a
}
