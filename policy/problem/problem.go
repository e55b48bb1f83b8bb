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
	err    error
}

// New returns a problem whose cause is formatted like [fmt.Errorf], %w included.
// The remedy comes first so that the format can take its arguments.
func New(remedy, format string, args ...any) *Problem {
	err := fmt.Errorf(format, args...)
	return &Problem{Cause: err.Error(), Remedy: remedy, err: err}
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

func (p *Problem) Error() string {
	if p.Remedy == "" {
		return p.Cause
	}
	return p.Cause + " " + p.Remedy
}

func (p *Problem) Unwrap() error { return p.err }
