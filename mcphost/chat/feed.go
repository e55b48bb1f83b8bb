package chat

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"assent/mcphost/result"
	"assent/policy"
)

// key names the item of a stored message. A call's item has the call's id.
func key(seq int64) string { return "m" + strconv.FormatInt(seq, 10) }

// items returns what the user sees of an entry.
func (e *entry) items() []Item {
	item := Item{Key: key(e.seq), Seq: e.seq, Turn: e.turn, Text: e.Message.Text, Reasoning: e.Message.Reasoning, End: e.End}
	switch {
	case e.kind == kindUser:
		item.Kind = ItemUser
		if e.Version > 0 {
			item.Version, item.Versions = e.Version+1, e.Version+1 // A new version is the last. A page counts them anew.
		}
		for _, a := range e.Attached {
			item.Attachments = append(item.Attachments, a.Name)
			for _, notice := range a.Notices {
				item.Notices = append(item.Notices, a.Name+": "+notice)
			}
		}
		for _, r := range e.Reveals {
			item.Revealed = append(item.Revealed, r.Mask)
		}
	case e.kind == kindAssistant && item.Text+item.Reasoning != "":
		item.Kind, item.Partial = ItemAssistant, e.Partial
	case e.kind == kindNotice:
		item.Kind = ItemNotice
	case e.kind == kindSummary:
		item.Kind = ItemCompaction
	case e.kind == kindEnd:
		item.Kind = ItemEnd
	default:
		var cards []Item
		for _, card := range e.Cards {
			cards = append(cards, callItem(card, e.seq-1, e.turn))
		}
		if e.Checklist != nil {
			cards = append(cards, Item{Key: item.Key, Seq: e.seq - 1, Turn: e.turn, Kind: ItemChecklist, Checklist: e.Checklist})
		}
		return cards
	}
	return []Item{item}
}

func callItem(card result.Card, seq int64, turn string) Item {
	return Item{Key: card.ID, Seq: seq, Turn: turn, Kind: ItemCall, Call: &card}
}

// feed sends a running turn's updates one at a time, and keeps what is not stored
// yet for a window that opens the conversation meanwhile.
type feed struct {
	// sending orders the updates. It is taken before mu, which is not held during onUpdate.
	sending  sync.Mutex
	onUpdate func(Update)
	// queue holds what the user sends meanwhile.
	queue queue

	mu sync.Mutex
	// draft is the assistant's item that is streaming, if it has a key.
	draft           Item
	text, reasoning strings.Builder
	// last is the latest stored message, and cards the latest card of each call since, in their order.
	last  *entry
	cards []result.Card
}

// change runs work under the lock, and sends the updates that it returns.
func (f *feed) change(work func() []Update) {
	f.sending.Lock()
	defer f.sending.Unlock()
	f.mu.Lock()
	updates := work()
	f.mu.Unlock()
	for _, u := range updates {
		f.onUpdate(u)
	}
}

func (f *feed) send(u Update) { f.change(func() []Update { return []Update{u} }) }

func (f *feed) wait(text string) { f.send(Update{Kind: UpdateWaiting, Text: text}) }

func (f *feed) retry(cause string, wait time.Duration) {
	f.wait(cause + " Trying again in " + wait.Round(time.Second).String() + ".")
}

// piece adds to a streaming item, which it announces first.
func (f *feed) piece(item Item, k UpdateKind, text string) {
	f.change(func() (updates []Update) {
		if f.draft.Key == "" {
			f.draft = item
			updates = append(updates, Update{Kind: UpdateItem, Item: new(item)})
		}
		if k == UpdateText {
			f.text.WriteString(text)
		} else {
			f.reasoning.WriteString(text)
		}
		return append(updates, Update{Kind: k, Key: item.Key, Text: text})
	})
}

// card shows a change in a running call.
func (f *feed) card(card result.Card) {
	f.change(func() []Update {
		switch i := f.find(card.ID); {
		case i >= 0:
			f.cards[i] = card
		case slices.Contains(f.last.IDs, card.ID) || card.Tool == policy.ApplyChanges:
			f.cards = append(f.cards, card)
		default:
			return nil // Its step is over.
		}
		return []Update{{Kind: UpdateItem, Item: new(callItem(card, f.last.seq, f.last.turn))}}
	})
}

func (f *feed) find(call string) int {
	return slices.IndexFunc(f.cards, func(card result.Card) bool { return card.ID == call })
}

// stored shows an entry. A call's end is sent once, though the gate may have reported it already.
func (f *feed) stored(e *entry) {
	f.change(func() (updates []Update) {
		for _, item := range e.items() {
			if i := f.find(item.Key); i < 0 || f.cards[i].Status != item.Call.Status {
				updates = append(updates, Update{Kind: UpdateItem, Item: &item})
			}
		}
		f.draft, f.last, f.cards = Item{}, e, nil
		f.text.Reset()
		f.reasoning.Reset()
		return updates
	})
}

// unstored returns the items that are streaming or running.
func (f *feed) unstored() []Item {
	f.mu.Lock()
	defer f.mu.Unlock()
	if draft := f.draft; draft.Key != "" {
		draft.Text, draft.Reasoning = f.text.String(), f.reasoning.String()
		return []Item{draft}
	}
	var items []Item
	for _, card := range f.cards {
		items = append(items, callItem(card, f.last.seq, f.last.turn))
	}
	return items
}
