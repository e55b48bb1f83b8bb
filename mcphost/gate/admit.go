package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/google/uuid"

	"assent/mcphost/access"
	"assent/mcphost/catalog"
	"assent/mcphost/inbox"
	"assent/mcphost/roster"
	"assent/mcphost/wording"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// pinned is a proposal whose item was found in a pin, and may be used.
type pinned struct {
	account
	config *Config
	member *roster.Member
	item   *catalog.Usable
	files  access.Files
	manner access.Behaviour
	// asker ends the call's sentence, where neither the model nor the user proposed it.
	asker string
}

// admitted is a call whose arguments are valid, frozen and within its server's folders.
type admitted struct {
	pinned
	access.Call
	// holdsSecret says that the arguments hold a secret, apart from their private values.
	holdsSecret bool
}

var errNoSuchItem = errors.New("Check the name")

// admit finds the pin, then parses, canonicalises, validates, freezes and scopes the arguments. It starts no server.
func (t *Turn) admit(p Proposal) (admitted, error) {
	found, err := t.findPin(p)
	if err != nil {
		return admitted{pinned: found}, err
	}
	return t.freeze(found)
}

// admitListed is admit, except that a tool which is named by hand and is not in the pin is looked for
// on its server: it may be new, and so withheld, and not misspelt.
func (t *Turn) admitListed(ctx context.Context, p Proposal) (admitted, error) {
	a, err := t.admit(p)
	if !errors.Is(err, errNoSuchItem) || cmp.Or(p.Kind, catalog.KindTool) != catalog.KindTool {
		return a, err
	}
	if _, err := t.roster.Open(ctx, a.member, t.firstCall(a.member.ID)); err != nil {
		return a, err
	}
	return t.admit(p)
}

func (t *Turn) findPin(p Proposal) (found pinned, err error) {
	key := catalog.Key{Kind: cmp.Or(p.Kind, catalog.KindTool), Name: cmp.Or(p.Name, p.Alias)}
	found.account = t.openAccount(p)
	if t.view != nil {
		found.asker = byView
	}
	// A name that no pin has is the model's own text, so it is masked and cut.
	defer func() {
		if found.record.Tool = limits.Clip(key.Name, nameBytes); found.item == nil {
			found.record.Tool = limits.Clip(found.mask(key.Name), nameBytes)
		}
		found.record.Summary = wording.Unchecked(found.record.Server, found.record.Tool) + found.asker
	}()
	if found.config, err = t.SyncConfig(); err != nil {
		return found, err
	}
	redactor, err := found.config.Redactor()
	if err != nil {
		return found, err
	}
	if found.redactor, err = t.scope.Memory.Redactor(redactor); err != nil {
		return found, err
	}
	if p.Server != "" {
		if found.member, err = found.config.Named(p.Server); err != nil {
			return found, invalid(err)
		}
	} else if ref, ok := found.config.Resolve(p.Alias); ok && (ref.Member.Host == nil || t.scope.App == "") {
		found.member, key = ref.Member, ref.Key
	} else {
		return found, invalid(problem.New("Use one of the tools on offer.", "There is no tool named %.100q.", p.Alias))
	}
	found.record.ServerID, found.record.Server = found.member.ID, found.member.Name
	if found.member.Applies(key) && (p.Server == "" || t.scope.Conversation == "") {
		return found, invalid(problem.New("Assent asks the user about the changes when the turn ends.", "%s cannot be called.", key.Name))
	}
	if found.item, err = found.config.usable(found.member, key); found.item != nil {
		found.record.Class = found.item.Choice.Class
	}
	if err == nil {
		err = t.checkCaller(found.member, found.item)
	}
	if err != nil {
		return found, err
	}
	if found.files, err = access.For(t.roster, found.config.Setup, found.member, key.Name, t.scope.Caller, t.scope.Memory); err == nil {
		found.manner = found.files.Behaviour()
	}
	return found, err
}

func (t *Turn) openAccount(p Proposal) account {
	record := store.Record{
		ID: p.ID, Kind: store.KindCall, Workspace: t.scope.Workspace, Conversation: t.scope.Conversation, Turn: t.scope.Turn, Server: p.Server,
	}
	if p.Resumes != nil {
		record.Settles = p.Resumes.ID
	}
	return account{proposal: p, record: record, sealed: p.Arguments}
}

// usable returns a pinned item, and an error unless it may be used.
func (c *Config) usable(m *roster.Member, key catalog.Key) (*catalog.Usable, error) {
	switch {
	case m.Off:
		return nil, blocked("It can be switched on under Servers.", "The server %s is switched off.", m.Name)
	case !m.Reviewed:
		return nil, blocked("It must be reviewed first.", "The server %s is new or has changed.", m.Name)
	case m.Withheld(key):
		return nil, blocked("It is withheld until "+m.Name+" is reviewed again.",
			"%s is new, changed or gone since its server was reviewed.", key.Name)
	}
	switch item := m.Listing.Find(key); {
	case item == nil:
		return nil, invalid(problem.New("", "The server %s has no reviewed %s named %.100q. %w.", m.Name, key.Kind, key.Name, errNoSuchItem))
	case item.Choice.Off:
		return item, blocked("It can be switched on in its server's review.", "%s is switched off.", key.Name)
	case c.SwitchedOff(m.ID, key.Name) && !m.Applies(key):
		return item, blocked("Use another tool.", "%s is switched off in this conversation.", key.Name)
	default:
		return item, nil
	}
}

func (t *Turn) freeze(p pinned) (admitted, error) {
	pin := p.item.Choice.Traits
	for _, role := range pin.Roles {
		if role == policy.RoleIdempotencyKey && p.proposal.IdempotencyKey == "" {
			p.proposal.IdempotencyKey = uuid.NewString()
		}
	}
	var places []workspace.Place
	frozen, err := p.item.Input().Freeze(p.proposal.Arguments, args.Host{
		Roles: pin.Roles, IdempotencyKey: p.proposal.IdempotencyKey,
		Path: func(path string) (string, error) {
			place, onDisk, err := p.files.Resolve(path)
			if err != nil {
				return "", &refusal{status: policy.Blocked, err: err}
			} else if !onDisk {
				return path, nil
			}
			places = append(places, place)
			return place.Path, nil
		},
	})
	if _, refused := errors.AsType[*refusal](err); refused {
		return admitted{pinned: p}, err
	} else if err != nil {
		// Arguments that did not freeze may hold private values that nothing has told apart, so the record gets none.
		return admitted{pinned: p}, invalid(err)
	}
	traits := pin.ForCall(frozen.Fields())
	if p.manner.Traits != nil {
		traits = *p.manner.Traits
	}
	a := admitted{pinned: p, Call: access.Call{
		ID: p.proposal.ID, Tool: p.item.Name, Traits: traits, Arguments: frozen, Places: places,
		// This is the one place that decides whether a call has an effect. It trusts no class that the user lowered.
		Effect:       !traits.Class.IsRead() || !p.item.Suggested.IsRead(),
		Unreadable:   p.config.RuleSet.Unreadable(t.scope.Conversation, time.Now()),
		Unchangeable: p.config.RuleSet.Unchangeable(t.scope.Conversation, time.Now()),
		Skills:       p.config.UsableSkills,
	}}
	if a.Review, err = p.files.Review(); err != nil {
		return a, err
	}
	if a, err = t.describe(a); err != nil {
		return a, err
	}
	return a, a.checkScope()
}

// describe puts a frozen call into its account, with its private values and secrets masked.
func (t *Turn) describe(a admitted) (_ admitted, err error) {
	if private := a.Arguments.Values(policy.RolePrivate); len(private) > 0 {
		a.redactor = a.redactor.With(redact.Private, private...)
		for _, value := range private {
			a.private = append(a.private, a.redactor.Secret(redact.Private, value))
		}
	}
	masked, secrets := a.redactor.RedactJSON(a.Arguments.Masked(func(v string) string { return a.redactor.Secret(redact.Private, v).Mask() }))
	a.Redactor, a.holdsSecret = a.redactor, len(secrets) > 0
	a.record.Effect, a.record.Arguments, a.record.Summary = a.Effect, limits.Clip(string(masked), argumentBytes), a.mask(a.sentence())
	bound := a.Arguments.Bytes()
	if a.Review != nil {
		a.sealed, bound = inbox.ChangeList(a.Review.Changes), []byte(a.Review.Digest)
		a.record.Arguments = limits.Clip(a.mask(string(a.sealed)), argumentBytes)
	}
	a.record.Digest, err = t.store.Digest(bound)
	return a, err
}

func (a admitted) sentence() string {
	call := wording.Call{Server: a.member.Name, Key: a.item.Key, Traits: a.Traits, Arguments: a.Arguments, Mask: a.mask}
	for _, place := range a.Places {
		if a.exists(place) {
			call.Present++
		} else {
			call.Absent++
		}
	}
	return a.files.Sentence(call) + a.asker
}

// exists reports whether anything, even a broken link, may stand at a place.
func (a admitted) exists(place workspace.Place) bool {
	_, err := a.files.Lstat(place)
	return !errors.Is(err, fs.ErrNotExist)
}

func (a admitted) checkScope() error {
	if err := a.checkOwnBlocks(); err != nil {
		return err
	}
	for _, place := range a.files.Changes(a.Call) {
		if err := place.Writable(); err != nil && a.Effect {
			return &refusal{status: policy.Blocked, err: err}
		}
	}
	if redact.HasMask(a.Arguments.Bytes()) {
		return blocked("Leave the masked part out or untouched, or ask the user to reveal it.",
			"The arguments hold a mask, which only stands for a secret. Sending it could destroy the real value.")
	}
	return nil
}
