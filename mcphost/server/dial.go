package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"assent/mcphost/sandbox"
	"assent/mcphost/server/internal/wire"
	"assent/mcphost/server/launch"
	"assent/mcphost/server/oauth"
	"assent/policy/problem"
)

// route is one way to reach the server. Each dial gives a fresh session its peer.
type route struct {
	transport string
	dial      func(ctx context.Context, s *session) (*wire.Peer, error)
}

// establish finds the transport and the protocol version, and returns a session that is ready.
func (c *Conn) establish(hint LastNegotiated) (*session, error) {
	ctx, cancel := context.WithTimeoutCause(c.life, c.startTime(), errSlowStart)
	defer cancel()
	var download packageDownload
	routes, err := c.routes(hint, &download)
	if err != nil {
		return nil, err
	}
	var first error
	for _, r := range routes {
		s, err := c.negotiate(ctx, r, hint)
		if err == nil {
			return s, nil
		}
		if !wrongTransport(err) {
			return nil, download.explain(c, s.explainStart(err))
		}
		if first == nil {
			first = s.explainStart(err)
		}
	}
	return nil, first
}

func wrongTransport(err error) bool {
	status, ok := errors.AsType[*wire.StatusError](err)
	return errors.Is(err, wire.ErrNotMCP) || ok && !refusesAccess(status)
}

func refusesAccess(status *wire.StatusError) bool {
	return status.Code == http.StatusUnauthorized || status.Code == http.StatusForbidden
}

func (c *Conn) routes(hint LastNegotiated, download *packageDownload) ([]route, error) {
	if local := c.config.Local; local != nil {
		return []route{{InProcess, func(_ context.Context, s *session) (*wire.Peer, error) { return wire.Local(local, s) }}}, nil
	}
	entry, err := c.config.Expand()
	if err != nil {
		return nil, err
	}
	c.log.hide(entry.Private)
	switch {
	case entry.URL != "":
		return c.remoteRoutes(entry, hint)
	case entry.Command != "":
		return []route{{Stdio, func(ctx context.Context, s *session) (*wire.Peer, error) { return s.spawn(ctx, entry, download) }}}, nil
	}
	return nil, problem.New("Give it one in its settings.", "%s has neither a command nor an address.", c.config.Name)
}

// spawn starts the server's program.
func (s *session) spawn(ctx context.Context, entry launch.Expanded, download *packageDownload) (*wire.Peer, error) {
	spec, err := s.conn.config.spec(entry, s.roots)
	if err != nil {
		return nil, err
	}
	spec.Sites = s.sitePolicy()
	process, err := sandbox.Start(download.fetch(ctx, s.conn, spec))
	if err != nil {
		return nil, err
	}
	s.process, s.confined, s.stderrDone = process, process.Confinement.Layer != sandbox.None, make(chan struct{})
	go func() {
		defer close(s.stderrDone)
		s.conn.log.copy(process.Stderr, &s.stderrTail)
	}()
	return wire.Pipe(process.Stdin, process.Stdout, func() {
		process.Stop()
		s.awaitExit()
		_, _ = process.Stdout.Close(), process.Stderr.Close()
		s.stopped.Store(true)
	}, s), nil
}

// awaitExit gives a program that has closed its output a moment to end, and reports whether it did.
func (s *session) awaitExit() bool {
	moment := time.NewTimer(200 * time.Millisecond)
	defer moment.Stop()
	for _, done := range []<-chan struct{}{s.process.Done(), s.stderrDone} {
		select {
		case <-done:
		case <-moment.C:
			return false
		}
	}
	return true
}

// web is shared, so that connections are kept between sessions. A stream may be silent for long,
// so only connecting has a time limit here.
var web = sync.OnceValue(func() *http.Transport {
	const connectTime = 15 * time.Second
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTime}).DialContext,
		TLSHandshakeTimeout: connectTime, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8,
		// Under the five seconds after which common servers hang up: a call
		// that meets a closing connection could only be reported as unknown.
		IdleConnTimeout: 4 * time.Second,
	}
})

func (c *Conn) remoteRoutes(entry launch.Expanded, hint LastNegotiated) ([]route, error) {
	address, err := c.config.address(entry)
	if err != nil {
		return nil, err
	}
	for name, value := range entry.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, problem.New("Correct it in the server's settings.",
				"The header %q of %s holds a character that HTTP does not allow.", name, c.config.Name)
		}
	}
	remote := wire.Remote{URL: address, Header: headerOf(entry.Headers), Transport: web()}
	var account *oauth.Account
	if c.config.signsIn() {
		account = oauth.New(address, entry.OAuth, c.config.Secrets, oauth.System())
		remote.Tokens = account
	}
	streamable := route{HTTP, func(_ context.Context, s *session) (*wire.Peer, error) {
		s.account = account
		return wire.Streamable(remote, s), nil
	}}
	legacy := route{SSE, func(ctx context.Context, s *session) (*wire.Peer, error) {
		s.account = account
		return wire.SSE(ctx, remote, s)
	}}
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(entry.Transport)) {
	case HTTP, "streamablehttp", "streamable":
		return []route{streamable}, nil
	case SSE:
		return []route{legacy}, nil
	case "", "remote":
		if hint.Transport == SSE {
			return []route{legacy, streamable}, nil
		}
		return []route{streamable, legacy}, nil
	}
	return nil, problem.New(`Use "http" or "sse", or leave it empty.`, "%s has the unknown transport %q.", c.config.Name, entry.Transport)
}

func (c Config) address(entry launch.Expanded) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(entry.URL))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, problem.New("Give an address that starts with https:// or http://.", "The address of %s is not a web address.", c.Name)
	}
	return address, nil
}

func headerOf(headers map[string]string) http.Header {
	header := http.Header{}
	for name, value := range headers {
		header.Set(name, value)
	}
	return header
}
