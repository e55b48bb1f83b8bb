package chat

import (
	"context"
	"sync"
	"time"

	"assent/mcphost/model"
)

// saveEvery is how much of a streaming answer a kill can lose.
const saveEvery = time.Second

// reply asks the model once, and stores what has streamed so far from time to time.
// The turn's next entry has the same Seq, and so takes the place of what was stored.
func (t *turn) reply(ctx context.Context) (model.Reply, error) {
	done := make(chan struct{})
	var saving sync.WaitGroup
	defer saving.Wait()
	defer close(done)
	saving.Go(func() {
		ticker := time.NewTicker(saveEvery)
		defer ticker.Stop()
		for saved := 0; ; {
			select {
			case <-done:
				return
			case <-ticker.C:
			}
			for _, item := range t.feed.unstored() {
				if size := len(item.Text) + len(item.Reasoning); size > saved {
					partial := entry{seq: item.Seq, turn: item.Turn, kind: kindAssistant, Partial: true}
					partial.Message, saved = model.Message{Text: item.Text, Reasoning: item.Reasoning}, size
					t.store.AppendMessage(t.conversation.ID, partial.stored())
				}
			}
		}
	})
	return t.thread.Reply(ctx, t.watcher())
}
