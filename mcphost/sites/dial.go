package sites

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

const (
	connectTime = 30 * time.Second
	// headStart is how long one address of a name is tried alone.
	headStart = 250 * time.Millisecond
	// proxiedLookupTime is short because a network with a proxy often has no DNS for public names.
	proxiedLookupTime = 2 * time.Second
	webPort           = 80
)

// Network is the world outside the sandbox.
type Network interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	// Prefixes returns the networks that this computer is on, whose addresses may look public.
	Prefixes() []netip.Prefix
}

type system struct {
	*net.Resolver
	net.Dialer

	mu       sync.Mutex
	prefixes []netip.Prefix
	read     time.Time
}

func (s *system) Prefixes() []netip.Prefix {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) < time.Second {
		return s.prefixes
	}
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return s.prefixes
	}
	s.prefixes, s.read = nil, time.Now()
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			s.prefixes = append(s.prefixes, prefix)
		}
	}
	return s.prefixes
}

// resolve returns no addresses and no error for a name that only the proxy can resolve.
func resolve(ctx context.Context, network Network, site Site, proxied bool) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(site.Host); err == nil {
		return []netip.Addr{address}, nil
	} else if site.Host == localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	patience := connectTime
	if proxied {
		patience = proxiedLookupTime
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	addresses, err := network.LookupNetIP(ctx, "ip", site.Host)
	if err != nil && !proxied {
		return nil, err
	}
	for i, address := range addresses {
		addresses[i] = address.Unmap().WithZone("")
	}
	return addresses, nil
}

// LeadsInward reports whether a public name resolves, for now, to this computer or its local network, at an address that
// the rules do not give. It is for a program that dials by itself. Any one address counts, since that program chooses among them.
func (r Rules) LeadsInward(ctx context.Context, site Site) bool {
	if site.Local() {
		return false
	}
	network := &system{Resolver: net.DefaultResolver}
	addresses, _ := resolve(ctx, network, site, true) // A name that has none here may have one at the user's proxy.
	near := network.Prefixes()
	return slices.ContainsFunc(addresses, func(address netip.Addr) bool {
		bare := at(netip.AddrPortFrom(address, site.Port))
		return bare != site && isLocal(address, near) && !bare.In(r.Given)
	})
}

// dial connects to the very addresses that were checked, so that a second lookup cannot lead elsewhere.
// The standard dialer races addresses only for a name.
func (r *Relay) dial(ctx context.Context, site Site, addresses []netip.Addr, via *url.URL) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	if via != nil {
		return r.throughProxy(ctx, site, via)
	}
	connected, failed := make(chan net.Conn), make(chan error, len(addresses))
	try := func(address netip.Addr) {
		conn, err := r.policy.Network.DialContext(ctx, "tcp", netip.AddrPortFrom(address, site.Port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case connected <- conn:
		case <-ctx.Done():
			failed <- errors.Join(ctx.Err(), conn.Close())
		}
	}
	var first error
	for started, ended := 0, 0; ended < len(addresses); {
		if started < len(addresses) {
			go try(addresses[started])
			started++
		}
		select {
		case conn := <-connected:
			return conn, nil
		case err := <-failed:
			first, ended = cmp.Or(first, err), ended+1
		case <-time.After(headStart):
		}
	}
	return nil, cmp.Or(first, errors.New("it has no address"))
}

// proxies chooses the user's proxy for an address, or none.
type proxies func(*url.URL) (*url.URL, error)

// proxiesIn reads variables, of which the later override the earlier.
func proxiesIn(env []string) proxies {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[strings.ToUpper(name)] = value
	}
	general := cmp.Or(values["ALL_PROXY"], values["NPM_CONFIG_PROXY"], values["PIP_PROXY"])
	config := httpproxy.Config{
		HTTPProxy: cmp.Or(values["HTTP_PROXY"], general), HTTPSProxy: cmp.Or(values["HTTPS_PROXY"], values["NPM_CONFIG_HTTPS_PROXY"], general),
		NoProxy: cmp.Or(values["NO_PROXY"], values["NPM_CONFIG_NOPROXY"]),
	}
	return config.ProxyFunc()
}

// choose goes straight to a local site: its protocol, such as a database's, may be one that no proxy carries.
func (p proxies) choose(site Site) (*url.URL, error) {
	switch {
	case site.Local():
		return nil, nil
	case site.Port == webPort:
		return p(&url.URL{Scheme: "http", Host: site.String()})
	}
	return p(&url.URL{Scheme: "https", Host: site.String()})
}

// socksDialer lets the SOCKS client dial through a [Network].
type socksDialer struct{ Network }

func (d socksDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (r *Relay) throughProxy(ctx context.Context, site Site, via *url.URL) (net.Conn, error) {
	if strings.HasPrefix(via.Scheme, "socks") {
		dialer, err := proxy.FromURL(via, socksDialer{r.policy.Network})
		if err != nil {
			return nil, err
		}
		return dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", site.String())
	}
	address := net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), fmt.Sprint(usualPort(via.Scheme))))
	conn, err := r.policy.Network.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	header := http.Header{}
	if password, _ := via.User.Password(); via.User != nil {
		header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if site.Port == webPort {
		return &plainProxy{conn, site, header}, nil
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := tunnel(conn, site, header); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func tunnel(conn net.Conn, site Site, header http.Header) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: site.String()}, Host: site.String(), Header: header}
	if err := request.Write(conn); err != nil {
		return err
	}
	const longestAnswer = 64 << 10
	reader := bufio.NewReader(byteByByte{io.LimitReader(conn, longestAnswer)})
	answer, err := http.ReadResponse(reader, request) //nolint:bodyclose // It is the tunnel.
	if err == nil && answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("your proxy answered with status %d", answer.StatusCode)
	}
	return err
}

// byteByByte keeps a buffer from taking the site's first words together with the proxy's answer.
type byteByByte struct{ io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }

// plainProxy is a connection to a proxy for plain HTTP, which proxies commonly refuse to tunnel.
type plainProxy struct {
	net.Conn
	site   Site
	header http.Header
}

// forward addresses each request to the allowed site, whatever host it names.
func (p *plainProxy) forward(requests io.Reader) error {
	const longestHeader = 1 << 20
	limited := &io.LimitedReader{R: requests}
	for reader := bufio.NewReader(limited); ; {
		limited.N = longestHeader
		request, err := http.ReadRequest(reader)
		if err != nil {
			return err
		} else if request.Method == http.MethodConnect || request.Method == http.MethodTrace { // A trace would echo the proxy's password.
			return errRefused
		}
		limited.N = 1 << 62
		request.Host = strings.TrimSuffix(p.site.String(), ":80")
		named := request.URL
		request.URL = &url.URL{Scheme: "http", Host: request.Host, Path: named.Path, RawPath: named.RawPath, RawQuery: named.RawQuery}
		for name, values := range p.header {
			request.Header[name] = values
		}
		if err := request.WriteProxy(p.Conn); err != nil {
			return err
		}
	}
}
