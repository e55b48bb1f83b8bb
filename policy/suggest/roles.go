package suggest

import (
	"slices"

	"assent/policy"
)

// roles gives each argument its role. Recipients matter only where a call has an effect.
func (t *tool) roles(class policy.Class) policy.Roles {
	roles := policy.Roles{}
	base := t.baseFolder()
	for _, p := range t.params {
		// Links and names deep inside a document are its content, unless the tool sends it.
		addressed := !p.nested || class == policy.ExternalCommunication || class == policy.Administrative
		switch {
		case p.key.has("idempotency idempotence") && p.isText():
			roles[p.name] = policy.RoleIdempotencyKey
		case p.isPrivate():
			roles[p.name] = policy.RolePrivate
		case t.isPath(p) && (base == nil || p == base || p.isBaseFolder() || p.about.has("absolute")):
			roles[p.name] = policy.RolePath
		case p.isSite() && addressed:
			roles[p.name] = policy.RoleSite
		case !class.IsRead() && (addressed && t.isRecipient(p) || p.addressesParent()):
			roles[p.name] = policy.RoleRecipient
		}
	}
	if len(roles) == 0 {
		return nil
	}
	return roles
}

func (p *param) isPrivate() bool {
	last := p.key.last()
	switch {
	case slices.Contains(p.types, "boolean"):
		return false
	case p.format == "password", last.has("password passwd passphrase passcode secret credential otp totp cvv cvc ssn authorization"):
		return true
	case last.has("token"):
		// Other tokens are cursors, counts or coins.
		return p.key.has("access auth api bearer refresh secret bot oauth") ||
			(len(p.key) == 1 && p.about.has("access auth authentication api bearer secret"))
	}
	return p.key.says("api key|apikey|secret key|private key|access key|card number|passport number|pin code")
}

func (p *param) isSite() bool {
	if !p.isText() {
		return false
	}
	return p.format == "uri" || p.format == "url" || p.key.last().has("url href website webpage webhook") ||
		(p.key.last().has("uri link endpoint address source target page site data") && p.about.first(6).has("url http https")) ||
		(len(p.key) == 1 && p.key.has("host hostname"))
}

const addresseeWords = "recipient cc bcc participant attendee invitee guest payee beneficiary iban receiver"

// isAddressee reports whether p names someone whom the call will reach.
func (p *param) isAddressee() bool {
	return p.isName() && p.key.has(addresseeWords)
}

// addressesParent reports whether p is the address within an argument that names recipients, as in ccRecipients.emailAddress.address.
func (p *param) addressesParent() bool {
	if !p.isText() || !p.key.last().has("address email mail phone") {
		return false
	}
	for outer := p.parent; outer != nil; outer = outer.parent {
		if outer.key.has(addresseeWords) || outer.key.last().has("to") {
			return true
		}
	}
	return false
}

// isName reports whether p may name someone, and is not a count, a switch or a structure.
func (p *param) isName() bool {
	if p.isText() {
		return !p.key.last().has("count type role status permission date time message body text subject content note html")
	}
	return !p.hasFields && p.key.last().has("id") && len(p.choices) == 0
}

func (t *tool) isRecipient(p *param) bool {
	if !p.isName() {
		return false
	}
	key := p.key
	if len(key) > 1 && key.last().has("id name number address handle list") {
		key = key[:len(key)-1]
	}
	switch {
	case p.key.has("from sender") || p.key.says("email id|email ids"):
		return false
	case p.isAddressee(), p.format == "email",
		key.last().has("email phone user username channel chat room assignee reviewer member collaborator"):
		return true
	case key.has("to destination") && key.last().has("to account wallet destination"):
		return t.verb.kind == sends || p.about.has("recipient email phone account")
	}
	// A booking goes to the business that it names.
	return t.name.has("reserve book reservation booking order") &&
		key.last().has("hotel restaurant company vendor merchant venue airline provider")
}

// isPath reports whether p names a place on this computer.
func (t *tool) isPath(p *param) bool {
	const (
		remote   = "cloud remote drive s3 bucket dropbox onedrive sharepoint github gitlab bitbucket vault container pod mailbox imap"
		notPlace = "glob regex pattern json jsonpath xpath api endpoint url cookie dot"
	)
	last := p.key.last()
	switch {
	case !t.Local, !p.isText(), p.key.has("include exclude ignore " + notPlace + " " + remote):
		return false
	case !last.has("path filepath file filename dir directory folder cwd workdir root source destination src dest dst target output") &&
		!p.key.says("file name"):
		return false
	case p.key.has("local") || p.about.says("absolute path|absolute paths|absolute file|local file|local path|on disk|local directory"):
		return true
	case p.about.has(remote), p.about.first(5).has(notPlace), t.name.has(remote),
		t.summary.has(remote), t.hasParam("owner bucket"), t.namesRemoteContainer():
		return false
	case last.has("path filepath dir directory cwd workdir"):
		return true
	case last.has("filename name"):
		return p.about.has("path save") || t.Documents && p.isFileName()
	}
	return p.about.has("path directory") || (t.name.has("file directory folder") && !p.nested && !last.has("output"))
}

// isSavePath reports whether p, on a tool that reads, says where to write what was read.
func (t *tool) isSavePath(p *param) bool {
	return t.isPath(p) && (p.key.has("save output out export download dest destination") ||
		p.about.has("save write written export download") || p.about.says("saved to|saved as|be saved|to store|output file"))
}

// namesRemoteContainer reports whether an argument picks a repository or project by name, not by path.
func (t *tool) namesRemoteContainer() bool {
	return slices.ContainsFunc(t.params, func(p *param) bool {
		return !p.nested && p.key.has("repo repository project") && !p.key.has("path dir directory root folder file") &&
			!p.about.has("directory local")
	})
}

func (p *param) isBaseFolder() bool {
	return !p.nested && (p.key.has("cwd workdir root") ||
		(p.key.has("repo repository project workspace base working") && p.key.last().has("path dir directory folder")) ||
		(len(p.key) == 1 && p.key.has("dir directory folder")))
}

// baseFolder returns the argument that the tool's other file names are relative to, or nil.
func (t *tool) baseFolder() *param {
	for _, p := range t.params {
		if p.isBaseFolder() && t.isPath(p) {
			return p
		}
	}
	return nil
}

// hasParam reports whether a top-level argument's name ends in one of the listed words.
func (t *tool) hasParam(list string) bool {
	return slices.ContainsFunc(t.params, func(p *param) bool { return !p.nested && p.key.last().has(list) })
}
