package wire

import (
	"context"
	"time"
)

// Pace spaces out attempts that keep failing. The zero value is ready.
type Pace struct {
	wait time.Duration
	last time.Time
}

// Next returns how long to wait before the next attempt: nothing at first or after a quiet
// spell, then twice as long each time. Time since the last attempt counts.
func (p *Pace) Next() time.Duration {
	const first, longest, quiet = 100 * time.Millisecond, 5 * time.Second, 30 * time.Second
	since := time.Since(p.last)
	if since > quiet {
		p.wait = 0
	}
	wait := max(p.wait-since, 0)
	p.wait = min(max(2*p.wait, first), longest)
	p.last = time.Now().Add(wait)
	return wait
}

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
