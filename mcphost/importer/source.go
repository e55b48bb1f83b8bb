package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy/problem"
)

// dialect names a host whose files mean something different by the same words. Most have the zero one.
type dialect int

const (
	// literalText is Claude Desktop, Codex and Zed, which expand nothing.
	literalText dialect = iota + 1
	// gemini also expands a bare $NAME, and counts milliseconds.
	gemini
	// opencode writes {env:NAME}, and counts milliseconds.
	opencode
)

// source is one decoded file or pasted text.
type source struct {
	// path is empty for pasted text.
	path    string
	root    object
	dialect dialect
	home    string
	bundled bool
	// declared are the inputs that the source describes, by key.
	declared map[string]Input
}

// listing is one server as its source has it.
type listing struct {
	name  string
	value any
	// project is the folder that it belongs to, where that is known.
	project string
}

func newSource(path string, root object) *source {
	home, _ := os.UserHomeDir() // without one, "~" stays as it is
	s := &source{path: path, root: root, home: home, declared: map[string]Input{}}
	switch {
	case root.has("context_servers", "mcp_servers") || strings.HasPrefix(filepath.Base(path), "claude_desktop_config"):
		s.dialect = literalText
	case s.isGemini():
		s.dialect = gemini
	case root.has("mcp") && !root.object("mcp").has("inputs"):
		s.dialect = opencode
	}
	for _, holder := range []object{root, root.object("mcp")} {
		inputs, _ := holder["inputs"].([]any)
		for _, value := range inputs {
			input := asObject(value)
			id := input.text("id")
			s.declared[id] = Input{
				Key: id, Label: cmp.Or(input.text("description"), id), Kind: kindText,
				Secret: input.is("password", "true"), Required: true, Default: input.text("default"),
			}
		}
	}
	return s
}

func (s *source) isGemini() bool {
	for _, server := range s.root.object("mcpServers") {
		if asObject(server).has("httpUrl", "trust", "includeTools", "excludeTools") {
			return true
		}
	}
	folder := filepath.Base(filepath.Dir(s.path))
	return folder == ".gemini" || (filepath.Base(s.path) == "settings.json" && folder != ".claude" && s.root.has("mcpServers"))
}

// project returns the folder whose settings the file holds, or "" for the user's own.
func (s *source) project() string {
	dir := filepath.Dir(s.path)
	switch {
	case slices.Contains([]string{".vscode", ".cursor", ".gemini", ".codex", ".zed", ".opencode", ".roo"}, filepath.Base(dir)):
		dir = filepath.Dir(dir)
	case filepath.Base(s.path) != ".mcp.json":
		return ""
	}
	if dir == s.home {
		return ""
	}
	return dir
}

func isServer(o object) bool {
	return o.text("command", "cmd", "url", "serverUrl", "httpUrl", "uri") != "" || o.has("command") && !isServer(o.object("command"))
}

// listings finds the servers wherever a dialect keeps them.
func (s *source) listings() []listing {
	var found []listing
	add := func(servers any, project string) {
		table := asObject(servers)
		for _, name := range table.keys() {
			if !strings.HasPrefix(name, "//") {
				found = append(found, listing{name, table[name], project})
			}
		}
		list, _ := servers.([]any)
		for _, server := range list {
			if table := asObject(server); table != nil {
				found = append(found, listing{table.text("name"), server, project})
			}
		}
	}
	for _, key := range []string{"mcpServers", "servers", "mcp_servers", "context_servers", "extensions", "mcp.servers"} {
		add(s.root[key], s.project())
	}
	if mcp := s.root.object("mcp"); mcp.has("servers") && !isServer(mcp.object("servers")) {
		add(mcp["servers"], s.project())
	} else if !s.root.has("mcpServers") {
		add(s.root["mcp"], s.project())
	}
	projects := s.root.object("projects")
	for _, project := range projects.keys() {
		add(projects.object(project)["mcpServers"], project)
	}
	if len(found) > 0 {
		return found
	}
	if isServer(s.root) {
		return []listing{{s.root.text("name"), map[string]any(s.root), s.project()}}
	}
	add(map[string]any(s.root), s.project())
	// Among an editor's other settings, a table with a "url" is no sign of a server.
	if slices.ContainsFunc(found, func(l listing) bool { return !isServer(asObject(l.value)) }) {
		return nil
	}
	return found
}

// switchedOff reads the lists that Claude Code and Gemini CLI keep apart from their servers.
func (s *source) switchedOff(l listing) bool {
	lists := func(holder object, key string) bool {
		names, _ := holder[key].([]any)
		return slices.ContainsFunc(names, func(name any) bool {
			text, _ := scalar(name)
			return strings.EqualFold(strings.TrimSpace(text), l.name)
		})
	}
	mcp := s.root.object("mcp")
	omits := func(holder object, key string) bool {
		names, _ := holder[key].([]any)
		return len(names) > 0 && !lists(holder, key)
	}
	return lists(s.root.object("projects").object(l.project), "disabledMcpServers") ||
		lists(mcp, "excluded") || lists(s.root, "excludeMCPServers") || omits(mcp, "allowed") || omits(s.root, "allowMCPServers")
}

func (s *source) preview() (Preview, error) {
	var preview Preview
	taken := map[string]int{}
	for _, l := range s.listings() {
		candidate, err := s.candidate(l)
		if err != nil {
			preview.Notes = append(preview.Notes, fmt.Sprintf("%q was skipped: %v.", l.name, err))
			continue
		}
		candidate.Name = unique(candidate.Name, "-", taken)
		preview.Candidates = append(preview.Candidates, candidate)
	}
	if len(preview.Candidates) == 0 {
		cause := append([]string{cmp.Or(s.path, pasted) + " lists no server that can be added."}, preview.Notes...)
		return Preview{}, problem.New(`A server needs a "command" or a "url", usually under "mcpServers".`, "%s", strings.Join(cause, " "))
	}
	return preview, nil
}

// unique numbers a name that is taken already, and takes the result.
func unique(name, joiner string, taken map[string]int) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = fmt.Sprint(name, joiner, taken[name])
	}
	taken[free] = 1
	return free
}
