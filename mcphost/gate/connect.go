package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/roster"
	"assent/mcphost/sites"
	"assent/policy"
	"assent/store"
)

// connectTool stands for the tool in a question about a site.
const connectTool = "connect"

// askAboutSite puts a server's first contact with a site to the user, while the connection waits. A yes and a no are both
// kept in the server's pin, from which the connection is then decided. So whatever fails here leaves it refused.
func (g *Gate) askAboutSite(ctx context.Context, scope Scope, m *roster.Member, contact sites.Contact) {
	q := inbox.Question{
		ID: store.NewID(), Kind: inbox.AskApproval, Workspace: m.Workspace, Caller: scope.Caller,
		Server: m.Name, Tool: connectTool, Approval: contactApproval(m, contact), Connection: true,
	}
	q.Step = q.ID
	answer, err := g.inbox.Ask(ctx, inbox.Request{
		Entry: inbox.Entry{Question: q, ServerID: m.ID}, Unattended: scope.Unattended,
		Obsolete: func() bool { return g.decided(m, contact.Site) },
	})
	var standing catalog.Standing
	status, why := policy.Denied, cmp.Or(answer.Unanswered, "You said no.")
	switch {
	case errors.Is(err, inbox.ErrPaused):
		status, why = policy.Expired, "You did not answer."
	case errors.Is(err, inbox.ErrObsolete):
		status, why = policy.Cancelled, "The question no longer applied."
	case err != nil:
		status, why = policy.Cancelled, "The server gave up before you answered."
	case answer.Verdict == inbox.Approve:
		status, why, standing = policy.Succeeded, "You agreed.", catalog.SiteAllowed
	case answer.Unanswered == "":
		standing = catalog.SiteRefused
	}
	mask := func(text string) string { return g.roster.Mask(m.Workspace, text) }
	_, err = g.store.Append(store.Record{
		ID: q.ID, Kind: store.KindQuestion, Workspace: q.Workspace, Conversation: q.Conversation, Turn: q.Turn, Settles: q.ID,
		ServerID: m.ID, Server: m.Name, Tool: connectTool, Summary: mask(fmt.Sprintf("%s asked to connect to %s.", m.Name, contact)),
		Arguments: mask(q.Approval.Arguments), Asked: true, Why: why, Outcome: store.Outcome{Status: status},
	}, nil)
	if err == nil && standing != "" {
		_ = g.roster.SetSite(m, contact.Site, standing)
	}
}

// decided reports whether the user has spoken about a site by another way, such as the server's page.
func (g *Gate) decided(m *roster.Member, site sites.Site) bool {
	view, err := g.roster.View(m.Workspace)
	if err != nil || view.ByID(m.ID) == nil {
		return true
	}
	m = view.ByID(m.ID)
	rules := m.SiteRules(m.Entry.Reach)
	return site.In(rules.Given) || site.In(rules.Refused)
}

func contactApproval(m *roster.Member, contact sites.Contact) *inbox.Approval {
	const securePort = 443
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
		Warnings: []string{}, Offers: []inbox.Offer{},
	}
	if m.Entry.Reach.HasFolders() {
		a.UndoNote = "It could send what is in its folders there, and Assent cannot see or undo what it sends."
	}
	if contact.Via != "" {
		a.Warnings = []string{contact.Via + " looks like a public site, but leads to this address on your computer or local network."}
	}
	return a
}
