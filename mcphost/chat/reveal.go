package chat

import (
	"math"

	"assent/mcphost/memory"
	"assent/mcphost/model"
	"assent/policy/problem"
	"assent/store"
)

// Reveal names a masked value that the user discloses to the model with a message. Only this
// name is stored with the message. The value stays sealed in the call's result.
type Reveal struct {
	Call string `json:"call"`
	Mask string `json:"mask"`
}

// disclose records the values that a message is about to reveal.
func (t *turn) disclose(reveals []Reveal) error {
	for _, r := range reveals {
		secret, conversation, err := t.shelf.Secret(r.Call, r.Mask)
		if err != nil {
			return err
		} else if conversation != t.conversation.ID {
			return problem.New("Remove it from the message.", "%s is from another conversation.", r.Mask)
		}
		call, err := t.store.Get(r.Call)
		if err != nil {
			return err
		}
		_, err = t.store.Append(store.Record{
			Kind: store.KindReveal, Workspace: call.Workspace, Conversation: conversation, ServerID: call.ServerID,
			Server: call.Server, Tool: call.Tool, Summary: "You revealed " + r.Mask + " to the model.",
		}, nil)
		if err != nil {
			return err
		}
		if err := t.memory.Reveal(secret); err != nil {
			return err
		}
	}
	return nil
}

// revelations returns the text that discloses an entry's revealed values. One that can no longer be read stays masked.
func (c *Chat) revelations(e *entry) (text string) {
	for _, r := range e.Reveals {
		if secret, _, err := c.shelf.Secret(r.Call, r.Mask); err == nil {
			text += "\n\n" + secret.Revelation()
		}
	}
	return text
}

// spoken returns an entry as the model gets it.
func (c *Chat) spoken(e *entry) model.Message {
	m := e.forModel()
	m.Text += c.revelations(e)
	return m
}

// memoryOf returns a conversation's memory. Messages gives the user's, and is called only if they are needed.
func (c *Chat) memoryOf(conversation string, messages func() ([]*entry, error)) *memory.Memory {
	return memory.New(c.store, conversation, func() ([]memory.Request, error) {
		entries, err := messages()
		requests := make([]memory.Request, len(entries))
		for i, e := range entries {
			requests[i].Text = e.Message.Text + c.revelations(e)
			for _, a := range e.Attached {
				requests[i].Attachments = append(requests[i].Attachments, memory.Attachment{Name: a.Name, Text: a.Text, Call: a.Call})
			}
		}
		return requests, err
	})
}

// storedMemory is the memory of a conversation whose lock the caller does not hold.
func (c *Chat) storedMemory(conversation string) *memory.Memory {
	return c.memoryOf(conversation, func() ([]*entry, error) { return userMessages(c.store, conversation, math.MaxInt64) })
}

// masker returns a function that masks a workspace's secrets, and a conversation's private and revealed values.
func (c *Chat) masker(workspace, conversation string) (func(string) string, error) {
	view, err := c.roster.View(workspace)
	if err != nil {
		return nil, err
	}
	redactor, err := view.Redactor()
	if err != nil {
		return nil, err
	}
	redactor, err = c.storedMemory(conversation).Redactor(redactor)
	return func(text string) string {
		masked, _ := redactor.Redact(text)
		return masked
	}, err
}
