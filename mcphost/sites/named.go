package sites

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Named returns the sites that a command's arguments and variables name, sorted, in their stored form.
// Proxies and registries are left out: they are the way to a site, or to the program.
func Named(args []string, env map[string]string) []string {
	settings := map[string]string{}
	var found []Site
	note := func(name, value string) {
		if name = strings.ToUpper(strings.TrimLeft(name, "-")); !IsProxySetting(name) && !isRegistrySetting(name) {
			settings[name], found = value, append(found, inValue(value)...)
		}
	}
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case strings.HasPrefix(arg, "-") && joined:
			note(name, value)
		case i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "="):
			note(args[i-1], arg)
		default:
			note("", arg)
		}
	}
	for name, value := range env {
		note(name, value)
	}
	var named []string
	for _, site := range append(found, inHostSettings(settings)...) {
		// No port would mean every service on that computer.
		if site.Port != 0 || !site.Local() {
			named = append(named, site.String())
		}
	}
	slices.Sort(named)
	return slices.Compact(named)
}

// inValue finds URLs anywhere in a value, and takes the whole of it if it is plainly HOST:PORT.
func inValue(value string) (found []Site) {
	if site, ok := parse(value); ok && site.Port != 0 && (site.Host == localhost || strings.Contains(site.Host, ".")) {
		return []Site{site}
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return unicode.IsSpace(r) || r == '"' }) {
		found = append(found, inURL(word)...)
	}
	return found
}

// inURL reads a URL's hosts. Those of databases can be several, and their passwords need not be escaped well.
func inURL(text string) (found []Site) {
	scheme, rest, ok := strings.Cut(text, "://")
	scheme = strings.ToLower(scheme[strings.LastIndexAny(scheme, "=:")+1:])
	// Other schemes, such as file and s3, have no host where this looks for one.
	usual := usualPort(scheme)
	authority := rest[:strings.IndexAny(rest+"/", "/?#;")]
	for host := range strings.SplitSeq(authority[strings.LastIndexByte(authority, '@')+1:], ",") {
		if site, valid := parse(host); ok && valid && cmp.Or(site.Port, usual) != 0 {
			found = append(found, Site{site.Host, cmp.Or(site.Port, usual)})
		}
	}
	return found
}

// inHostSettings pairs settings such as PGHOST and PGPORT, or --host and --port.
func inHostSettings(settings map[string]string) (found []Site) {
	for name, value := range settings {
		prefix, isHost := strings.CutSuffix(strings.TrimSuffix(name, "NAME"), "HOST")
		site, ok := parse(value)
		if !isHost || !ok || value == "0.0.0.0" || value == "::" { // Those two are where a server listens.
			continue
		}
		port, _ := strconv.ParseUint(settings[prefix+"PORT"], 10, 16) // Without one, the name may tell.
		if port > 0 && site.Port == 0 {
			site.Port = uint16(port)
		} else if site.Port == 0 && site.Local() {
			site.Port = usualPort(strings.ToLower(strings.Trim(prefix, "_-")))
		}
		found = append(found, site)
	}
	return found
}

// usualPort returns the port of a scheme or a service, or zero.
func usualPort(service string) uint16 {
	service, _, _ = strings.Cut(strings.TrimPrefix(service, "git+"), "+")
	return map[string]uint16{
		"http": 80, "ws": 80, "https": 443, "wss": 443, "ssh": 22, "sftp": 22, "imaps": 993, "smtps": 465, "ldap": 389, "ldaps": 636,
		"pg": 5432, "postgres": 5432, "postgresql": 5432, "mysql": 3306, "mariadb": 3306, "mssql": 1433, "sqlserver": 1433,
		"redis": 6379, "rediss": 6379, "mongodb": 27017, "bolt": 7687, "neo4j": 7687, "amqp": 5672, "amqps": 5671,
		"mqtt": 1883, "mqtts": 8883, "ollama": 11434,
	}[service]
}

// IsProxySetting reports whether a variable names a proxy. A server that is held to sites gets none, since
// a proxy leads anywhere. The relay goes through it instead.
func IsProxySetting(name string) bool {
	switch strings.ToUpper(name) {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY":
		return true
	}
	return false
}

func isRegistrySetting(name string) bool {
	name = strings.ReplaceAll(strings.ToUpper(name), "-", "_")
	if rest, ok := strings.CutPrefix(name, "NPM_CONFIG_"); ok {
		return strings.HasSuffix(rest, "REGISTRY")
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "UV_"), "PIP_")
	return slices.Contains([]string{"REGISTRY", "INDEX", "INDEX_URL", "EXTRA_INDEX_URL", "DEFAULT_INDEX"}, name)
}

// Registries returns the package registries that a command's settings name. Env holds NAME=value.
func Registries(args, env []string) (found []string) {
	for _, list := range [][]string{args, env} {
		for i, setting := range list {
			name, value, joined := strings.Cut(setting, "=")
			if !joined && i+1 < len(list) {
				value = list[i+1]
			}
			if isRegistrySetting(strings.TrimLeft(name, "-")) {
				for _, site := range inValue(value) {
					found = append(found, site.String())
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
