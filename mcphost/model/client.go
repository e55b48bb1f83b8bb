package model

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"assent/policy/problem"
	"assent/store"
)

// Client reaches one model. It keeps its connection open, and is safe for concurrent use.
type Client struct {
	model     store.Model
	key       string
	headers   http.Header
	host      string
	provider  string
	profile   profile
	dialect   dialect
	transport *http.Transport
	address   *url.URL
	learned   *learned
	signIns   SignIns
}

// learned is what a server's answers have shown of it.
type learned struct {
	// refused has a bit for each of the dialect's extras that this model refused.
	refused atomic.Uint32
	// context is the size at which the server cut a prompt, or zero.
	context atomic.Int64
	// alwaysReasoning is as in the profile, which an unknown server may turn out to need.
	alwaysReasoning atomic.Bool
	// opensThinking says that its replies begin with thinking that has no opening tag. At first it is as in the profile.
	opensThinking atomic.Bool
	// token is the sign-in's token that was last sent.
	token atomic.Pointer[string]
}

// New checks a model's settings and returns its client. It contacts nobody, and
// takes no key or header from the environment. The key may be empty.
func New(m store.Model, key string, options ...Option) (*Client, error) {
	address, err := parseAddress(m.URL)
	if err != nil {
		return nil, err
	}
	key = strings.TrimSpace(key)
	if !printable(key) {
		return nil, problem.New("Copy the key again from the provider's page.", "The key holds a character that no key has.")
	}
	provider := cmp.Or(m.Provider, providerAt(address, m.API))
	prof, ok := profileOf(provider)
	if !ok {
		return nil,
			problem.New("Use openai, chatgpt, anthropic, gemini, openrouter, azure, deepseek, mistral, groq, xai, ollama, lmstudio or llamacpp, "+
				"or leave it out.",
				"There is no provider called %q.", m.Provider)
	}
	if m.Context < 0 {
		return nil, problem.New("Give the number of tokens that the model can read, or leave it out.", "The context size is negative.")
	}
	if err := m.Price.Check(); err != nil {
		return nil, err
	}
	headers, err := parseHeaders(m.Headers)
	if err != nil {
		return nil, err
	}
	prof = prof.forModel(provider, m.ID)
	c := &Client{
		model: m, key: key, address: address, host: address.Host, provider: provider, profile: prof,
		headers: headers, transport: newTransport(), learned: &learned{},
	}
	for _, option := range options {
		option(c)
	}
	if prof.plan && m.API != Responses {
		return nil, problem.New("Use responses.", "A ChatGPT plan cannot be used through the API %q.", m.API)
	}
	c.learned.alwaysReasoning.Store(prof.alwaysReasoning)
	c.learned.opensThinking.Store(prof.opensThinking)
	switch m.API {
	case Chat:
		c.dialect = chatAPI{prof}
	case Responses:
		c.dialect = responsesAPI{plan: prof.plan}
	case Anthropic:
		c.dialect = anthropicAPI{replyTokens: min(32_000, c.Context()/4)}
	default:
		return nil, problem.New("Use chat, responses or anthropic.", "There is no model API called %q.", m.API)
	}
	return c, nil
}

// Context returns the model's context window in tokens.
func (c *Client) Context() int {
	size := cmp.Or(c.model.Context, c.profile.context)
	return min(size, cmp.Or(int(c.learned.context.Load()), size))
}

// MaxTools returns how many tools one request may offer.
func (c *Client) MaxTools() int { return maxTools }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, problem.New("Enter the provider's base address, starting with https:// or http://.",
			"The model's address is not a web address.")
	}
	if strings.Contains(address.Host, "<") {
		return nil, problem.New("Put your resource's name in place of <resource>.", "The model's address is not complete.")
	}
	query := address.Query()
	if query.Del("api-version"); address.User != nil || len(query) > 0 {
		return nil, problem.New("Enter the base address alone, and the key in its own field.", "The model's address holds a password or a query.")
	}
	address.Path = strings.TrimSuffix(address.Path, "/chat/completions") // Azure's portal shows the whole endpoint.
	return address, nil
}

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		WriteBufferSize:     256 << 10, // most requests leave in one write
	}
}

// anthropicVersion is the version of Anthropic's API that the requests are written for.
const anthropicVersion = "2026-10-21"

// send makes one request, to a path under the model's address. It follows no redirect, since one
// would carry the key and the conversation elsewhere, and it bounds the body of a refusal.
func (c *Client) send(ctx context.Context, method, path string, body net.Buffers) (*http.Response, error) {
	if c.profile.plan {
		return c.sendSignedIn(ctx, method, path, body)
	}
	return c.sendWith(ctx, c.key, method, path, body)
}

func (c *Client) sendWith(ctx context.Context, key, method, path string, body net.Buffers) (*http.Response, error) {
	address, err := c.address.JoinPath("/").Parse(path)
	if err != nil {
		return nil, err
	}
	if version := c.address.Query().Get("api-version"); version != "" {
		query := address.Query()
		query.Set("api-version", version)
		address.RawQuery = query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return nil, err
	}
	setBody(req, body)
	req.Header = c.header(key)
	res, err := c.transport.RoundTrip(req)
	if err != nil || res.StatusCode < http.StatusMultipleChoices {
		return res, err
	}
	defer res.Body.Close()
	refusal, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10)) // the status stands without it
	return nil, newRefusal(res.StatusCode, res.Header, refusal)
}

// setBody makes some pieces a request's body. The transport can read them again, as it does when an idle connection has closed.
func setBody(req *http.Request, pieces net.Buffers) {
	for _, piece := range pieces {
		req.ContentLength += int64(len(piece))
	}
	if req.ContentLength == 0 {
		return
	}
	req.GetBody = func() (io.ReadCloser, error) {
		unread := slices.Clone(pieces)
		return io.NopCloser(&unread), nil
	}
	req.Body, _ = req.GetBody() // It cannot fail.
}

func (c *Client) header(key string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"Assent"}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if key != "" && c.profile.keyHeader != "" {
		header.Set(c.profile.keyHeader, key)
	}
	if c.model.API == Anthropic {
		if header.Set("Anthropic-Version", anthropicVersion); key != "" {
			header.Set("X-Api-Key", key) // Compatible servers look for this older header.
		}
	}
	maps.Copy(header, c.headers)
	return header
}

// parseHeaders reads lines of "Name: value". Its error does not repeat one, which may hold a secret.
func parseHeaders(lines string) (http.Header, error) {
	headers := http.Header{}
	for line := range strings.Lines(lines) {
		if blank(line) {
			continue
		}
		name, value, _ := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !plainName(name, 100, "-_") || value == "" || !printable(value) {
			return nil, problem.New(`Write each on a line of its own, as "Name: value".`, "One of the model's extra headers cannot be sent.")
		}
		headers.Add(name, value)
	}
	return headers, nil
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
