package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/policy/limits"
	"assent/store"
)

// Listed is a model that an address offers.
type Listed struct {
	ID string `json:"id"`
	// Name is what a person knows it by, if the list says.
	Name string `json:"name,omitempty"`
	// Context is its size in tokens, if the list states one that holds for every request.
	Context int `json:"context,omitempty"`
	// Remote says that a local server passes its requests on to a cloud.
	Remote bool `json:"remote,omitempty"`
}

// List returns the models at m's address that can chat, as far as that can be told. It needs no m.ID.
// They are sorted by id, after those that are known to use tools.
func List(ctx context.Context, m store.Model, key string, options ...Option) ([]Listed, error) {
	c, err := New(m, key, options...)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	models, err := c.list(ctx)
	if err != nil {
		return nil, c.explain(err, false)
	}
	if c.profile.native {
		return c.atRoot().byCapability(ctx, models), nil
	}
	return models, nil
}

func (c *Client) list(ctx context.Context) ([]Listed, error) {
	if c.profile.plan {
		return c.listPlan(ctx)
	}
	path := "models"
	if c.model.API == Anthropic {
		path = "v1/models?limit=1000"
	}
	var page struct {
		Object string           `json:"object"`
		Data   []map[string]any `json:"data"`
	}
	if err := c.fetch(ctx, http.MethodGet, path, nil, &page); err != nil {
		return nil, err
	}
	if page.Data == nil && page.Object != "list" {
		return nil, errNotModel
	}
	models := []Listed{}
	for _, entry := range page.Data {
		id, _ := entry["id"].(string)
		m := Listed{ID: strings.TrimPrefix(id, "models/")} // Gemini lists them under that folder
		// These are the names of Anthropic, OpenRouter, Groq, Mistral and vLLM.
		for _, name := range []string{"max_input_tokens", "context_length", "context_window", "max_context_length", "max_model_len"} {
			if c.profile.measure == nil {
				m.Context = cmp.Or(m.Context, contextSize(entry[name]))
			}
		}
		if id != "" && !cannotChat(id) {
			models = append(models, m)
		}
	}
	slices.SortFunc(models, func(a, b Listed) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(models, func(a, b Listed) bool { return a.ID == b.ID }), nil
}

func contextSize(stated any) int {
	if size, _ := stated.(float64); size > 0 && size < math.MaxInt32 {
		return int(size)
	}
	return 0
}

// ListedContext returns the context size that the provider's list states for a model, or zero. It waits only a
// moment, and asks nothing of a local server, whose size is measured at each turn.
func ListedContext(ctx context.Context, m store.Model, key string, options ...Option) int {
	c, err := New(m, key, options...)
	if err != nil || c.profile.measure != nil {
		return 0
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	models, _ := c.list(ctx) // The size is only a convenience.
	if i := slices.IndexFunc(models, func(l Listed) bool { return l.ID == m.ID }); i >= 0 {
		return models[i].Context
	}
	return 0
}

// cannotChat guesses from a model's name that it cannot chat, since few lists say what a model is for.
func cannotChat(id string) bool {
	return slices.ContainsFunc([]string{"embed", "rerank", "minilm", "bge-", "whisper", "tts-", "dall-e", "moderation"},
		func(word string) bool { return strings.Contains(strings.ToLower(id), word) })
}

// byCapability asks Ollama what each model can do. It drops those that cannot chat, and puts those that use tools first.
func (c *Client) byCapability(ctx context.Context, models []Listed) []Listed {
	first, rest := []Listed{}, []Listed{}
	for _, m := range models {
		shown, _ := c.showOllama(ctx, m.ID) // Without an answer, nothing is known against it.
		m.Remote = shown.RemoteHost != ""
		switch {
		case slices.Contains(shown.Capabilities, "tools"):
			first = append(first, m)
		case len(shown.Capabilities) == 0, slices.Contains(shown.Capabilities, "completion"):
			rest = append(rest, m)
		}
	}
	return append(first, rest...)
}

// Test sends one short request that offers a tool, which proves the address, the
// key, the model's name and that it takes tools. It does not wait out a rate limit.
func Test(ctx context.Context, m store.Model, key string, options ...Option) error {
	c, err := New(m, key, options...)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, limits.ModelIdle)
	defer cancel()
	c = c.Measured(ctx)
	t := c.Thread(ThreadOptions{MaxTokens: 16, Tools: []Tool{c.Define("check", "Not needed now.", nil)}})
	t.Add(Message{Role: User, Text: "Say OK."})
	for {
		switch err := t.attempt(ctx, &draft{}); {
		case err == nil, errors.Is(err, ErrLength), errors.Is(err, errEmpty):
			return nil
		case !t.adapt(err):
			return c.explain(err, false)
		}
	}
}

// Local is a model server that answered on this computer.
type Local struct {
	Preset Preset   `json:"preset"`
	Models []Listed `json:"models"`
	// Starter is set where the server has no model, and can download one.
	Starter *Starter `json:"starter,omitempty"`
}

// FindLocal asks each local candidate for its models, and returns those that answer.
// Call it only when the user asks: it contacts addresses that they did not enter.
func FindLocal(ctx context.Context, candidates []Preset) []Local {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	found := make([]Local, len(candidates))
	var probes sync.WaitGroup
	for i, p := range candidates {
		if p.Local {
			probes.Go(func() {
				models, err := List(ctx, store.Model{API: p.API, URL: p.URL, Provider: p.ID}, "")
				models = slices.DeleteFunc(models, func(m Listed) bool { return m.Remote })
				found[i] = Local{Preset: p, Models: models}
				if err == nil && len(models) == 0 && p.ID == "ollama" {
					found[i].Starter = &starter
				}
			})
		}
	}
	probes.Wait()
	return slices.DeleteFunc(found, func(l Local) bool { return l.Models == nil })
}
