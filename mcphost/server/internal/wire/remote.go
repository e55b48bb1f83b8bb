package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

var (
	// ErrExpired reports that the server has forgotten our session.
	ErrExpired = errors.New("the server has forgotten the session")
	// ErrRenewed reports that the server rejected a token, which has since been renewed.
	ErrRenewed = errors.New("the sign-in has been renewed")
	// ErrElsewhere reports that the server pointed to another origin, where nothing is sent.
	ErrElsewhere = errors.New("the server points to another site")
	// ErrNotMCP reports a response that belongs to no MCP transport.
	ErrNotMCP = errors.New("the response is not MCP")
)

// StatusError is an HTTP response that is not a success.
type StatusError struct {
	Code int
	// Challenges are its WWW-Authenticate headers.
	Challenges []string
	// Refusal is the JSON-RPC error in its body, if there is one.
	Refusal *jsonrpc.Error
	id      int64
}

func (e *StatusError) Error() string {
	status := fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
	if e.Refusal != nil {
		return status + ": " + e.Refusal.Message
	}
	return status
}

func (e *StatusError) Unwrap() error {
	if e.Refusal == nil {
		return nil
	}
	return e.Refusal
}

// delivery is what the status says about the request with this id. The request has left, so it is never NeverSent.
func (e *StatusError) delivery(id int64) Delivery {
	switch {
	case e.Refusal != nil && e.id == id:
		return Answered
	case e.Code == http.StatusUnauthorized, e.Code == http.StatusForbidden:
		// A sign-in's own refusal has a challenge. One without may be passed on from halfway through the work.
		if len(e.Challenges) > 0 {
			return Answered
		}
	case e.Code/100 == 4 && e.Code != http.StatusRequestTimeout && e.Code < 499:
		return Answered
	}
	// A proxy says the same whether or not the server behind it did the work.
	return MayHaveCommitted
}

// Tokens supplies bearer tokens. An empty token means that there is none.
type Tokens interface {
	Token(ctx context.Context) (string, error)
	// Renew returns a token other than the one that the server rejected.
	Renew(ctx context.Context, rejected string) (string, error)
}

// Remote is where and how to reach a server over HTTP.
type Remote struct {
	URL    *url.URL
	Header http.Header
	// Tokens may be nil.
	Tokens Tokens
	// Transport is used directly: an [http.Client] would follow redirects on its own.
	Transport http.RoundTripper
}

// SameOrigin reports whether two addresses have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		if u.Port() != "" {
			return u.Port()
		}
		return map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// exchange is one HTTP request. Its url follows redirects.
type exchange struct {
	method string
	url    *url.URL
	header http.Header
	token  string
	sending
}

const maxRedirects = 5

// do returns a successful response, or what is known of the request's fate. It repeats only a request
// that has no effect: after a 401, with a new token, and after a redirect within the origin.
func (r Remote) do(ctx context.Context, x *exchange) (*http.Response, Delivery, error) {
	var err error
	if r.Tokens != nil {
		if x.token, err = r.Tokens.Token(ctx); err != nil {
			return nil, NeverSent, err
		}
	}
	for renewed, redirects := false, 0; ; {
		resp, delivery, err := r.once(ctx, x)
		if err != nil || resp.StatusCode/100 == 2 {
			return resp, delivery, err
		}
		status := readStatus(resp)
		if target, err := resp.Location(); err == nil && status.Code/100 == 3 {
			if !SameOrigin(target, r.URL) {
				return nil, MayHaveCommitted, fmt.Errorf("%w, %s://%s", ErrElsewhere, target.Scheme, target.Host)
			}
			if redirects++; !x.Effect && redirects <= maxRedirects {
				x.url = target
				continue
			}
		}
		if status.Code == http.StatusUnauthorized && r.Tokens != nil && !renewed {
			renewed = true
			switch x.token, err = r.Tokens.Renew(ctx, x.token); {
			case err != nil:
				return nil, MayHaveCommitted, err
			case x.token != "" && x.Effect:
				return nil, MayHaveCommitted, ErrRenewed // The caller knows whether it is safe to repeat.
			case x.token != "":
				continue
			}
		}
		return nil, status.delivery(x.id), status
	}
}

func (r Remote) once(ctx context.Context, x *exchange) (*http.Response, Delivery, error) {
	// Without a connection no byte can have left. Later hooks race with cancellation.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, x.method, x.url.String(), bytes.NewReader(x.body))
	if err != nil {
		return nil, NeverSent, err
	}
	if x.Effect {
		req.GetBody = nil // With it, net/http may replay a request after a dropped connection.
	}
	req.Header.Set("User-Agent", "Assent")
	if user := r.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(req.Header, r.Header)
	maps.Copy(req.Header, x.header)
	maps.Copy(req.Header, x.Header)
	if x.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if x.token != "" {
		req.Header.Set("Authorization", "Bearer "+x.token)
	}
	resp, err := r.Transport.RoundTrip(req)
	if err != nil && !connected.Load() {
		return nil, NeverSent, err
	}
	return resp, MayHaveCommitted, err
}

func readStatus(resp *http.Response) *StatusError {
	defer resp.Body.Close()
	status := &StatusError{Code: resp.StatusCode, Challenges: resp.Header.Values("WWW-Authenticate")}
	if mediaType(resp) != jsonType {
		return status
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, readBytes)) // The status alone will do.
	if m, ok := parse(body); ok {
		status.Refusal, _ = errors.AsType[*jsonrpc.Error](m.Err)
		status.id = number(m.ID)
	}
	return status
}

const (
	jsonType   = "application/json"
	eventsType = "text/event-stream"
)

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return name
}

// stream opens an event stream by GET.
func (r Remote) stream(ctx context.Context, x *exchange) (io.ReadCloser, error) {
	x.method = http.MethodGet
	x.header.Set("Accept", eventsType)
	resp, _, err := r.do(ctx, x)
	if err != nil {
		return nil, err
	}
	if mediaType(resp) != eventsType {
		_ = resp.Body.Close()
		return nil, ErrNotMCP
	}
	return resp.Body, nil
}

// statusOf returns the HTTP status in err, or zero.
func statusOf(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}
