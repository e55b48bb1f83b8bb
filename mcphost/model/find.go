package model

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"assent/policy/limits"
	"assent/store"
)

// List returns the sorted ids of the models at m's address. It needs no m.ID.
func List(ctx context.Context, m store.Model, key string) ([]string, error) {
	c, err := New(m, key)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	ids, err := c.list(ctx)
	if err != nil {
		return nil, c.explain(err, false)
	}
	return ids, nil
}

func (c *Client) list(ctx context.Context) ([]string, error) {
	path := "models"
	if c.model.API == Anthropic {
		path = "v1/models?limit=1000"
	}
	var page struct {
		Object string `json:"object"`
		Data   []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if err := c.fetch(ctx, http.MethodGet, path, nil, &page); err != nil {
		return nil, err
	}
	if page.Data == nil && page.Object != "list" {
		return nil, errNotModel
	}
	ids := []string{}
	for _, entry := range page.Data {
		ids = append(ids, strings.TrimPrefix(entry.ID, "models/")) // Gemini lists them under that folder
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Test sends one short request that offers a tool, which proves the address, the
// key, the model's name and that it takes tools. It does not wait out a rate limit.
func Test(ctx context.Context, m store.Model, key string) error {
	c, err := New(m, key)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, limits.ModelIdle)
	defer cancel()
	c = c.Measured(ctx)
	t := c.Thread(Setup{MaxTokens: 16, Tools: []Tool{c.Define("check", "Not needed now.", nil)}})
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
	Models []string `json:"models"`
}

// FindLocal asks each local candidate for its models, and returns those that answer.
// Call it only when the user asks: it contacts addresses that they did not enter.
func FindLocal(ctx context.Context, candidates []Preset) []Local {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	found := make([]Local, len(candidates))
	var probes sync.WaitGroup
	for i, p := range candidates {
		if p.Local {
			probes.Go(func() {
				if ids, err := List(ctx, store.Model{API: p.API, URL: p.URL}, ""); err == nil {
					found[i] = Local{p, ids}
				}
			})
		}
	}
	probes.Wait()
	return slices.DeleteFunc(found, func(l Local) bool { return l.Models == nil })
}
