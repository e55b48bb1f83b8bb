package desktop

import (
	"sync"
	"time"

	"assent/app"
	"assent/mcphost/chat"
)

// gatherFor is how long streamed text is held. Each event costs the page a script of its own, and one for
// every token would let a fast model keep keys and questions waiting behind its words.
const gatherFor = 30 * time.Millisecond

// outbox passes events on in order, and joins the pieces of a streaming message on the way.
type outbox struct {
	deliver func(app.Event)

	mu   sync.Mutex
	held []app.Event // at most one for each conversation
}

func (o *outbox) send(event app.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	piece := event.Update
	if piece == nil || (piece.Kind != chat.UpdateText && piece.Kind != chat.UpdateReasoning) {
		o.release()
		o.deliver(event)
		return
	}
	for _, held := range o.held {
		if held.Conversation != event.Conversation {
			continue
		}
		if held.Update.Kind == piece.Kind && held.Update.Key == piece.Key {
			held.Update.Text += piece.Text
			return
		}
		o.release()
		break
	}
	if len(o.held) == 0 {
		time.AfterFunc(gatherFor, o.flush)
	}
	event.Update = new(*piece)
	o.held = append(o.held, event)
}

// flush sends the waiting events. Call it before replying to the page, since the reply may already contain their text.
func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.release()
}

func (o *outbox) release() {
	for _, event := range o.held {
		o.deliver(event)
	}
	o.held = nil
}
