// Package sites holds a confined server to the sites that the user gave it.
//
// The server has no network of its own. The sandbox hands its DNS queries and its TCP connections to a [Relay],
// which answers each name with a stand-in address, and resolves and dials a name only once it is allowed.
// The relay passes bytes on as they are: it decrypts nothing.
package sites

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"assent/policy/problem"
)

const localhost = "localhost"

// Site is a host and a port. In a site that the user gave, port zero stands for every port.
type Site struct {
	// Host is an address, or a name in lower-case ASCII. The usual loopback addresses are spelled "localhost".
	Host string `json:"host"`
	Port uint16 `json:"port"`
}

// Parse reads HOST or HOST:PORT, or takes them from a URL.
func Parse(text string) (Site, error) {
	site, ok := parse(strings.TrimSpace(text))
	if !ok {
		return Site{}, problem.New("Give a name or an address, with a port if you like: example.com, or localhost:5432.",
			"%.100q is not a site.", text)
	}
	return site, nil
}

func parse(text string) (Site, bool) {
	if strings.Contains(text, "://") {
		named := inURL(text)
		if len(named) != 1 {
			return Site{}, false
		}
		return named[0], true
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		return hostSite(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), 0)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return Site{}, false
	}
	return hostSite(host, uint16(number))
}

func hostSite(host string, port uint16) (Site, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return at(netip.AddrPortFrom(address, port)), true
	}
	const longestName = 253
	host, err := idna.Punycode.ToASCII(strings.ToLower(strings.TrimSuffix(host, ".")))
	labels := strings.Split(host, ".")
	last := labels[len(labels)-1]
	switch {
	case err != nil, len(host) > longestName, slices.Contains(labels, ""), strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "":
		return Site{}, false
	case strings.Trim(last, "0123456789") == "", strings.HasPrefix(last, "0x"):
		return Site{}, false // Resolvers read such a name as an address in another notation.
	case last == localhost:
		host = localhost
	}
	return Site{host, port}, true
}

// at returns the site of a bare address.
func at(to netip.AddrPort) Site {
	address := to.Addr().Unmap().WithZone("")
	if address.IsUnspecified() || address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}) {
		return Site{localhost, to.Port()}
	}
	return Site{address.String(), to.Port()}
}

// String is the stored form, which [Parse] reads.
func (s Site) String() string {
	if s.Port == 0 {
		return s.Host
	}
	return net.JoinHostPort(s.Host, strconv.Itoa(int(s.Port)))
}

// In reports whether one of the stored sites covers s.
func (s Site) In(stored []string) bool {
	return slices.Contains(stored, s.String()) || slices.Contains(stored, s.Host)
}

// Local reports whether the site, as it is written, is on this computer or its local network. It resolves nothing.
func (s Site) Local() bool {
	if address, err := netip.ParseAddr(s.Host); err == nil {
		return isPrivate(address)
	}
	dot := strings.LastIndexByte(s.Host, '.')
	return dot < 0 || slices.Contains([]string{"local", "localdomain", "internal", "lan", "home", "corp", "arpa"}, s.Host[dot+1:])
}

// isPrivate reports whether an address lies outside the public internet.
func isPrivate(address netip.Addr) bool {
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	if bytes := address.As16(); in("64:ff9b::/96") { // A gateway translates these to the IPv4 address at their end.
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc([]string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "fec0::/10"}, in)
}

// isLocal reports whether an address is private, or on one of the networks that this computer is on.
func isLocal(address netip.Addr, near []netip.Prefix) bool {
	return isPrivate(address) || slices.ContainsFunc(near, func(p netip.Prefix) bool { return p.Contains(address) })
}
