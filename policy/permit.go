package policy

import (
	"maps"
	"slices"

	"assent/policy/problem"
)

// Permitted says why a rule made by hand could never decide a call to a tool with these
// traits, or returns nil.
func Permitted(r Rule, traits Traits) error {
	if r.ServerID == "" || r.Tool == "" {
		return problem.New("Choose a server and one of its tools.", "The rule names no tool.")
	}
	for _, c := range r.Conditions {
		if err := c.check(traits.Roles.Of(c.Argument)); err != nil {
			return err
		}
	}
	if r.Block {
		return nil
	}
	// The best case for a file write is a call that undo covers.
	req := Request{Traits: traits, Covered: true}
	class := req.class()
	if r.maySkip(&req, class) {
		return nil
	}
	switch {
	case class == ReadOnly:
		return problem.New("Make a block rule if you want to limit it.", "%s already runs without asking.", r.Tool)
	case class == ReversibleWrite:
		targets := slices.DeleteFunc(slices.Sorted(maps.Keys(traits.Roles)), func(name string) bool { return !traits.Roles[name].IsTarget() })
		return problem.New("Add a condition on "+targets[0]+".", "A rule for %s must say where it may act.", r.Tool)
	case class == ExternalCommunication && traits.VisitOnly:
		return problem.New("Allow the site from the dialog when it is visited.", "%s can be allowed only for one site, in one conversation.", r.Tool)
	}
	return problem.New("Approve each call, or change the tool's class in review.", "No rule can allow %s. %s", r.Tool, askReason(class, false))
}

func (c Condition) check(role Role) error {
	switch {
	case c.Argument == "" || len(c.Values) == 0:
		return problem.New("Give each condition an argument and a value.", "A condition is incomplete.")
	case role == RolePrivate || role == RoleIdempotencyKey:
		return problem.New("Choose another argument.", "A rule cannot depend on %s, which is private or filled in by Assent.", c.Argument)
	}
	switch c.Kind {
	case UnderFolder:
		return c.checkPlaces(role == RolePath, cleanPath, "a folder's full path")
	case OnSite:
		return c.checkPlaces(role == RoleSite, SiteOf, "a site such as example.com")
	case Exactly, OneOf:
		if c.Kind == Exactly && len(c.Values) > 1 {
			return problem.New("Use one_of for several values.", "The exact condition on %s has %d values.", c.Argument, len(c.Values))
		}
		return nil
	}
	return problem.New("Use folder, site, exact or one_of.", "%q is not a kind of condition.", c.Kind)
}

func (c Condition) checkPlaces(hasRole bool, read func(string) string, want string) error {
	if !hasRole {
		return problem.New("Compare its exact value, or change its role in review.", "The argument %s does not name a %s.", c.Argument, c.Kind)
	}
	for _, v := range c.Values {
		if read(v) == "" {
			return problem.New("Give "+want+". Rules have no patterns.", "%q is not %s.", v, want)
		}
	}
	return nil
}
