package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// RuleSet is one workspace's rules, indexed by tool. It never changes, so it is safe to share.
type RuleSet struct {
	byTool map[[2]string][]indexedRule
}

// indexedRule holds a rule's conditions in the form in which they are compared.
type indexedRule struct {
	Rule
	tests []Condition
}

// NewRuleSet indexes those of the rules that belong to workspace.
func NewRuleSet(workspace string, rules []Rule) *RuleSet {
	set := &RuleSet{byTool: map[[2]string][]indexedRule{}}
	for _, r := range rules {
		if r.Workspace == workspace {
			key := [2]string{r.ServerID, r.Tool}
			set.byTool[key] = append(set.byTool[key], indexRule(r))
		}
	}
	return set
}

func (s *RuleSet) of(serverID, tool string) []indexedRule {
	if s == nil {
		return nil
	}
	return s.byTool[[2]string{serverID, tool}]
}

func indexRule(r Rule) indexedRule {
	tests := slices.Clone(r.Conditions)
	for i, c := range tests {
		tests[i].Values = make([]string, len(c.Values))
		for j, v := range c.Values {
			switch {
			case c.Kind == UnderFolder:
				v = cleanPath(v)
			case c.Kind == OnSite && r.Block:
				v = hostOf(SiteOf(v))
			case c.Kind == OnSite:
				v = SiteOf(v)
			}
			if r.Block {
				v = fold(v)
			}
			tests[i].Values[j] = v
		}
	}
	return indexedRule{r, tests}
}

func (r *Rule) inForce(req *Request) bool {
	return (r.Conversation == "" || r.Conversation == req.Conversation) && !r.Ended(req.Now)
}

// value is an argument's value in each form that a condition compares. An empty path or
// site is one that could not be read.
type value struct {
	text, path, site string
	// The loose forms are for block rules.
	loosePath, host string
	spellings       []string
}

// valueIndex works out each argument's values once, and only if a rule asks.
type valueIndex struct {
	fields []Field
	byName map[string][]value
}

func indexValues(fields []Field) valueIndex { return valueIndex{fields, map[string][]value{}} }

func (x valueIndex) of(argument string) []value {
	values, ok := x.byName[argument]
	if ok {
		return values
	}
	for _, f := range x.fields {
		if rest, ok := strings.CutPrefix(f.Name, argument); !ok || (rest != "" && rest[0] != '.') {
			continue
		}
		v := value{text: f.Value, path: cleanPath(f.Value), site: SiteOf(f.Value), spellings: []string{fold(f.Value)}}
		v.loosePath, v.host = fold(v.path), hostOf(v.site)
		if f.Role == RoleRecipient {
			v.spellings = append(v.spellings, Parties(v.spellings[0])...)
		}
		values = append(values, v)
	}
	x.byName[argument] = values
	return values
}

// allows is strict: each argument is present, and every one of its values matches exactly.
func (r *indexedRule) allows(index valueIndex) bool {
	for _, c := range r.tests {
		values := index.of(c.Argument)
		if len(values) == 0 {
			return false
		}
		for i := range values {
			if !slices.ContainsFunc(c.Values, func(want string) bool { return values[i].is(c.Kind, want) }) {
				return false
			}
		}
	}
	return true
}

// blocks is loose: for each condition, one value that may be the forbidden one is enough.
func (r *indexedRule) blocks(index valueIndex, class Class) bool {
	for _, c := range r.tests {
		values, hit := index.of(c.Argument), false
		for i := 0; i < len(values) && !hit; i++ {
			hit = slices.ContainsFunc(c.Values, func(want string) bool { return values[i].mayBe(c.Kind, want, class) })
		}
		if !hit {
			return false
		}
	}
	return true
}

func (v *value) is(kind ConditionKind, want string) bool {
	switch kind {
	case UnderFolder:
		return Within(v.path, want)
	case OnSite:
		return v.site != "" && v.site == want
	case Exactly, OneOf:
		return v.text == want
	}
	return false
}

func (v *value) mayBe(kind ConditionKind, want string, class Class) bool {
	switch kind {
	case UnderFolder:
		// Moving or deleting a folder changes all that is inside it.
		return v.path == "" || Within(v.loosePath, want) || (!class.IsRead() && Within(want, v.loosePath))
	case OnSite:
		rest, ok := strings.CutSuffix(v.host, want)
		return v.host == "" || (ok && (rest == "" || rest[len(rest)-1] == '.'))
	case Exactly, OneOf:
		return slices.Contains(v.spellings, want)
	}
	return true
}

func cleanPath(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

// Within reports whether path is folder or lies under it, comparing whole elements. Both must be
// absolute and clean. Nothing is within "".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[0] == filepath.Separator || folder[len(folder)-1] == filepath.Separator)
}

// fold removes the differences that some file systems and most services ignore.
func fold(text string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(text))) }
