package sandbox

import (
	"fmt"
	"path/filepath"
	"strings"

	"assent/policy"
)

const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.logger")
  (global-name "com.apple.system.opendirectoryd.membership") (global-name "com.apple.bsd.dirhelper"))
(allow system-socket (socket-domain AF_UNIX))
`

// seatbeltNetwork leaves out com.apple.SecurityServer, which serves the keychain and so Assent's own keys. trustd checks certificates.
const seatbeltNetwork = `(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// seatbeltOptions returns the options of sandbox-exec. A later rule overrides an
// earlier one. Paths go in as parameters, so that no name can change the profile.
func (p *plan) seatbeltOptions() []string {
	const read, write = "allow file-read* file-map-executable", "allow file-read* file-map-executable file-write*"
	var options []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if p.Network {
		profile.WriteString(seatbeltNetwork)
	}
	rule := func(action, filter, path string) {
		name := fmt.Sprint("P", len(options))
		options = append(options, "-D", name+"="+path)
		fmt.Fprintf(&profile, "(%s (%s (param %q)))\n", action, filter, name)
	}
	// Renaming a folder around a guarded one would move that out from under its rule.
	guard := func(action, path string) {
		rule(action, "subpath", path)
		for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
			rule("deny file-write-unlink", "literal", dir)
		}
	}
	for _, path := range append(systemPaths(), p.Program...) {
		rule(read, "subpath", path)
	}
	for _, f := range p.Folders {
		if f.ReadOnly {
			rule(read, "subpath", f.Path)
			guard("deny file-write*", f.Path)
		} else {
			rule(write, "subpath", f.Path)
		}
	}
	for _, path := range p.unchangeable {
		guard("deny file-write*", path)
	}
	for _, path := range p.unreadable {
		guard("deny file-read-data file-write*", path)
	}
	for _, g := range p.job().Guarded {
		rule("deny file-read-data file-write*", "subpath", g.Path)
	}
	if p.hidden != "" {
		guard("deny file-read-data file-write*", p.hidden)
	}
	for _, path := range p.Program {
		if policy.Within(path, p.hidden) {
			rule(read+" file-read-data", "subpath", path)
		}
	}
	for _, f := range p.job().Own {
		if rule(read+" file-read-data", "subpath", f.Path); !f.ReadOnly {
			rule(write, "subpath", f.Path)
		}
	}
	rule(write+" file-read-data", "subpath", p.Home)
	// Local sockets, which tsx and browsers make in TMPDIR, work only inside the private home.
	rule("allow network-bind network-inbound network-outbound", "subpath", p.Home)
	return append(options, "-p", profile.String())
}
