package chat

import (
	"slices"

	"github.com/go-json-experiment/json"
)

// Mark says that a conversation's last turn is not over. One that waits for an answer has its question in the inbox instead.
type Mark string

// The marks.
const (
	Running Mark = "running" // in this process or another
	Paused  Mark = "paused"  // it stopped short without being asked to, and can be continued
)

// markedConversations bounds how far back marks are looked for.
const markedConversations = 300

// Marks returns the marks of a workspace's latest conversations. Own has those that this process is running, or about to.
func (c *Chat) Marks(workspace string, own []string) (map[string]Mark, error) {
	all, err := c.store.LastMessages(workspace, string(kindEnd), markedConversations)
	marks := map[string]Mark{}
	for _, last := range all {
		var e entry
		switch ended := json.Unmarshal(last.Body, &e, lenient()) == nil && e.End != nil; {
		case slices.Contains(own, last.Conversation), !ended && !c.abandoned(last.Conversation):
			marks[last.Conversation] = Running
		case !ended, e.End.Reason != Finished && e.End.Reason != Stopped:
			marks[last.Conversation] = Paused
		}
	}
	return marks, err
}
