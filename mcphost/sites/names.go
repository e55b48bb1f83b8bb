package sites

import (
	"net/netip"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// The stand-in addresses are 11.254.0.0/16, where the public internet has no services. A reserved range would not do:
// servers that fetch pages refuse a name that leads to one.
const (
	standInFirst, standInSecond = 11, 254
	mostNames                   = 1<<16 - 2
)

// names gives each name that a server looks up an address of its own, by which a connection says where it is going.
type names struct {
	mu      sync.Mutex
	numbers map[string]int
	hosts   []string
}

func (n *names) addressOf(host string) ([4]byte, bool) {
	if host == localhost {
		return [4]byte{127, 0, 0, 1}, true
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.numbers[host] == 0 && len(n.hosts) < mostNames {
		n.hosts = append(n.hosts, host)
		n.numbers[host] = len(n.hosts)
	}
	number := n.numbers[host]
	return [4]byte{standInFirst, standInSecond, byte(number >> 8), byte(number)}, number > 0
}

// siteAt returns the site that an address stands for, or else the address itself.
func (n *names) siteAt(to netip.AddrPort) Site {
	n.mu.Lock()
	defer n.mu.Unlock()
	if address := to.Addr().Unmap(); address.Is4() {
		b := address.As4()
		if number := int(b[2])<<8 | int(b[3]); b[0] == standInFirst && b[1] == standInSecond && number > 0 && number <= len(n.hosts) {
			return Site{n.hosts[number-1], to.Port()}
		}
	}
	return at(to)
}

// Answer answers a DNS query, or returns nil for one that cannot be read. No query leaves this computer, so
// a name carries nothing out. There are no records but stand-in addresses.
func (r *Relay) Answer(query []byte) []byte {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil || header.Response {
		return nil
	}
	question, err := parser.Question()
	if err != nil {
		return nil
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if site, ok := hostSite(question.Name.String(), 0); !ok {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		if address, ok := r.names.addressOf(site.Host); ok {
			const hour = 3600
			reply.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: hour}, Body: &dnsmessage.AResource{A: address},
			}}
		} else {
			reply.RCode = dnsmessage.RCodeServerFailure
		}
	}
	packed, _ := reply.Pack() // A name that cannot be written gets no answer.
	return packed
}
