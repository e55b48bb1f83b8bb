package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var (
	propertyKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	geminiKey   = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`)
	lookaround  = regexp.MustCompile(`\(\?<?[=!]|\\[1-9pP]`)
)

// draft2020 is the schema of schemas, of which the library holds a copy.
var draft2020 = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("https://json-schema.org/draft/2020-12/schema")
})

// geminiKeywords are the fields of Gemini's Schema message.
const geminiKeywords = "type format title description nullable enum maxItems minItems properties required minProperties " +
	"maxProperties minLength maxLength pattern example anyOf propertyOrdering default items minimum maximum"

// CheckSchema says why a provider would refuse a tool's schema, if it would.
func CheckSchema(raw json.RawMessage, o Options) error {
	var root obj
	if json.Unmarshal(raw, &root) != nil || root["type"] != "object" {
		return errors.New(`the schema must have type "object"`)
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if root[keyword] != nil {
			return fmt.Errorf("%s is not supported at the top level", keyword)
		}
	}
	properties, ok := root["properties"].(obj)
	if !ok && o.Provider != "gemini" {
		return errors.New("object schema missing properties")
	}
	for key := range properties {
		if (o.API == "anthropic" || o.Provider == "openrouter") && !propertyKey.MatchString(key) {
			return fmt.Errorf("property key %q should match %s", key, propertyKey)
		}
		if o.Provider == "gemini" && !geminiKey.MatchString(key) {
			return fmt.Errorf("parameter name %q should match %s", key, geminiKey)
		}
	}
	if o.API == "anthropic" {
		if err := draft2020().Validate(root); err != nil {
			return err
		}
	}
	return checkNode(root, o)
}

func checkNode(value any, o Options) error {
	node, ok := value.(obj)
	if !ok {
		return fmt.Errorf("%v is not a schema", value)
	}
	err := checkCommon(node)
	switch o.Provider {
	case "gemini":
		if properties, listed := node["properties"].(obj); listed && len(properties) == 0 {
			err = errors.New("properties: should be non-empty for OBJECT type")
		}
		err = errors.Join(err, checkGemini(node))
	case "openrouter":
		err = errors.Join(err, checkGemini(node))
	case "xai":
		for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
			if node[keyword] != nil {
				err = fmt.Errorf("%s is not supported", keyword)
			}
		}
	case "llamacpp":
		err = errors.Join(err, checkGrammar(node))
	}
	properties, _ := node["properties"].(obj)
	choices, _ := node["anyOf"].([]any)
	children := slices.AppendSeq(slices.Clone(choices), maps.Values(properties))
	if items := node["items"]; items != nil {
		children = append(children, items)
	}
	if values, ok := node["additionalProperties"].(obj); ok {
		children = append(children, values)
	}
	for _, child := range children {
		err = errors.Join(err, checkNode(child, o))
	}
	return err
}

func checkCommon(node obj) error {
	types, several := node["type"].([]any)
	if !several && node["type"] != nil {
		types = []any{node["type"]}
	}
	for _, name := range types {
		if !slices.Contains([]any{"object", "array", "string", "number", "integer", "boolean", "null"}, name) {
			return fmt.Errorf("%v is not a type", name)
		}
	}
	pattern, _ := node["pattern"].(string)
	_, listed := node["required"].([]any)
	switch {
	case slices.Contains(types, "array") && node["items"] == nil:
		return errors.New("array schema missing items")
	case lookaround.MatchString(pattern):
		return fmt.Errorf("the pattern %q is not supported", pattern)
	case node["required"] != nil && !listed:
		return errors.New("required is not an array")
	}
	return nil
}

func checkGemini(node obj) error {
	for keyword := range node {
		if !slices.Contains(strings.Fields(geminiKeywords), keyword) {
			return fmt.Errorf("unknown name %q", keyword)
		}
	}
	kind, single := node["type"].(string)
	properties, _ := node["properties"].(obj)
	required, _ := node["required"].([]any)
	values, _ := node["enum"].([]any)
	switch {
	case single == (node["anyOf"] != nil), !single && node["type"] != nil:
		return errors.New("a schema needs either one type or anyOf")
	case !single && len(node) > 1:
		return errors.New("when using any_of, it must be the only field set")
	case kind != "object" && (properties != nil || required != nil):
		return errors.New("properties: only allowed for OBJECT type")
	case slices.ContainsFunc(required, func(name any) bool { return properties[fmt.Sprint(name)] == nil }):
		return errors.New("required: property is not defined")
	case slices.ContainsFunc(values, func(v any) bool { text, _ := v.(string); return text == "" || kind != "string" }):
		return errors.New("enum: only allowed for STRING type, and cannot be empty")
	case !slices.Contains([]any{nil, "enum", "date-time", "float", "double", "int32", "int64"}, node["format"]):
		return errors.New("format: only enum and date-time are supported for STRING type")
	}
	return nil
}

func checkGrammar(node obj) error {
	if pattern, ok := node["pattern"].(string); ok &&
		(!strings.HasPrefix(pattern, "^") || !strings.HasSuffix(pattern, "$") || strings.Contains(pattern, `\d`)) {
		return errors.New("JSON schema conversion failed: unsupported pattern")
	}
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if bound, _ := node[keyword].(float64); bound >= 2000 {
			return errors.New("failed to parse grammar: number of repetitions exceeds sane defaults")
		}
	}
	return nil
}
