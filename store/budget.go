package store

import (
	"cmp"
	"math"

	"github.com/go-json-experiment/json"

	"assent/policy/problem"
)

// Budget bounds what one turn may use. It also serves to say what a turn has used. A zero field sets no limit of its own.
type Budget struct {
	// Tokens counts all that the model reads and writes, cached or not.
	Tokens  int `json:"tokens,omitzero"`
	Seconds int `json:"seconds,omitzero"`
	// Dollars can be counted only for a model that has a [Price].
	Dollars float64 `json:"dollars,omitzero"`
}

// Or fills the limits that b leaves out from another budget.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.Tokens, other.Tokens), cmp.Or(b.Seconds, other.Seconds), cmp.Or(b.Dollars, other.Dollars)}
}

// Check refuses a budget that nothing could keep to.
func (b Budget) Check() error {
	if b.Tokens < 0 || b.Seconds < 0 || !isAmount(b.Dollars) {
		return problem.New("Give a number above zero, or leave it out.", "A budget's tokens, time and cost cannot be negative.")
	}
	return nil
}

func isAmount(dollars float64) bool { return dollars >= 0 && !math.IsInf(dollars, 0) }

// Price is what a model costs, in US dollars for a million tokens. The zero value is a price that is not known.
type Price struct {
	Input float64 `json:"input,omitzero"`
	// Cached is for input that the provider has cached. Zero counts that as other input.
	Cached float64 `json:"cached,omitzero"`
	Output float64 `json:"output,omitzero"`
}

// Known reports whether costs can be counted.
func (p Price) Known() bool { return p != Price{} }

// Check refuses a price that would count too little.
func (p Price) Check() error {
	if !isAmount(p.Input) || !isAmount(p.Cached) || !isAmount(p.Output) || p.Known() && (p.Input == 0 || p.Output == 0) {
		return problem.New("Give both in US dollars for a million tokens, or neither.",
			"A model's prices for input and output must be above zero.")
	}
	return nil
}

// Of returns the cost of some tokens in dollars.
func (p Price) Of(u Usage) float64 {
	return (float64(u.Input-u.Cached)*p.Input + float64(u.Cached)*cmp.Or(p.Cached, p.Input) + float64(u.Output)*p.Output) / 1e6
}

const budgetSetting = "budget"

// BudgetIn returns the budget among a profile's settings.
func BudgetIn(settings map[string]string) (b Budget) {
	_ = json.Unmarshal([]byte(settings[budgetSetting]), &b) // Without one, the defaults hold.
	return b
}

// SetBudget sets the budget of every turn that has none of its own.
func (s *Store) SetBudget(b Budget) error {
	if err := b.Check(); err != nil {
		return err
	}
	document, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return s.SetPreference(budgetSetting, string(document))
}
