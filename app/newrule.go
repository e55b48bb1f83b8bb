package app

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// RuleKind is a kind of rule that can be written in advance.
type RuleKind struct {
	Block bool `json:"block"`
	// Name is the activity, or "tool" for a rule about one tool.
	Name string `json:"name"`
	// Label follows "Allow" or "Block", and Meaning says what such a rule does.
	Label   string `json:"label"`
	Meaning string `json:"meaning"`
	// Takes is what the rule is about: a folder, site, recipient, server or tool.
	Takes string `json:"takes"`
}

// RuleForm is a rule as the user writes it.
type RuleForm struct {
	Block bool `json:"block"`
	// Kind is the name of a [RuleKind].
	Kind string `json:"kind"`
	// Target is the folder, site, recipient or server. A rule about a tool has the server here.
	Target string `json:"target"`
	Tool   string `json:"tool,omitempty"`
	// Days is how long the rule lasts. With zero, it lasts until it is revoked.
	Days int `json:"days,omitempty"`
}

// longestRuleDays is ten years. A longer rule is better left without an end.
const longestRuleDays = 3650

// RuleKinds lists the kinds of rule, blocks first. Visiting is allowed only from a dialog, for one conversation, and sending never.
func RuleKinds() []RuleKind {
	return []RuleKind{
		{true, string(policy.Reading), "reading under a folder", "Nothing there is read, listed, searched, copied or changed.", "folder"},
		{true, string(policy.Writing), "writing under a folder", "Nothing there is created, changed, moved or deleted.", "folder"},
		{true, string(policy.Deleting), "deleting under a folder", "Nothing there is deleted or moved out.", "folder"},
		{true, string(policy.Moving), "moving under a folder", "Nothing is renamed there, or moved in or out.", "folder"},
		{true, string(policy.Visiting), "visiting a site", "No tool is given an address on it, or on its subdomains.", "site"},
		{true, string(policy.Sending), "sending to someone",
			"No tool sends to them, even as a copy. A domain covers all its addresses.", "recipient"},
		{true, "tool", "one tool", "The tool never runs.", "tool"},
		{false, string(policy.Reading), "reading under a folder", "Any server that has the folder reads there unasked.", "folder"},
		{false, string(policy.Writing), "writing under a folder", "Files there are created and edited unasked, but not deleted.", "folder"},
		{false, string(policy.Moving), "moving under a folder", "Files are renamed and moved within it unasked.", "folder"},
		{false, string(policy.Deleting), "deleting under a folder", "Files there are deleted unasked, where Assent can undo that.", "folder"},
		{false, string(policy.Changing), "all changes under a folder", "Files there are written, moved and deleted unasked.", "folder"},
		{false, string(policy.PrivateReads), "all private reads from a server", "It reads without asking, until its tools change.", "server"},
		{false, "tool", "one tool", "The tool runs without asking, until it changes.", "tool"},
	}
}

// RuleKinds implements [RulesAPI].
func (ruleService) RuleKinds() ([]RuleKind, error) { return RuleKinds(), nil }

func findRuleKind(block bool, name string) (RuleKind, error) {
	var names []string
	for _, kind := range RuleKinds() {
		if kind.Block == block && kind.Name == name {
			return kind, nil
		} else if kind.Block == block {
			names = append(names, kind.Name)
		}
	}
	remedy := "Choose one of: " + strings.Join(names, ", ") + "."
	switch {
	case block:
		return RuleKind{}, problem.New(remedy, "%.50q is not something that a rule can block.", name)
	case name == string(policy.Sending):
		return RuleKind{}, problem.New(remedy, "Sending always asks, so no rule can allow it.")
	case name == string(policy.Visiting):
		return RuleKind{}, problem.New("Allow the site when Assent asks about it.", "Visiting can be allowed only for one conversation.")
	}
	return RuleKind{}, problem.New(remedy, "%.50q is not something that a rule can allow.", name)
}

// AddRule implements [RulesAPI].
func (s ruleService) AddRule(form RuleForm) (Rule, error) {
	rule, err := s.ruleFrom(form)
	if err != nil {
		return Rule{}, err
	}
	setup, err := s.syncSetup()
	if err != nil {
		return Rule{}, err
	}
	row := ruleRow(setup, store.UsedRule{Rule: rule})
	if slices.ContainsFunc(setup.Rules, func(r policy.Rule) bool {
		lasting := r.Ends.IsZero() && r.Conversation == "" && r.Schedule == ""
		return lasting && r.Block == rule.Block && r.Fingerprint == rule.Fingerprint && subjectID(r) == subjectID(rule)
	}) {
		return Rule{}, problem.New("To change how long it lasts, revoke it first.", "You already have this rule: %s", row.Sentence)
	}
	row.Rule, err = s.store.AddRule(rule, s.ruleRecord(row, "You made a rule: "+rule.Sentence(row.Server)))
	return row, s.applyConfig(err)
}

func (s ruleService) ruleFrom(form RuleForm) (policy.Rule, error) {
	rule := policy.Rule{Workspace: s.workspace, Block: form.Block, Activity: policy.Activity(form.Kind), Created: time.Now()}
	kind, err := findRuleKind(form.Block, form.Kind)
	switch {
	case err != nil:
		return rule, err
	case strings.TrimSpace(form.Target) == "":
		return rule, problem.New("Say which "+kind.Takes+" it is about.", "The rule names no %s.", kind.Takes)
	case form.Days < 0 || form.Days > longestRuleDays:
		return rule, problem.New("Without a number, it lasts until you revoke it.", "A rule can last from 1 to %d days.", longestRuleDays)
	case form.Days > 0:
		rule.Ends = rule.Created.AddDate(0, 0, form.Days)
	}
	switch kind.Takes {
	case "folder":
		rule.Targets, err = s.ruleFolder(form.Target)
	case "site":
		rule.Targets, err = ruleSite(strings.TrimSpace(form.Target))
	case "recipient":
		rule.Targets, err = ruleRecipients(form.Target)
	default:
		err = s.aimAtServer(&rule, kind, form)
	}
	return rule, err
}

func (s ruleService) ruleFolder(path string) ([]string, error) {
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		return nil, problem.New("Pick the folder, or give its whole path.", "%.200q does not say where the folder is.", path)
	}
	path, err := workspace.Pick(path, s.store.Dir())
	return []string{path}, err
}

func ruleSite(address string) ([]string, error) {
	site := policy.SiteOf(address)
	if site == "" {
		return nil, problem.New("Give a name such as example.com. Its subdomains are blocked with it.", "%.200q is not a web site.", address)
	}
	return []string{site}, nil
}

func ruleRecipients(text string) ([]string, error) {
	parties := policy.Parties(text)
	matchesNobody := func(party string) bool {
		return strings.Contains(party, "*") || strings.Contains(party, "://") || strings.HasSuffix(party, "@") || strings.HasPrefix(party, ".")
	}
	if len(parties) == 0 || slices.ContainsFunc(parties, matchesNobody) {
		return nil, problem.New("Give a whole address, name or number, or a domain such as example.com. There are no patterns.",
			"%.200q is not a recipient.", text)
	}
	return parties, nil
}

// aimAtServer binds a rule to a reviewed server or to one of its tools. It refuses an allow rule that could never apply.
func (s ruleService) aimAtServer(rule *policy.Rule, kind RuleKind, form RuleForm) error {
	_, m, err := s.member(form.Target)
	if err != nil {
		return err
	} else if !m.Reviewed {
		return problem.New("Review it first.", "The server %s is new or has changed.", m.Name)
	}
	rule.ServerID = m.ID
	if kind.Takes == "server" {
		rule.Fingerprint = m.Fingerprint()
		if !slices.ContainsFunc(m.Listing.Usable, func(u *catalog.Usable) bool { return u.Choice.Class == policy.SensitiveRead }) {
			return problem.New("It needs no such rule.", "The server %s has no tool that reads private data.", m.Name)
		}
		return nil
	}
	item := m.Listing.Find(catalog.Key{Kind: catalog.KindTool, Name: form.Tool})
	if item == nil {
		return problem.New("Check the name in its list of tools.", "The server %s has no reviewed tool named %.100q.", m.Name, form.Tool)
	}
	if rule.Activity, rule.Tool = "", item.Name; !rule.Block {
		rule.Fingerprint = item.Fingerprint
	}
	switch decision := policy.Decide(m.Request(item), policy.NewRuleSet(s.workspace, []policy.Rule{*rule})); {
	case decision.Class == policy.ReadOnly && !rule.Block:
		return problem.New("It needs no such rule.", "%s only reads, and already runs without asking.", item.Name)
	case decision.Verdict == policy.Ask:
		return problem.New("When it asks, the dialog offers any narrower rule that is possible.",
			"No rule can allow every call to %s.", item.Name)
	}
	return nil
}
