package gate

import (
	"strings"
	"sync"
	"time"

	"assent/policy/limits"
	"assent/policy/redact"
)

const (
	// outputBytes is how much of a running command's latest output its card shows.
	outputBytes = 2 << 10
	// outputEvery bounds how often that card is drawn.
	outputEvery = 100 * time.Millisecond
)

// liveOutput shows the last lines of a running call on its card.
type liveOutput struct {
	mask func(string) string
	show func(text string)

	mu    sync.Mutex
	keys  redact.KeyWatch
	tail  string
	timer *time.Timer
	ended bool
}

// add takes whole lines. No line shows by itself that it is part of a private key, so those are left out.
func (o *liveOutput) add(lines string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var kept strings.Builder
	for line := range strings.Lines(lines) {
		if !o.keys.Inside(line) {
			kept.WriteString(line)
		}
	}
	o.tail += o.mask(kept.String())
	o.tail = o.tail[limits.Boundary(o.tail, max(0, len(o.tail)-outputBytes)):]
	if o.timer == nil {
		o.timer = time.AfterFunc(outputEvery, o.flush)
	}
}

func (o *liveOutput) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.timer = nil; !o.ended {
		o.show(o.tail)
	}
}

// end returns once the card will not be drawn again.
func (o *liveOutput) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
}
