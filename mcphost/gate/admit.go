package gate

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/origin"
	"assent/policy/problem"
	"assent/policy/redact"
)

// plan is a judgement of one proposal under one view. Its fields fill in from the top.
type plan struct {
	view   *roster.View
	member *roster.Member
	key    catalog.Key
	item   *catalog.Usable

	// traits are the pin's, and once the arguments are frozen this very call's.
	traits policy.Traits
	frozen *args.Frozen
	// places are the path arguments that lie on this computer.
	places []string
	// redactor knows the call's private values too, and masked is its arguments with none of them.
	redactor *redact.Redactor
	masked   []byte
	secret   bool
	summary  string

	shown    folders.Shown
	coverage undo.Coverage
	origins  origin.Report
	identity string
	request  policy.Request
	decision policy.Decision
}

// hasEffect trusts no class that the user lowered.
func (p *plan) hasEffect() bool { return !p.traits.Class.IsRead() || !p.item.Suggested.IsRead() }

var errNoSuchItem = errors.New("Check the name")

// admit makes a new plan: it finds the pin, freezes the arguments and checks their scope.
func (r *run) admit() error {
	r.plan = &plan{key: catalog.Key{Kind: cmp.Or(r.proposal.Kind, catalog.KindTool), Name: cmp.Or(r.proposal.Name, r.proposal.Alias)}}
	p := r.plan
	view, off, err := r.turn.current()
	if err != nil {
		return err
	}
	p.view = view
	if p.redactor, err = r.turn.memory.redactor(r.turn, view); err != nil {
		return err
	}
	if err := p.lookUp(r.proposal, off); err != nil {
		return err
	}
	return r.freeze()
}

func (p *plan) lookUp(proposal Proposal, off []string) (err error) {
	if proposal.Server != "" {
		if p.member, err = p.view.Named(proposal.Server); err != nil {
			return &refusal{policy.Invalid, err}
		}
	} else if ref, ok := p.view.Resolve(proposal.Alias); ok {
		p.member, p.key = ref.Member, ref.Key
	} else {
		return refuse(policy.Invalid, "Use one of the tools on offer.", "There is no tool named %.100q.", proposal.Alias)
	}
	m, name := p.member, p.key.Name
	switch {
	case m.Off:
		return refuse(policy.Blocked, "It can be switched on under Servers.", "The server %s is switched off.", m.Name)
	case !m.Reviewed:
		return refuse(policy.Blocked, "It must be reviewed first.", "The server %s is new or has changed.", m.Name)
	case m.Withheld(p.key):
		return refuse(policy.Blocked, "It is withheld until "+m.Name+" is reviewed again.", "%s is new, changed or gone since its server was reviewed.", name)
	}
	switch p.item = m.Listing.Find(p.key); {
	case p.item == nil:
		return &refusal{policy.Invalid, problem.New("", "The server %s has no reviewed %s named %.100q. %w.", m.Name, p.key.Kind, name, errNoSuchItem)}
	case p.item.Choice.Off:
		return refuse(policy.Blocked, "It can be switched on in its server's review.", "%s is switched off.", name)
	case switchedOff(off, m.ID, name):
		return refuse(policy.Blocked, "Use another tool.", "%s is switched off in this conversation.", name)
	}
	return nil
}

func (r *run) freeze() (err error) {
	p := r.plan
	p.traits = p.item.Choice.Traits
	roles := p.traits.Roles
	if r.key == "" && p.hasKey() {
		r.key = uuid.NewString()
	}
	host := args.Host{Roles: roles, IdempotencyKey: r.key}
	if p.member.Local() {
		host.Path = p.scope
	}
	frozen, err := p.item.Input().Freeze(r.proposal.Arguments, host)
	if _, refused := errors.AsType[*refusal](err); refused {
		return err
	} else if err != nil {
		return &refusal{policy.Invalid, err}
	}
	if own := p.traits.ForCall(frozen.Fields()); own.Class != p.traits.Class {
		// A read that saves is a write, so its places must be writable.
		p.traits = own
		places := p.places
		p.places = nil
		for _, path := range places {
			if _, err := p.scope(path); err != nil {
				return err
			}
		}
	}
	if private := frozen.Values(policy.RolePrivate); len(private) > 0 {
		p.redactor = p.redactor.With(redact.Private, private...)
	}
	var found []redact.Secret
	p.masked, found = p.redactor.RedactJSON(frozen.Masked(func(v string) string { return p.redactor.Secret(redact.Private, v).Mask() }))
	p.frozen, p.secret = frozen, len(found) > 0
	p.summary = p.mask(p.sentence())
	if redact.HasMask(frozen.Bytes()) {
		return refuse(policy.Blocked, "Leave the masked part out or untouched, or ask the user to reveal it.",
			"The arguments hold a mask, which only stands for a secret. Sending it could destroy the real value.")
	}
	return nil
}

// private returns the values of the call's private arguments.
func (p *plan) private() (secrets []redact.Secret) {
	if p.frozen != nil {
		for _, value := range p.frozen.Values(policy.RolePrivate) {
			secrets = append(secrets, p.redactor.Secret(redact.Private, value))
		}
	}
	return secrets
}

// hasKey reports whether the host makes an idempotency key for the tool.
func (p *plan) hasKey() bool {
	for _, role := range p.item.Choice.Roles {
		if role == policy.RoleIdempotencyKey {
			return true
		}
	}
	return false
}

// scope resolves a path argument, and refuses one that the server was not given.
func (p *plan) scope(path string) (string, error) {
	m := p.member
	if !m.BuiltIn && len(m.Space.Roots()) == 0 && !onThisComputer(path) {
		return path, nil
	}
	resolve := m.Space.Resolve
	if m.BuiltIn && slices.ContainsFunc(folders.Tools(), func(t folders.Tool) bool { return t.Name == p.key.Name && t.OnLinks }) {
		resolve = m.Space.ResolveEntry
	}
	place, err := resolve(path)
	if err == nil && p.hasEffect() {
		err = place.Writable()
	}
	if err != nil && len(m.Space.Roots()) == 0 && !m.BuiltIn {
		err = problem.New("The user can give it one under Servers.", "%s has no folder, so it cannot use %.200q.", m.Name, path)
	}
	if err != nil {
		return "", &refusal{policy.Blocked, err}
	}
	p.places = append(p.places, place.Path)
	return place.Path, nil
}

// onThisComputer tells, for a server with no folder, a local path from a path within some
// service, such as /Photos or src/main.go.
func onThisComputer(path string) bool {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		return strings.HasPrefix(path, "~") || strings.HasPrefix(path, "file:") || strings.HasPrefix(path, "..")
	}
	top := path
	for !isTop(filepath.Dir(top)) {
		top = filepath.Dir(top)
	}
	_, err := os.Lstat(top)
	return err == nil && !isTop(top)
}

func isTop(path string) bool { return filepath.Dir(path) == path }

func (p *plan) mask(text string) string {
	if p.redactor == nil {
		return text
	}
	masked, _ := p.redactor.Redact(text)
	return masked
}
