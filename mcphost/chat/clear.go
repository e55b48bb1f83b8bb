package chat

import (
	"fmt"
	"slices"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/hosttool"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy"
	"assent/policy/limits"
)

// Old results leave the context many at a time, because each clearing costs the provider's cache once.
// They stay in the store, where the model can read them again.

const (
	// smallResult is the size up to which a result stays, since the note in its place would save little.
	smallResult = 400
	// leastShare is what the model gets of each result however many a step has. It is no smaller
	// than smallResult, so a result that was cut is always cleared with the pages that followed it.
	leastShare = smallResult
)

// resultBytes bounds the text that the model gets at once of each of a step's results, so that they fit the context together.
func (t *turn) resultBytes(calls int) int {
	return min(limits.ResultBytes, t.contextFraction(8), max(t.stepBytes()/max(calls, 1), leastShare))
}

func (t *turn) stepBytes() int { return t.contextFraction(3) }

// clearOld clears all but the latest results once the context has grown large, and reports whether it did.
func (t *turn) clearOld() bool {
	at := min(t.window*3/5, limits.ContextTokens)
	return t.thread.Tokens() > at && t.clear(at*model.BytesPerToken/3, at*model.BytesPerToken/4)
}

// clear keeps the results of the last step and as many before as fit some bytes, or none for zero bytes.
// It clears the rest if that frees more than gain.
func (t *turn) clear(keep, gain int) bool {
	_, messages := t.log.context()
	keeps, freed := t.log.next(), 0
	for i, e := range slices.Backward(messages) {
		if e.kind != kindResults || e.cleared {
			continue
		}
		size := e.size()
		if latest := keeps == t.log.next(); keep > 0 && (latest || size <= keep) {
			keeps, keep = e.seq, keep-size
			continue
		}
		keep, freed = 0, freed+size-e.withoutResults(messages[i-1]).size()
	}
	if freed <= gain {
		return false
	}
	t.thread = nil
	t.record(kindCleared, entry{Keeps: keeps})
	t.log.releaseUnused()
	return true
}

// withoutResults returns a results entry as it is once cleared. Calls is the message that it answers.
func (e *entry) withoutResults(calls *entry) *entry {
	bare := *e
	bare.cleared, bare.Message.Results = true, slices.Clone(e.Message.Results)
	for i, id := range calls.IDs[:min(len(calls.IDs), len(e.Message.Results))] {
		r := &bare.Message.Results[i]
		at := slices.IndexFunc(e.Cards, func(card result.Card) bool { return card.ID == id })
		switch {
		case len(r.Text) <= smallResult && len(r.Files) == 0, at >= 0 && e.outlastsClearing(at):
			continue
		case at < 0 || len(r.Files) > 0:
			r.Text = "[Cleared to make room. Make the call again if you need it.]"
		default:
			r.Text = fmt.Sprintf("[Cleared to make room. To read it again, use %s with call %q.]", result.PageTool, result.Ref(id))
		}
		if r.Files = nil; at >= 0 && r.IsError {
			r.Text = fmt.Sprintf("Error (%s). %s", e.Cards[at].Status, r.Text)
		}
		bare.gone = append(bare.gone, id)
	}
	return &bare
}

// outlastsClearing reports whether the model must go on seeing the result of one of the entry's cards: a refusal,
// a doubt whether the call happened, what became of the change set, or Assent's own words, such as a skill.
func (e *entry) outlastsClearing(card int) bool {
	c := e.Cards[card]
	return c.Status == policy.Denied || c.Status == policy.Unknown || c.Server == hosttool.Name && c.Tool != toolbox.ForEachTool ||
		card > 0 && e.Cards[card-1].Tool == policy.ApplyChanges
}

// releaseUnused lets go of what the model no longer gets, so that a turn's memory does not grow with its steps.
// The user's messages stay, for the gate's checks on what the user typed.
func (l *log) releaseUnused() {
	if summary := l.last(kindSummary); summary != nil {
		l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool { return e.seq < summary.Keeps && e.kind != kindUser })
	}
	clearing := l.last(kindCleared)
	for i := 1; clearing != nil && i < len(l.entries) && l.entries[i].seq < clearing.Keeps; i++ {
		if e, calls := l.entries[i], l.entries[i-1]; e.kind == kindResults && !e.cleared && calls.seq == e.seq-1 {
			l.entries[i] = e.withoutResults(calls)
		}
	}
}
