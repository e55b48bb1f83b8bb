package server

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"assent/mcphost/server/internal/wire"
	"assent/policy/limits"
	"assent/policy/rawjson"
)

// mirrorsHeaders reports whether requests repeat parts of their body as headers, for proxies to route by.
func (s *session) mirrorsHeaders() bool { return s.stateless() && s.about.Transport == HTTP }

// mirrored maps a header's canonical name to the path of the argument that it repeats.
type mirrored map[string][]string

// mirroredArguments reads a tool's x-mcp-header marks. A tool with a bad one may not be called.
func mirroredArguments(tool []byte) (mirrored, error) {
	found := mirrored{}
	if !bytes.Contains(tool, []byte("x-mcp-header")) {
		return found, nil
	}
	if len(tool) > 2*limits.SchemaBytes {
		return nil, errors.New("its schema is too large")
	}
	return found, found.walk(member(tool, "inputSchema"), nil, true, 0)
}

// walk visits a schema. A mark is valid only where it is reached through "properties" alone.
func (m mirrored) walk(schema []byte, path []string, direct bool, depth int) (err error) {
	if !bytes.Contains(schema, []byte("x-mcp-header")) {
		return nil
	} else if depth > 2*limits.Depth {
		return errors.New("its schema is nested too deeply")
	}
	visit := func(inner []byte, path []string, direct bool) {
		if err == nil {
			err = m.walk(inner, path, direct, depth+1)
		}
	}
	if list, notList := elements(schema); notList == nil {
		for _, inner := range list {
			visit(inner, path, false)
		}
		return err
	}
	if mark := member(schema, "x-mcp-header"); mark != nil {
		name := http.CanonicalHeaderKey("Mcp-Param-" + rawjson.Text(mark))
		primitive := slices.Contains([]string{"string", "integer", "boolean"}, rawjson.Text(member(schema, "type")))
		if !direct || path == nil || !primitive || !httpguts.ValidHeaderFieldName(rawjson.Text(mark)) || m[name] != nil {
			return fmt.Errorf("the x-mcp-header of its parameter %q is not valid", strings.Join(path, "."))
		}
		m[name] = path
	}
	_ = wire.Members(schema, func(keyword string, value []byte) {
		switch keyword {
		case "default", "const", "enum", "examples": // These hold data.
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			_ = wire.Members(value, func(name string, inner []byte) {
				visit(inner, append(slices.Clip(path), name), direct && keyword == "properties")
			})
		default:
			visit(value, path, false)
		}
	})
	return err
}

func mirrorHeaders(r Request) (http.Header, error) {
	marks, err := mirroredArguments(r.Tool)
	header := http.Header{"Mcp-Name": {headerValue(r.Name)}}
	for name, path := range marks {
		value := []byte(r.Arguments)
		for _, step := range path {
			value = member(value, step)
		}
		if text, ok := primitiveText(value); ok {
			header.Set(name, headerValue(text))
		}
	}
	return header, err
}

func primitiveText(value []byte) (string, bool) {
	text := string(value)
	if strings.HasPrefix(text, `"`) {
		return rawjson.Text(value), true
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(n, 'f', -1, 64), math.Abs(n) < 1<<53
	}
	return text, text == "true" || text == "false"
}

// headerValue wraps in Base64 whatever a header could not carry unchanged.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && strings.TrimSpace(text) == text
	if plain && (!strings.HasPrefix(text, prefix) || !strings.HasSuffix(text, suffix)) {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
