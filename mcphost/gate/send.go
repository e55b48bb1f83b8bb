package gate

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"assent/mcphost/access"
	"assent/mcphost/catalog"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/receipt"
)

// sendings bounds how often one request is sent, where sending it again is safe.
const sendings = 3

// sent is a call that has been sent, or could not be, with what came of that.
type sent struct {
	consented
	exchange
	checked roster.CheckedConn
	took    time.Duration
	watched
}

// exchange is what came of all the sendings of a request.
type exchange struct {
	raw      []byte
	err      error
	answered bool
	// lost says that some sending may have reached the server, and got no answer.
	lost      bool
	aftermath access.Completion
	// left says that the call runs on as a task, for another process to resume. taskCancelled says that its server agreed to stop it.
	left, taskCancelled bool
}

// send sends the request, and notes what it did to the user's files.
func (t *Turn) send(ctx context.Context, i intended) sent {
	t.report(i.waiting(false))
	if i.request.Browser && i.mayLeavePage() {
		i.checked.SetBrowserSite("")
	}
	i.redactor = i.redactor.WithParts(i.change.Secrets)
	t.giveSites(i.consented)
	t.calledUnattended.Store(i.member.ID, t.scope.Unattended)
	i.keptFrom = &unreachedSites{}
	began, files := time.Now(), &watch{recording: i.recording}
	s := sent{consented: i.consented, checked: i.checked, exchange: t.deliver(ctx, i.consented, i.checked, files)}
	// Stopping can lose the server's answer. For an exact change, Assent still knows whether the change was made.
	if s.change.Exact && s.lost {
		if s.lost = false; s.aftermath.Applied {
			s.raw, s.err, s.answered = []byte(`{"content":[{"type":"text","text":"The change was made."}]}`), nil, true
		}
	}
	s.took = time.Since(began)
	s.watched = files.end(s.lost)
	return s
}

// deliver sends again only where that cannot repeat an effect.
func (t *Turn) deliver(ctx context.Context, c consented, checked roster.CheckedConn, files *watch) (x exchange) {
	output := &liveOutput{mask: c.mask, show: func(text string) {
		card := c.waiting(false)
		card.Output = text
		t.report(card)
	}}
	defer output.end()
	meta, done := c.files.Prepare(c.Call, access.Agreed{
		Base: c.change.Base, Skip: slices.Concat(c.skip, c.change.forbidden), Include: c.include,
	}, output.add)
	defer func() { x.aftermath = done() }()
	became := task{onBegin: files.becameTask}
	for attempt := 1; ; attempt++ {
		var delivery server.Delivery
		checked.Hide(c.Arguments.Values(policy.RolePrivate))
		x.err = checked.Use(func(conn *server.Conn, epoch uint64) (err error) {
			x.raw, delivery, err = sendOnce(ctx, c, conn, t.serverRequest(c, meta, &became, epoch))
			return err
		})
		x.answered, x.lost = delivery == server.Answered, x.lost || delivery == server.MayHaveCommitted
		if became.id != "" {
			return t.awaitTask(ctx, c, &checked, &became, x)
		}
		safe := delivery == server.NeverSent || (delivery == server.MayHaveCommitted && c.repeatable())
		if !safe || attempt == sendings || ctx.Err() != nil || isPermanent(x.err) {
			return x
		}
		var err error
		if _, checked, err = t.recheck(ctx, c, 0, false); err != nil {
			if !x.lost {
				x.err = err
			}
			return x
		}
	}
}

// repeatable reports whether this call can safely be sent again. It checks the call and not only its tool, since
// the idempotency key may be missing and an argument may raise the class.
func (a admitted) repeatable() bool {
	marked := a.item.Choice.Repeatable && a.Traits.Class == a.item.Choice.Class
	return !a.Effect || marked || len(a.Arguments.Values(policy.RoleIdempotencyKey)) > 0
}

// isPermanent reports a failure that another try would not mend.
func isPermanent(err error) bool {
	return errors.Is(err, server.ErrTimeout) || errors.Is(err, server.ErrSignIn) ||
		errors.Is(err, server.ErrTaskOver) || errors.Is(err, errServerGone)
}

func (t *Turn) serverRequest(c consented, meta map[string]any, became *task, epoch uint64) server.Request {
	questions := serverQuestions{t, c.admitted}
	return server.Request{
		Name: c.Tool, Arguments: c.Arguments.Bytes(), Tool: []byte(c.item.Raw), Epoch: epoch, Idle: c.manner.Patience, Total: c.manner.Patience,
		Meta: func() (map[string]any, error) { return t.withReceipt(c, meta) }, Elicit: questions.elicit, Sample: questions.sample,
		AskSite:    func(ctx context.Context, contact sites.Contact) { t.askDuringCall(ctx, c, contact) },
		Blocked:    c.config.ownBlockedHosts,
		OnKeptFrom: func(site sites.Site) { c.keptFrom.add(site) },
		OnTask:     t.noteTask(c, became),
		OnProgress: func(report server.Progress) {
			card := c.waiting(false)
			card.Progress = &result.Progress{Done: report.Progress, Total: report.Total, Message: limits.Clip(c.mask(report.Message), excerptBytes)}
			t.report(card)
		},
	}
}

func sendOnce(ctx context.Context, c consented, conn *server.Conn, request server.Request) ([]byte, server.Delivery, error) {
	switch c.item.Kind {
	case catalog.KindTool:
		return conn.CallTool(ctx, request)
	case catalog.KindPrompt:
		return conn.GetPrompt(ctx, request)
	}
	request.Name = c.Arguments.Fields()[0].Value
	return conn.ReadResource(ctx, request)
}

// withReceipt gives each sending a fresh receipt, where one is due.
func (t *Turn) withReceipt(c consented, meta map[string]any) (map[string]any, error) {
	if meta = maps.Clone(meta); !c.files.WantsReceipt(c.decision.Class) {
		return meta, nil
	}
	key, err := t.roster.ReceiptKey(c.member)
	if err != nil {
		return nil, err
	}
	meta[receipt.MetaKey], err = receipt.Sign(key,
		receipt.Call{RequestID: c.ID, Server: c.member.Name, Tool: c.Tool, Arguments: c.Arguments.Bytes()}, time.Now())
	return meta, err
}

// Resource is something that a server can be asked to read.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	MIME        string `json:"mimeType,omitempty"`
}

// Resources lists what a server offers to read, for the user to pick from. No model sees the list.
func (g *Gate) Resources(ctx context.Context, m *roster.Member) (resources []Resource, err error) {
	if u := m.Listing.Find(catalog.Key{Kind: catalog.KindResources, Name: catalog.ResourcesName}); u == nil || u.Choice.Off {
		return nil, problem.New("Review it to see what it offers.", "%s has no resources that you have switched on.", m.Name)
	}
	checked, err := g.roster.Open(ctx, m, 0)
	if err != nil {
		return nil, err
	}
	err = checked.Use(func(conn *server.Conn, _ uint64) error {
		list, err := conn.Resources(ctx)
		for _, raw := range list {
			if r := new(Resource); json.Unmarshal(raw, r) == nil && r.URI != "" {
				resources = append(resources, *r)
			}
		}
		return err
	})
	return resources, err
}
