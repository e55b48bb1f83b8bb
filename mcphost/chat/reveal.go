package chat

import (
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

// revealedText returns the text that discloses an entry's revealed values. One that can no longer be read stays masked.
func (c *Chat) revealedText(e *entry) (text string) {
	for _, r := range e.Reveals {
		if secret, _, err := c.shelf.Secret(r.Call, r.Mask); err == nil {
			text += "\n\n" + secret.Revelation()
		}
	}
	return text
}

// modelMessage returns an entry as the model gets it.
func (c *Chat) modelMessage(e *entry) model.Message {
	m := e.forModel()
	m.Text += c.revealedText(e)
	return m
}
