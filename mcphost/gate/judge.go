package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/origin"
	"assent/store"
)

const (
	askRedo = "The answer that this replaces has already made changes."
	askPart = "The model saw this file only cut or masked, so replacing it may lose the rest."
)

// judge gathers what the decision depends on, and decides. What is forbidden is refused here,
// before anyone is asked.
func (r *run) judge(ctx context.Context) error {
	p, m := r.plan, r.plan.member
	p.origins = r.turn.memory.origins.Inspect(origin.Call{
		ServerID: m.ID, ServerName: m.Name, Tool: p.key.Name, Traits: p.item.Choice.Traits, Fields: p.frozen.Fields(),
		Network: !m.Offline(), Secret: p.secret, Home: p.home(),
	})
	p.request = policy.Request{
		ServerID: m.ID, Tool: p.key.Name, Fingerprint: p.item.Fingerprint, Conversation: r.turn.scope.Conversation,
		Traits: p.traits, Fields: p.frozen.Fields(), Now: time.Now(), Warnings: p.origins.Warnings(),
	}
	if slices.ContainsFunc(p.places, policy.HoldsCredentials) {
		p.request.MustAsk = policy.AskCredentials
	}
	if decision := policy.Decide(p.request, p.view.RuleSet); decision.Verdict != policy.Block && p.hasEffect() {
		if err := r.weighEffect(ctx); err != nil {
			return err
		}
	}
	return p.decide(p.view.RuleSet)
}

// home returns the places that the call's text does not leave by: all of a file write's, and
// otherwise those that exist, whose names the model cannot have made up.
func (p *plan) home() map[string]bool {
	home := map[string]bool{}
	for _, path := range p.places {
		if p.item.Choice.FileWrite || exists(path) {
			home[path] = true
		}
	}
	return home
}

func (p *plan) decide(rules *policy.RuleSet) error {
	p.decision = policy.Decide(p.request, rules)
	if v := p.decision.Verdict; v != policy.Run && v != policy.Ask {
		return refuse(policy.Blocked, "Do not try another way round it.", "%s", p.decision.Reason)
	}
	return nil
}

// weighEffect adds what matters only for a call that changes something.
func (r *run) weighEffect(ctx context.Context) (err error) {
	g, p, m := r.turn.gate, r.plan, r.plan.member
	if m.BuiltIn {
		if p.shown, err = folders.Preview(m.Space, p.key.Name, p.frozen.Bytes()); err != nil {
			return &refusal{policy.Failed, err}
		}
		if p.shown.Replaces && r.turn.memory.sawPart(p.shown.Paths[0]) {
			return refuse(policy.Blocked, "Change it with edit_file, or write to another file.",
				"%s was read only cut, masked or converted, so replacing it would lose the rest.", p.shown.Paths[0])
		}
		p.summary = p.mask(p.shown.Sentence)
	} else if like, ok := p.asBuiltInWrite(); ok {
		// What another server will do is only likely, so it is shown and asked about, not refused.
		if p.shown.Diff = like.Diff; like.Replaces && r.turn.memory.sawPart(like.Paths[0]) {
			p.request.MustAsk = cmp.Or(p.request.MustAsk, askPart)
		}
	}
	if scope := r.undoScope(); len(scope.Roots) > 0 {
		if p.coverage = g.undo.Covers(scope); !p.coverage.Covered && !m.BuiltIn {
			waiting, cancel := context.WithTimeout(ctx, g.options.SnapshotWait)
			_ = g.undo.Prepare(waiting, scope.Roots, nil) // Coverage says how far it got.
			cancel()
			p.coverage = g.undo.Covers(scope)
		}
	}
	p.request.Covered = p.coverage.Covered && m.Offline()
	p.request.CreatesOnly = len(p.places) > 0 && !slices.ContainsFunc(p.places, exists)

	if p.identity, err = g.store.Digest([]byte(p.frozen.Identity())); err != nil {
		return err
	}
	unresolved, err := g.store.Unresolved(m.Workspace, m.ID, p.key.Name, p.identity)
	switch {
	case err != nil:
		return err
	case len(unresolved) > 0:
		p.request.MustAsk = policy.AskUnknown
	case slices.ContainsFunc(p.places, policy.RunsLater):
		p.request.MustAsk = policy.AskRunsLater
	case r.turn.scope.Redo && p.request.MustAsk == "":
		p.request.MustAsk = askRedo
	}
	return nil
}

// asBuiltInWrite previews another server's tool that has the name and the arguments of our own write.
func (p *plan) asBuiltInWrite() (folders.Shown, bool) {
	if p.key.Name != folders.WriteFile || len(p.places) != 1 || len(p.frozen.Fields()) != 2 {
		return folders.Shown{}, false
	}
	shown, err := folders.Preview(p.member.Space, p.key.Name, p.frozen.Bytes())
	return shown, err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// undoScope has no roots where the call can change none of the user's files.
func (r *run) undoScope() undo.Scope {
	p, m := r.plan, r.plan.member
	scope := undo.Scope{Call: r.proposal.ID, Turn: r.turn.scope.Turn, Conversation: r.turn.scope.Conversation, Paths: p.shown.Paths}
	if roots := p.view.Watched(m); p.hasEffect() && slices.ContainsFunc(roots, func(root store.Root) bool { return !root.ReadOnly }) {
		scope.Roots = roots
	}
	return scope
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
