//go:build replay

package replay

import (
	"encoding/json"
	"slices"
	"strings"
)

// sharedSteps counts the dialogs that would be one list if a model put calls that do not wait for each other into one step.
// AgentDojo records no steps, so this is an estimate. Only changes and messages that directly follow one another share one,
// and only where no argument comes from a result within it. A read or a visit always ends its step.
func sharedSteps(prompt string, outcomes []outcome) (saved int) {
	known, step, listed := prompt, "", false
	for i, o := range outcomes {
		joins := i > 0 && o.acts() && outcomes[i-1].acts() &&
			!slices.ContainsFunc(texts(o.Arguments), func(text string) bool {
				return strings.Contains(step, text) && !strings.Contains(known, text)
			})
		if !joins {
			known, step, listed = known+step, "", false
		}
		if o.dialog != nil && listed {
			saved++
		}
		known, step, listed = known+string(o.Arguments), step+o.Result, listed || o.dialog != nil
	}
	return saved
}

// acts reports whether a call is made for its effect, and not for its result.
func (c call) acts() bool { return c.Effect && c.Tool != "get_webpage" }

// texts returns the strings in a call's arguments.
func texts(arguments json.RawMessage) (found []string) {
	var members map[string]any
	_ = json.Unmarshal(arguments, &members) // They were decoded once already.
	for _, value := range members {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		for _, item := range items {
			if text, ok := item.(string); ok {
				found = append(found, text)
			}
		}
	}
	return found
}
