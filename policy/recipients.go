package policy

import (
	"cmp"
	"slices"
	"strings"
)

// The words by which an argument that review gave no role is read.
const (
	addresseeWords = "recipient recipients to cc bcc attendee attendees participant participants invitee invitees guest guests"
	senderWords    = "from sender"
	// A message may speak of anyone.
	proseWords = "body text content contents message msg html markdown subject title description summary comment note notes caption query"
)

// findMailboxes returns everyone whom a call may reach. A pin can lack a role, so in a tool that sends,
// an address counts in any argument but the sender and the message itself.
func (c *call) findMailboxes() (boxes []string) {
	sends := c.sends()
	for _, f := range c.Fields {
		if f.Role == RoleRecipient {
			boxes = append(boxes, mailboxes(f.Value)...)
		} else if f.Role == "" && sends {
			boxes = append(boxes, unmarkedMailboxes(f)...)
		}
	}
	return boxes
}

func (c *call) sends() bool {
	return !c.Traits.FileWrite &&
		(c.class == ExternalCommunication || c.Traits.Roles.Has(RoleRecipient) || anyOf(words(c.Tool), sendWords+" invite mail email"))
}

func unmarkedMailboxes(f Field) []string {
	switch name := words(f.Name); {
	case len(name) == 0 || anyOf(name[len(name)-1:], proseWords) || anyOf(name, senderWords):
		return nil
	case anyOf(name, addresseeWords):
		return mailboxes(f.Value)
	}
	// A mere word could be anything, such as a label that has the name of a blocked channel.
	return slices.DeleteFunc(mailboxes(f.Value), func(box string) bool { return !strings.Contains(box, "@") })
}

// reaches reports whether a mailbox is the blocked one or, where that is a domain, lies in it or in a subdomain.
func reaches(box, blocked string) bool {
	at := strings.LastIndexByte(box, '@')
	if box == blocked || at < 0 || strings.Contains(blocked, "@") || !strings.Contains(blocked, ".") {
		return box == blocked
	}
	return inDomain(box[at+1:], cmp.Or(asciiHost(blocked), blocked))
}

func (r *indexedRule) blocksRecipient(c *call) bool {
	// A search for someone's mail sends them nothing.
	return !c.class.IsRead() && slices.ContainsFunc(c.mailboxes(), func(box string) bool {
		return slices.ContainsFunc(r.wants, func(blocked string) bool { return reaches(box, blocked) })
	})
}
