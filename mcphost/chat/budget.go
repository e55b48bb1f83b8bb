package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// DefaultBudget holds where neither the turn nor the profile sets a limit.
func DefaultBudget() store.Budget {
	return store.Budget{Tokens: limits.TurnTokens, Seconds: int(limits.TurnTime.Seconds())}
}

// Spending is what a turn has used of its budget.
type Spending struct {
	Used store.Budget `json:"used"`
	// Budget has no dollars for a model whose price is not known.
	Budget store.Budget `json:"budget"`
}

// meter counts what a turn uses. It is safe for concurrent use: sampling and for_each ask the model beside the loop.
type meter struct {
	mu     sync.Mutex
	began  time.Time
	budget store.Budget
	price  store.Price
	usage  store.Usage
	// unreported estimates the tokens of the replies that came without a count, which must not escape the budget.
	unreported store.Usage
}

// startMeter gives the turn its budget: its own limits, then its schedule's, then the profile's, then the defaults.
// A limit of steps bounds a turn by itself, so it takes the place of the defaults.
func (t *turn) startMeter() error {
	settings, err := t.store.Settings()
	scheduled, unread := t.store.RunBudget(t.conversation.ID)
	if err = cmp.Or(err, unread, t.options.Budget.Check()); err != nil {
		return err
	}
	own := t.options.Budget.Or(scheduled)
	budget, price := own.Or(store.BudgetIn(settings)), t.model.settings.Price
	if t.options.MaxSteps <= 0 {
		budget = budget.Or(DefaultBudget())
	}
	if !price.Known() && own.Dollars > 0 {
		return problem.New("Give the model its prices in Settings, or leave the limit on cost out.",
			"The cost cannot be limited, because the prices of the model %s are not known.", t.model.settings.Name)
	} else if !price.Known() {
		budget.Dollars = 0
	}
	t.meter.began, t.meter.budget, t.meter.price = time.Now(), budget, price
	return nil
}

func (m *meter) add(reported, estimate store.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.usage = m.usage.Plus(reported); reported.Input == 0 {
		m.unreported = m.unreported.Plus(estimate)
	}
}

// read returns the tokens that the provider has reported, and the spending, which is nil if no budget was set going.
func (m *meter) read() (store.Usage, *Spending) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.began.IsZero() {
		return m.usage, nil
	}
	all := m.usage.Plus(m.unreported)
	used := store.Budget{Tokens: all.Input + all.Output, Seconds: int(time.Since(m.began).Seconds()), Dollars: m.price.Of(all)}
	return m.usage, &Spending{Used: used, Budget: m.budget}
}

// exhausted names the limit that has been reached, if any. It is asked before each request
// to the model, so a turn can overrun by one step, as far as [turn.limitTime] lets it.
func (m *meter) exhausted() *problem.Problem {
	_, s := m.read()
	var limit string
	switch {
	case s == nil:
		return nil
	case s.Budget.Tokens > 0 && s.Used.Tokens >= s.Budget.Tokens:
		limit = humanize.Comma(int64(s.Budget.Tokens)) + " tokens"
	case s.Budget.Seconds > 0 && s.Used.Seconds >= s.Budget.Seconds:
		limit = Span(s.Budget.Seconds)
	case s.Budget.Dollars > 0 && s.Used.Dollars >= s.Budget.Dollars:
		limit = Dollars(s.Budget.Dollars)
	default:
		return nil
	}
	return problem.New("Continue to give it as much again.", "This turn has used its budget of %s.", limit)
}

var errOverTime = errors.New("the turn is over its time")

// limitTime returns the context for a turn's steps. Where nobody is there to stop a server or a model that takes too long,
// it ends once the turn is a tenth over its time. That margin lets a short step that began in time finish.
func (t *turn) limitTime(ctx context.Context) (context.Context, context.CancelFunc) {
	allowed := time.Duration(min(t.meter.budget.Seconds, math.MaxInt32)) * time.Second
	if !t.options.Unattended || allowed <= 0 {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, t.meter.began.Add(allowed).Add(allowed/10), errOverTime)
}

// Span words a time limit in the largest unit that divides it.
func Span(seconds int) string {
	n, unit := seconds, "second"
	if seconds%3600 == 0 {
		n, unit = seconds/3600, "hour"
	} else if seconds%60 == 0 {
		n, unit = seconds/60, "minute"
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprint(n, " ", unit)
}

// Dollars words a limit on cost.
func Dollars(amount float64) string {
	if amount < 0.01 {
		return "$" + humanize.Ftoa(amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// overBudget says whether the turn must end before it takes another step.
func (t *turn) overBudget(steps int) (end End, over bool) {
	if most := cmp.Or(max(t.options.MaxSteps, 0), limits.StepsPerTurn); steps >= most {
		why := problem.New("Continue to let it go on.", "The model has reached this turn's limit of steps (%d).", most)
		return End{Reason: StepLimit, Problem: why}, true
	}
	why := t.meter.exhausted()
	return End{Reason: OverBudget, Problem: why}, why != nil
}

// showSpending tells the user how much of the budget has gone.
func (t *turn) showSpending() {
	_, spending := t.meter.read()
	t.feed.send(Update{Kind: UpdateSpending, Spending: spending})
}
