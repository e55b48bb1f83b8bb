package policy

import (
	"net"
	"net/netip"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// SiteOf returns the site of a web address, which may lack its scheme: the host in
// lower-case ASCII, with its port unless that is the scheme's own. It returns "" for
// anything else, and for an address that two parsers might take to different hosts.
func SiteOf(address string) string {
	if !strings.Contains(address[:strings.IndexAny(address+"?", "?#")], "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return ""
	}
	host := asciiHost(u.Hostname())
	port := strings.TrimLeft(u.Port(), "0")
	switch {
	case host == "", port == "" && strings.HasSuffix(u.Host, ":"):
		return ""
	case port != "" && u.Scheme+port != "http80" && u.Scheme+port != "https443":
		return net.JoinHostPort(host, port)
	case strings.Contains(host, ":"):
		return "[" + host + "]"
	}
	return host
}

func asciiHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String()
	}
	host, err := idna.Lookup.ToASCII(host)
	host = strings.TrimSuffix(host, ".")
	// Browsers read a name that ends in a number as an IP address in another notation.
	last := host[strings.LastIndexByte(host, '.')+1:]
	if err != nil || last == "" || (unicode.IsDigit(rune(last[0])) && strings.Trim(last, "0123456789abcdefx") == "") {
		return ""
	}
	return host
}

// hostOf drops the port from a site.
func hostOf(site string) string {
	if host, _, err := net.SplitHostPort(site); err == nil {
		return host
	}
	return strings.Trim(site, "[]")
}

// Parties returns those whom a recipient value names, in lower case. Servers commonly
// accept several in one string, and display names: "Ann <ann@example.com>, bob@example.com".
func Parties(recipient string) []string {
	var parties []string
	for part := range strings.FieldsFuncSeq(strings.ToLower(recipient), func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		before := len(parties)
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`<>"()`, r) }) {
			if strings.IndexByte(word, '@') > 0 {
				parties = append(parties, strings.TrimPrefix(word, "mailto:"))
			}
		}
		if part = strings.TrimSpace(part); part != "" && len(parties) == before {
			parties = append(parties, part)
		}
	}
	return parties
}
