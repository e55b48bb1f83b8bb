package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assent/mcphost/sites"
	"assent/policy"
	"assent/policy/problem"
)

// Accept returns the pin of what the draft showed, with the user's picks, and a sentence for
// each thing that a pick or a second opinion changed. A pick is the whole choice for its item.
func (d *Draft) Accept(picks []Pick) (*Pin, []string, error) {
	pin, places := d.pin, d.places()
	pin.Items = slices.Clone(pin.Items)
	var changes []string
	for _, line := range d.Review.Tools {
		if line.Raised() {
			raised := fmt.Sprintf("The second opinion raised %s from %s to %s.", line.Name, line.Opinion.RaisedFrom, line.Class)
			changes = append(changes, raised)
		}
	}
	for _, pick := range picks {
		if pick.Kind == KindRoots {
			pin.Launch.Reach.AllRoots = pin.Launch.Reach.AllRoots && !pick.Off
			continue
		}
		shown := slices.ContainsFunc(d.Review.Others, func(l Line) bool { return l.Kind == KindSite && l.Name == pick.Name })
		if site, err := sites.Parse(pick.Name); pick.Kind == KindSite && shown && err == nil {
			pin.Contacts = WithContact(pin.Contacts, pick.Name, standingOf(site, pick.Off))
			continue
		}
		kind := cmp.Or(pick.Kind, KindTool)
		i, ok := places[Key{kind, pick.Name}]
		if !ok {
			return nil, nil, problem.New("Choose one of the tools that the review lists.",
				"The server offers no usable %s named %q.", kind, pick.Name)
		}
		item := &pin.Items[i]
		if err := pick.check(item.Choice); err != nil {
			return nil, nil, err
		}
		// Which arguments are optional is a fact about the definition, and no choice.
		pick.SavesTo, pick.Opens = item.Choice.SavesTo, item.Choice.Opens
		changes = append(changes, describe(item.Name, item.Choice, pick.Choice)...)
		item.Choice = pick.Choice
	}
	for _, line := range d.Review.Others {
		if i := slices.IndexFunc(pin.Contacts, func(c Contact) bool { return c.Site == line.Name }); line.Kind == KindSite {
			verb := map[bool]string{true: "was", false: "was not"}[pin.Contacts[i].Standing == SiteAllowed]
			changes = append(changes, fmt.Sprintf("It %s given the site %s.", verb, line.Name))
		}
	}
	return &pin, changes, nil
}

// places gives the index of each item that accepting would pin.
func (d *Draft) places() map[Key]int {
	places := make(map[Key]int, len(d.pin.Items))
	for i, item := range d.pin.Items {
		places[item.Key] = i
	}
	return places
}

func (p Pick) check(before Choice) error {
	if !p.Class.Valid() {
		return problem.New(fmt.Sprintf("Use one of %v.", policy.Classes), "%q is not a class.", p.Class)
	}
	for name, role := range p.Roles {
		if !role.Valid() {
			return problem.New("Use path, site, recipient, private or idempotency_key.", "%q is not a role for %s.", role, name)
		}
	}
	// A mark is a promise about the arguments of one role, and is empty without them.
	const remedy = `Say which argument that is under "What its arguments mean", or switch the mark off.`
	switch sameRoles := maps.Equal(p.Roles, before.Roles); {
	case p.FileWrite && !p.Roles.Has(policy.RolePath) && (!before.FileWrite || !sameRoles):
		return problem.New(remedy, "%s is marked as only changing files, but none of its arguments is a file or folder.", p.Name)
	case p.VisitOnly && !p.Roles.Has(policy.RoleSite) && (!before.VisitOnly || !sameRoles):
		return problem.New(remedy, "%s is marked as only visiting sites, but none of its arguments is a site.", p.Name)
	}
	return nil
}

// carryStricterChoices keeps, for a tool whose definition changed, those earlier choices that made it stricter. A lowered class
// or an added mark is dropped, since it was about the old definition. Earlier is what is suggested for that definition.
func carryStricterChoices(pinned Choice, earlier, suggested policy.Traits, parameters []string) Choice {
	choice := Choice{Traits: suggested, Off: pinned.Off}
	if pinned.Class.Above(choice.Class) {
		choice.Traits = suggested.WithClass(pinned.Class)
	}
	choice.VisitOnly = choice.VisitOnly && (pinned.VisitOnly || !earlier.VisitOnly)
	choice.InPage = choice.InPage && (pinned.InPage || !earlier.InPage)
	choice.FileWrite = choice.FileWrite && (pinned.FileWrite || !earlier.FileWrite)
	for name, role := range pinned.Roles {
		// The user's role stands, unless the change gave the argument a new meaning.
		if now := suggested.Roles[name]; slices.Contains(parameters, name) && (now == "" || now == earlier.Roles[name]) {
			if choice.Roles == nil {
				choice.Roles = policy.Roles{}
			}
			choice.Roles[name] = role
		}
	}
	return choice
}

// lapsedChoices says which of the choices for a tool's earlier definition no longer hold.
func lapsedChoices(name string, pinned, carried Choice) []string {
	// Arguments that came or went are named already.
	carried.Roles = pinned.Roles
	return describe(name, pinned, carried)
}

func describe(name string, before, after Choice) []string {
	var changes []string
	note := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, name+fmt.Sprintf(format, args...))
		}
	}
	marked := map[bool]string{true: "was", false: "is no longer"}
	note(before.Class != after.Class, " was changed from %s to %s.", before.Class, after.Class)
	note(!before.Off && after.Off, " was switched off.")
	note(before.Off && !after.Off, " was switched on.")
	note(before.Repeatable != after.Repeatable, " %s marked safe to repeat.", marked[after.Repeatable])
	note(before.VisitOnly != after.VisitOnly, " %s marked as only visiting sites.", marked[after.VisitOnly])
	note(before.InPage != after.InPage, " %s marked as only working in the open page.", marked[after.InPage])
	note(before.FileWrite != after.FileWrite, " %s marked as only changing files.", marked[after.FileWrite])
	note(!maps.Equal(before.Roles, after.Roles), " now has the argument roles %v.", after.Roles)
	return changes
}
