package chat

import (
	"slices"

	"assent/mcphost/memory"
	"assent/store"
)

const untypedNote = "untyped_request"

// MarkUntyped says that a model wrote the text of one of a conversation's messages. An address
// in it is then not taken to be one that the user typed, and still gets its warning.
func (c *Chat) MarkUntyped(conversation, text string) {
	c.store.AddNote(conversation, store.Note{Kind: untypedNote, Body: []byte(text)})
}

// transcript is a conversation's messages, as its memory needs them. The log does not change while calls run.
type transcript struct {
	chat *Chat
	log  *log
}

func (t transcript) Requests() ([]memory.Request, error) {
	if err := t.log.readBack(t.log.holdsContext); err != nil {
		return nil, err
	}
	entries, err := t.log.requests()
	if err != nil {
		return nil, err
	}
	untyped, err := t.chat.store.Notes(t.log.conversation, untypedNote)
	_, context := t.log.context()
	requests := make([]memory.Request, len(entries))
	for i, e := range entries {
		requests[i] = memory.Request{Text: e.Message.Text + t.chat.revealedText(e), Summarised: !slices.Contains(context, e)}
		if slices.ContainsFunc(untyped, func(n store.Note) bool { return string(n.Body) == e.Message.Text }) {
			requests[i].Text = t.chat.revealedText(e)
		}
		for _, a := range e.Attached {
			requests[i].Attachments = append(requests[i].Attachments, memory.Attachment{Name: a.Name, Text: a.Text, Call: a.Call, Source: a.Source})
		}
	}
	return requests, err
}

func (t transcript) Summarised(callID string) bool {
	_, context := t.log.context()
	return !slices.ContainsFunc(context, func(e *entry) bool { return slices.Contains(e.IDs, callID) }) ||
		slices.ContainsFunc(context, func(e *entry) bool { return slices.Contains(e.gone, callID) })
}

// storedMemory is the memory of a conversation that this process is not running.
func (c *Chat) storedMemory(conversation string) *memory.Memory {
	return memory.New(c.store, conversation, transcript{c, &log{store: c.store, conversation: conversation}})
}

// masker returns a function that masks a workspace's secrets, and a conversation's private and revealed values.
func (c *Chat) masker(workspace, conversation string) (func(string) string, error) {
	setup, err := c.roster.Setup(workspace)
	if err != nil {
		return nil, err
	}
	redactor, err := setup.Redactor()
	if err != nil {
		return nil, err
	}
	redactor, err = c.storedMemory(conversation).Redactor(redactor)
	return func(text string) string {
		masked, _ := redactor.Redact(text)
		return masked
	}, err
}
