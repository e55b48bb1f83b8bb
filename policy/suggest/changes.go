package suggest

import (
	"slices"

	"assent/policy"
)

// Nouns for what a change is made to.
const (
	access = "password credential secret token permission role privilege acl policy oauth grant admin member membership collaborator " +
		"firewall 2fa mfa iam certificate ssl tls sso saml identity tenant scope allowlist whitelist blocklist access auth"
	settings       = "config configuration setting webhook dns domain process cron hook automation workflow"
	infrastructure = "cluster server instance machine vm vps node container pod deployment service network vpc subnet gateway proxy " +
		"volume bucket database namespace pipeline environment env runner infrastructure kubernetes helm"
	spoken = "comment reply message post tweet review reaction issue ticket discussion invitation invite feedback " +
		"payment transaction transfer order booking reservation invoice refund payout charge release"
	money = "payment transaction order invoice bill billing subscription credit refund bank ledger payroll"
)

func (t *tool) byWhatItChanges() finding {
	object := t.name.find(spoken)
	switch {
	case t.name.has(access):
		return because(policy.Administrative, "It changes who or what has access (%q).", t.name.find(access))
	case t.name.has(settings):
		return because(policy.Administrative, "It changes settings (%q).", t.name.find(settings))
	case t.name.says("api key|api keys|ssh key|deploy key"),
		t.name.has("user account") && t.name.has("add create invite remove delete disable"):
		return because(policy.Administrative, "It changes who has access.")
	case t.name.has("filter rule") && t.summary.speaksOfMail(), t.name.has("forwarding"):
		return because(policy.Administrative, "It changes what happens to messages that arrive later.")
	case t.verb.kind == sends:
		return because(policy.ExternalCommunication, "It can reach other people or sites (%q).", t.verb.word)
	case t.verb.kind == changes && !t.name.has("draft") && object != "" && t.name.has("create add write make open schedule start feedback"),
		t.name.says("pull request|merge request") && t.name.has("create open"):
		return because(policy.ExternalCommunication, "It makes something that other people receive or see.")
	case t.notifies():
		return because(policy.ExternalCommunication, "Its description says that it contacts people.")
	case t.verb.kind == destroys:
		return because(policy.IrreversibleWrite, "It can take away what is there (%q).", t.verb.word)
	case t.name.has("write manage"), t.summary.has("overwrite permanently irreversible"),
		listed("update set save put", t.verb.word) && t.hasParam("content markdown html"):
		return because(policy.IrreversibleWrite, "It may overwrite what is there.")
	case t.name.has("browser") && !t.name.has("close resize hover emulate scroll"):
		return because(policy.ExternalCommunication, "It acts on a web page, which can send something.")
	}
	if evidence := t.signOfUndo(); evidence != "" && !t.reachesFurther() {
		return because(policy.ReversibleWrite, "%s", evidence)
	}
	return because(policy.IrreversibleWrite, "It makes changes, and nothing shows that they can be reversed.")
}

func (t *tool) notifies() bool {
	return slices.ContainsFunc(t.sentences, func(s words) bool {
		return !s.has("not never") && (leadVerb(s).kind == sends || joinedVerb(s, true).kind == sends) &&
			s.has("send email notify invite publish")
	})
}

// signOfUndo returns the evidence that a change can be taken back, or "". A rule can let such a change through
// unasked, so a verb such as "create" is no evidence, and a thing that is not listed here always asks.
func (t *tool) signOfUndo() string {
	const (
		// Each of these verbs has an opposite, and leaves the thing itself as it is. Most are nouns too, so they must lead.
		arranges = "mark star unstar pin unpin tag untag label archive unarchive snooze mute unmute bookmark reorder organize"
		edits    = "create make mkdir add append insert draft update edit modify patch change set save " +
			"rename move copy duplicate complete link"
		// ownThings are what people keep for their own use, and nothing acts on.
		ownThings = "note task subtask todo reminder draft label tag bookmark folder directory checklist card list section " +
			"milestone story epic sprint iteration memory entity relation observation page document doc sheet row record " +
			"file playlist contact issue product project board table field property category block template segment topic"
	)
	switch subject := t.subject(); {
	case t.verb.kind == changes && t.changesFiles():
		return "It changes the files that it is given."
	case listed(arranges, t.verb.word) && (t.name.first(1).has(t.verb.word) || leadVerb(t.summary).word == t.verb.word):
		return "It only changes how something is marked or ordered (\"" + t.verb.word + "\")."
	case t.Systems:
	case slices.ContainsFunc(t.sentences, saysUndoable):
		return "Its description says that the change can be undone."
	case listed("assign unassign", t.verb.word) && t.name.has(ownThings):
		return "It only changes who has a piece of work (\"" + t.verb.word + "\")."
	case listed(edits, t.verb.word) && subject.has(ownThings):
		return "It changes something that is easily changed back (\"" + subject.find(ownThings) + "\")."
	case t.name.has("git branch") && listed("add create commit checkout stage init", t.verb.word):
		return "It adds to a history of versions, which keeps what was there."
	}
	return ""
}

func saysUndoable(sentence words) bool {
	return sentence.says("can be undone|can be restored|can be reverted|is reversible") && !sentence.has("not never no nothing")
}

// subject returns the words of the name that say what is changed: "task" in "add_task_to_project", and
// in "task_create". The words before them may be the name of a product, or say what kind of thing it is.
func (t *tool) subject() words {
	nouns := slices.Clone(t.name.before("to from in on for with by as into"))
	if t.verb.word == "draft" {
		return words{"draft"}
	}
	nouns = slices.DeleteFunc(nouns, func(word string) bool { return word == t.verb.word })
	// In "update_task_status" and "add_checklist_item" the last word is only a part of the thing.
	const parts = "item entry detail status name title description date dependency dependent parent position link bulk batch"
	for len(nouns) > 1 && nouns.last().has(parts) {
		nouns = nouns[:len(nouns)-1]
	}
	return nouns.last()
}

// reachesFurther reports whether anything suggests that a change reaches people, systems, access or money.
func (t *tool) reachesFurther() bool {
	said := slices.Concat(t.name, t.summary.first(12))
	if t.changesFiles() {
		said = t.name
	}
	shares := slices.ContainsFunc(t.params, func(p *param) bool {
		return !p.nested && (p.isPrivate() || p.key.has("permission role acl public visibility share force overwrite"))
	})
	return shares || t.summary.has("comment") || slices.ContainsFunc([]string{access, settings, infrastructure, money}, said.has)
}
