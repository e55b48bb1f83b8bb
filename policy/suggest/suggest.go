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
	// Local says that the server runs on this computer.
	Local bool
}

type tool struct {
	Tool
	name      words
	sentences []words
	// summary is the first sentence.
	summary words
	params  []*param
	verb    verb
}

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
	if slices.Index(policy.Classes, other.class) > slices.Index(policy.Classes, f.class) {
		return other
	}
	return f
}

// Suggest returns a tool's traits, and the reason for its class in plain words.
func Suggest(definition Tool) (policy.Traits, string) {
	t := &tool{Tool: definition, name: splitName(definition.Name), params: readParams(definition.Schema)}
	if t.sentences = opening(t.Description); len(t.sentences) == 0 {
		t.sentences = opening(t.Title)
	}
	if len(t.sentences) > 0 {
		t.summary = t.sentences[0]
	}
	t.verb = t.mainVerb()
	found := t.byVerb().raise(t.byParams())
	found = found.raise(t.byAnnotations())
	traits := policy.Traits{Class: found.class, Roles: t.roles(found.class)}
	traits.VisitOnly = t.onlyVisits(traits)
	traits.FileWrite = t.onlyWritesFiles(traits)
	return traits, found.reason
}

// mainVerb returns the riskiest thing that the name and the description say the tool does.
func (t *tool) mainVerb() verb {
	lead := leadVerb(t.summary)
	v := t.nameVerb(lead)
	if t.onlyComputes() || t.onlySelects() {
		return verb{word: "read", kind: reads}
	}
	// A name that states an effect is more exact than the prose around it.
	if v.kind > reads {
		return v
	}
	if v.kind == noVerb {
		v = lead
	}
	if v.kind == noVerb {
		return v
	}
	others := []verb{lead, joinedVerb(t.summary, true)}
	for _, sentence := range t.sentences[min(1, len(t.sentences)):] {
		// A statement ("It also deletes…") describes this tool, and an order ("Delete…") another.
		if next := leadVerb(sentence); !next.alsoNoun && (sentence.first(1).has("it this also") || sentence[0] != next.word) && sentence[0] != "use" && !sentence.has("can allow help") {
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

// onlyComputes recognises arithmetic, whose verbs elsewhere mean a change.
func (t *tool) onlyComputes() bool {
	return t.summary.says("two numbers|two integers") && len(t.summary) <= 8 && !slices.ContainsFunc(t.params, (*param).isText)
}

// onlySelects recognises a database query that is said to be unable to write.
func (t *tool) onlySelects() bool {
	return t.name.has("query sql select") && !t.name.has("write update delete create save") &&
		t.summary.says("read only|readonly|select query|select queries") && !t.summary.has("insert update delete write default")
}

func (t *tool) byVerb() finding {
	switch t.verb.kind {
	case noVerb:
		return because(policy.IrreversibleWrite, "Its name and description do not say what it does, so it always asks.")
	case reads:
		return t.byWhatItReads()
	case controls:
		return because(policy.Administrative, "It can %s things, which may run programs or change access.", t.verb.word)
	default:
		return t.byWhatItChanges()
	}
}

func (t *tool) byWhatItChanges() finding {
	const (
		access = "password credential secret token permission role privilege acl policy config configuration setting webhook " +
			"oauth grant admin member membership collaborator firewall dns domain process cron hook 2fa mfa"
		spoken = "comment reply message post tweet review reaction issue ticket discussion invitation invite feedback " +
			"payment transaction transfer order booking reservation invoice refund payout charge release"
	)
	object := t.name.find(spoken)
	switch {
	case t.name.has(access):
		return because(policy.Administrative, "It changes settings or access (%q).", t.name.find(access))
	case t.name.says("api key|api keys|ssh key|access key|deploy key"), t.name.has("user account") && t.name.has("add create invite remove delete disable"):
		return because(policy.Administrative, "It changes who has access.")
	case t.verb.kind == sends:
		return because(policy.ExternalCommunication, "It can reach other people or sites (%q).", t.verb.word)
	case t.verb.kind == changes && !t.name.has("draft") && (object != "" && t.name.has("create add write make open schedule start") || t.name.says("pull request|merge request") && t.name.has("create open")):
		return because(policy.ExternalCommunication, "It makes something that other people receive or see.")
	case t.notifies():
		return because(policy.ExternalCommunication, "Its description says that it contacts people.")
	case t.verb.kind == destroys:
		return because(policy.IrreversibleWrite, "It can %s things, which may not be undone.", t.verb.word)
	case t.name.has("write manage payment transaction order"), t.summary.has("overwrite permanently irreversible"):
		return because(policy.IrreversibleWrite, "It may overwrite what is there.")
	case t.name.has("browser") && !t.name.has("close resize hover emulate scroll"):
		return because(policy.ExternalCommunication, "It acts on a web page, which can send something.")
	}
	return because(policy.ReversibleWrite, "It can %s things, and nothing suggests that it deletes or sends.", t.verb.word)
}

func (t *tool) notifies() bool {
	return slices.ContainsFunc(t.sentences, func(s words) bool {
		return !s.has("not never") && (leadVerb(s).kind == sends || joinedVerb(s, true).kind == sends) && s.has("send email notify invite publish")
	})
}

func (t *tool) byWhatItReads() finding {
	const (
		private = "mail email inbox message dm chat conversation thread reply history transcript recording contact people person " +
			"user member profile customer employee patient subscriber recipient attendee account calendar event appointment meeting " +
			"note notebook memory document doc attachment content file block page record row entity graph node draft photo " +
			"log output console trace audit request response call session cookie secret credential password token key env environment " +
			"variable config configuration setting webhook process clipboard screen screenshot snapshot location " +
			"balance transaction payment invoice order statement payroll salary iban card medical sql code diff sheet spreadsheet " +
			"task reminder ticket booking reservation notification activity bookmark"
		about  = "status stats statistics usage count metadata size version schema type template exists"
		public = "public web weather news documentation library package paper wikipedia hotel restaurant flight rental"
	)
	isPath := slices.ContainsFunc(t.params, t.isPath)
	switch {
	case t.name.has("secret credential password token env"):
	case t.name.last().has(about), isPath && (t.name.has("info list tree") || t.summary.first(8).has("pattern name")) && !t.summary.has("content"):
		return because(policy.ReadOnly, "It only looks up facts about things, not their content.")
	case (t.name.has(public) || t.summary.first(8).has("public documentation")) && !t.name.has("my user booking reservation history"):
		return because(policy.ReadOnly, "It only looks up public information.")
	}
	switch {
	case t.name.has(private):
		return because(policy.SensitiveRead, "It only reads, but what it reads (%q) may be private.", t.name.find(private))
	case isPath || t.onlySelects() || t.name.has("read query browser"):
		return because(policy.SensitiveRead, "It only reads, but it can return content that may be private.")
	case t.summary.first(8).has(private) && t.summary.first(8).find(private) != "user":
		return because(policy.SensitiveRead, "It only reads, but its description speaks of private data (%q).", t.summary.find(private))
	}
	return because(policy.ReadOnly, "It only reads, and nothing suggests private data.")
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
	case !p.nested && p.isText() && (p.key.last().has("command cmd script shell javascript") || (p.key.last().has("code function") && p.about.has("run execute javascript python"))):
		return because(policy.Administrative, "It takes a command or code to run (%q).", p.name)
	case p.isSite(), isRead && p.key.has("url") && p.key.has("is"):
		return because(policy.ExternalCommunication, "It can contact an address of the caller's choice (%q).", p.name)
	case p.nested:
	case !isRead && p.isAddressee():
		return because(policy.ExternalCommunication, "It takes people to contact (%q).", p.name)
	case p.isText() && !t.onlySelects() && (p.key.has("sql cypher graphql") || (p.key.last().has("query statement") && slices.Concat(p.about, t.summary).has("sql cypher graphql"))):
		return because(policy.IrreversibleWrite, "It takes a query that may change data (%q).", p.name)
	case p.key.last().has("action operation op method command mode"):
		return byChoices(p)
	case isRead && slices.Contains(p.types, "boolean") && p.key.first(1).has("delete remove clear purge overwrite send create fix apply mark"):
		return because(policy.IrreversibleWrite, "It has a switch that makes changes (%q).", p.name)
	}
	return finding{}
}

// byChoices reads an argument that picks one of several operations.
func byChoices(p *param) finding {
	var found finding
	if len(p.choices) == 0 && p.isText() && len(p.key) == 1 && p.key.has("action operation") {
		return because(policy.IrreversibleWrite, "The caller chooses what it does (%q).", p.name)
	}
	for i, choice := range p.choices {
		class := map[verbKind]policy.Class{
			changes: policy.ReversibleWrite, destroys: policy.IrreversibleWrite,
			sends: policy.ExternalCommunication, controls: policy.Administrative,
		}[p.choices.verbAt(i, false).kind]
		found = found.raise(because(class, "One of its operations is %q.", choice))
	}
	return found
}

// byAnnotations takes a server's word only against its own tool.
func (t *tool) byAnnotations() finding {
	var hints struct {
		ReadOnly    *bool `json:"readOnlyHint"`
		Destructive bool  `json:"destructiveHint"`
	}
	switch {
	case json.Unmarshal(t.Annotations, &hints) != nil:
	case hints.ReadOnly != nil && *hints.ReadOnly:
	case hints.Destructive:
		return because(policy.IrreversibleWrite, "Its server says that it may destroy something.")
	case hints.ReadOnly != nil:
		return because(policy.ReversibleWrite, "Its server says that it makes changes.")
	}
	return finding{}
}

func (t *tool) onlyVisits(traits policy.Traits) bool {
	visits := t.verb.kind == reads || listed("navigate visit scrape crawl open", t.verb.word)
	carries := slices.ContainsFunc(t.params, func(p *param) bool {
		return p.key.last().has("body data payload content message method action operation header cookie script code form")
	})
	return traits.Class == policy.ExternalCommunication && visits && !carries && hasRole(traits, policy.RoleSite) &&
		!hasRole(traits, policy.RolePath) && !hasRole(traits, policy.RoleRecipient) && !hasRole(traits, policy.RolePrivate)
}

func (t *tool) onlyWritesFiles(traits policy.Traits) bool {
	const fileVerbs = "write edit create make mkdir touch append insert replace patch update modify save move rename copy delete remove rm trash overwrite"
	return (traits.Class == policy.ReversibleWrite || traits.Class == policy.IrreversibleWrite) &&
		listed(fileVerbs, t.verb.word) && (t.name.has("file directory folder dir") || t.summary.has("file directory folder")) &&
		!t.name.has("git") && t.baseFolder() == nil && hasRole(traits, policy.RolePath) && !hasRole(traits, policy.RoleRecipient)
}

func hasRole(traits policy.Traits, role policy.Role) bool {
	for _, r := range traits.Roles {
		if r == role {
			return true
		}
	}
	return false
}
