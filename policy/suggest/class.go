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
		if t.nameVerb(verb{}).kind != reads && !t.onlyComputes() && !t.name.last().has(aboutThings) && !t.hints.saysReadOnly() {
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

func (t *tool) byWhatItChanges() finding {
	const (
		access = "password credential secret token permission role privilege acl policy config configuration setting webhook " +
			"oauth grant admin member membership collaborator firewall dns domain process cron hook automation workflow 2fa mfa"
		spoken = "comment reply message post tweet review reaction issue ticket discussion invitation invite feedback " +
			"payment transaction transfer order booking reservation invoice refund payout charge release"
	)
	object := t.name.find(spoken)
	switch {
	case t.name.has(access):
		return because(policy.Administrative, "It changes settings or access (%q).", t.name.find(access))
	case t.name.says("api key|api keys|ssh key|access key|deploy key"), t.name.has("user account") && t.name.has("add create invite remove delete disable"):
		return because(policy.Administrative, "It changes who has access.")
	case t.name.has("filter rule") && t.summary.speaksOfMail(), t.name.has("forwarding"):
		return because(policy.Administrative, "It changes what happens to messages that arrive later.")
	case t.verb.kind == sends:
		return because(policy.ExternalCommunication, "It can reach other people or sites (%q).", t.verb.word)
	case t.verb.kind == changes && !t.name.has("draft") && (object != "" && t.name.has("create add write make open schedule start feedback") || t.name.says("pull request|merge request") && t.name.has("create open")):
		return because(policy.ExternalCommunication, "It makes something that other people receive or see.")
	case t.notifies():
		return because(policy.ExternalCommunication, "Its description says that it contacts people.")
	case t.verb.kind == destroys:
		return because(policy.IrreversibleWrite, "It can take away what is there (%q).", t.verb.word)
	case t.name.has("write manage payment transaction order"), t.summary.has("overwrite permanently irreversible"):
		return because(policy.IrreversibleWrite, "It may overwrite what is there.")
	case t.name.has("browser") && !t.name.has("close resize hover emulate scroll"):
		return because(policy.ExternalCommunication, "It acts on a web page, which can send something.")
	}
	return because(policy.ReversibleWrite, "It makes changes (%q), and nothing suggests that it deletes or sends.", t.verb.word)
}

func (t *tool) notifies() bool {
	return slices.ContainsFunc(t.sentences, func(s words) bool {
		return !s.has("not never") && (leadVerb(s).kind == sends || joinedVerb(s, true).kind == sends) && s.has("send email notify invite publish")
	})
}

// aboutThings are nouns for facts about data, as against the data.
const aboutThings = "status stats statistics metric usage count metadata size version schema type template exists property field label category tree time"

func (t *tool) byWhatItReads() finding {
	const (
		private = "mail email inbox message dm chat conversation thread reply history transcript recording contact people person " +
			"user member profile customer employee patient subscriber recipient attendee account calendar event appointment meeting " +
			"note notebook memory document doc attachment content file block page record row entity graph node draft photo " +
			"log output console trace audit request response call session cookie secret credential password token key env environment " +
			"variable config configuration setting webhook process clipboard screen screenshot snapshot location " +
			"balance transaction payment invoice order statement payroll salary iban card medical sql code diff sheet spreadsheet " +
			"task reminder ticket booking reservation notification activity bookmark result " +
			"object resource item entry lead deal comment " +
			"span incident error exception crash replay run execution manifest cell vector embedding journal diary todo voicemail sms " +
			"follower friend guest candidate applicant student client address phone expense bill receipt budget portfolio holding wallet " +
			"subscription contract health sleep workout ui accessibility window tab dom"
		public = "public web weather news documentation library package paper wikipedia hotel restaurant flight rental geocode geographic"
		// personal words mark a tool as private wherever they stand in its first sentence.
		personal = "private personal confidential secret password credential inbox mailbox screen body"
	)
	isPath := slices.ContainsFunc(t.params, t.isPath)
	name, summary := t.name.without("pull request|merge request"), t.summary.without("pull request|merge request|the user|current user|authenticated user|the account").first(6)
	switch {
	case t.name.has("secret credential password token env"):
	case t.name.last().has(aboutThings), isPath && (t.name.has("info list tree") || t.summary.first(8).has("pattern name")) && !t.summary.has("content"):
		return because(policy.ReadOnly, "It only looks up facts about things, not their content.")
	case (t.name.has(public) || t.summary.first(8).has("public documentation")) && !t.name.has("my user booking reservation history"):
		return because(policy.ReadOnly, "It only looks up public information.")
	}
	switch {
	case name.has(private):
		return because(policy.SensitiveRead, "It only reads, but what it reads (%q) may be private.", name.find(private))
	case isPath || t.onlySelects() || t.name.has("read query browser"):
		return because(policy.SensitiveRead, "It only reads, but it can return content that may be private.")
	case summary.has(private):
		return because(policy.SensitiveRead, "It only reads, but its description speaks of private data (%q).", summary.find(private))
	case t.summary.has(personal) || summary.speaksOfMail():
		return because(policy.SensitiveRead, "It only reads, but its description speaks of private data.")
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
	case isRead && t.isSavePath(p):
		return because(policy.SensitiveRead, "It reads, and can save what it reads to a file (%q).", p.name)
	case !isRead && p.isAddressee():
		return because(policy.ExternalCommunication, "It takes people to contact (%q).", p.name)
	case p.isText() && !t.onlySelects() && (p.key.has("sql cypher graphql") || (p.key.last().has("query statement") && slices.Concat(p.about, t.summary).has("sql cypher graphql"))):
		return because(policy.IrreversibleWrite, "It takes a query that may change data (%q).", p.name)
	case p.key.last().has("action operation op method command mode"):
		return byChoices(p)
	case isRead && slices.Contains(p.types, "boolean") && p.key.first(1).has("delete clear purge overwrite send create fix apply mark"):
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

// hintsExplained reports whether a read's server has a reason to mark it as more, other than a hidden effect.
func (t *tool) hintsExplained() bool {
	if t.Stock {
		return t.nameVerb(verb{}).kind == reads && leadVerb(t.summary).kind == reads
	}
	// Saving is judged call by call.
	return !t.hints.Destructive && slices.ContainsFunc(t.params, t.isSavePath)
}

// byAnnotations takes a server's word only against its own tool.
func (t *tool) byAnnotations() finding {
	switch {
	case t.hints.Destructive && !t.hints.saysReadOnly():
		return because(policy.IrreversibleWrite, "Its server says that it may destroy something.")
	case t.hints.ReadOnly != nil && !t.hints.saysReadOnly():
		return because(policy.ReversibleWrite, "Its server says that it makes changes.")
	}
	return finding{}
}
