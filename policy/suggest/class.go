package suggest

import (
	"slices"

	"assent/policy"
)

func (t *tool) byVerb() finding {
	switch t.verb.kind {
	case noVerb:
		return because(policy.IrreversibleWrite, "Its name and description do not say what it does, so it always asks.")
	case reads:
		found := t.byWhatItReads()
		named := t.nameVerb(verb{}).kind == reads || t.onlyComputes() || t.name.last().has(aboutThings)
		if !named && (!t.hints.saysReadOnly() || leadVerb(t.summary).kind != reads) {
			// Two signals must agree before a tool runs unasked.
			found = found.raise(because(policy.SensitiveRead, "Only its description says that it reads."))
		}
		return found
	case controls:
		return because(policy.Administrative, "It can run programs or change access (%q).", t.verb.word)
	default:
		return t.byWhatItChanges()
	}
}

// byParams finds what the arguments can make a tool do, whatever it is called.
func (t *tool) byParams() finding {
	var found finding
	for _, p := range t.params {
		found = found.raise(t.byParam(p))
	}
	return found
}

func (t *tool) byParam(p *param) finding {
	isRead := t.verb.kind == reads
	switch {
	case p.nested && !isRead:
		if p.isAddressee() {
			return because(policy.ExternalCommunication, "It takes people to contact (%q).", p.name)
		}
	case !p.nested && p.isText() && (p.key.last().has("command cmd script shell javascript") ||
		(p.key.last().has("code function") && p.about.has("run execute javascript python"))):
		return because(policy.Administrative, "It takes a command or code to run (%q).", p.name)
	case t.mayOpen(p):
		// It is judged for each call.
	case p.isSite(), isRead && p.key.has("url") && p.key.has("is"):
		return because(policy.ExternalCommunication, "It can contact an address of the caller's choice (%q).", p.name)
	case p.nested:
	case isRead && t.isSavePath(p) && !p.optional:
		return because(policy.ReversibleWrite, "It saves what it reads to a file (%q).", p.name)
	case isRead && t.isSavePath(p):
		return because(policy.SensitiveRead, "It reads, and can save what it reads to a file (%q).", p.name)
	case !isRead && p.isAddressee():
		return because(policy.ExternalCommunication, "It takes people to contact (%q).", p.name)
	case p.isText() && !t.onlySelects() &&
		(p.key.has("sql cypher graphql") || (p.key.last().has("query statement") && slices.Concat(p.about, t.summary).has("sql cypher graphql"))):
		return because(policy.IrreversibleWrite, "It takes a query that may change data (%q).", p.name)
	case p.key.last().has("action operation op method command mode"):
		return t.byChoices(p)
	case isRead && slices.Contains(p.types, "boolean") && p.key.first(1).has("delete clear purge overwrite send create fix apply mark"):
		return because(policy.IrreversibleWrite, "It has a switch that makes changes (%q).", p.name)
	}
	return finding{}
}

// byChoices reads an argument that picks one of several operations.
func (t *tool) byChoices(p *param) finding {
	var found finding
	if len(p.choices) == 0 && p.isText() && len(p.key) == 1 && p.key.has("action operation") && !(p.optional && t.plainlyReads()) {
		return because(policy.IrreversibleWrite, "The caller chooses what it does (%q).", p.name)
	}
	for i, choice := range p.choices {
		v := p.choices.verbAt(i, false)
		// A search's mode "tag" is what it looks for.
		if v.alsoNoun && p.key.last().has("mode") && t.plainlyReads() {
			continue
		}
		class := map[verbKind]policy.Class{
			destroys: policy.IrreversibleWrite, sends: policy.ExternalCommunication, controls: policy.Administrative,
		}[v.kind]
		if v.kind == changes {
			class = t.byWhatItChanges().class
		}
		found = found.raise(because(class, "One of its operations is %q.", choice))
	}
	return found
}

// mayOpen reports whether p is an address that the tool can do without. A read whose other arguments
// could carry something there, or whose words are about the web, is taken to need it.
func (t *tool) mayOpen(p *param) bool {
	const web = "url web webpage website site http fetch"
	return p.optional && p.isSite() && !t.Browser && !t.name.has(web) && !(t.verb.kind == reads && t.carries())
}

// plainlyReads reports whether the name and the description each say that the tool reads.
func (t *tool) plainlyReads() bool {
	return t.nameVerb(verb{}).kind == reads && leadVerb(t.summary).kind == reads
}

// annotationHasOtherCause reports whether something harmless explains why a server did not mark a reading tool as read-only.
func (t *tool) annotationHasOtherCause() bool {
	if t.Stock {
		return t.plainlyReads()
	}
	// Saving is judged call by call.
	return !t.hints.Destructive && slices.ContainsFunc(t.params, t.isSavePath)
}

// byAnnotations lets a server's annotations raise a tool's class, and never lower it.
func (t *tool) byAnnotations(found finding) finding {
	switch {
	case t.hints.Destructive && !t.hints.saysReadOnly():
		return because(policy.IrreversibleWrite, "Its server says that it may destroy something.")
	case t.hints.ReadOnly != nil && !t.hints.saysReadOnly() && found.class.IsRead():
		return because(policy.IrreversibleWrite, "Its server says that it makes changes, and nothing says which.")
	}
	return finding{}
}
