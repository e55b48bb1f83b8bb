package app

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// RulesAPI manages a workspace's rules.
type RulesAPI interface {
	Rules() ([]Rule, error)
	// RuleKinds lists the rules that AddRule can make.
	RuleKinds() ([]RuleKind, error)
	AddRule(form RuleForm) (Rule, error)
	RevokeRule(id string) error
	// AcceptHint makes the rule that Insights offered.
	AcceptHint(id string) error
}

type ruleService struct{ scope }

// Rule is a rule's row.
type Rule struct {
	policy.Rule
	Server   string `json:"server"`
	Sentence string `json:"sentence"`
	// ScheduleName is set for a rule that holds only in one schedule's runs.
	ScheduleName string `json:"scheduleName,omitempty"`
	// Meaning says what a rule about an activity covers, and Gap what a block cannot stop.
	Meaning string `json:"meaning,omitempty"`
	Gap     string `json:"gap,omitempty"`
	// Paused says that its tool or server has changed since.
	Paused   bool      `json:"paused,omitempty"`
	Uses     int       `json:"uses"`
	LastUsed time.Time `json:"lastUsed,omitzero"`
}

// Hint offers a rule for a kind of call that was approved again and again.
type Hint struct {
	ID       string `json:"id"`
	Server   string `json:"server"`
	Tool     string `json:"tool"`
	Label    string `json:"label"`
	Approved int    `json:"approved"`
}

// Rules implements [RulesAPI]. Rules that have ended are left out.
func (s ruleService) Rules() ([]Rule, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	stored, err := s.store.Rules(setup.Workspace.ID)
	var rules []Rule
	for _, r := range stored {
		if !r.Ended(time.Now()) {
			row := ruleRow(setup, r)
			if r.Schedule != "" {
				schedule, _ := s.store.Schedule(r.Workspace, r.Schedule) // It may be removed at this very moment, and the rule with it.
				row.ScheduleName = schedule.Name
			}
			rules = append(rules, row)
		}
	}
	return rules, err
}

func ruleRow(setup *roster.Setup, r store.UsedRule) Rule {
	row := Rule{Rule: r.Rule, Uses: r.Uses, LastUsed: r.LastUse}
	if m := setup.ByID(r.ServerID); m != nil {
		row.Server, row.Paused = m.Name, r.Paused(fingerprintFor(m, r.Tool))
	}
	if kind, err := findRuleKind(r.Block, string(r.Activity)); err == nil {
		row.Meaning = kind.Meaning
	}
	if names := setup.Unbound(r.Rule); len(names) > 0 {
		row.Gap = "For " + strings.Join(names, ", ") + ", it stops only the calls that name a path there."
	}
	row.Gap = strings.TrimSpace(row.Gap + " " + scheduleGap(setup, r.Rule))
	endless := r.Rule // Lists show the schedule and the end apart, the end in the user's own zone.
	endless.Schedule, endless.Ends = "", time.Time{}
	row.Sentence = endless.Sentence(row.Server)
	return row
}

func (s ruleService) ruleRecord(r Rule, summary string) store.Record {
	return store.Record{
		Kind: store.KindRule, Workspace: r.Workspace, ServerID: r.ServerID, Server: r.Server, Tool: r.Tool, Summary: s.mask(summary),
	}
}

// fingerprintFor returns the fingerprint of a server's tool, or with no tool the server's own. It is empty for what may not be used.
func fingerprintFor(m *roster.Member, tool string) string {
	if tool == "" && m.Reviewed {
		return m.Fingerprint()
	}
	if key := (catalog.Key{Kind: catalog.KindTool, Name: tool}); m.Reviewed && !m.Withheld(key) && m.Listing.Find(key) != nil {
		return m.Listing.Find(key).Fingerprint
	}
	return ""
}

// RevokeRule implements [RulesAPI].
func (s ruleService) RevokeRule(id string) error {
	rules, err := s.Rules()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id })
	if i < 0 {
		return problem.New("Take the id from the list of rules.", "This workspace has no rule with the id %q.", id)
	}
	r := rules[i]
	return s.applyConfig(s.store.RemoveRule(r.Workspace, id, s.ruleRecord(r, "You revoked a rule: "+r.Sentence)))
}

const (
	// hintApprovals of one kind of call, among the last hintCalls, earn a hint.
	hintApprovals = 3
	hintCalls     = 500
)

type hint struct {
	Hint
	offer policy.RuleOffer
}

func (s scope) hints() ([]hint, error) {
	calls, err := s.store.List(store.Filter{Workspace: s.workspace, Kind: store.KindCall, Status: policy.Succeeded, Limit: hintCalls})
	var hints []hint
	for _, call := range calls {
		// A call with a warning would ask whatever the rules.
		if !call.Asked || len(call.Warnings) > 0 {
			continue
		}
		offer, ok := s.gate.RuleFor(call)
		if !ok {
			continue
		}
		id := subjectID(offer.Rule)
		i := slices.IndexFunc(hints, func(h hint) bool { return h.ID == id })
		if i < 0 {
			i, hints = len(hints), append(hints, hint{Hint{ID: id, Server: call.Server, Tool: call.Tool, Label: offer.Label}, offer})
		}
		hints[i].Approved++
	}
	slices.SortStableFunc(hints, func(a, b hint) int { return cmp.Compare(b.Approved, a.Approved) })
	return slices.DeleteFunc(hints, func(h hint) bool { return h.Approved < hintApprovals }), err
}

// subjectID is the same for rules about the same thing, and short enough to type.
func subjectID(r policy.Rule) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", r.ServerID, r.Tool, r.Conditions, r.Activity, r.Targets))
	return hex.EncodeToString(sum[:6])
}

// AcceptHint implements [RulesAPI].
func (s ruleService) AcceptHint(id string) error {
	hints, err := s.hints()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(hints, func(h hint) bool { return h.ID == id })
	if i < 0 {
		return problem.New("Look at Insights again.", "That rule is no longer on offer.")
	}
	_, m, err := s.member(hints[i].Server)
	if err != nil {
		return err
	}
	return s.applyConfig(s.gate.AddRule(m.Server, "", hints[i].offer))
}
