package args

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"assent/policy/limits"
	"assent/policy/problem"
)

// Check says cheaply whether a tool's input schema can be used. The error says why not;
// the warnings name what will go unchecked. An empty schema takes any object.
func Check(schema []byte) (warnings []string, err error) {
	root, warnings, err := inspect(schema)
	if t := root.get("type"); t != nil && t.kind == '"' && t.text != "object" {
		return nil, unusable(errors.New("it does not describe an object"))
	}
	return warnings, err
}

// ErrSchema is in the chain of every error that is the schema's fault, and not the value's.
var ErrSchema = errors.New("schema is invalid")

func unusable(cause error) error {
	return problem.New("Ask the server's author to correct it.", "The tool's %w because %w.", ErrSchema, cause)
}

// inspect returns the schema ready to compile.
func inspect(schema []byte) (*node, []string, error) {
	if len(schema) > limits.SchemaBytes {
		return nil, nil, unusable(fmt.Errorf("it is larger than %d MiB", limits.SchemaBytes>>20))
	}
	if len(schema) == 0 || string(schema) == "null" {
		schema = []byte("{}")
	}
	root, err := parse(schema, limits.Depth)
	if err != nil {
		return nil, nil, unusable(err)
	}
	in := inspection{root: root, targets: map[string]*node{"#": root}, sizes: map[*node]int{}}
	if err := in.run(); err != nil {
		return nil, nil, unusable(err)
	}
	return root, in.warnings, nil
}

type inspection struct {
	root     *node
	warnings []string
	parts    int
	// targets finds a schema by reference: its pointer, its $id or its anchor.
	targets map[string]*node
	// sizes holds expanded sizes. While a schema is being expanded, it holds
	// minus one less the depth of the value that the schema describes.
	sizes map[*node]int
}

func (in *inspection) run() error {
	if in.root.kind != '{' {
		return errors.New("it is not a JSON object")
	}
	if err := in.survey(in.root, "#"); err != nil {
		return err
	}
	_, err := in.expand(in.root, 0)
	return err
}

// use says how a keyword's subschemas apply.
type use int

const (
	toSameValue use = iota + 1
	toInnerValue
	onReference
)

// subschemas returns the schemas that a keyword holds.
func subschemas(keyword *node) ([]*node, use) {
	switch keyword.key {
	case "$defs", "definitions":
		return keyword.kids, onReference
	case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
		return keyword.kids, toSameValue
	case "not", "if", "then", "else":
		return []*node{keyword}, toSameValue
	case "properties", "patternProperties", "prefixItems":
		return keyword.kids, toInnerValue
	case "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties", "propertyNames":
		if keyword.kind == '[' {
			return keyword.kids, toInnerValue
		}
		return []*node{keyword}, toInnerValue
	}
	return nil, 0
}

// survey checks each subschema once, and notes how references can reach it.
func (in *inspection) survey(schema *node, pointer string) error {
	if in.parts++; in.parts > limits.SchemaParts {
		return fmt.Errorf("it has more than %d parts", limits.SchemaParts)
	}
	if schema.kind != '{' {
		return nil
	}
	in.targets[pointer] = schema
	if dialect := schema.get("$schema"); dialect != nil && !knownDialect(dialect.text) {
		in.warnings = append(in.warnings,
			fmt.Sprintf("The schema's dialect %.80q is unknown, so it is read as JSON Schema 2020-12.", dialect.text))
		schema.remove("$schema")
	}
	in.modernise(schema)
	for _, keyword := range schema.kids {
		if err := in.keyword(schema, keyword); err != nil {
			return err
		}
		subs, _ := subschemas(keyword)
		for i, sub := range subs {
			at := pointer + "/" + keyword.key
			if keyword.kind == '[' {
				at += "/" + strconv.Itoa(i)
			} else if sub != keyword {
				at += "/" + strings.ReplaceAll(strings.ReplaceAll(sub.key, "~", "~0"), "/", "~1")
			}
			if err := in.survey(sub, at); err != nil {
				return err
			}
		}
	}
	in.dropBadPatterns(schema)
	return nil
}

func knownDialect(address string) bool {
	_, rest, _ := strings.Cut(strings.TrimSuffix(address, "#"), "://json-schema.org/")
	return slices.Contains(
		[]string{"schema", "draft-04/schema", "draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"}, rest)
}

// keyword catches the common slips, so that review shows them and not the first call.
func (in *inspection) keyword(schema, keyword *node) error {
	fits := true
	switch keyword.key {
	case "$id":
		in.targets[keyword.text] = schema
	case "$anchor", "$dynamicAnchor":
		in.targets["#"+keyword.text] = schema
	case "properties", "patternProperties", "$defs", "definitions":
		fits = keyword.kind == '{'
	case "required", "enum", "allOf", "anyOf", "oneOf", "prefixItems":
		fits = keyword.kind == '['
	case "minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "multipleOf", "minProperties", "maxProperties":
		fits = keyword.kind == '0' && (keyword.key == "minimum" || keyword.key == "maximum" || !strings.HasPrefix(keyword.text, "-"))
	case "exclusiveMinimum", "exclusiveMaximum":
		fits = keyword.kind == '0' || in.draft4()
	case "uniqueItems":
		fits = isBoolean(keyword)
	case "type":
		names := keyword.kids
		if keyword.kind != '[' {
			names = []*node{keyword}
		}
		for _, name := range names {
			if !slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name.text) {
				return fmt.Errorf("%.40q is not a type", name.text)
			}
		}
	}
	if !fits {
		return fmt.Errorf("%q has the wrong kind of value", keyword.key)
	}
	return nil
}

func (in *inspection) dropBadPatterns(schema *node) {
	bad := func(pattern string) bool {
		_, err := compilePattern(pattern, nil)
		if err != nil {
			in.warnings = append(in.warnings, fmt.Sprintf("The pattern %.80q cannot be read, so it is not checked.", pattern))
		}
		return err != nil
	}
	if pattern := schema.get("pattern"); pattern != nil && bad(pattern.text) {
		schema.remove("pattern")
	}
	byPattern := schema.get("patternProperties")
	if byPattern == nil {
		return
	}
	before := len(byPattern.kids)
	byPattern.kids = slices.DeleteFunc(byPattern.kids, func(kid *node) bool { return bad(kid.key) })
	if len(byPattern.kids) < before {
		// The names that the pattern admitted can no longer be told from others.
		schema.remove("additionalProperties")
		schema.kids = append(schema.kids, &node{key: "additionalProperties", kind: 't', text: "true"})
	}
}

// expand returns a schema's size with its references written out, and recursion counted once.
func (in *inspection) expand(schema *node, depth int) (int, error) {
	switch size, seen := in.sizes[schema]; {
	case schema.kind != '{':
		return 1, nil
	case size == -1-depth:
		return 0, errors.New("it refers to itself without end")
	case seen:
		return max(size, 1), nil
	case depth > limits.Depth:
		return 0, fmt.Errorf("its references nest deeper than %d levels", limits.Depth)
	}
	in.sizes[schema] = -1 - depth
	size := len("{}")
	for _, keyword := range schema.kids {
		n, err := in.expandKeyword(keyword, depth)
		if err != nil {
			return 0, err
		}
		if size += n; size > limits.SchemaBytes {
			return 0, fmt.Errorf("it is larger than %d MiB with its references expanded", limits.SchemaBytes>>20)
		}
	}
	in.sizes[schema] = size
	return size, nil
}

func (in *inspection) expandKeyword(keyword *node, depth int) (int, error) {
	subs, how := subschemas(keyword)
	size := len(keyword.key)
	switch {
	case keyword.key == "$ref" || keyword.key == "$dynamicRef" || keyword.key == "$recursiveRef":
		target, err := in.resolve(keyword.text)
		if err != nil {
			return 0, err
		}
		subs = []*node{target}
	case how == onReference:
		return size, nil
	case how == toInnerValue:
		depth++
	case how == 0:
		// Prose costs a validator nothing, however often it is reached.
		size += len(keyword.kids)
	}
	for _, sub := range subs {
		n, err := in.expand(sub, depth)
		if err != nil {
			return 0, err
		}
		size = min(size+n, limits.SchemaBytes+1)
	}
	return size, nil
}

func (in *inspection) resolve(ref string) (*node, error) {
	if decoded, err := url.PathUnescape(ref); err == nil {
		ref = decoded
	}
	if target := in.targets[ref]; target != nil {
		return target, nil
	}
	base, pointer, _ := strings.Cut(ref, "#")
	target := in.root
	if base != "" {
		if target = in.targets[base]; target == nil {
			return nil, fmt.Errorf("it refers to %.120q, outside itself", ref)
		}
	}
	// Definitions may stand under any name, such as OpenAPI's "components".
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		if step != "" {
			target = target.get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	if target == nil {
		return nil, fmt.Errorf("it refers to %.120q, which it does not define", ref)
	}
	if base != "" {
		return target, nil
	}
	return target, in.survey(target, ref)
}
