package policy

import (
	"slices"
	"time"
)

// Verdict is what happens to a call. The zero verdict denies it.
type Verdict string

// The verdicts.
const (
	Run   Verdict = "run"
	Ask   Verdict = "ask"
	Block Verdict = "block"
)

// Reasons for [Request.MustAsk].
const (
	AskCredentials = "This file usually holds passwords or keys."
	AskRunsLater   = "This changes a file that can run programs later."
	AskUnknown     = "An identical call may already have happened."
)

// Request is all that a decision depends on, beside the rules.
type Request struct {
	ServerID   string
	ServerName string
	// ServerFingerprint changes whenever one of the server's reviewed tools does.
	ServerFingerprint string
	// Browser says that the server has tools that work in an open page.
	Browser bool
	// HidesBlocked says that the server itself leaves blocked folders out of listings and searches.
	// Only the built-in server does.
	HidesBlocked bool
	// Roots are the folders that the server was given.
	Roots []string

	Tool         string
	Fingerprint  string
	Conversation string
	// Schedule is set where the conversation is a schedule's run.
	Schedule string
	Traits   Traits
	// Effect says that the call can change something, even if the user lowered its class to a read.
	Effect bool
	// Fields are the frozen arguments.
	Fields []Field
	Now    time.Time
	// Page is the site that this server's browser has open in this conversation, or empty if that is unknown.
	Page string

	// Warnings and MustAsk are sentences. Either forces a dialog.
	Warnings []string
	MustAsk  string

	// Covered says that undo covers this very call, and that it can have no other effect.
	Covered bool
	// Staged says that the call changes nothing real, since its changes are reviewed before they are applied.
	Staged bool
	// CreatesOnly says that this file write is known to overwrite and delete nothing.
	CreatesOnly bool
	// Folders are the path values known to be folders. [RuleOffers] offers such a folder
	// itself, and for any other path its parent.
	Folders []string
}

// Decision says what happens to a call, and why.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Class is the class that this call counts as.
	Class  Class  `json:"class"`
	Reason string `json:"reason"`
	// Rule is the id of the rule that decided, if one did.
	Rule string `json:"rule,omitempty"`
}

// Decide applies the class table and the rules to a request. Nil rules are none.
func Decide(req Request, rules *RuleSet) Decision {
	class := req.class()
	if !class.Valid() {
		return Decision{Reason: "This tool has no risk class. Review its server."}
	}
	call := newCall(&req, class)
	if r, why := rules.blocking(call); r != nil {
		return Decision{Block, class, "Your rule blocks this: " + r.Sentence(req.ServerName) + why, r.ID}
	}
	switch {
	case req.MustAsk != "":
		return Decision{Verdict: Ask, Class: class, Reason: req.MustAsk}
	case len(req.Warnings) > 0:
		return Decision{Verdict: Ask, Class: class, Reason: req.Warnings[0]}
	case class == ReadOnly:
		return Decision{Verdict: Run, Class: class, Reason: "This only reads."}
	}
	if r := rules.allowing(call); r != nil {
		return Decision{Run, class, "Your rule allows this: " + r.Sentence(req.ServerName), r.ID}
	}
	if req.Staged {
		return Decision{Verdict: Run, Class: class, Reason: "This changes nothing until its result is applied."}
	}
	return Decision{Verdict: Ask, Class: class, Reason: req.askReason(class)}
}

// class is the class that this very call counts as.
func (req *Request) class() Class {
	class := req.Traits.Class
	switch {
	case !req.Traits.FileWrite || (class != ReversibleWrite && class != IrreversibleWrite):
		return class
	case req.Covered:
		return ReversibleWrite
	case req.CreatesOnly:
		return class
	}
	return IrreversibleWrite
}

// maySkip reports whether the call's class lets a rule about one tool skip the dialog. It is checked at every decision, so a
// stored rule gains nothing from having been made under another class or other roles.
func (r *Rule) maySkip(req *Request, class Class) bool {
	switch class {
	case SensitiveRead:
		return true
	case ReversibleWrite:
		return (len(r.Conditions) > 0 || !req.Traits.Roles.hasTarget()) && r.namesEveryTarget(req.Fields)
	case ExternalCommunication:
		return req.Traits.VisitOnly && r.isSiteGrant(req.Traits.Roles) && r.namesEveryTarget(req.Fields)
	default:
		return false
	}
}

// namesEveryTarget keeps a rule about a move's source from allowing any destination.
func (r *Rule) namesEveryTarget(fields []Field) bool {
	for _, f := range fields {
		if f.Role.IsTarget() && !slices.ContainsFunc(r.Conditions, func(c Condition) bool { return c.Argument == f.Name }) {
			return false
		}
	}
	return true
}

// isSiteGrant reports whether r is a grant for one site, in one conversation.
func (r *Rule) isSiteGrant(roles Roles) bool {
	site := ""
	for _, c := range r.Conditions {
		if roles.Of(c.Argument) != RoleSite {
			continue
		}
		if c.Kind != OnSite || len(c.Values) != 1 || (site != "" && site != c.Values[0]) {
			return false
		}
		site = c.Values[0]
	}
	return site != "" && r.Conversation != ""
}

// askReason says why a call needs approval. It mentions undo only where Assent itself can undo the call.
func (req *Request) askReason(class Class) string {
	switch {
	case class == SensitiveRead:
		return "This reads something private."
	case class == ReversibleWrite && req.Covered && req.Traits.FileWrite:
		return "This makes a change that Assent can undo."
	case class == ReversibleWrite:
		return "This makes a change."
	case class == IrreversibleWrite:
		return "This makes a change that may be permanent."
	case class == Administrative:
		return "This can run programs, or change settings or access."
	case req.Traits.VisitOnly:
		return "This visits a site outside this computer."
	case req.Traits.InPage:
		return "This acts in the page that the browser has open."
	}
	return "This sends something outside this computer."
}
