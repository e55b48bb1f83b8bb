// Package suggest proposes a tool's class and argument roles from its definition, and flags
// text that a person should look at in review. It reads English, and nothing that it cannot
// read is given a class that runs unasked.
package suggest

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"assent/policy"
)

// Tool is a tool as its server defines it.
type Tool struct {
	Name        string
	Title       string
	Description string
	// Schema and Annotations are JSON, and may be empty.
	Schema      []byte
	Annotations []byte
	ServerTraits
}

type tool struct {
	Tool
	name      words
	sentences []words
	// summary is the first sentence.
	summary words
	params  []*param
	verb    verb
	hints   hints
}

type hints struct {
	ReadOnly    *bool `json:"readOnlyHint"`
	Destructive bool  `json:"destructiveHint"`
}

func (h hints) saysReadOnly() bool { return h.ReadOnly != nil && *h.ReadOnly }

// finding is a class, with its reason.
type finding struct {
	class  policy.Class
	reason string
}

func because(class policy.Class, format string, args ...any) finding {
	return finding{class, fmt.Sprintf(format, args...)}
}

// raise returns the riskier of two findings, or f if they are equal.
func (f finding) raise(other finding) finding {
	if other.class.Above(f.class) {
		return other
	}
	return f
}

func read(definition Tool) *tool {
	t := &tool{Tool: definition, name: splitName(definition.Name), params: readParams(definition.Schema)}
	if t.sentences = opening(t.Description); len(t.sentences) == 0 {
		t.sentences = opening(t.Title)
	}
	if len(t.sentences) > 0 {
		t.summary = t.sentences[0]
	}
	if json.Unmarshal(t.Annotations, &t.hints) != nil {
		t.hints = hints{}
	}
	t.verb = t.mainVerb()
	return t
}

// Suggest returns a tool's traits, and the reason for its class in plain words.
func Suggest(definition Tool) (policy.Traits, string) {
	t := read(definition)
	found := t.byVerb().raise(t.byParams())
	if !found.class.IsRead() || !t.annotationHasOtherCause() {
		found = found.raise(t.byAnnotations(found))
	} else if t.byAnnotations(found).class != "" {
		found = found.raise(because(policy.SensitiveRead, "It seems only to read, but its server does not say so."))
	}
	inPage := t.worksInPage(found.class)
	if inPage && !found.class.IsRead() {
		found = because(policy.ExternalCommunication, "It acts on a web page, which can send something.")
	}
	traits := policy.Traits{Class: found.class, Roles: t.roles(found.class), InPage: inPage}
	for _, p := range t.params {
		switch {
		case traits.Roles[p.name] == policy.RoleSite && t.mayOpen(p) && policy.ExternalCommunication.Above(found.class):
			traits.Opens = append(traits.Opens, p.name)
		case t.isSavePath(p) && p.optional && (found.class.IsRead() || inPage || t.visits()):
			traits.SavesTo = append(traits.SavesTo, p.name)
		}
	}
	traits.VisitOnly = t.onlyVisits(traits)
	traits.FileWrite = t.onlyWritesFiles(traits)
	return traits, found.reason
}

// mainVerb returns the riskiest thing that the name and the description say the tool does.
func (t *tool) mainVerb() verb {
	lead := leadVerb(t.summary)
	v := t.nameVerb(lead)
	if t.onlyComputes() || t.onlySelects() || t.onlyReturnsDownload(v) {
		return verb{word: "read", kind: reads}
	}
	// A name that states an effect is more exact than the prose around it.
	if v.kind > reads {
		return v
	}
	// In "connect_to_editor" the first word is a verb, known or not, and may be more than a read.
	if v.kind == noVerb && (lead.kind != reads || !t.name.first(2).last().has("to in into on off up out from a an the")) {
		v = lead
	}
	// In "query_tune" the word that reads is a noun, and the verb is one that we do not know.
	if v.kind == reads && v.alsoNoun && len(t.summary) > 0 && !t.summary.hasRead() {
		v = lead
	}
	if v.kind == noVerb && t.readsWithoutVerb() {
		v = verb{word: "read", kind: reads}
	}
	if v.kind == noVerb {
		return v
	}
	// In "search_logs: Run a query", the query is the search.
	if lead.kind == controls && t.name.has("get list search find") && t.summary.first(5).has("query report lookup") {
		lead = v
	}
	others := []verb{lead, joinedVerb(t.summary, true)}
	for _, sentence := range t.sentences[min(1, len(t.sentences)):] {
		// A statement ("It also deletes…") describes this tool, and an order ("Delete…") another.
		next := leadVerb(sentence)
		states := sentence.first(1).has("it this also") || (sentence[0] != next.word && !sentence.first(2).has("are of that with"))
		if states && !next.alsoNoun && !sentence.first(1).has("use to") && !sentence.has("can allow help agent") {
			others = append(others, next)
		}
	}
	for _, other := range others {
		if other.kind > v.kind {
			v = other
		}
	}
	return v
}

// nameVerb reads the name. Where it has several verbs, the description's lead says which are nouns.
func (t *tool) nameVerb(lead verb) verb {
	var verbs []verb
	for i := range t.name {
		if v := t.name.verbAt(i, false); v.kind != noVerb {
			verbs = append(verbs, v)
		}
	}
	if len(verbs) == 0 {
		return verb{}
	}
	v := verbs[0]
	for _, next := range verbs[1:] {
		switch {
		case v.kind == reads:
			if !next.alsoNoun && next.kind > reads && lead.kind != reads {
				v = next
			}
		case next.kind == reads:
			if v.alsoNoun && lead.kind == reads {
				v = next
			}
		case !next.alsoNoun && (v.alsoNoun || next.kind > v.kind):
			v = next
		}
	}
	if joined := joinedVerb(t.name, false); joined.kind > v.kind {
		return joined
	}
	// A name may be all nouns: "git_log", "network_request".
	if len(verbs) == 1 && v.alsoNoun && lead.kind == reads && t.name[0] != v.word {
		return lead
	}
	return v
}

// readsWithoutVerb recognises a read that starts with no verb: "db_info: Size and version of the database". Two signals must
// agree, and no word of its first sentence may be a verb of change.
func (t *tool) readsWithoutVerb() bool {
	const facts = "info information status stats statistics detail summary overview history list"
	var saysRead bool
	for i := range t.summary {
		v := t.summary.verbAt(i, true)
		// "Tunes…" is a verb too, though not one that we know.
		unknown := i == 0 && singular(t.summary[0]) != t.summary[0] && !t.summary.first(1).has(facts+" this")
		if unknown || (v.kind > reads && (!v.alsoNoun || i == 0)) {
			return false
		}
		saysRead = saysRead || (v.kind == reads && !v.alsoNoun && i > 0)
	}
	named := t.name.last().has(facts)
	return (named && (saysRead || t.summary.first(3).has(facts))) || (t.hints.saysReadOnly() && (named || saysRead))
}

// onlyComputes recognises arithmetic, whose verbs elsewhere mean a change.
func (t *tool) onlyComputes() bool {
	return t.summary.says("two numbers|two integers") && len(t.summary) <= 8 && !slices.ContainsFunc(t.params, (*param).isText)
}

// onlyReturnsDownload recognises a download that is said to come back in the result, and not to be saved.
func (t *tool) onlyReturnsDownload(v verb) bool {
	said := slices.Concat(t.sentences...)
	return v.word == "download" && said.has("base64 embedded") && !said.has("save saved write disk") &&
		!slices.ContainsFunc(t.params, t.isPath)
}

// onlySelects recognises a database query that is said to be unable to write.
func (t *tool) onlySelects() bool {
	return t.name.has("query sql select") && !t.name.has("write update delete create save") &&
		t.summary.says("read only|readonly|select query|select queries") && !t.summary.has("insert update delete write default")
}

func (t *tool) visits() bool {
	return t.verb.kind == reads || listed("navigate visit scrape crawl open", t.verb.word)
}

// carries reports whether an argument could send more to a site than its address.
func (t *tool) carries() bool {
	return slices.ContainsFunc(t.params, func(p *param) bool {
		return p.key.last().has("body data payload content message method action operation header cookie script code form") || p.isPrivate()
	})
}

func (t *tool) onlyVisits(traits policy.Traits) bool {
	needsFile := slices.ContainsFunc(t.params, func(p *param) bool { return t.isPath(p) && !slices.Contains(traits.SavesTo, p.name) })
	return traits.Class == policy.ExternalCommunication && t.visits() && !t.carries() && !needsFile &&
		traits.Roles.Has(policy.RoleSite) && !traits.Roles.Has(policy.RoleRecipient)
}

func (t *tool) onlyWritesFiles(traits policy.Traits) bool {
	return (traits.Class == policy.ReversibleWrite || traits.Class == policy.IrreversibleWrite) && t.changesFiles() &&
		traits.Roles.Has(policy.RolePath) && !traits.Roles.Has(policy.RoleRecipient)
}

// changesFiles recognises a tool that writes the local files which it is given.
func (t *tool) changesFiles() bool {
	const fileVerbs = "write edit create make mkdir touch append insert replace patch update modify save " +
		"move rename copy delete remove rm trash overwrite"
	if t.verb.kind == reads {
		return slices.ContainsFunc(t.params, t.isSavePath)
	}
	return listed(fileVerbs, t.verb.word) &&
		(t.name.has("file directory folder dir") || t.summary.before("from").has("file directory folder")) &&
		!t.name.has("git") && t.baseFolder() == nil && slices.ContainsFunc(t.params, t.isPath)
}
