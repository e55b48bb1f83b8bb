package catalog

import (
	"slices"

	"assent/policy"
	"assent/policy/suggest"
)

// editsDocuments recognises a server that works on documents in the user's folders and has no site, such as one for Excel or Word.
// Its tools speak of cells and paragraphs, so none of them alone shows that it changes only a file.
func (s Subject) editsDocuments(entries []entry) bool {
	reach := s.Entry.Reach
	noSites := s.HeldToSites && !reach.OpenInternet() && len(reach.Sites)+len(SitesWith(SiteAllowed, s.Contacts)) == 0
	if s.Entry.URL != "" || reach.NoSandbox || !reach.NoNetwork && !noSites {
		return false
	}
	return slices.ContainsFunc(entries, func(e entry) bool {
		if e.Kind != KindTool || !suggest.CreatesDocument(e.Name) {
			return false
		}
		traits, _ := suggest.Suggest(e.def.tool(s.server))
		return writesAPath(traits)
	})
}

// writesAPath reports whether a tool changes something, and names a file but no site and no recipient.
func writesAPath(t policy.Traits) bool {
	return (t.Class == policy.ReversibleWrite || t.Class == policy.IrreversibleWrite) &&
		t.Roles.Has(policy.RolePath) && !t.Roles.Has(policy.RoleSite) && !t.Roles.Has(policy.RoleRecipient)
}
