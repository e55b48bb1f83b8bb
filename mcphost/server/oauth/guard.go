package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"assent/mcphost/server/internal/wire"
)

// Network is how sign-in services are reached.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	// Proxy may be nil.
	Proxy func(*http.Request) (*url.URL, error)
}

// System returns this computer's own network.
func System() Network {
	return Network{Lookup: net.DefaultResolver.LookupNetIP, Dial: new(net.Dialer).DialContext, Proxy: http.ProxyFromEnvironment}
}

// zone orders addresses by how much a stranger would gain from making us visit them.
type zone int

const (
	public zone = iota
	private
	loopback
	// forbidden holds link-local addresses, where clouds hand out credentials, and those that name no host.
	forbidden
)

func zoneOf(ip netip.Addr) zone {
	ip = ip.Unmap().WithZone("")
	if nat64 := netip.MustParsePrefix("64:ff9b::/96"); nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	switch {
	case ip.IsLoopback():
		return loopback
	case !ip.IsGlobalUnicast(), netip.MustParsePrefix("0.0.0.0/8").Contains(ip):
		return forbidden
	case ip.IsPrivate(), netip.MustParsePrefix("100.64.0.0/10").Contains(ip):
		return private
	}
	return public
}

func isLoopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}

func secure(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && isLoopback(u) }

// guard keeps a server from steering sign-in requests to a place more private than its own.
type guard struct {
	server          *url.URL
	network         Network
	direct, proxied *http.Transport
}

func guardedClient(server *url.URL, network Network) *http.Client {
	g := &guard{server: server, network: network}
	g.direct = &http.Transport{DialContext: g.dial, DisableKeepAlives: true}
	g.proxied = &http.Transport{DialContext: network.Dial, Proxy: network.Proxy, DisableKeepAlives: true}
	return &http.Client{Transport: g, Timeout: requestTime, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 5 || !wire.SameOrigin(next.URL, via[0].URL) {
			return errors.New("a redirect leads to another site, or never ends")
		}
		return nil
	}}
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if !secure(req.URL) {
		return nil, fmt.Errorf("%s is not an https address", req.URL.Host)
	}
	if g.network.Proxy != nil {
		if proxy, _ := g.network.Proxy(req); proxy != nil {
			// Behind a proxy, only the proxy may be able to resolve a name.
			if _, err := g.allowed(req.Context(), req.URL.Hostname()); errors.Is(err, errPrivate) {
				return nil, err
			}
			return g.proxied.RoundTrip(req)
		}
	}
	return g.direct.RoundTrip(req)
}

// dial connects to the very addresses that it checked, so a second lookup cannot change them.
func (g *guard) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := g.allowed(ctx, host)
	for _, ip := range ips {
		if conn, err = g.network.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

var errPrivate = errors.New("a private address, which this server may not send Assent to")

func (g *guard) allowed(ctx context.Context, host string) ([]netip.Addr, error) {
	ips, err := g.network.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	ips = slices.DeleteFunc(ips, func(ip netip.Addr) bool { return zoneOf(ip) > public && zoneOf(ip) > g.serverZone(ctx) })
	if len(ips) == 0 {
		return nil, fmt.Errorf("%s is %w", host, errPrivate)
	}
	return ips, nil
}

// serverZone returns the zone of the server's own address. It is loopback only if the user wrote a loopback address, since a
// name's owner can point it anywhere.
func (g *guard) serverZone(ctx context.Context) zone {
	if isLoopback(g.server) {
		return loopback
	}
	ips, _ := g.network.Lookup(ctx, "ip", g.server.Hostname())
	if len(ips) == 0 || slices.ContainsFunc(ips, func(ip netip.Addr) bool { return zoneOf(ip) != private }) {
		return public
	}
	return private
}
