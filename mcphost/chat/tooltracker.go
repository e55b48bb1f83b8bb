package chat

import (
	"slices"
	"time"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/roster"
)

const (
	// warmServers bounds the servers that start on a guess.
	warmServers = 3
	// warmDelay keeps the less likely ones from competing with the likeliest for the processor.
	warmDelay = 300 * time.Millisecond
)

// toolTracker keeps a turn's list of available tools up to date, and starts the servers that it will probably need.
type toolTracker struct {
	roster    *roster.Roster
	config    *gate.Config
	available *toolbox.Available
	later     *time.Timer
}

// current returns the available tools. The pointer stays the same while nothing has changed.
func (o *toolTracker) current(workspace string, calls *gate.Turn) (*toolbox.Available, error) {
	if o.config == nil { // Once a turn is enough, since a skill is checked again when it is read.
		if _, err := o.roster.CheckSkills(workspace); err != nil {
			return nil, err
		}
	}
	o.roster.Settle(workspace)
	config, err := calls.SyncConfig()
	if err != nil || config == o.config {
		return o.available, err
	}
	available, err := toolbox.AvailableIn(config)
	if err == nil {
		o.config, o.available = config, available
	}
	return available, err
}

// warm starts servers, likeliest first, while the model thinks.
func (o *toolTracker) warm(serverIDs ...string) {
	var likely []*roster.Member
	for _, id := range serverIDs {
		if m := o.config.ByID(id); m != nil && len(likely) < warmServers && !slices.Contains(likely, m) {
			likely = append(likely, m)
		}
	}
	if len(likely) == 0 {
		return
	}
	o.roster.Warm(likely[0])
	o.stopWarming()
	o.later = time.AfterFunc(warmDelay, func() {
		for _, m := range likely[1:] {
			o.roster.Warm(m)
		}
	})
}

func (o *toolTracker) stopWarming() {
	if o.later != nil {
		o.later.Stop()
	}
}
