package policy

import (
	"slices"
	"sync"
)

// call is a request with what rules ask about it. Each part is worked out once, and only if a rule asks.
type call struct {
	*Request
	class     Class
	arguments func() []argument
	uses      func() []use
	mailboxes func() []string
}

func newCall(req *Request, class Class) *call {
	c := &call{Request: req, class: class}
	c.arguments = sync.OnceValue(func() []argument {
		arguments := make([]argument, len(c.Fields))
		for i, f := range c.Fields {
			arguments[i] = argument{f, cleanPath(f.Value), foldPath(f.Value)}
		}
		return arguments
	})
	c.uses = sync.OnceValue(c.findUses)
	c.mailboxes = sync.OnceValue(c.findMailboxes)
	return c
}

func (c *call) values(role Role) (values []string) {
	for _, f := range c.Fields {
		if f.Role == role {
			values = append(values, f.Value)
		}
	}
	return values
}

func (c *call) has(roles ...Role) bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return slices.Contains(roles, f.Role) })
}

// onlyUsesFiles reports whether a rule about folders can say all that there is to say about the call.
// A read that saves is more than a write: what it reads may be private.
func (c *call) onlyUsesFiles() bool {
	writes := c.class == ReversibleWrite && c.Traits.FileWrite && len(c.Traits.SavesTo) == 0
	return (c.class == SensitiveRead || writes) && c.has(RolePath) && !c.has(RoleSite, RoleRecipient)
}

// onlySite returns the one site that a call visits or works on, or "" if it does anything else.
func (c *call) onlySite() string {
	switch sites := c.values(RoleSite); {
	case c.has(RolePath, RoleRecipient) || c.class == IrreversibleWrite || c.class == Administrative:
	case c.Traits.InPage && len(sites) == 0:
		return c.Page
	case c.Traits.VisitOnly && c.class == ExternalCommunication && len(sites) > 0:
		site := SiteOf(sites[0])
		if !slices.ContainsFunc(sites, func(other string) bool { return SiteOf(other) != site }) {
			return site
		}
	}
	return ""
}
