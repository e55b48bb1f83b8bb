package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/mcphost/chat"
	"assent/store"
)

// budgetFlags adds the flags that fill a budget.
func budgetFlags(flags *pflag.FlagSet, b *store.Budget) {
	flags.Func("max-tokens", "pause once the model has read and written `N` tokens in the turn", func(text string) (err error) {
		if b.Tokens, err = strconv.Atoi(text); err != nil || b.Tokens < 1 {
			return errors.New("give a whole number above zero")
		}
		return nil
	})
	flags.Func("max-time", "pause once the turn has run for a `TIME`, such as 90s, 10m or 2h", func(text string) error {
		span, err := time.ParseDuration(text)
		if b.Seconds = int(span.Seconds()); err != nil || b.Seconds < 1 {
			return errors.New("give a time of a second or more, such as 90s, 10m or 2h")
		}
		return nil
	})
	flags.Func("max-cost", "pause once the turn has cost so many US `DOLLARS`; the model needs prices", func(text string) (err error) {
		if b.Dollars, err = strconv.ParseFloat(text, 64); err != nil || !(b.Dollars > 0) || math.IsInf(b.Dollars, 0) {
			return errors.New("give an amount above zero, such as 0.50")
		}
		return nil
	})
}

func (c *cli) budget() *cobra.Command {
	var given store.Budget
	var reset bool
	cmd := command("budget", "Show or set how much one turn may use before it pauses", c.withService(func(s invocation) error {
		o, err := s.Overview()
		if err != nil {
			return err
		}
		if reset {
			o.Settings.Budget = store.Budget{}
		}
		if o.Settings.Budget = given.Or(o.Settings.Budget); reset || given != (store.Budget{}) {
			err = s.SaveSettings(o.Settings)
		}
		b := o.Settings.Budget.Or(chat.DefaultBudget())
		parts := []string{humanize.Comma(int64(b.Tokens)) + " tokens", chat.Span(b.Seconds)}
		if b.Dollars > 0 {
			parts = append(parts, chat.Dollars(b.Dollars)+" (with a model that has prices)")
		}
		return c.confirm(err, "A turn pauses after %s.", strings.Join(parts, " or "))
	}))
	budgetFlags(cmd.Flags(), &given)
	cmd.Flags().BoolVar(&reset, "reset", false, "go back to the defaults")
	return withHelp(cmd, `The budget holds in every workspace. The same flags on "assent run" hold for that turn alone.`,
		"budget --max-tokens 2000000 --max-time 30m", "budget --max-cost 2.50")
}

// priceFlags adds the flags that say what a model costs.
func priceFlags(flags *pflag.FlagSet, p *store.Price) {
	flags.Float64Var(&p.Input, "input-price", 0, "what a million tokens of input cost, in US `DOLLARS`")
	flags.Float64Var(&p.Cached, "cached-price", 0, "what a million tokens of cached input cost, in US `DOLLARS`")
	flags.Float64Var(&p.Output, "output-price", 0, "what a million tokens of output cost, in US `DOLLARS`")
}
