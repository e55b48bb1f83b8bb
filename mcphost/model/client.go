package model

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"assent/policy/problem"
	"assent/store"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
)

// Client reaches one model. It keeps its connection open, and is safe for concurrent use.
type Client struct {
	model     store.Model
	key       string
	host      string
	profile   profile
	dialect   dialect
	transport *http.Transport
	send      sender
	// refused has a bit for each of the dialect's extras that this model refused.
	refused atomic.Uint32
}

// sender makes one request through an SDK.
type sender func(ctx context.Context, method, path string, body any) (*http.Response, error)

// New checks a model's settings and returns its client. It contacts nobody, and
// takes no key or header from the environment. The key may be empty.
func New(m store.Model, key string) (*Client, error) {
	address, err := parseAddress(m.URL)
	if err != nil {
		return nil, err
	}
	key = strings.TrimSpace(key)
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, problem.New("Copy the key again from the provider's page.", "The key holds a character that no key has.")
	}
	prof, ok := profileOf(cmp.Or(m.Provider, providerAt(address, m.API)))
	if !ok {
		return nil, problem.New("Use openai, anthropic, gemini, openrouter, ollama, lmstudio or llamacpp, or leave it out.",
			"There is no provider called %q.", m.Provider)
	}
	if m.Context < 0 {
		return nil, problem.New("Give the number of tokens that the model can read, or leave it out.", "The context size is negative.")
	}
	c := &Client{model: m, key: key, host: address.Host, profile: prof, transport: newTransport()}
	switch m.API {
	case Chat:
		c.dialect, c.send = chatAPI{prof}, c.openAI(address)
	case Responses:
		c.dialect, c.send = responsesAPI{}, c.openAI(address)
	case Anthropic:
		c.dialect, c.send = anthropicAPI{replyTokens: min(32_000, c.Context()/4)}, c.anthropic(address)
	default:
		return nil, problem.New("Use chat, responses or anthropic.", "There is no model API called %q.", m.API)
	}
	return c, nil
}

// Context returns the model's context window in tokens.
func (c *Client) Context() int { return cmp.Or(c.model.Context, c.profile.context) }

// MaxTools returns how many tools one request may offer.
func (c *Client) MaxTools() int { return maxTools }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, problem.New("Enter the provider's base address, starting with https:// or http://.", "The model's address is not a web address.")
	}
	if address.User != nil || address.RawQuery != "" {
		return nil, problem.New("Enter the base address alone, and the key in its own field.", "The model's address holds a password or a query.")
	}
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

// The SDKs' NewClient functions read keys and headers from the environment and
// link every service. A bare Client does neither.

func (c *Client) openAI(address *url.URL) sender {
	sdk := &openai.Client{Options: []openaioption.RequestOption{
		openaioption.WithBaseURL(address.String()), openaioption.WithHTTPClient(direct{c.transport}), openaioption.WithMaxRetries(0),
	}}
	if c.key != "" {
		sdk.Options = append(sdk.Options, openaioption.WithAPIKey(c.key))
	}
	return func(ctx context.Context, method, path string, body any) (res *http.Response, err error) {
		err = sdk.Execute(ctx, method, path, body, &res)
		return res, err
	}
}

func (c *Client) anthropic(address *url.URL) sender {
	sdk := &anthropic.Client{Options: []anthropicoption.RequestOption{
		anthropicoption.WithBaseURL(address.String()), anthropicoption.WithHTTPClient(direct{c.transport}), anthropicoption.WithMaxRetries(0),
		anthropicoption.WithoutOpenTelemetry(),
	}}
	if c.key != "" {
		// The SDK sends a bearer token. Compatible servers look for the older header.
		sdk.Options = append(sdk.Options, anthropicoption.WithAPIKey(c.key), anthropicoption.WithHeader("X-Api-Key", c.key))
	}
	return func(ctx context.Context, method, path string, body any) (res *http.Response, err error) {
		err = sdk.Execute(ctx, method, path, body, &res)
		return res, err
	}
}

// direct is the SDKs' HTTP client. It follows no redirect, since one would carry
// the key and the conversation elsewhere, and it bounds the body of a refusal.
type direct struct{ transport *http.Transport }

func (d direct) Do(req *http.Request) (res *http.Response, err error) {
	if req.GetBody != nil {
		// Unwrapped, net/http sees a body in memory and writes it along with the headers.
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	if res, err = d.transport.RoundTrip(req); err != nil || res.StatusCode < http.StatusMultipleChoices {
		return res, err
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10)) // the status stands without it
	return nil, newRefusal(res.StatusCode, res.Header, body)
}
