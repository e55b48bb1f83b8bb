package importer

import (
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"assent/store"
)

// suggestName names a server after its host, package, script or program.
func suggestName(e store.Entry) string {
	// The last part that says anything: playwright for @playwright/mcp.
	for _, part := range slices.Backward(nameParts(e)) {
		if name := plainName(part); name != "" {
			return name
		}
	}
	return "server"
}

// plainName keeps the words of a name that say anything, which may be none.
func plainName(name string) string {
	words := strings.FieldsFunc(programName(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(slices.DeleteFunc(words, oneOf("mcp server index main dist build src www api co com")), "-")
}

func nameParts(e store.Entry) []string {
	if address, err := url.Parse(e.URL); err == nil && address.Host != "" {
		if net.ParseIP(address.Hostname()) != nil {
			return nil
		}
		labels := strings.Split(address.Hostname(), ".")
		return labels[:max(1, len(labels)-1)]
	}
	name := e.Command
	script := slices.IndexFunc(e.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "run" })
	if f, ok := fetched(e); ok {
		name = f.name
	} else if script >= 0 && oneOf("node python python3 uv bun deno")(programName(name)) {
		name = strings.TrimSuffix(e.Args[script], path.Ext(e.Args[script]))
	}
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
}
