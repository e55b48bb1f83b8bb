package importer

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"text/scanner"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"assent/policy/limits"
	"assent/policy/problem"
)

// object is a decoded table of any format. Its values are tables, lists,
// scalars and nil. Numbers in JSON and YAML stay text, so they keep their digits.
type object map[string]any

func asObject(value any) object {
	table, _ := value.(map[string]any)
	return table
}

func (o object) object(key string) object { return asObject(o[key]) }

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

func (o object) has(keys ...string) bool { return o.first(keys...) != "" }

// first returns the first of keys that has a value.
func (o object) first(keys ...string) string {
	for _, key := range keys {
		if value := o[key]; value != nil && value != "" {
			return key
		}
	}
	return ""
}

func (o object) text(keys ...string) string {
	text, _ := scalar(o[o.first(keys...)])
	return text
}

func (o object) is(key, word string) bool { return strings.EqualFold(o.text(key), word) }

func scalar(value any) (string, bool) {
	switch value.(type) {
	case nil, map[string]any, []any:
		return "", false
	}
	return fmt.Sprint(value), true
}

// decode reads text in the format that its extension names, or else that it looks like.
func decode(text, extension, name string) (object, error) {
	if strings.TrimSpace(text) == "" {
		return nil, problem.New("Choose a file that lists servers.", "%s is empty.", name)
	}
	var root any
	var err error
	switch format(text, extension) {
	case "toml":
		root, err = decodeTOML(text)
	case "yaml":
		root, err = decodeYAML(text)
	default:
		root, err = decodeJSON(text)
	}
	if err != nil {
		return nil, problem.New("Correct it there and try again. Nothing was added.", "%s has a mistake at %w.", name, err)
	}
	return asObject(root), nil
}

func format(text, extension string) string {
	switch extension {
	case ".json", ".jsonc":
		return "json"
	case ".toml":
		return "toml"
	case ".yaml", ".yml":
		return "yaml"
	}
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "{"):
			return "json"
		case strings.HasPrefix(line, "[mcp_servers"):
			return "toml"
		case line == "extensions:" || line == "mcpServers:":
			return "yaml"
		}
	}
	return "json"
}

func position(text string, offset int) string {
	before := text[:min(offset, len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

func decodeTOML(text string) (any, error) {
	var root map[string]any
	err := toml.Unmarshal([]byte(text), &root)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(at.Error(), "toml: "))
	}
	return root, err
}

func decodeYAML(text string) (any, error) {
	root, err := parseYAML(text)
	if err == nil {
		return root, nil
	}
	// The parser names no column, and often the line where a block began. The
	// mistake ends the shortest start of the text that fails in the same way.
	end := sort.Search(len(text), func(n int) bool {
		_, earlier := parseYAML(text[:n])
		return earlier != nil && earlier.Error() == err.Error()
	})
	first, _, _ := strings.Cut(yamlPreamble().ReplaceAllString(err.Error(), ""), "\n")
	return nil, fmt.Errorf("%s: %s", position(text, max(end-1, 0)), first)
}

var yamlPreamble = lazily(`^yaml: (?:unmarshal errors:\s*)?(?:line \d+: )?`)

func parseYAML(text string) (root any, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	keepSpelling(&document)
	err = document.Decode(&root)
	return root, err
}

// keepSpelling stops 1.10 from becoming 1.1, and 0755 from becoming 493.
func keepSpelling(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Tag != "!!merge" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepSpelling(child)
	}
}

// decodeJSON allows comments and trailing commas, and members without the braces around them, as READMEs show them.
func decodeJSON(text string) (any, error) {
	wrapped, shift := text+"\n", 0
	if isFragment(text) {
		wrapped, shift = "{"+text+"\n}", 1
	}
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	value, err := hujson.Parse([]byte(wrapped))
	if err != nil {
		return nil, jsonMistake(err, wrapped, shift)
	}
	return jsonValue(value, func(offset int) string { return position(text, offset-shift) })
}

// checkDepth protects the parser, which recurses without bound.
func checkDepth(text string) error {
	var s scanner.Scanner
	s.Init(strings.NewReader(text))
	s.Mode, s.Error = scanner.ScanStrings|scanner.ScanComments|scanner.SkipComments, func(*scanner.Scanner, string) {}
	for depth := 0; depth <= limits.Depth; {
		switch s.Scan() {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case scanner.EOF:
			return nil
		}
	}
	return fmt.Errorf("%s: it nests deeper than %d levels", position(text, s.Offset), limits.Depth)
}

func isFragment(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			return line[0] == '"'
		}
	}
	return false
}

// jsonMistake restates the parser's error, whose column counts bytes, and which may quote a secret.
func jsonMistake(err error, wrapped string, shift int) error {
	var line, offset int
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &offset); scanErr != nil {
		return err
	}
	for text := range strings.Lines(wrapped) {
		if line--; line == 0 {
			break
		}
		offset += len(text)
	}
	offset = min(max(offset-1, shift), len(wrapped))
	reason := errors.Unwrap(err).Error()
	switch rest := wrapped[offset:]; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		reason = "it ends before a quote or bracket is closed"
	case strings.HasPrefix(rest, "“"), strings.HasPrefix(rest, "”"), strings.HasPrefix(rest, "'"):
		reason = `JSON needs straight double quotes (")`
	case strings.HasPrefix(rest, "\u00a0"):
		reason = "this is a no-break space, from a web page, where a plain space belongs"
	case strings.HasPrefix(reason, "invalid literal") && strings.HasPrefix(rest, `"`):
		reason = `this text has a line break, a tab or a single backslash in it (write \\ for \)`
	case strings.HasPrefix(reason, "invalid literal"):
		reason = "this word needs double quotes around it"
	}
	return fmt.Errorf("%s: %s", position(wrapped[shift:], offset-shift), reason)
}

func jsonValue(value hujson.Value, at func(offset int) string) (any, error) {
	switch v := value.Value.(type) {
	case *hujson.Object:
		table := make(map[string]any, len(v.Members))
		for _, member := range v.Members {
			name := member.Name.Value.(hujson.Literal).String()
			// People repeat "//" as a comment.
			if _, twice := table[name]; twice && !strings.HasPrefix(name, "//") {
				return nil, fmt.Errorf("%s: %q appears twice", at(member.Name.StartOffset), name)
			}
			inner, err := jsonValue(member.Value, at)
			if err != nil {
				return nil, err
			}
			table[name] = inner
		}
		return table, nil
	case *hujson.Array:
		list := make([]any, len(v.Elements))
		for i, element := range v.Elements {
			var err error
			if list[i], err = jsonValue(element, at); err != nil {
				return nil, err
			}
		}
		return list, nil
	case hujson.Literal:
		if v.Kind() != 'n' {
			return v.String(), nil
		}
	}
	return nil, nil
}
