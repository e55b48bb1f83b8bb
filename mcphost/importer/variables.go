package importer

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assent/store"
)

var (
	// foreignVariable matches each host's way of writing one.
	foreignVariable = lazily(`\$\{[^{}]*\}|\{(?:env|file):[^{}]+\}|\$[A-Za-z_]\w*`)
	// namedVariable matches the inside of ${NAME}, ${env:NAME} and either with a default.
	namedVariable = lazily(`^(?:env:)?([A-Za-z_]\w*)(:-.*)?$`)
	// reference matches what is not plain text in a candidate's entry.
	reference = lazily(`\$\$\{|\$\{(?:env|file|secret|input):[^}]*\}`)
	// special matches the plain text that an entry would misread.
	special = lazily(`\$\$\{|\$\{(?:env|file|secret|input):`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// escape makes text stand for itself in an entry. So no source can name one of our secrets.
func escape(text string) string {
	return special().ReplaceAllStringFunc(text, func(match string) string { return "$" + match })
}

// replace rewrites the matches of pattern in text, and the plain text around them.
func replace(text string, pattern *regexp.Regexp, plain func(string) string, match func(string) (string, bool)) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		if rewritten, ok := match(text[at[0]:at[1]]); ok {
			out.WriteString(plain(text[done:at[0]]))
			out.WriteString(rewritten)
			done = at[1]
		}
	}
	return out.String() + plain(text[done:])
}

// expand rewrites a host's variables as ours. A name in own is one that the
// server is given and expands for itself, so it stays as it is.
func (d *draft) expand(text string, own map[string]string) string {
	if d.source.home != "" && (text == "~" || strings.HasPrefix(text, "~/")) {
		return escape(d.source.home) + d.expand(text[1:], own)
	}
	if d.source.dialect == literalText {
		return escape(text)
	}
	return d.translate(text, own)
}

// expandHeader expands in every dialect: a placeholder must never be sent as a credential.
func (d *draft) expandHeader(text string) string { return d.translate(text, nil) }

func (d *draft) translate(text string, own map[string]string) string {
	return replace(text, foreignVariable(), escape, func(match string) (string, bool) {
		switch {
		case match[0] == '{' && d.source.dialect == opencode:
			return d.variable(match[1:len(match)-1], nil)
		case match[0] == '{':
			return "", false
		case match[1] == '{':
			return d.variable(match[2:len(match)-1], own)
		case d.source.dialect == gemini:
			return d.variable(match[1:], own)
		}
		return "", false
	})
}

func (d *draft) variable(name string, own map[string]string) (string, bool) {
	switch name {
	case "userHome":
		return escape(d.source.home), d.source.home != ""
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	case "workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR":
		if d.project != "" {
			return escape(d.project), true
		}
		return d.ask(Input{Key: "workspaceFolder", Label: "Project folder",
			Help: "The other app used the folder that was open in it.", Required: true, Kind: kindFolder}), true
	case "workspaceFolderBasename":
		if d.project != "" {
			return escape(filepath.Base(d.project)), true
		}
		return d.ask(Input{Key: name, Label: "Project name", Required: true, Kind: kindText}), true
	}
	if d.source.bundled {
		// A bundle is a stranger's work, so it may not name the user's variables or files.
		return d.bundleVariable(name)
	}
	switch kind, rest, _ := strings.Cut(name, ":"); {
	case kind == "input" && rest != "":
		return d.askDeclared(rest), true
	case kind == "file" && rest != "":
		return "${file:" + d.besideSource(rest) + "}", true
	case (kind == "config" || kind == "command" || kind == "workspaceFolder") && rest != "" && rest[0] != '-':
		return d.ask(Input{Key: name, Label: rest, Help: "The other app filled this in from its own settings.", Required: true, Kind: kindText}),
			true
	}
	parts := namedVariable().FindStringSubmatch(name)
	if value, given := own[name]; parts == nil || given && !strings.Contains(value, "$") {
		return "", false
	}
	return "${env:" + parts[1] + parts[2] + "}", true
}

func (d *draft) askDeclared(key string) string {
	input, ok := d.source.declared[key]
	if !ok {
		input = Input{Key: key, Label: key, Secret: isSecretName(key), Required: true, Kind: kindText}
	}
	return d.ask(input)
}

func (d *draft) besideSource(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && d.source.home != "" {
		return filepath.Join(d.source.home, rest)
	}
	if filepath.IsAbs(path) || path[0] == '/' || d.source.path == "" {
		return path
	}
	return filepath.Join(filepath.Dir(d.source.path), path)
}

func sortedKeys(table map[string]string) []string { return slices.Sorted(maps.Keys(table)) }

// rewrite returns a copy of e with each text that may hold a reference passed
// through f, in a fixed order. The name is what the text is called, if anything.
func rewrite(e store.Entry, f func(name, text string) string) store.Entry {
	table := func(old map[string]string) map[string]string {
		fresh := maps.Clone(old)
		for _, name := range sortedKeys(old) {
			fresh[name] = f(name, old[name])
		}
		return fresh
	}
	e.Env, e.Headers = table(e.Env), table(e.Headers)
	args := slices.Clone(e.Args)
	for i, arg := range e.Args {
		name := ""
		if i > 0 && isBareFlag(e.Args[i-1]) && !strings.HasPrefix(arg, "--") {
			name = e.Args[i-1]
		}
		args[i] = f(name, arg)
	}
	e.Args = args
	for _, text := range []*string{&e.Command, &e.Dir, &e.EnvFile, &e.URL, &e.OAuth.ClientID, &e.OAuth.Scopes} {
		*text = f("", *text)
	}
	e.OAuth.ClientSecret = f("client-secret", e.OAuth.ClientSecret)
	e.OAuth.PrivateKey = f("client-private-key", e.OAuth.PrivateKey)
	return e
}

func isBareFlag(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") }
