package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assent/policy/limits"
)

// draft turns one listing into a candidate. The hosts' keys rarely clash, so it reads them all.
type draft struct {
	Candidate
	source  *source
	server  object
	project string
	// err is the first fault found.
	err error
}

func (s *source) candidate(l listing) (Candidate, error) {
	d := &draft{source: s, server: asObject(l.value), project: l.project}
	kind := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(d.server.text("type", "transport", "transportType")))
	remote := d.server.has("httpUrl", "serverUrl", "url", "uri")
	switch {
	case slices.Contains([]string{"builtin", "platform", "frontend", "inlinepython", "sdk"}, kind):
		return Candidate{}, errors.New("it is part of the other app, not a server")
	case d.server.has("command", "cmd") && (!remote || kind == "" || kind == "stdio" || kind == "local"):
		d.readLocal()
	case remote:
		d.readRemote(kind)
	default:
		return Candidate{}, errors.New("it has no command and no address")
	}
	if programName(d.Entry.Command) == "assent" && slices.Contains(d.Entry.Args, "serve") {
		return Candidate{}, errors.New("it is Assent itself")
	}
	d.readSwitches()
	d.Off = d.Off || s.switchedOff(l)
	d.readTimes()
	d.Name = cmp.Or(strings.TrimSpace(l.name), suggestName(d.Entry))
	d.offerNative()
	return d.Candidate, d.err
}

func (d *draft) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (d *draft) list(o object, keys ...string) []string {
	key := o.first(keys...)
	if key == "" {
		return nil
	}
	values, ok := o[key].([]any)
	var texts []string
	for _, value := range values {
		text, isScalar := scalar(value)
		texts, ok = append(texts, text), ok && isScalar
	}
	if !ok {
		d.fail("%q must be a list of texts", key)
	}
	return texts
}

// table reads names and values. A null value means that the name is not set.
func (d *draft) table(o object, keys ...string) map[string]string {
	key := o.first(keys...)
	if key == "" {
		return nil
	}
	if list, isList := o[key].([]any); o.object(key) == nil && (!isList || len(list) > 0) {
		d.fail("%q must hold names with their values", key)
	}
	var texts map[string]string
	for name, value := range o.object(key) {
		if text, ok := scalar(value); ok {
			set(&texts, name, text)
		} else if value != nil {
			d.fail("each value in %q must be a text", key)
		}
	}
	return texts
}

func set(table *map[string]string, name, value string) {
	if *table == nil {
		*table = map[string]string{}
	}
	(*table)[name] = value
}

func (d *draft) readLocal() {
	holder, words := d.server, []string(nil)
	switch command := d.server["command"].(type) {
	case []any:
		words = d.list(holder, "command")
	case map[string]any:
		holder = command
		words = []string{holder.text("path")}
	default:
		words = commandWords(holder.text("command", "cmd"), holder.has("args"))
	}
	words = append(words, d.list(holder, "args")...)
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		d.fail("its command is empty")
		return
	}
	e := &d.Entry
	env := d.table(holder, "env", "envs", "environment")
	e.Command = d.expand(strings.TrimSpace(words[0]), nil)
	for _, arg := range words[1:] {
		e.Args = append(e.Args, d.expand(arg, env))
	}
	for _, name := range sortedKeys(env) {
		set(&e.Env, name, d.expand(env[name], nil))
	}
	for _, name := range slices.Concat(d.passedNames(holder), d.keyringNames()) {
		if _, given := e.Env[name]; !given {
			set(&e.Env, name, "${env:"+name+"}")
		}
	}
	e.Dir = d.inProject(d.expand(holder.text("cwd"), nil))
	e.EnvFile = d.inProject(d.expand(holder.text("envFile"), nil))
	// The other app starts a project's server in that project.
	if e.Dir == "" && d.project != "" && d.usesProject(words) {
		e.Dir = escape(d.project)
	}
}

// usesProject reports whether a command finds its program by way of its working folder. Review offers that folder
// to the server, so it is left out for the others.
func (d *draft) usesProject(words []string) bool {
	if slices.ContainsFunc(words, isRelativePath) {
		return true
	}
	if f, ok := fetched(d.Entry); ok {
		modules := filepath.Join(d.project, "node_modules")
		_, noPackage := os.Stat(filepath.Join(modules, f.name))
		_, noProgram := os.Stat(filepath.Join(modules, ".bin", f.name))
		return f.joiner == "@" && (noPackage == nil || noProgram == nil)
	}
	placed := func(word string) bool {
		return filepath.IsAbs(word) || strings.HasPrefix(word, "~") || strings.HasPrefix(word, "$")
	}
	if strings.Contains(words[0], "/") && !placed(words[0]) {
		return true
	}
	runsProjects := oneOf("npm pnpm yarn bun deno node uv poetry pipenv pdm hatch python python3 go cargo dotnet mvn gradle " +
		"bundle ruby composer php mix make just task mise sh bash")
	// What is run comes before its own arguments: "uv run --directory /srv/notes notes", "node /srv/notes/index.js".
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "run" || isBareFlag(word) })
	return runsProjects(programName(words[0])) && (len(operands) == 0 || !placed(operands[0]))
}

// passedNames reads Codex's env_vars, in which a variable is a name, or a table with a name and a source.
func (d *draft) passedNames(holder object) []string {
	values, isList := holder["env_vars"].([]any)
	if !isList {
		return d.list(holder, "env_vars")
	}
	var names []any
	for _, value := range values {
		switch table := asObject(value); {
		case table == nil:
			names = append(names, value)
		case table.is("source", "remote"):
			d.note("The variable " + table.text("name") + " came from another computer. That was not carried over.")
		default:
			names = append(names, table["name"])
		}
	}
	return d.list(object{"env_vars": append([]any{}, names...)}, "env_vars")
}

// commandWords splits a command that holds its own arguments, as some hosts allow. A path with spaces stays whole.
func commandWords(command string, hasArgs bool) []string {
	if first, _, _ := strings.Cut(command, " "); !hasArgs && first != command && !strings.ContainsAny(first, `/\$`) {
		if words, err := splitLine(command, false); err == nil {
			return words
		}
	}
	return []string{command}
}

func isRelativePath(word string) bool {
	if word == "." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../") {
		return true
	}
	return !filepath.IsAbs(word) && !strings.ContainsAny(word, "$:@~") &&
		slices.Contains([]string{".js", ".mjs", ".ts", ".py", ".sh"}, filepath.Ext(word))
}

func (d *draft) inProject(path string) string {
	if path == "" || d.project == "" || filepath.IsAbs(path) || strings.ContainsAny(path[:1], "$/") {
		return path
	}
	return filepath.Join(escape(d.project), path)
}

// keyringNames asks for the variables whose values Goose may keep in its own keyring.
func (d *draft) keyringNames() []string {
	names := d.list(d.server, "env_keys")
	for _, name := range names {
		d.ask(Input{
			Key: "env:" + name, Label: name, Kind: kindText, Secret: true,
			Help: "The other app may keep this value to itself. Leave it empty to use the environment variable of this name.",
		})
	}
	return names
}

func (d *draft) readRemote(kind string) {
	e := &d.Entry
	switch kind {
	case "http", "streamablehttp", "streamable", "httpstream":
		e.Transport = "http"
	case "sse":
		e.Transport = "sse"
	case "ws", "websocket":
		d.fail("it uses WebSocket, which is not an MCP transport")
	}
	if d.server.has("httpUrl") {
		e.Transport = "http"
	}
	e.URL = d.expand(strings.TrimSpace(d.server.text("httpUrl", "serverUrl", "url", "uri")), nil)
	if !isAddress(e.URL) && !strings.Contains(e.URL, "${") {
		d.fail("its address does not begin with http:// or https://")
	}
	own := d.table(d.server, "envs")
	headers := d.table(d.server, "headers", "http_headers")
	for _, name := range sortedKeys(headers) {
		// A no-break space comes from copying a web page, and no header means one.
		value := strings.TrimSpace(strings.ReplaceAll(headers[name], "\u00a0", " "))
		for variable, text := range own {
			value = strings.ReplaceAll(value, "${"+variable+"}", text)
		}
		set(&e.Headers, name, d.expandHeader(value))
	}
	for name, variable := range d.table(d.server, "env_http_headers") {
		set(&e.Headers, name, "${env:"+variable+"}")
	}
	if variable := d.server.text("bearer_token_env_var"); variable != "" {
		set(&e.Headers, "Authorization", "Bearer ${env:"+variable+"}")
	} else if token := d.server.text("bearer_token"); token != "" {
		set(&e.Headers, "Authorization", "Bearer "+escape(token))
	}
	d.keyringNames()
	d.readSignIn()
	if d.server.has("headersHelper") {
		d.note("The other app runs a command to make this server's headers. That was not carried over, so add the headers yourself.")
	}
}

func isAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func (d *draft) readSwitches() {
	d.Off = d.flag("disabled", false) || !d.flag("enabled", true)
	d.Entry.OnlyTools = d.list(d.server, "includeTools", "enabled_tools", "available_tools")
	d.Entry.OffTools = d.list(d.server, "excludeTools", "disabled_tools", "disabledTools")
	for _, key := range []string{"autoApprove", "alwaysAllow", "trust"} {
		if list, _ := d.server[key].([]any); len(list) > 0 || d.server.is(key, "true") {
			d.note("The other app runs some of this server's tools without asking (" + key + "). That was not carried over.")
		}
	}
}

func (d *draft) flag(key string, otherwise bool) bool {
	switch strings.ToLower(d.server.text(key)) {
	case "":
		return otherwise
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	d.fail("%q must be true or false", key)
	return otherwise
}

func (d *draft) readTimes() {
	// No host that counts seconds allows more than an hour.
	const mostSeconds = 3600
	e := &d.Entry
	e.StartSeconds = cmp.Or(d.seconds("startup_timeout_sec", 1), d.seconds("startup_timeout_ms", 1000))
	e.IdleSeconds = d.seconds("tool_timeout_sec", 1)
	switch timeout := d.seconds("timeout", 1); {
	case timeout == 0:
	case d.source.dialect == opencode:
		e.StartSeconds = d.seconds("timeout", 1000)
	case d.source.dialect == gemini || timeout > mostSeconds:
		e.IdleSeconds = d.seconds("timeout", 1000)
	default:
		e.IdleSeconds = timeout
	}
	if e.IdleSeconds > int(limits.CallTotal.Seconds()) {
		e.TotalSeconds = e.IdleSeconds
	}
}

func (d *draft) seconds(key string, perSecond float64) int {
	if !d.server.has(key) {
		return 0
	}
	value, err := strconv.ParseFloat(d.server.text(key), 64)
	if err != nil || !(value >= 0 && value <= math.MaxInt32) {
		d.note("Its " + key + " is not a time that Assent can use, so the default applies.")
		return 0
	}
	return int(math.Ceil(value / perSecond))
}
