// Package problem is the one shape of an error that a person reads: what went
// wrong, and what to do about it.
package problem

import (
	"errors"
	"fmt"
)

// Problem is a cause with its remedy. Both are whole sentences in plain words.
type Problem struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
	// Kind is set where the page offers an action for the problem, so that it need not read the sentences.
	Kind Kind `json:"kind,omitempty"`
	err  error
	// parts are what the cause was formatted from, before the format cut any of them short.
	parts *parts
}

// Kind tells a problem from others outside Go, where [errors.Is] cannot.
type Kind string

// UsageLimit says that a ChatGPT plan's limit has been reached.
const UsageLimit Kind = "usage_limit"

type parts struct {
	format string
	args   []any
}

// New returns a problem whose cause is formatted like [fmt.Errorf], %w included.
// The remedy comes first so that the format can take its arguments.
func New(remedy, format string, args ...any) *Problem {
	err := fmt.Errorf(format, args...)
	return &Problem{Cause: err.Error(), Remedy: remedy, err: err, parts: &parts{format, args}}
}

// Of returns the problem in err's chain, or err as a problem with no remedy.
// It returns nil for nil.
func Of(err error) *Problem {
	if err == nil {
		return nil
	}
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return &Problem{Cause: err.Error(), err: err}
}

// Masked is [Of], with mask applied to the cause, the remedy, and first to each text that the cause quotes.
// A format such as %.100q cuts and escapes what it quotes, after which a secret would no longer be recognised.
func Masked(err error, mask func(string) string) *Problem {
	p := Of(err)
	masked := &Problem{Cause: p.Cause, Remedy: p.Remedy, Kind: p.Kind, err: err}
	if p.parts != nil {
		masked.parts = &parts{p.parts.format, make([]any, len(p.parts.args))}
		for i, arg := range p.parts.args {
			masked.parts.args[i] = maskedArgument(arg, mask)
		}
		masked.Cause = fmt.Errorf(masked.parts.format, masked.parts.args...).Error()
	}
	if masked.Cause = mask(masked.Cause); masked.Remedy != "" {
		masked.Remedy = mask(masked.Remedy)
	}
	return masked
}

func maskedArgument(arg any, mask func(string) string) any {
	switch arg := arg.(type) {
	case string:
		return mask(arg)
	case []string:
		texts := make([]string, len(arg))
		for i, text := range arg {
			texts[i] = mask(text)
		}
		return texts
	case *Problem:
		return Masked(arg, mask)
	case error:
		return errors.New(mask(arg.Error()))
	}
	return arg
}

func (p *Problem) Error() string {
	if p.Remedy == "" {
		return p.Cause
	}
	return p.Cause + " " + p.Remedy
}

func (p *Problem) Unwrap() error { return p.err }
