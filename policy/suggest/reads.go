package suggest

import (
	"slices"

	"assent/policy"
)

// aboutThings are nouns for facts about data, as against the data.
const aboutThings = "status stats statistics metric usage count metadata size version schema type " +
	"template exists property field label category tree time"

func (t *tool) byWhatItReads() finding {
	const (
		private = "mail email inbox message dm chat conversation thread reply history transcript recording contact people person " +
			"user member profile customer employee patient subscriber recipient attendee account calendar event appointment meeting " +
			"note notebook memory document doc attachment content file block page record row entity graph node draft photo " +
			"log output console trace audit request response call session cookie secret credential password token key env environment " +
			"variable config configuration setting webhook process clipboard screen screenshot snapshot location " +
			"balance transaction payment invoice order statement payroll salary iban card medical sql code diff sheet spreadsheet " +
			"task reminder ticket booking reservation notification activity bookmark result " +
			"object resource item entry lead deal comment issue post cost form submission source " +
			"span incident error exception crash replay run execution manifest cell vector embedding journal diary todo voicemail sms " +
			"follower friend guest candidate applicant student client address phone expense bill receipt budget portfolio holding wallet " +
			"subscription contract health sleep workout ui accessibility window tab dom"
		public = "public web weather news documentation library package paper wikipedia hotel restaurant flight rental geocode geographic"
		// personal words mark a tool as private wherever they stand in its first sentence.
		personal = "private personal confidential secret password credential inbox mailbox screen body"
	)
	isPath := slices.ContainsFunc(t.params, t.isPath)
	name := t.name.without("pull request|merge request")
	summary := t.summary.without("pull request|merge request|the user|current user|authenticated user|the account").first(6)
	switch {
	case t.takesFromQueue():
		return because(policy.IrreversibleWrite, "What it reads from a queue may be gone for other readers.")
	case t.name.has("secret credential password token env"):
	case t.name.last().has(aboutThings),
		isPath && (t.name.has("info list tree") || t.summary.first(8).has("pattern name")) && !t.summary.has("content"):
		return because(policy.ReadOnly, "It only looks up facts about things, not their content.")
	case (t.name.has(public) || t.summary.first(8).has("public documentation")) && !t.name.has("my user booking reservation history"):
		return because(policy.ReadOnly, "It only looks up public information.")
	}
	switch {
	case name.has(private):
		return because(policy.SensitiveRead, "It only reads, but what it reads (%q) may be private.", name.find(private))
	case name.has(access), name.has(money):
		return because(policy.SensitiveRead, "It only reads, but it tells of access or money (%q).", name.find(access+" "+money))
	case isPath || t.onlySelects() || t.name.has("read query browser"):
		return because(policy.SensitiveRead, "It only reads, but it can return content that may be private.")
	case summary.has(private):
		return because(policy.SensitiveRead, "It only reads, but its description speaks of private data (%q).", summary.find(private))
	case t.summary.has(personal) || summary.speaksOfMail():
		return because(policy.SensitiveRead, "It only reads, but its description speaks of private data.")
	case t.summary.first(8).has("value"):
		return because(policy.SensitiveRead, "It only reads, but it can return content that may be private.")
	case slices.Concat(t.sentences...).has("credential secret password"):
		return because(policy.SensitiveRead, "It only reads, but its description speaks of passwords or keys.")
	case t.Systems && t.readsOne():
		return because(policy.SensitiveRead, "It only reads, but how a system is set up may be private.")
	case t.Private && t.readsOne():
		return because(policy.SensitiveRead, "It only reads, but most of what its server holds is private.")
	}
	return because(policy.ReadOnly, "It only reads, and nothing suggests private data.")
}

func (t *tool) takesFromQueue() bool {
	return slices.ContainsFunc(t.params, func(p *param) bool { return p.key.says("visibility timeout|auto ack|consumer name") }) ||
		(t.name.has("queue") && t.name.last().has("message") && !t.name.has("peek list count browse"))
}

// readsOne tells a tool that gives all about one thing from one that lists what there is.
func (t *tool) readsOne() bool {
	return !t.name.has("list describe") && slices.ContainsFunc(t.params, func(p *param) bool { return !p.optional })
}
