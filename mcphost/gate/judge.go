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
	askRedo     = "The answer that this replaces has already made changes."
	askPart     = "The model saw this file only cut or masked, so replacing it may lose the rest."
	askUnmasks  = "After this change, a secret in the file would no longer be masked."
	askSecrets  = "A file that this names holds a password or a key, which the server could give away."
	askUnguards = "A folder that this names holds passwords or keys. In another place, they could be read without asking."
)

// recordedWarnings bounds the warnings that History keeps of one call. A change set can have one for each file.
const recordedWarnings = 20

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
	// shown are the changes of a change set, and forbidden the paths of those that a rule blocks.
	shown     []undo.Change
	forbidden []string
}

// judge gathers what the decision depends on, and decides. What is forbidden is refused here,
// before any server is started, any file is looked into, or anyone is asked.
func (t *Turn) judge(ctx context.Context, a admitted) (j judged, err error) {
	j.admitted = a
	if ctx.Err() != nil {
		return j, errStopped
	}
	j.request = t.request(a)
	if j.origins, err = t.scope.Memory.Inspect(a.forOrigins(t.scope.App != "")); err != nil {
		return j, err
	}
	j.request.Warnings = j.origins.Warnings()
	switch {
	case a.Review != nil:
		j = t.judgeReview(j)
	case a.manner.Staged:
		j = judgeStaged(ctx, j)
	default:
		if j, err = t.judgeReal(ctx, j); err != nil {
			return j, err
		}
	}
	j.record.Summary = cmp.Or(j.mask(j.change.Sentence), j.record.Summary)
	j.record.Class, j.record.Why, j.record.Rule = cmp.Or(j.decision.Class, j.record.Class), j.mask(j.decision.Reason), j.decision.Rule
	for _, warning := range j.request.Warnings[:min(len(j.request.Warnings), recordedWarnings)] {
		j.record.Warnings = append(j.record.Warnings, j.mask(warning))
	}
	if verdict := j.decision.Verdict; verdict != policy.Run && verdict != policy.Ask {
		return j, blocked("Do not try another way round it.", "%s", j.decision.Reason)
	}
	return j, nil
}

// judgeStaged decides about a call that changes nothing real. It asks only where its result would tell of a secret.
func judgeStaged(ctx context.Context, j judged) judged {
	j.request.Staged, j.request.Covered = true, true
	if j.decision = policy.Decide(j.request, j.config.RuleSet); !j.manner.Reads || j.decision.Verdict == policy.Block {
		return j
	}
	preview, obstacle := j.files.Preview(ctx, j.Call)
	switch {
	case j.guarded():
		j.request.MustAsk = policy.AskCredentials
	case preview.Unmasks:
		j.request.MustAsk = askUnmasks
	default:
		return j
	}
	j.change, j.decision = change{Preview: preview, obstacle: obstacle}, policy.Decide(j.request, j.config.RuleSet)
	return j
}

// judgeReal decides about a call that takes effect at once.
func (t *Turn) judgeReal(ctx context.Context, j judged) (_ judged, err error) {
	if j.guarded() {
		j.request.MustAsk = policy.AskCredentials
	}
	if j.decision = policy.Decide(j.request, j.config.RuleSet); !j.Effect || j.decision.Verdict == policy.Block {
		return j, nil
	}
	if j.record.Identity, err = t.store.Digest([]byte(j.Arguments.Identity())); err != nil {
		return j, err
	}
	if j.change, err = t.previewChange(ctx, j.admitted, j.record.Identity); err != nil {
		return j, err
	}
	j.request.MustAsk = cmp.Or(j.change.mustAsk, j.request.MustAsk, j.manner.MustAsk)
	j.request.Covered = j.change.coverage.Covered && !j.manner.Network
	j.request.CreatesOnly = len(j.Places) > 0 && !slices.ContainsFunc(j.Places, j.exists)
	j.decision = policy.Decide(j.request, j.config.RuleSet)
	return j, nil
}

// rejudge admits and judges a call anew. Unless the files may have changed, that is needed only under another configuration.
func (t *Turn) rejudge(ctx context.Context, j judged, filesMayHaveChanged bool) (judged, error) {
	if config, err := t.SyncConfig(); err == nil && config == j.config && !filesMayHaveChanged {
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
	var page string
	if j.Traits.InPage {
		page = j.request.Page
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q",
		j.record.Conversation, j.member.ID, j.member.Listing.Launch, j.item.Fingerprint, j.decision.Class, j.record.Digest, page)))
}

// request is what the rules are asked about a call, before its effect is looked into.
func (t *Turn) request(a admitted) policy.Request {
	request := a.member.Request(a.item)
	request.Effect, request.Schedule = a.Effect, a.config.Schedule
	request.Conversation, request.Traits, request.Fields, request.Now = t.scope.Conversation, a.Traits, a.Arguments.Fields(), time.Now()
	for _, place := range a.Places {
		if info, err := a.files.Lstat(place); err == nil && info.IsDir() {
			request.Folders = append(request.Folders, place.Path)
		}
	}
	if request.Browser {
		request.Page = t.roster.BrowserSite(a.member)
	}
	return request
}

func (a admitted) forOrigins(untyped bool) origin.Call {
	call := origin.Call{
		ServerID: a.member.ID, ServerName: a.member.Name, Tool: a.Tool, Traits: a.Traits, Fields: a.Arguments.Fields(),
		Network: a.manner.Network || a.manner.MayConnect, Secret: a.holdsSecret, LocalPaths: map[string]bool{}, InOtherApp: untyped,
		Mask: a.mask,
	}
	// A read that saves its result is still a read of something elsewhere, so only the pin makes a call a file write here.
	call.Traits.FileWrite = a.item.Choice.FileWrite && a.Traits.FileWrite
	// A path is the user's own, and not text that the model could be sending, if it is written to or already exists.
	for _, place := range a.Places {
		if call.Traits.FileWrite || a.exists(place) {
			call.LocalPaths[place.Path] = true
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
	case len(c.Secrets) > 0:
		c.mustAsk = askSecrets
	case a.Unguards(ctx):
		c.mustAsk = askUnguards
	case t.scope.Redo:
		c.mustAsk = askRedo
	}
	if c.coverage = c.Preview.Coverage; slices.ContainsFunc(a.manner.Real, func(r store.Root) bool { return !r.ReadOnly }) {
		c.undo = undo.Scope{Call: a.ID, Turn: t.scope.Turn, Conversation: t.scope.Conversation, Roots: a.manner.Real}
		c.coverage = t.coverage(ctx, c.undo)
	}
	return c, nil
}

// coverage gives undo a moment to take the first snapshot, which a call that could change any file needs.
func (t *Turn) coverage(ctx context.Context, scope undo.Scope) undo.Coverage {
	if coverage := t.undo.Covers(scope); coverage.Covered {
		return coverage
	}
	ctx, cancel := context.WithTimeout(ctx, t.snapshotWait)
	defer cancel()
	_ = t.undo.Prepare(ctx, scope.Roots, nil) // Coverage says how far it got.
	return t.undo.Covers(scope)
}
