package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// offerLife is how long an offered workspace rule lasts. Its label says "a week".
	offerLife = 7 * 24 * time.Hour
	// offerValues and offerValueBytes bound what a label can show at a glance.
	offerValues     = 4
	offerValueBytes = 80
)

// Offer is a rule that a dialog may offer. Its ID and Workspace are for the caller to fill.
type Offer struct {
	Label string `json:"label"`
	Rule  Rule   `json:"rule"`
}

// narrowing is a set of conditions, with the words that follow the verb in a label.
type narrowing struct {
	words      string
	conditions []Condition
}

// Offers returns the allow rules that would spare the dialog for calls like req, narrowest
// first, and last a block rule that would stop req.
func Offers(req Request) []Offer {
	class := req.class()
	targets := req.targets(func(f Field) bool { return f.Role.IsTarget() })
	var offers []Offer
	if req.MustAsk == "" {
		for _, n := range req.narrowings(class, targets) {
			offers = append(offers, req.allowOffers(class, n)...)
		}
	}
	// One condition blocks more than several would.
	block := req.narrow(targets[:min(1, len(targets))])
	rule := req.rule(block)
	rule.Block = true
	return append(offers, Offer{"Block " + req.action(class, block), rule})
}

func (req *Request) narrowings(class Class, targets [][]Field) []narrowing {
	if len(targets) == 0 {
		if n := req.narrow(req.targets(namesContainer)); len(n.conditions) > 0 && class == ReversibleWrite {
			return []narrowing{n, {}}
		}
		return []narrowing{{}}
	}
	n := req.narrow(targets)
	if len(n.conditions) > 0 && class == SensitiveRead {
		return []narrowing{n, {}}
	}
	return []narrowing{n}
}

// allowOffers keeps the scopes in which the rule would really allow this call.
func (req *Request) allowOffers(class Class, n narrowing) []Offer {
	grant, week := req.rule(n), req.rule(n)
	grant.Conversation = req.Conversation
	week.Ends = req.Now.Add(offerLife)
	label := "Allow " + req.action(class, n)
	offers := []Offer{{label + ", in this conversation", grant}, {label + ", for a week", week}}
	if req.Conversation == "" {
		offers = offers[1:]
	}
	return slices.DeleteFunc(offers, func(o Offer) bool {
		r := indexRule(o.Rule)
		return !r.allows(indexValues(req.Fields)) || !r.maySkip(req, class)
	})
}

func (req *Request) rule(n narrowing) Rule {
	return Rule{ServerID: req.ServerID, Tool: req.Tool, Fingerprint: req.Fingerprint, Conditions: n.conditions, Created: req.Now}
}

// action names what a rule is about: "writing under Invoices".
func (req *Request) action(class Class, n narrowing) string {
	if len(n.conditions) == 0 {
		return req.Tool
	}
	name := strings.ToLower(req.Tool)
	switch kind := n.conditions[0].Kind; {
	case kind == OnSite && req.Traits.VisitOnly:
		return "visiting" + strings.TrimPrefix(n.words, " on")
	case kind == UnderFolder && class.IsRead():
		return "reading" + n.words
	case kind == UnderFolder && req.Traits.FileWrite:
		// "Writing" would understate what these do.
		for _, verb := range []string{"delete", "remove", "move", "rename"} {
			if strings.Contains(name, verb) {
				return strings.TrimSuffix(verb, "e") + "ing" + n.words
			}
		}
		return "writing" + n.words
	}
	return req.Tool + n.words
}

// targets groups the chosen fields by argument.
func (req *Request) targets(choose func(Field) bool) [][]Field {
	var groups [][]Field
	place := map[string]int{}
	for _, f := range req.Fields {
		if !choose(f) {
			continue
		}
		if _, ok := place[f.Name]; !ok {
			place[f.Name] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[f.Name]] = append(groups[place[f.Name]], f)
	}
	return groups
}

// namesContainer picks the arguments that tend to stay the same from one call to the next.
func namesContainer(f Field) bool {
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(f.Name), "id"), "name"), "_-")
	return f.Role == "" && slices.Contains([]string{
		"owner", "org", "organization", "repo", "repository", "project", "workspace", "team", "board",
		"database", "table", "collection", "bucket", "namespace", "calendar", "notebook", "list", "folder",
	}, name)
}

// narrow gives a condition for each group, or none at all if one has no useful condition.
func (req *Request) narrow(groups [][]Field) narrowing {
	var n narrowing
	var phrases []string
	for _, group := range groups {
		c, phrase := req.condition(group)
		if phrase == "" {
			return narrowing{}
		}
		n.conditions = append(n.conditions, c)
		if !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	n.words = " " + strings.Join(phrases, " and ")
	return n
}

func (req *Request) condition(group []Field) (c Condition, phrase string) {
	c.Argument = group[0].Name
	for _, f := range group {
		v := f.Value
		if f.Role == RoleSite {
			v = SiteOf(v)
		} else if f.Role == RolePath && !slices.Contains(req.Folders, v) {
			v = filepath.Dir(v)
		}
		c.Values = append(c.Values, v)
	}
	slices.Sort(c.Values)
	c.Values = slices.Compact(c.Values)
	if group[0].Role == RolePath {
		folder := commonFolder(c.Values)
		if folder == "" {
			return c, ""
		}
		return Condition{c.Argument, UnderFolder, []string{folder}}, "under " + filepath.Base(folder)
	}
	if len(c.Values) > offerValues || slices.ContainsFunc(c.Values, func(v string) bool { return v == "" || len(v) > offerValueBytes }) {
		return c, ""
	}
	shown := strings.Join(c.Values, " or ")
	if group[0].Role == RoleSite {
		c.Kind = OnSite
		return c, "on " + shown
	}
	c.Kind = Exactly
	if len(c.Values) > 1 {
		c.Kind = OneOf
	}
	if group[0].Role == RoleRecipient {
		return c, "for " + shown
	}
	return c, "for " + c.Argument + " " + shown
}

// commonFolder returns the deepest folder that holds all the others, or "" if that is a whole disk.
func commonFolder(folders []string) string {
	for common := cleanPath(folders[0]); common != "" && filepath.Dir(common) != common; common = filepath.Dir(common) {
		if !slices.ContainsFunc(folders, func(f string) bool { return !Within(cleanPath(f), common) }) {
			return common
		}
	}
	return ""
}
