package desktop

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/mcphost/chat"
)

func TestOutboxJoinsPiecesAndKeepsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		o := &outbox{deliver: func(e app.Event) {
			if e.Update != nil {
				e.Text = e.Update.Text
			}
			got = append(got, e.Conversation+" "+e.Text)
		}}
		piece := func(conversation string, kind chat.UpdateKind, text string) {
			o.send(app.Event{Conversation: conversation, Update: &chat.Update{Kind: kind, Key: "1", Text: text}})
		}
		piece("a", chat.UpdateReasoning, "Hm")
		piece("a", chat.UpdateText, "Hel")
		piece("b", chat.UpdateText, "Other")
		piece("a", chat.UpdateText, "lo")
		o.send(app.Event{Type: app.EventQuestion, Conversation: "a", Text: "May I?"})
		piece("b", chat.UpdateText, "wise")
		require.Equal(t, []string{"a Hm", "a Hello", "b Other", "a May I?"}, got)

		time.Sleep(gatherFor)
		synctest.Wait()
		require.Equal(t, []string{"b wise"}, got[4:])
	})
}
