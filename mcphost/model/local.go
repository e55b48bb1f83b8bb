package model

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"assent/policy/limits"
)

const (
	// ollamaContext is what Ollama is asked for. Its own default leaves no room to work, and twice this strains a laptop's memory.
	ollamaContext = 16_384
	// smallContext is what local servers load a model with unless they are told otherwise.
	smallContext = 4096
	// measureTime bounds the questions to a local server. One that is slower is taken to be as its profile says.
	measureTime = 10 * time.Second
)

// Measured returns a client that knows how much a local server's model can read now, which
// changes whenever the model is loaded again. It shares c's connections. For any other
// server it is c, and nobody is contacted. It is also c where the server does not tell.
func (c *Client) Measured(ctx context.Context) *Client {
	if c.profile.measure == nil {
		return c
	}
	ctx, cancel := context.WithTimeout(ctx, measureTime)
	defer cancel()
	native := c.atRoot()
	size := c.profile.measure(ctx, native)
	if size <= 0 {
		return c
	}
	c.learned.context.Store(0) // The server's word is newer.
	native.model.Context = min(cmp.Or(c.model.Context, size), size)
	if c.profile.native && c.model.API == Chat {
		native.dialect = ollamaAPI{native.model.Context}
	} else {
		native.address = c.address
	}
	return native
}

// atRoot returns a copy of the client for a local server's own endpoints, which lie beside /v1.
func (c *Client) atRoot() *Client {
	root, native := *c.address, *c
	root.Path = strings.TrimSuffix(strings.TrimSuffix(root.Path, "/"), "/v1")
	native.address = &root
	return &native
}

// fetch makes a request whose answer is one JSON value.
func (c *Client) fetch(ctx context.Context, method, path string, body []byte, into any) error {
	res, err := c.send(ctx, method, path, net.Buffers{body})
	if err != nil {
		return err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(io.LimitReader(res.Body, limits.MessageBytes))
	if err == nil && decode(data, into) != nil {
		return errNotModel
	}
	return err
}

// ollamaModel is what Ollama says of a model that it has.
type ollamaModel struct {
	Parameters   string         `json:"parameters"`
	Info         map[string]any `json:"model_info"`
	Capabilities []string       `json:"capabilities"`
	RemoteHost   string         `json:"remote_host"`
}

func (c *Client) showOllama(ctx context.Context, id string) (m ollamaModel, err error) {
	err = c.fetch(ctx, http.MethodPost, "api/show", quoted(nil, `{"model":`, id, "}"), &m)
	return m, err
}

// trainedContext returns the most that the model can read, or zero if that is not stated.
func (m ollamaModel) trainedContext() int {
	architecture, _ := m.Info["general.architecture"].(string)
	size, _ := m.Info[architecture+".context_length"].(float64)
	return int(size)
}

// configuredContext returns the size that the model's own file sets, or zero.
func (m ollamaModel) configuredContext() int {
	for line := range strings.Lines(m.Parameters) {
		if value, ok := strings.CutPrefix(line, "num_ctx "); ok {
			size, _ := strconv.Atoi(strings.TrimSpace(value))
			return size
		}
	}
	return 0
}

// measureOllama picks the size to ask for. A larger one that is loaded already is kept, since a change loads the model again.
func measureOllama(ctx context.Context, c *Client) int {
	m, err := c.showOllama(ctx, c.model.ID)
	switch {
	case err != nil, m.Info == nil:
		return 0
	case m.RemoteHost != "": // It runs in Ollama's cloud, at its full size.
		return m.trainedContext()
	}
	var running struct {
		Models []struct {
			Name    string `json:"name"`
			Context int    `json:"context_length"`
		} `json:"models"`
	}
	_ = c.fetch(ctx, http.MethodGet, "api/ps", nil, &running) // Without an answer, nothing is known to be loaded.
	loaded := 0
	for _, r := range running.Models {
		if r.Name == c.model.ID || r.Name == c.model.ID+":latest" {
			loaded = r.Context
		}
	}
	size := cmp.Or(c.model.Context, m.configuredContext(), max(loaded, ollamaContext))
	if c.model.API != Chat { // Ollama's other APIs cannot ask for a size.
		size = cmp.Or(loaded, m.configuredContext(), c.model.Context, smallContext)
	}
	return min(size, cmp.Or(m.trainedContext(), size))
}

func measureLMStudio(ctx context.Context, c *Client) int {
	var list struct {
		Data []struct {
			ID     string `json:"id"`
			Loaded int    `json:"loaded_context_length"`
		} `json:"data"`
	}
	_ = c.fetch(ctx, http.MethodGet, "api/v0/models", nil, &list) // Without an answer, the list is empty.
	for _, m := range list.Data {
		if m.ID == c.model.ID { // If it is not loaded, the first request loads it.
			return cmp.Or(m.Loaded, c.model.Context, smallContext)
		}
	}
	return 0
}

func measureLlamaCpp(ctx context.Context, c *Client) int {
	var props struct {
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	_ = c.fetch(ctx, http.MethodGet, "props?model="+url.QueryEscape(c.model.ID), nil, &props) // Without an answer, the size is zero.
	return props.Settings.Context
}

// truncated reports whether a server's count of the request shows that it read only a part, and if so notes how much it reads.
// Only a server that somebody runs for themselves does that. Files are left out of it, since their cost varies too much.
func (t *Thread) truncated(count int) bool {
	const (
		leastCount    = 1000 // No context is smaller, so a lower count that stands still is made up.
		leastGrowth   = 4000 // bytes
		densestToken  = 64   // bytes
		smallestLimit = 2048
	)
	c := t.client
	if _, refuses := c.dialect.(ollamaAPI); refuses || !c.selfHosted() || len(t.files) > 0 || count == 0 {
		return false
	}
	stalled := t.reported >= leastCount && t.grown >= leastGrowth && count-t.reported < t.grown/densestToken
	// A prompt that is cut to fit fills a context exactly, or but for one token, and those come in powers of two.
	even := count + count%2
	filled := even >= smallestLimit && even&(even-1) == 0 && t.Tokens() > count*3/2
	switch {
	case filled:
		c.learned.context.Store(int64(even))
	case stalled:
		c.learned.context.Store(int64(max(count, t.reported, smallContext)))
	}
	return stalled || filled
}

// selfHosted reports whether the server is a local one, or an unknown one without a certificate.
func (c *Client) selfHosted() bool {
	return c.profile.measure != nil || c.provider == "" && c.address.Scheme == "http"
}
