package gate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"assent/mcphost/catalog"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// ask shows the plan and waits. It ends without error on the user's yes, or where a rule made
// meanwhile settles the matter.
func (r *run) ask(ctx context.Context) error {
	g, p := r.turn.gate, r.plan
	request := p.request
	request.Folders = p.folders()
	offers := policy.Offers(request)
	question := r.question(r.proposal.ID, AskApproval)
	question.Approval = p.approval(offers)

	r.report(r.card(policy.Asking))
	began := time.Now()
	answer, err := g.wait(ctx, &waiter{
		question: question, posted: r.post,
		take: func(answer *Answer) error { return r.take(answer, question.Approval, offers) },
		moot: func() bool {
			view, _, err := r.turn.current()
			return err == nil && policy.Decide(request, view.RuleSet).Verdict != policy.Ask
		},
	})
	r.waited = time.Since(began)
	if answer.Verdict == moot {
		return r.refresh(ctx, true)
	}
	r.asked = true
	switch {
	case err != nil:
		return err
	case answer.Verdict != Approve && answer.Unanswered != "":
		r.unanswered = true
		return refuse(policy.Denied, "", "%s", answer.Unanswered)
	case answer.Verdict != Approve && answer.Note != "":
		return refuse(policy.Denied, "", "The user said no, with this note: %s", answer.Note)
	case answer.Verdict != Approve:
		return refuse(policy.Denied, "", "The user said no.")
	}
	r.approved = p
	r.report(r.card(policy.Running))
	return nil
}

func (p *plan) folders() []string {
	return slices.DeleteFunc(slices.Clone(p.places), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

// take turns a grant into a yes with its rule, and makes the rule that an answer names.
func (r *run) take(answer *Answer, shown *Approval, offers []policy.Offer) error {
	p := r.plan
	if answer.Verdict == Grant {
		class := p.decision.Class
		if class != policy.SensitiveRead && class != policy.ReversibleWrite && !p.item.Choice.VisitOnly {
			*answer = Answer{Verdict: Deny, Unanswered: "A call of this class cannot be granted, only approved."}
			return nil
		}
		answer.Verdict = Approve
		if i := slices.IndexFunc(shown.Offers, func(o Offer) bool { return o.Grant }); i >= 0 {
			answer.Offer = shown.Offers[i].ID
		}
	}
	if answer.Offer == "" {
		return nil
	}
	i := slices.IndexFunc(shown.Offers, func(o Offer) bool { return o.ID == answer.Offer })
	if i < 0 || offers[i].Rule.Block == (answer.Verdict == Approve) {
		return problem.New("Choose one that the dialog offers.", "That rule does not go with this answer.")
	}
	return r.turn.gate.AddRule(p.member.Server, r.turn.scope.Conversation, offers[i])
}

// AddRule makes an offered rule, and records it.
func (g *Gate) AddRule(server store.Server, conversation string, offer policy.Offer) error {
	offer.Rule.Workspace = server.Workspace
	_, err := g.store.AddRule(offer.Rule, store.Record{
		Kind: store.KindRule, Workspace: server.Workspace, Conversation: conversation, ServerID: server.ID,
		Server: server.Name, Tool: offer.Rule.Tool, Summary: g.roster.Mask(server.Workspace, "You made a rule: "+offer.Label+"."),
	})
	return err
}

func (p *plan) approval(offers []policy.Offer) *Approval {
	a := &Approval{
		Sentence: cmp.Or(p.shown.Sentence, p.sentence()), Class: p.decision.Class,
		Arguments: string(p.frozen.Bytes()), Diff: p.shown.Diff, Warnings: append([]string{}, p.request.Warnings...),
		Undoable: p.request.Covered && p.traits.FileWrite, UndoNote: p.undoNote(),
	}
	if p.request.MustAsk == policy.AskUnknown {
		a.Warnings = append(a.Warnings, policy.AskUnknown)
	} else {
		a.Why = p.request.MustAsk
	}
	for _, f := range p.frozen.Fields() {
		a.Fields = append(a.Fields, Field{Name: f.Label, Value: f.Value, Role: f.Role})
		if f.Role == policy.RolePath {
			a.Targets = append(a.Targets, Target{Value: f.Value, Role: f.Role})
		}
	}
	for _, mark := range p.origins.Marks {
		a.Targets = append(a.Targets, Target{
			Value: cmp.Or(mark.Value, mark.Field), Role: mark.Role, Origin: mark.Sentence(), Trusted: mark.Trusted(), Call: mark.CallID,
		})
	}
	// A grant to read covers the tool. A grant to act is as narrow as it can be.
	grant := -1
	for i, o := range offers {
		a.Offers = append(a.Offers, Offer{ID: strconv.Itoa(i + 1), Label: o.Label, Block: o.Rule.Block})
		if o.Rule.Conversation != "" && !o.Rule.Block && (grant < 0 || p.decision.Class.IsRead()) {
			grant = i
		}
	}
	if grant >= 0 {
		a.Offers[grant].Grant = true
	}
	return a
}

func (p *plan) undoNote() string {
	switch {
	case !p.hasEffect():
		return ""
	case p.request.Covered && p.traits.FileWrite:
		return "You can undo this."
	case p.coverage.Covered:
		return "You can undo changes to files in your folders, but nothing else that the server does."
	}
	return strings.TrimSpace("Assent cannot undo this. " + p.coverage.Why)
}

const (
	// A sentence names a few targets, each cut short. The dialog lists them all, whole.
	sentenceTargets = 3
	sentenceRunes   = 60
)

// sentence says what a call does, in words that only the class and the roles choose.
func (p *plan) sentence() string {
	m, traits := p.member, p.traits
	files := p.named(policy.RolePath, filepath.Base)
	sites, parties := p.named(policy.RoleSite, policy.SiteOf), p.named(policy.RoleRecipient, strings.TrimSpace)
	var action string
	switch class := traits.Class; {
	case p.key.Kind == catalog.KindPrompt:
		return fmt.Sprintf("Fetch the prompt %s from %s.", p.name(), m.Name)
	case p.key.Kind != catalog.KindTool:
		return fmt.Sprintf("Read %s from %s.", quote(p.frozen.Fields()[0].Value), m.Name)
	case m.BuiltIn:
		verb := map[string]string{folders.ReadFile: "Read", folders.ListFolder: "List", folders.SearchFiles: "Search"}[p.key.Name]
		return fmt.Sprintf("%s %s.", cmp.Or(verb, "Change"), cmp.Or(files, "your folders"))
	case class == policy.ReadOnly:
		action = cmp.Or(prefixed("Look at ", files), "Look something up")
	case class == policy.SensitiveRead:
		action = "Read " + cmp.Or(files, "private information")
	case class == policy.Administrative:
		action = "Run a program, or change settings or access"
	case traits.VisitOnly:
		action = "Visit " + cmp.Or(sites, "a site")
	case class == policy.ExternalCommunication:
		action = "Send something " + cmp.Or(prefixed("to ", parties), prefixed("to ", sites), "outside this computer")
	case files != "":
		action = p.fileVerb() + files
	case class == policy.IrreversibleWrite:
		action = "Change or delete something for good"
	default:
		action = "Make a change"
	}
	return fmt.Sprintf("%s, using %s from %s.", action, p.name(), m.Name)
}

// fileVerb is as exact as the disk allows. Only a plain file write is known to do no more than create what is absent.
func (p *plan) fileVerb() string {
	switch absent := slices.DeleteFunc(slices.Clone(p.places), exists); {
	case len(p.places) > 0 && len(absent) == 0:
		return "Change or remove "
	case len(p.places) > 0 && len(absent) == len(p.places) && p.traits.FileWrite:
		return "Create "
	}
	return "Create, change or remove "
}

// name is the item's name for a sentence. One that could pass for the sentence's own words is quoted.
func (p *plan) name() string {
	name := p.key.Name
	if len(name) <= sentenceRunes && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
	}) {
		return name
	}
	return quote(name)
}

func (p *plan) named(role policy.Role, shorten func(string) string) string {
	values := p.frozen.Values(role)
	var names []string
	for _, value := range values[:min(len(values), sentenceTargets)] {
		// Masking comes first, since a secret that is cut short is no longer recognised.
		names = append(names, quote(p.mask(cmp.Or(shorten(value), value))))
	}
	if more := len(values) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, " and ")
}

// quote keeps text on one line, and from closing its quotation marks.
func quote(text string) string {
	text = strings.Join(strings.Fields(strings.NewReplacer("“", "'", "”", "'").Replace(text)), " ")
	if cut := fmt.Sprintf("%.*s", sentenceRunes, text); cut != text {
		text = cut + "…"
	}
	return "“" + text + "”"
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
