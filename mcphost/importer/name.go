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
	isFiller := oneOf("mcp server index main dist build src www api co com")
	// The last part that says anything: playwright for @playwright/mcp.
	for _, part := range slices.Backward(nameParts(e)) {
		words := strings.FieldsFunc(programName(part), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
		if words = slices.DeleteFunc(words, isFiller); len(words) > 0 {
			return strings.Join(words, "-")
		}
	}
	return "server"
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
