package folders

import (
	"sync"

	"assent/mcphost/workspace"
	"assent/policy/redact"
)

// Call is what one call runs with, as the gate judged it.
type Call struct {
	// Space is the roots, less what the user's rules block.
	Space workspace.Space
	// Redactor finds the secrets that the model must not learn anything about, not even from an error or a match.
	Redactor *redact.Redactor
	// Base, unless it is empty, is the [Shown.Base] that the user agreed to. The call is refused if that state has changed.
	Base string
	// OnMasked, which is optional, is told of the secrets that the server masks itself, so that the user can reveal them.
	OnMasked func([]redact.Secret)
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

// Admit lets the server serve a call, until the function that it returns is called.
func (c *Calls) Admit(id string, call Call) (done func()) {
	c.byID.Store(id, call)
	return func() { c.byID.Delete(id) }
}

func (c *Calls) find(id string) (Call, bool) {
	stored, _ := c.byID.Load(id)
	call, ok := stored.(Call)
	return call, ok
}
