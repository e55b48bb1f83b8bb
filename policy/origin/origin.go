// Package origin tells where a call's destinations and outgoing text came from.
//
// An [Index] belongs to one conversation. Adding to it only keeps a reference; the work is
// done in [Index.Inspect], and only for calls that have a destination or can reach the network.
package origin

import (
	"slices"
	"strings"
	"sync"

	"assent/policy"
)

// Index is what a conversation has seen. The zero value is empty, and it is safe for concurrent use.
type Index struct {
	mu    sync.RWMutex
	typed []string
	// approved gives, for a destination's key, the tools that the user let act on it.
	approved map[string][]tool
	results  []Result
}

type tool struct{ serverID, name string }

// Result is text that the model was given, from a call or an attachment.
type Result struct {
	CallID string
	// Label names it in a sentence: "taxes.pdf", "read_inbox".
	Label    string
	ServerID string
	Text     string
	// Stored, if it is set, fetches the text each time that it is needed, in place of Text.
	Stored interface{ Text() string }
	// File marks the content of a file, and Sensitive the result of a sensitive read.
	File      bool
	Sensitive bool
}

func (r Result) text() string {
	if r.Stored != nil {
		return r.Stored.Text()
	}
	return r.Text
}

// Call is a proposal to inspect.
type Call struct {
	ServerID string
	// ServerName stands in a warning where the call has no destination.
	ServerName string
	Tool       string
	Traits     policy.Traits
	Fields     []policy.Field
	// Network says that the server can reach the network.
	Network bool
	// LocalPaths are the path arguments that name the user's own files, and so are not checked as outgoing text. Any other path is checked.
	LocalPaths map[string]bool
	// Secret says that the arguments hold a secret, apart from their private values.
	Secret bool
	// InOtherApp says that the user's words stay in another app, so nothing may be said of what they typed.
	InOtherApp bool
	// Mask, which is optional, hides the secrets in a value that a warning quotes.
	Mask func(string) string
}

// HasOrigins reports whether inspecting the call could say anything.
func (c Call) HasOrigins() bool {
	return (c.canLeaveComputer() && len(c.Fields) > 0) || len(c.destinations()) > 0
}

// canLeaveComputer reports whether the call's text can leave this computer. A file write stays inside the roots,
// whatever else its server could do.
func (c Call) canLeaveComputer() bool {
	return c.Network && !(c.Traits.FileWrite && len(c.LocalPaths) > 0)
}

func (c Call) destinations() []destination {
	return destinations(c.Fields, c.Traits.Class == policy.ExternalCommunication)
}

// Kind is where a destination came from.
type Kind string

// The kinds, from most to least trusted.
const (
	Typed    Kind = "typed"
	Approved Kind = "approved"
	Found    Kind = "found"
	Unknown  Kind = "unknown"
)

// Mark is the origin of one destination.
type Mark struct {
	// Field is the label of the field that holds it.
	Field string
	// Value is the site or the party. It is empty for a private value.
	Value string
	// Role is the field's, so it is empty for a link or an address within a body.
	Role policy.Role
	Kind Kind
	// CallID and Source are the id and label of the result in which it was found.
	CallID string
	Source string

	// ownName marks a channel or user name that the called server itself listed. It can reach
	// nobody outside that service, so it is marked but not warned of.
	ownName bool
	// approvedFor is another tool for which the user approved it.
	approvedFor string
	untyped     bool
}

// Trusted reports whether the user typed the destination or approved it for this tool.
func (m Mark) Trusted() bool { return m.Kind == Typed || m.Kind == Approved }

// Sentence says where the destination came from.
func (m Mark) Sentence() string {
	switch {
	case m.Kind == Typed:
		return "You typed this."
	case m.Kind == Approved:
		return "You approved this before."
	case m.Kind == Found:
		return "Found in " + m.Source + "."
	case m.untyped:
		return "Not approved before."
	default:
		return "Not found in your messages or in any result."
	}
}

// Report is what a dialog says about origins. A warning that does not apply is empty.
type Report struct {
	Marks []Mark
	// DestinationWarning is for an effect on a destination that the user neither typed nor approved.
	DestinationWarning string
	// OutgoingWarning is for a secret, or private text, on its way to a server that can reach the network.
	OutgoingWarning string
}

// Warnings returns the warnings that apply, for [policy.Request].
func (r Report) Warnings() []string {
	return slices.DeleteFunc([]string{r.DestinationWarning, r.OutgoingWarning}, func(w string) bool { return w == "" })
}

// AddTyped adds text that the user wrote.
func (x *Index) AddTyped(text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.typed = append(x.typed, text)
}

// AddApproved adds the sites and recipients of a call that the user approved in a dialog.
// They count for that tool alone: a yes to visiting a site is no yes to posting there.
func (x *Index) AddApproved(serverID, toolName string, fields []policy.Field) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.approved == nil {
		x.approved = map[string][]tool{}
	}
	by := tool{serverID, toolName}
	for _, d := range destinations(fields, false) {
		if d.Role != policy.RolePrivate && !slices.Contains(x.approved[d.key()], by) {
			x.approved[d.key()] = append(x.approved[d.key()], by)
		}
	}
}

// AddResult adds text that the model was given.
func (x *Index) AddResult(result Result) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.results = append(x.results, result)
}

// Inspect marks a call's destinations and gives its warnings.
func (x *Index) Inspect(call Call) Report {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var report Report
	report.Marks = x.mark(call.destinations(), tool{call.ServerID, call.Tool})
	for i := range report.Marks {
		report.Marks[i].untyped = call.InOtherApp
	}
	if !call.Traits.Class.IsRead() {
		report.DestinationWarning = destinationWarning(call, report.Marks)
	}
	if !call.canLeaveComputer() {
		return report
	}
	if call.Secret {
		report.OutgoingWarning = "This sends a secret to " + receiver(call, report.Marks) + "."
	} else if source := x.sourceOfText(call); source != nil {
		report.OutgoingWarning = "This sends text from " + source.Label + " to " + receiver(call, report.Marks) + "."
	}
	return report
}

func destinationWarning(call Call, marks []Mark) string {
	marks = slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return m.Trusted() || m.ownName })
	if len(marks) == 0 {
		return ""
	}
	m := marks[0]
	untrusted, private := ", which you did not type or approve.", " that you did not type."
	if m.untyped {
		untrusted, private = ", which you have not approved before.", " that you have not approved before."
	}
	if m.approvedFor != "" && m.untyped {
		untrusted = ", which you approved before only for " + call.short(m.approvedFor) + "."
	} else if m.approvedFor != "" {
		untrusted = ", which you did not type, and approved only for " + call.short(m.approvedFor) + "."
	}
	var text strings.Builder
	switch m.Role {
	case policy.RolePrivate:
		text.WriteString("This uses a value for " + m.Field + private)
	case "":
		text.WriteString("This includes " + call.short(m.Value) + untrusted)
	default:
		text.WriteString("This goes to " + call.short(m.Value) + untrusted)
	}
	if m.Kind == Found {
		text.WriteString(" It was found in " + m.Source + ".")
	}
	if len(marks) > 1 {
		text.WriteString(" It is not the only one.")
	}
	return text.String()
}

// receiver names where a call goes: its least trusted destination, or else its server.
func receiver(call Call, marks []Mark) string {
	name := call.ServerName
	for _, m := range slices.Backward(marks) {
		if m.Role.IsTarget() {
			if name = call.short(m.Value); !m.Trusted() {
				break
			}
		}
	}
	return name
}

// short keeps a sentence readable. The dialog shows the whole value in its field.
func (c Call) short(value string) string {
	const most = 120
	if c.Mask != nil {
		value = c.Mask(value)
	}
	if runes := []rune(value); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return value
}
