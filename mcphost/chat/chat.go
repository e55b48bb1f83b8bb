// Package chat is the model loop. It keeps a conversation's messages, asks the
// model, hands its calls to the gate, and tells the user what happens.
//
// Every call that is stored gets exactly one result, and the result is always
// the gate's word: chat never guesses whether an action happened.
package chat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/memory"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/mcphost/roster"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Models returns a model's settings and key by its name. The empty name is the default model.
type Models func(name string) (m store.Model, key string, err error)

// Chat runs the conversations of a profile. It is safe for concurrent use.
type Chat struct {
	store   *store.Store
	shelf   result.Shelf
	roster  *roster.Roster
	inbox   *inbox.Inbox
	gate    *gate.Gate
	models  Models
	indexes toolbox.Indexes
	// clientOptions go to every model's client.
	clientOptions []model.Option

	mu      sync.Mutex
	clients map[string]*client
	running map[string]*feed
}

// client is a model's connection, kept for as long as its settings stay the same.
type client struct {
	*model.Client
	settings store.Model
	key      string
}

// withContextSize returns the client with the model's context size set. Without that, Ollama would load the model with a small context
// and cut the prompt.
func (cl *client) withContextSize(ctx context.Context) *client {
	return &client{cl.Measured(ctx), cl.settings, cl.key}
}

// New returns a Chat. It reads nothing yet.
func New(s *store.Store, servers *roster.Roster, questions *inbox.Inbox, g *gate.Gate, models Models, options ...model.Option) *Chat {
	return &Chat{
		store: s, shelf: result.Shelf{Store: s}, roster: servers, inbox: questions, gate: g, models: models, clientOptions: options,
		clients: map[string]*client{}, running: map[string]*feed{},
	}
}

// Close closes the idle connections to models.
func (c *Chat) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cl := range c.clients {
		cl.Close()
	}
}

func (c *Chat) client(name string) (*client, error) {
	settings, key, err := c.models(name)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if cl := c.clients[settings.Name]; cl != nil && cl.settings == settings && cl.key == key {
		return cl, nil
	}
	fresh, err := model.New(settings, key, c.clientOptions...)
	if err != nil {
		return nil, err
	}
	c.clients[settings.Name] = &client{fresh, settings, key}
	return c.clients[settings.Name], nil
}

// Send stores a message and runs its turn to the end, which cancelling ctx brings
// about at any moment. An error means that the message was not stored; whatever
// goes wrong after that is in the [End]. Calls of onUpdate never overlap.
func (c *Chat) Send(ctx context.Context, conversation string, m Message, onUpdate func(Update)) (End, error) {
	return c.run(ctx, conversation, m.Options, onUpdate, func(t *turn) error {
		kept, err := t.inheritedAttachments(m)
		if err != nil {
			return err
		}
		if strings.TrimSpace(m.Text) == "" && len(kept)+len(m.Attachments)+len(m.Reveals) == 0 {
			return problem.New("Type a message or attach a file.", "The message is empty.")
		}
		files, err := t.attach(ctx, m.Attachments)
		if err != nil {
			return err
		}
		if err := t.disclose(m.Reveals); err != nil {
			return err
		}
		return t.begin(entry{Message: model.Message{Text: m.Text}, Attached: append(kept, files...), Reveals: m.Reveals}, m.Replaces)
	})
}

// Regenerate answers the last message afresh, as a new version. If an earlier one had
// effects, the model is told, and no effect follows without a new approval.
func (c *Chat) Regenerate(ctx context.Context, conversation string, onUpdate func(Update)) (End, error) {
	return c.run(ctx, conversation, Options{}, onUpdate, func(t *turn) error {
		last := t.log.last(kindUser)
		if last == nil {
			return problem.New("Send a message first.", "There is no answer to regenerate.")
		}
		t.regenerating = true
		return t.begin(entry{Message: last.Message, Attached: last.Attached, Reveals: last.Reveals}, last.seq)
	})
}

// run holds a conversation, lets start open a turn in it, and runs that turn.
func (c *Chat) run(ctx context.Context, id string, options Options, onUpdate func(Update), start func(*turn) error) (End, error) {
	conversation, err := c.store.Conversation(id)
	if err != nil {
		return End{}, err
	} else if conversation.App != "" {
		return End{}, errAnotherApp(conversation.App)
	}
	unlock, err := c.store.LockConversation(id)
	if err != nil {
		return End{}, err
	}
	release := sync.OnceFunc(func() {
		c.follow(id, nil)
		unlock()
	})
	defer release()

	t := &turn{
		Chat: c, conversation: conversation, options: options,
		feed: &feed{onUpdate: onUpdate}, toolTracker: toolTracker{roster: c.roster},
	}
	if t.log, err = c.load(id); err != nil {
		return End{}, err
	}
	t.memory = memory.New(c.store, id, transcript{c, t.log})
	if n := len(t.log.entries); n > 0 {
		t.feed.last = t.log.entries[n-1]
	}
	c.follow(id, t.feed)
	defer t.feed.queue.close(Failed)
	if err := t.catchUp(ctx); err != nil {
		return End{}, err
	}
	if err := start(t); err != nil {
		return End{}, err
	}
	last := t.finish(t.review(ctx, t.loop(ctx)))
	last.End.Restored = t.restoreEarlier(*last.End)
	release() // whoever hears of the end may start the next turn at once
	t.feed.queue.close(last.End.Reason)
	if last.End.Restored {
		t.feed.send(Update{Kind: UpdateReload, Seq: t.replaced.seq})
	} else {
		t.feed.stored(last)
	}
	return *last.End, nil
}

func (c *Chat) follow(conversation string, f *feed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f == nil {
		delete(c.running, conversation)
	} else {
		c.running[conversation] = f
	}
}

// Sample answers a server's sampling request with the default model. The model
// sees no conversation and no tools.
func (c *Chat) Sample(
	ctx context.Context, system string, messages []gate.SampleMessage, maxTokens int,
) (text, modelName string, err error) {
	cl, err := c.client("")
	if err != nil {
		return "", "", err
	}
	reply, err := cl.withContextSize(ctx).sample(ctx, system, messages, maxTokens, model.Watcher{})
	return reply.Message.Text, cl.settings.ID, err
}

// sample asks once, without tools. An answer that reached its cap will do.
func (cl *client) sample(
	ctx context.Context, system string, messages []gate.SampleMessage, maxTokens int, w model.Watcher,
) (model.Reply, error) {
	thread := cl.Thread(model.ThreadOptions{System: system, MaxTokens: maxTokens})
	// A server may order its messages as it likes, but providers want the user's first and last.
	user := string(model.User)
	if len(messages) == 0 || messages[0].Role != user {
		messages = slices.Concat([]gate.SampleMessage{{Role: user, Text: "Begin."}}, messages)
	}
	if messages[len(messages)-1].Role != user {
		messages = append(slices.Clip(messages), gate.SampleMessage{Role: user, Text: "Continue from where you stopped."})
	}
	for _, m := range messages {
		role := model.User
		if m.Role == string(model.Assistant) {
			role = model.Assistant
		}
		thread.Add(model.Message{Role: role, Text: m.Text})
	}
	reply, err := thread.Reply(ctx, w)
	if errors.Is(err, model.ErrLength) && reply.Message.Text != "" {
		err = nil
	}
	return reply, err
}

// Title makes a conversation's title from its first message.
func Title(text string) string {
	const size = 60
	var title []rune
	for word := range strings.FieldsSeq(text) {
		letters := slices.DeleteFunc([]rune(limits.Clip(word, 8*size)), unicode.IsControl)
		if len(title) > 0 {
			letters = append([]rune{' '}, letters...)
		}
		if len(title)+len(letters) > size {
			if len(title) < size/2 {
				title = append(title, letters...)[:size]
			}
			return string(title) + "…"
		}
		title = append(title, letters...)
	}
	return string(title)
}
