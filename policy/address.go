package policy

import (
	"cmp"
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

// blockedHost reports whether an address may lead to host or to one of its subdomains. One that cannot be read may lead anywhere.
func blockedHost(address, host string) bool {
	site := SiteOf(address)
	if site == "" {
		return !namesNoHost(address)
	}
	return inDomain(hostOf(site), host)
}

func inDomain(host, domain string) bool {
	rest, ok := strings.CutSuffix(host, domain)
	return ok && (rest == "" || rest[len(rest)-1] == '.')
}

// namesNoHost recognises the empty page, a file on this computer and a path within the current site.
func namesNoHost(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host != "" || strings.Contains(address, `\`) || strings.HasPrefix(u.Path, "//") {
		return false
	}
	return address == "about:blank" || ((u.Scheme == "" || u.Scheme == "file") && strings.HasPrefix(u.Path, "/"))
}

// mailboxes returns everyone whom a recipient value may reach, each in the one spelling that block rules compare.
func mailboxes(recipient string) []string {
	var boxes []string
	// Groups, quoted lists and mailto: links hold addresses between these marks.
	spaced := strings.Join(strings.FieldsFunc(fold(recipient), func(r rune) bool { return strings.ContainsRune(":[]?&=|", r) }), " ")
	for _, party := range Parties(spaced) {
		boxes = append(boxes, mailbox(strings.Trim(party, `'"`)))
	}
	return boxes
}

// mailbox drops what does not change who is reached: a tag after a plus, the sign before a handle or a channel,
// and the punctuation of a telephone number.
func mailbox(party string) string {
	if at := strings.LastIndexByte(party, '@'); at > 0 {
		name, _, _ := strings.Cut(party[:at], "+")
		return cmp.Or(name, party[:at]) + "@" + cmp.Or(asciiHost(party[at+1:]), party[at+1:])
	}
	digits := strings.Join(strings.FieldsFunc(party, func(r rune) bool { return strings.ContainsRune("+-(). ", r) }), "")
	if strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return strings.TrimLeft(party, "@#")
}
