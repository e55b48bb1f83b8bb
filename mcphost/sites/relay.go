package sites

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// Rules say what a server may reach at one moment. The zero value allows nothing, and asks about a public site.
type Rules struct {
	// Given and Refused are sites in their stored form. A refusal wins.
	Given, Refused []string
	// Blocked are hosts that a rule blocks, with their subdomains.
	Blocked []string
	// Open allows the whole public internet.
	Open bool
}

// Refuses reports whether the user has said no to a site, or blocked it.
func (r Rules) Refuses(s Site) bool {
	return s.In(r.Refused) || slices.ContainsFunc(r.Blocked, func(host string) bool { return strings.HasSuffix("."+s.Host, "."+host) })
}

// settled reports whether the user is not to be asked about a site. A no to one port is no invitation to try the next.
func (r Rules) settled(s Site) bool { return r.RefusesHost(s) || s.In(r.Given) }

// RefusesHost is [Rules.Refuses] for any port of the site's host.
func (r Rules) RefusesHost(s Site) bool {
	return r.Refuses(s) || slices.ContainsFunc(r.Refused, func(text string) bool {
		refused, _ := parse(text)
		return refused.Host == s.Host
	})
}

// Allows reports whether a site, as it is written, needs no question.
func (r Rules) Allows(s Site) bool { return !r.Refuses(s) && (s.In(r.Given) || r.Open && !s.Local()) }

// Contact is a server's attempt to reach a site.
type Contact struct {
	Site
	// Via is the name that led to the site, where that is an address on the local network.
	Via string
}

// Policy ties a relay to the user. Only Rules is required.
type Policy struct {
	// Rules is called for each connection.
	Rules func() Rules
	// Ask puts a first contact to the user, and returns once Rules holds the answer, or there will be none.
	// Its context ends with the connection. Questions come one at a time.
	Ask func(context.Context, Contact)
	// Track is told of each connection before it is decided on, and gets the means to cut it off at any later time.
	Track func(site Site, cut func()) (ended func())
	// OnContact hears of each connection that was allowed or refused.
	OnContact func(c Contact, allowed bool)
	// Log takes a sentence for the server's log.
	Log func(string)
	// Registries also allows the package registries, wherever the user's settings put them.
	Registries bool
	// Network is the system's unless it is set.
	Network Network
}

// Relay carries the connections of one run of a server. It is safe for concurrent use.
type Relay struct {
	policy     Policy
	names      names
	registries []string
	proxies    proxies
	// asking holds a value while a question is open.
	asking chan struct{}
}

// New returns a relay for a command. Its variables, as NAME=value, name the user's proxies and registries.
func New(policy Policy, args, env []string) *Relay {
	if policy.Network == nil {
		policy.Network = &system{Resolver: net.DefaultResolver}
	}
	r := &Relay{policy: policy, names: names{numbers: map[string]int{}}, asking: make(chan struct{}, 1)}
	r.proxies = proxiesIn(slices.Concat(os.Environ(), env))
	if policy.Registries {
		r.registries = append(Registries(args, env), "registry.npmjs.org:443", "pypi.org:443", "files.pythonhosted.org:443")
	}
	return r
}

// Logf adds a sentence to the server's log.
func (r *Relay) Logf(format string, args ...any) {
	if r.policy.Log != nil {
		r.policy.Log(fmt.Sprintf(format, args...))
	}
}

// LeadsOut reports whether a loopback address means this computer's own, and not the sandbox's.
func (r *Relay) LeadsOut(to netip.AddrPort) bool {
	return r.policy.Rules().Allows(at(to)) || at(to).In(r.registries)
}

// NoteMissed notes that a server found nothing at a loopback address that does not lead out.
func (r *Relay) NoteMissed(to netip.AddrPort) { r.report(Contact{Site: at(to)}, false) }

func (r *Relay) report(c Contact, allowed bool) {
	if r.policy.OnContact != nil {
		r.policy.OnContact(c, allowed)
	}
}

var errRefused = errors.New("the site was not given")

// Carry joins a server's connection to the site that it was made for, if that is allowed, and closes it in the end.
func (r *Relay) Carry(ctx context.Context, conn *net.TCPConn, to netip.AddrPort) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	from, site := &caller{conn: conn}, r.names.siteAt(to)
	if r.policy.Track != nil {
		defer r.policy.Track(site, func() { _, _ = conn.SetLinger(0), conn.Close() })()
	}
	far, err := r.open(ctx, from, site)
	if err != nil {
		if !errors.Is(err, errRefused) && ctx.Err() == nil {
			r.Logf("It could not connect to %s: %v.", site, err)
		}
		_ = conn.SetLinger(0) // A reset cannot be taken for an empty answer.
		return
	}
	defer far.Close()
	defer context.AfterFunc(ctx, func() { _ = far.Close() })()
	var sending sync.WaitGroup
	sending.Go(func() { pass(far, io.MultiReader(&from.early, conn), conn) })
	pass(conn, far, far)
	sending.Wait()
}

// pass copies one direction of a connection, and passes on how it ended.
func pass(to net.Conn, content io.Reader, from net.Conn) {
	var err error
	if plain, ok := to.(*plainProxy); ok {
		err = plain.forward(content)
	} else {
		_, err = io.Copy(to, content)
	}
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil && half.CloseWrite() == nil {
		return
	}
	if tcp, ok := to.(*net.TCPConn); ok && err != nil {
		_ = tcp.SetLinger(0) // What was cut short must not seem whole.
	}
	_, _ = to.Close(), from.Close()
}

// open decides about a site, and only then resolves and dials it.
func (r *Relay) open(ctx context.Context, from *caller, site Site) (net.Conn, error) {
	rules := r.policy.Rules()
	registry := site.In(r.registries) && !rules.Refuses(site)
	if !registry && !rules.Allows(site) {
		// Nobody is asked about this computer or the local network on a server's word alone.
		if !site.Local() {
			rules = r.ask(ctx, from, Contact{Site: site})
		}
		if !rules.Allows(site) {
			r.report(Contact{Site: site}, false)
			return nil, errRefused
		}
	}
	proxy, err := r.proxies.choose(site)
	if err != nil {
		return nil, err
	}
	addresses, err := resolve(ctx, r.policy.Network, site, proxy != nil)
	if err != nil {
		return nil, err
	}
	if !registry && !site.Local() && len(addresses) > 0 {
		if addresses = r.guard(ctx, from, site, addresses, rules); len(addresses) == 0 {
			return nil, errRefused
		}
	}
	if !registry {
		r.report(Contact{Site: site}, true)
	}
	return r.dial(ctx, site, addresses, proxy)
}

// guard leaves out the addresses at which a public site turns out to be local, unless they were given too.
func (r *Relay) guard(ctx context.Context, from *caller, site Site, addresses []netip.Addr, rules Rules) []netip.Addr {
	near := r.policy.Network.Prefixes()
	allowed := func() []netip.Addr {
		return slices.DeleteFunc(slices.Clone(addresses), func(address netip.Addr) bool {
			bare := at(netip.AddrPortFrom(address, site.Port))
			return rules.Refuses(bare) || isLocal(address, near) && !bare.In(rules.Given)
		})
	}
	if kept := allowed(); len(kept) > 0 {
		return kept
	}
	// The lowest address, so that a name with several does not ask about each in turn.
	first := slices.MinFunc(addresses, netip.Addr.Compare)
	contact := Contact{Site: at(netip.AddrPortFrom(first, site.Port))}
	if contact.Site != site {
		contact.Via = site.Host
	}
	// A firm's own services have such names. None has a reason to lead to loopback or to a link-local address.
	if site.In(rules.Given) && first.IsGlobalUnicast() {
		rules = r.ask(ctx, from, contact)
	}
	kept := allowed()
	if len(kept) == 0 {
		r.report(contact, false)
	}
	return kept
}

// ask waits for the user's answer about a contact, unless there is one by now, and returns the rules that follow.
func (r *Relay) ask(ctx context.Context, from *caller, c Contact) Rules {
	if rules := r.policy.Rules(); r.policy.Ask == nil || rules.settled(c.Site) {
		return rules
	}
	ctx, stop := from.watch(ctx)
	defer stop()
	select {
	case r.asking <- struct{}{}:
		defer func() { <-r.asking }()
		if !r.policy.Rules().settled(c.Site) {
			r.policy.Ask(ctx, c)
		}
	case <-ctx.Done():
	}
	return r.policy.Rules()
}

// caller is the server's end of a connection.
type caller struct {
	conn *net.TCPConn
	// early is what it sent while a question was open.
	early bytes.Buffer
}

// watch returns a context that ends when the server hangs up. Only reading shows that.
func (c *caller) watch(ctx context.Context) (_ context.Context, stop func()) {
	const mostEarly = 64 << 10
	ctx, cancel := context.WithCancel(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		if _, err := io.CopyN(&c.early, c.conn, mostEarly); err != nil {
			cancel()
		}
	})
	return ctx, func() {
		_ = c.conn.SetReadDeadline(time.Now()) // These fail only for a connection that has closed.
		reading.Wait()
		_ = c.conn.SetReadDeadline(time.Time{})
		cancel()
	}
}
