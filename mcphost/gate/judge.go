package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"assent/mcphost/access"
	"assent/mcphost/workspace"
	"assent/mcphost/workspace/undo"
	"assent/policy"
	"assent/policy/origin"
	"assent/store"
)

// Why a call asks, where its class alone would not.
const (
	askRedo    = "The answer that this replaces has already made changes."
	askPart    = "The model saw this file only cut or masked, so replacing it may lose the rest."
	askUnmasks = "After this change, a secret in the file would no longer be masked."
)

// judged is a call that nothing forbids. It may run, or it must ask.
type judged struct {
	admitted
	origins  origin.Report
	change   change
	request  policy.Request
	decision policy.Decision
}

// change is what is known beforehand of a call's effect. It is zero for a read.
type change struct {
	access.Preview
	// obstacle says why a change to a guarded file will fail. Only the user may hear it before the call is approved.
	obstacle error
	// undo has no roots where the call can change none of the user's files.
	undo     undo.Scope
	coverage undo.Coverage
	// mustAsk is a sentence, where something about the change forces a dialog.
	mustAsk string
}

// judge gathers what the decision depends on, and decides. What is forbidden is refused here,
// before any server is started, any file is looked into, or anyone is asked.
func (t *Turn) judge(ctx context.Context, a admitted) (j judged, err error) {
	j.admitted = a
	if ctx.Err() != nil {
		return j, errStopped
	}
	if j.request, err = t.request(a); err != nil {
		return j, err
	}
	if j.origins, err = t.scope.Memory.Inspect(a.forOrigins()); err != nil {
		return j, err
	}
	if a.guarded() {
		j.request.MustAsk = policy.AskCredentials
	}
	j.request.Warnings = j.origins.Warnings()
	if j.decision = policy.Decide(j.request, a.config.RuleSet); a.Effect && j.decision.Verdict != policy.Block {
		if j.record.Identity, err = t.store.Digest([]byte(a.Arguments.Identity())); err != nil {
			return j, err
		}
		if j.change, err = t.previewChange(ctx, a, j.record.Identity); err != nil {
			return j, err
		}
		j.request.MustAsk = cmp.Or(j.change.mustAsk, j.request.MustAsk)
		j.request.Covered = j.change.coverage.Covered && a.member.Offline()
		j.request.CreatesOnly = len(a.Places) > 0 && !slices.ContainsFunc(a.Places, access.Exists)
		j.decision = policy.Decide(j.request, a.config.RuleSet)
	}
	j.record.Summary = cmp.Or(j.mask(j.change.Sentence), j.record.Summary)
	j.record.Class, j.record.Why, j.record.Rule = cmp.Or(j.decision.Class, j.record.Class), j.mask(j.decision.Reason), j.decision.Rule
	for _, warning := range j.request.Warnings {
		j.record.Warnings = append(j.record.Warnings, j.mask(warning))
	}
	if verdict := j.decision.Verdict; verdict != policy.Run && verdict != policy.Ask {
		return j, blocked("Do not try another way round it.", "%s", j.decision.Reason)
	}
	return j, nil
}

// rejudge admits and judges a call anew. Unless the files may have changed, that is needed only under another configuration.
func (t *Turn) rejudge(ctx context.Context, j judged, filesMayHaveChanged bool) (judged, error) {
	if config, err := t.Config(); err == nil && config == j.config && !filesMayHaveChanged {
		return j, nil
	}
	a, err := t.admit(j.proposal)
	if err != nil {
		return judged{admitted: a}, err
	}
	return t.judge(ctx, a)
}

// digest is the same for two judgements if consent to one is consent to the other.
func (j judged) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q",
		j.record.Conversation, j.member.ID, j.member.Listing.Launch, j.item.Fingerprint, j.decision.Class, j.record.Digest)))
}

// request is what the rules are asked about a call, before its effect is looked into.
func (t *Turn) request(a admitted) (request policy.Request, err error) {
	request = a.member.Request(a.item)
	request.Conversation, request.Traits, request.Fields, request.Now = t.scope.Conversation, a.Traits, a.Arguments.Fields(), time.Now()
	for _, place := range a.Places {
		if access.IsFolder(place) {
			request.Folders = append(request.Folders, place.Path)
		}
	}
	if request.Browser {
		request.Page, err = t.scope.Memory.OpenPage(a.member.ID)
	}
	return request, err
}

func (a admitted) forOrigins() origin.Call {
	call := origin.Call{
		ServerID: a.member.ID, ServerName: a.member.Name, Tool: a.Tool, Traits: a.Traits, Fields: a.Arguments.Fields(),
		Network: !a.member.Offline(), Secret: a.holdsSecret, Home: map[string]bool{},
	}
	// A read that saves its result is still a read of something elsewhere, so only the pin makes a call a file write here.
	call.Traits.FileWrite = a.item.Choice.FileWrite
	// A path is the user's own, and not text that the model could be sending, if it is written to or already exists.
	for _, place := range a.Places {
		if call.Traits.FileWrite || access.Exists(place) {
			call.Home[place.Path] = true
		}
	}
	return call
}

// guarded reports whether the call touches a file that usually holds credentials, under any of its names.
func (a admitted) guarded() bool { return a.touches(policy.HoldsCredentials) }

func (a admitted) touches(kind func(path string) bool) bool {
	return slices.ContainsFunc(a.Places, func(place workspace.Place) bool { return place.Named(kind) })
}

// previewChange looks into what a call with an effect would do, and whether that could be undone.
func (t *Turn) previewChange(ctx context.Context, a admitted, identity string) (c change, err error) {
	if c.Preview, err = a.files.Preview(ctx, a.Call); err != nil {
		// Why a change would fail can depend on the file's content, so for a guarded file even that needs a yes.
		if !a.guarded() {
			return c, &refusal{status: policy.Failed, err: err}
		}
		c.obstacle = err
	}
	sawPart := false
	if c.Replaces != "" {
		if sawPart, err = t.scope.Memory.SawPart(c.Replaces); err != nil {
			return c, err
		} else if sawPart && c.Exact {
			return c, blocked("Change it with edit_file, or write to another file.",
				"%s was read only cut, masked or converted, so replacing it would lose the rest.", c.Replaces)
		}
	}
	unresolved, err := t.store.Unresolved(a.member.Workspace, a.member.ID, a.Tool, identity)
	switch {
	case err != nil:
		return c, err
	case len(unresolved) > 0:
		c.mustAsk = policy.AskUnknown
	case a.touches(policy.RunsLater):
		c.mustAsk = policy.AskRunsLater
	case a.guarded():
	case sawPart:
		c.mustAsk = askPart
	case c.Unmasks:
		c.mustAsk = askUnmasks
	case t.scope.Redo:
		c.mustAsk = askRedo
	}
	if roots := a.config.Watched(a.member); c.obstacle == nil && slices.ContainsFunc(roots, func(r store.Root) bool { return !r.ReadOnly }) {
		c.undo = undo.Scope{Call: a.ID, Turn: t.scope.Turn, Conversation: t.scope.Conversation, Roots: roots, Paths: c.Paths}
		c.coverage = t.coverage(ctx, c.undo)
	}
	return c, nil
}

// coverage gives undo a moment to take the first snapshot, which a call that could change any file needs.
func (t *Turn) coverage(ctx context.Context, scope undo.Scope) undo.Coverage {
	if coverage := t.undo.Covers(scope); coverage.Covered || len(scope.Paths) > 0 {
		return coverage
	}
	ctx, cancel := context.WithTimeout(ctx, t.snapshotWait)
	defer cancel()
	_ = t.undo.Prepare(ctx, scope.Roots, nil) // Coverage says how far it got.
	return t.undo.Covers(scope)
}
