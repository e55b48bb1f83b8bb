package importer

import (
	"strings"

	"assent/store"
)

// offerNative offers the address behind an mcp-remote bridge, if every option of the bridge has its equal here.
func (d *draft) offerNative() {
	e := d.Entry
	args := e.Args
	if f, ok := fetched(e); ok && f.name == "mcp-remote" {
		args = args[f.arg+1:]
	} else if programName(e.Command) != "mcp-remote" {
		return
	}
	native := store.Entry{
		StartSeconds: e.StartSeconds, IdleSeconds: e.IdleSeconds, TotalSeconds: e.TotalSeconds, OnlyTools: e.OnlyTools, OffTools: e.OffTools,
	}
	for len(args) > 0 {
		arg, value := args[0], ""
		if args = args[1:]; oneOf("--header --transport --ignore-tool")(arg) && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		switch {
		case arg == "--header":
			name, text, _ := strings.Cut(value, ":")
			set(&native.Headers, strings.TrimSpace(name), bridged(strings.TrimSpace(text), e.Env))
		case arg == "--transport":
			if transport, only := strings.CutSuffix(value, "-only"); only && oneOf("http sse")(transport) {
				native.Transport = transport
			}
		case arg == "--ignore-tool" && !strings.Contains(value, "*"):
			native.OffTools = append(native.OffTools, value)
		case oneOf("--allow-http --debug --silent --enable-proxy mcp-remote")(arg):
		case strings.HasPrefix(arg, "-"):
			return
		case native.URL == "":
			native.URL = arg
		}
	}
	if isAddress(native.URL) || strings.Contains(native.URL, "${") {
		d.Native = &native
		d.note("This entry only bridges to an address. Assent can connect to it directly, without Node.")
	}
}

// bridged expands ${NAME} in a header as the bridge would have, from its own environment first.
func bridged(text string, env map[string]string) string {
	return foreignVariable().ReplaceAllStringFunc(text, func(match string) string {
		name, braced := strings.CutPrefix(strings.TrimSuffix(match, "}"), "${")
		if !braced || strings.Contains(name, ":") {
			return match
		}
		if value, ok := env[name]; ok {
			return value
		}
		return "${env:" + name + "}"
	})
}
