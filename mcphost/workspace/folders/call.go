package folders

import (
	"sync"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/stage"
	"assent/policy/problem"
	"assent/policy/redact"
)

// Call is what one call runs with, as the gate judged it.
type Call struct {
	// ID and Turn name the record of what it changes. Without a Conversation, its changes are not staged but made at once.
	ID, Turn, Conversation, Workspace string
	// Space is the real roots, less what the user's rules block.
	Space workspace.Space
	// Redactor finds the secrets that the model must not learn anything about, not even from an error or a match.
	Redactor *redact.Redactor
	// Base, unless it is empty, is the [Shown.Base] that the user agreed to. The call is refused if that state has changed.
	Base string
	// OnMasked, which is optional, is told of the secrets that the server masks itself, so that the user can reveal them.
	OnMasked func([]redact.Secret)

	Stages *stage.Store
	// Unchangeable are the files and folders in which the user's rules block changes.
	Unchangeable []string
	// Read, which is optional, returns the version of a file that the model last read or wrote, or nothing.
	Read func(path string) (version string)
	// Partial, which is optional, reports whether the model saw a version only cut, masked or converted.
	Partial func(version string) bool
	// OnBlocked, which is optional, is told that a write was refused for that reason.
	OnBlocked func()
	// Consent is the user's answer, for apply_changes. Its Call and Turn are this call's.
	Consent stage.Consent
	// OnApplied, which is optional, is told of the changes that the call made real.
	OnApplied func(stage.Applied)

	Commands *command.Runner
	// Skills, which is optional, returns the folders of the pinned skills that a command may read.
	Skills func() ([]string, error)
	// Mode is how a command was judged to run.
	Mode command.Mode
	// Output, which is optional, gets a command's output as it comes, in whole lines and unmasked.
	Output func(lines string)
}

// Staged returns the roots as they would be after the conversation's change set.
func (c Call) Staged() (workspace.Space, error) {
	if c.Conversation == "" || c.Stages == nil {
		return c.Space, nil
	}
	return c.set().Space(c.Space)
}

func (c Call) set() *stage.Set { return c.Stages.Set(c.Conversation) }

func (c Call) onStage() stage.Call {
	return stage.Call{ID: c.ID, Space: c.Space, Unchangeable: c.Unchangeable}
}

func (c Call) noteApplied(applied stage.Applied) {
	if c.OnApplied != nil {
		c.OnApplied(applied)
	}
}

func (c Call) lastRead(path string) string {
	if c.Read == nil {
		return ""
	}
	return c.Read(path)
}

// checkUnchangedSinceRead refuses to drop content that the model has not seen, in a file that it believes it knows.
func (c Call) checkUnchangedSinceRead(path string, content []byte) error {
	if version := c.lastRead(path); version != "" && version != workspace.Version(content) {
		return problem.New("Read it again first.", "%q has changed since it was last read, so it was left as it is.", path)
	}
	return nil
}

// maskLines masks a whole text before part of it is taken, and keeps its lines' numbers.
func (c Call) maskLines(text string) string {
	masked, secrets := c.Redactor.RedactLines(text)
	if len(secrets) > 0 && c.OnMasked != nil {
		c.OnMasked(secrets)
	}
	return masked
}

// Calls holds the calls that the gate has let through, while they run. A request names its own under [MetaCall].
// The zero value is empty, and it is safe for concurrent use.
type Calls struct{ byID sync.Map }

// admitted is a call that may be served, until it is closed.
type admitted struct {
	Call
	serving sync.Mutex
	closed  bool
}

// Admit lets the server serve a call, until the function that it returns is called. That waits
// for the serving to end, which after a stop can be later than the request does.
func (c *Calls) Admit(id string, call Call) (done func()) {
	a := &admitted{Call: call}
	c.byID.Store(id, a)
	return func() {
		c.byID.Delete(id)
		a.serving.Lock()
		defer a.serving.Unlock()
		a.closed = true
	}
}

// begin returns a call to serve. If there is one, the caller must call end.
func (c *Calls) begin(id string) (_ Call, end func(), ok bool) {
	stored, _ := c.byID.Load(id)
	a, ok := stored.(*admitted)
	if !ok {
		return Call{}, nil, false
	}
	if a.serving.Lock(); a.closed {
		a.serving.Unlock()
		return Call{}, nil, false
	}
	return a.Call, a.serving.Unlock, true
}
