package store

import (
	"cmp"
	"time"

	"assent/policy"
)

// UsedRule is a rule with how often it has decided a call.
type UsedRule struct {
	policy.Rule
	Uses    int       `json:"uses"`
	LastUse time.Time `json:"lastUse,omitzero"`
}

// Rules lists a workspace's rules, oldest first. A use is a call's record that names the rule.
func (s *Store) Rules(workspace string) ([]UsedRule, error) {
	if err := s.index(); err != nil {
		return nil, err
	}
	return peeked(s, func(t *tx) []UsedRule {
		return collect(t.query(`SELECT document, uses, last_use FROM rules WHERE workspace = ? ORDER BY rowid`, workspace),
			func(r *UsedRule) []any { return []any{document{&r.Rule}, &r.Uses, instant{&r.LastUse}} })
	})
}

// AddRule adds a rule or a grant, filling in its id and time of creation where they are zero.
func (s *Store) AddRule(rule policy.Rule, r Record) (policy.Rule, error) {
	rule.ID, rule.Created = cmp.Or(rule.ID, NewID()), orNow(rule.Created)
	r.Kind = cmp.Or(r.Kind, KindRule)
	return rule, s.configure(rule.Workspace, r, func(t *tx) {
		t.workspace(rule.Workspace)
		if t.exec(`INSERT OR IGNORE INTO rules (id, workspace, document) VALUES (?, ?, ?)`, rule.ID, rule.Workspace, t.encode(rule)) == 0 {
			t.fail(exists("rule", rule.ID))
		}
	})
}

// RemoveRule revokes a rule.
func (s *Store) RemoveRule(workspace, id string, r Record) error {
	r.Kind = cmp.Or(r.Kind, KindRule)
	return s.configure(workspace, r, func(t *tx) {
		if t.exec(`DELETE FROM rules WHERE workspace = ? AND id = ?`, workspace, id) == 0 {
			t.fail(notFound("rule", id))
		}
	})
}

// RestateRule stores a rule in the form that this release reads. The user changed nothing, so it makes no record and no new generation.
func (s *Store) RestateRule(rule policy.Rule) error {
	return s.write(func(t *tx) {
		t.exec(`UPDATE rules SET document = ? WHERE workspace = ? AND id = ?`, t.encode(rule), rule.Workspace, rule.ID)
	})
}
