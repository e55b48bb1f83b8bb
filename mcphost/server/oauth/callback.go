package oauth

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"assent/policy/problem"
)

// Callback is the port on this computer to which the browser returns from a sign-in page.
type Callback struct {
	// URL is the redirect address, with the port that was taken.
	URL       string
	path      string
	listeners []net.Listener
}

// ParseRedirect accepts only an address that leads back to this computer, and names a port.
func ParseRedirect(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err == nil && address.Scheme == "http" && isLoopback(address) && address.User == nil && address.Fragment == "" {
		if _, err := strconv.ParseUint(address.Port(), 10, 16); err == nil {
			return address, nil
		}
	}
	return nil, problem.New("Give one like http://localhost:3118/callback.",
		"The redirect address %.200q is not an http address on this computer, with a port.", text)
}

// Listen takes the port of a redirect address. Port 0 stands for any that is free.
func Listen(ctx context.Context, redirect string) (*Callback, error) {
	address, err := ParseRedirect(redirect)
	if err != nil {
		return nil, err
	}
	hosts := []string{address.Hostname()}
	if hosts[0] == "localhost" {
		// A browser may try either, and another program must not hold the one that it tries first.
		hosts[0] = "127.0.0.1"
		if probe, err := new(net.ListenConfig).Listen(ctx, "tcp", "[::1]:0"); err == nil {
			_, hosts = probe.Close(), append(hosts, "::1")
		}
	}
	c := &Callback{path: address.Path}
	if c.path == "" {
		c.path = "/"
	}
	for _, host := range hosts {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, address.Port()))
		if err != nil {
			c.Close()
			return nil, problem.New("Close the program that uses it, or finish its sign-in, then try again.",
				"The sign-in needs port %s on this computer, which is not free (%w).", address.Port(), err)
		}
		c.listeners = append(c.listeners, listener)
		address.Host = net.JoinHostPort(address.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	c.URL = address.String()
	return c, nil
}

// Close frees the port.
func (c *Callback) Close() {
	for _, listener := range c.listeners {
		_ = listener.Close()
	}
}

// Await opens a sign-in page, and returns the query with which the browser comes back.
// A request without our state, which any web page could make, changes nothing.
func (c *Callback) Await(ctx context.Context, page, state string, open func(url string) error) (url.Values, error) {
	back := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != c.path || r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		const text = "You can close this tab and go back to Assent.\n"
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		_, _ = fmt.Fprint(w, text)
		_ = http.NewResponseController(w).Flush()
		select {
		case back <- r.URL.Query():
		default:
		}
	})}
	for _, listener := range c.listeners {
		go func() { _ = server.Serve(listener) }()
	}
	defer server.Close()
	if err := open(page); err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case query := <-back:
		if query.Has("error") {
			return nil, problem.New("Sign in again, and allow access when asked.", "The service refused the sign-in (%.60q).", query.Get("error"))
		}
		return query, nil
	}
}
