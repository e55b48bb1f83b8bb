package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-shellwords"
)

// longestCommand bounds the search for a quote's end on later lines.
const longestCommand = 8 << 10

var errOpenQuote = errors.New("a quote or bracket is not closed")

// splitLine splits as a shell would, and runs nothing. With variables, $NAME comes out as ${NAME}.
func splitLine(line string, variables bool) ([]string, error) {
	if windowsPath().MatchString(line) {
		line = strings.ReplaceAll(line, `\`, `\\`)
	}
	// Unquoted, a README's <placeholder> would read as a redirection. It crosses the parser in private-use characters.
	hide, show := strings.NewReplacer("<", "\ue000", ">", "\ue001", " ", "\ue002"),
		strings.NewReplacer("\ue000", "<", "\ue001", ">", "\ue002", " ")
	line = angled().ReplaceAllStringFunc(line, hide.Replace)
	parser := &shellwords.Parser{ParseEnv: variables, ParseComment: true, Getenv: func(name string) string { return "${" + name + "}" }}
	words, err := parser.Parse(line)
	if err != nil {
		return nil, errOpenQuote
	}
	if parser.Position >= 0 || strings.Contains(line, "$(") || strings.Contains(line, "`") {
		return nil,
			errors.New("it needs a shell, for |, &, ;, <, > or $(…). Put quotes around a value that holds one, or put the command in a script")
	}
	for i, word := range words {
		words[i] = show.Replace(word)
	}
	return words, nil
}

func parseLine(line string) (object, error) {
	if isAddress(line) && !strings.Contains(line, " ") {
		return object{"url": line}, nil
	}
	words, err := splitLine(line, true)
	if err != nil {
		return nil, err
	}
	switch {
	case len(words) > 3 && words[1] == "mcp" && words[2] == "add":
		return parseAdd(words[3:])
	case len(words) > 4 && words[1] == "mcp" && words[2] == "add-json", len(words) > 2 && words[1] == "--add-mcp":
		return parseAddJSON(words[2:])
	case len(words) > 0 && words[0] == "env":
		words = words[1:]
	}
	return withCommand(object{}, map[string]any{}, words)
}

// withCommand completes a server from NAME=value words followed by a command or an address.
func withCommand(server object, env map[string]any, words []string) (object, error) {
	for ; len(words) > 0 && envName().MatchString(words[0]); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		env[name] = value
	}
	switch {
	case len(words) == 0:
		return nil, errors.New("it has no command")
	case strings.Contains(words[0], "://"):
		server["url"] = words[0]
	default:
		command := make([]any, len(words))
		for i, word := range words {
			command[i] = word
		}
		server["command"], server["env"] = command, env
	}
	return server, nil
}

// parseAdd reads what follows "claude mcp add", or its like in Codex and Gemini CLI.
func parseAdd(words []string) (object, error) {
	server, env, headers, signIn := object{}, map[string]any{}, map[string]any{}, map[string]any{}
	takesValue := oneOf("-e --env -H --header -t --transport -s --scope --url --bearer-token-env-var --client-id --callback-port --timeout")
	var rest []string
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		flag, value, joined := strings.Cut(word, "=")
		if takesValue(flag) && !joined && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		switch {
		case word == "--":
			rest, words = append(rest, words...), nil
		case flag == "-e" || flag == "--env":
			name, text, _ := strings.Cut(value, "=")
			env[name] = text
		case flag == "-H" || flag == "--header":
			name, text, _ := strings.Cut(value, ":")
			headers[strings.TrimSpace(name)] = strings.TrimSpace(text)
		case flag == "-t" || flag == "--transport":
			server["type"] = value
		case flag == "--url":
			rest = append(rest, value)
		case flag == "--bearer-token-env-var":
			server["bearer_token_env_var"] = value
		case flag == "--client-id":
			signIn["clientId"] = value
		case flag == "--callback-port":
			signIn["callbackPort"] = value
		case flag == "--trust":
			server["trust"] = true
		case takesValue(flag), strings.HasPrefix(word, "-") && len(rest) == 0:
		case envName().MatchString(word) && len(rest) == 0:
			env[flag] = value
		case !server.has("name"):
			server["name"] = word
		default:
			rest = append(rest, word)
		}
	}
	server["headers"], server["oauth"] = headers, signIn
	return withCommand(server, env, rest)
}

// parseAddJSON reads "add-json NAME JSON" of Claude Code, and the JSON after VS Code's --add-mcp.
func parseAddJSON(words []string) (object, error) {
	for i, word := range words {
		if !strings.HasPrefix(word, "{") {
			continue
		}
		value, err := decodeJSON(word)
		if err != nil {
			return nil, fmt.Errorf("in its JSON, %w", err)
		}
		server := asObject(value)
		if i > 0 {
			server["name"] = cmp.Or(server.text("name"), words[i-1])
		}
		return server, nil
	}
	return nil, errors.New("it has no JSON")
}
