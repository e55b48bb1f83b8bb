package suggest

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Bounds on reading one schema, which may be recursive.
const (
	paramDepth  = 4
	schemaSteps = 2000
)

// param is one argument, at any depth, with what all its subschemas say of it.
type param struct {
	// name is dotted as in [policy.Roles], and key is its last part.
	name   string
	key    words
	nested bool
	// parent is the argument that holds it, or nil.
	parent *param
	// optional marks an argument that a call can leave out, and that has no default.
	optional bool
	about    words
	types    []string
	format   string
	// choices are the words of its enum.
	choices words
	// hasFields marks an object, or a list of objects, with arguments of its own.
	hasFields bool
}

// isText reports whether p may be free text, or a list of it.
func (p *param) isText() bool {
	untyped := !slices.ContainsFunc(p.types, func(t string) bool { return t != "array" })
	return len(p.choices) == 0 && (slices.Contains(p.types, "string") || (untyped && !p.hasFields))
}

type schemaReader struct {
	root   any
	steps  int
	params []*param
	byName map[string]*param
}

// readParams lists a schema's arguments. One that cannot be read has none.
func readParams(schema []byte) []*param {
	r := schemaReader{byName: map[string]*param{}}
	if json.Unmarshal(schema, &r.root) != nil {
		return nil
	}
	// Level by level, so that one huge argument cannot use up the steps of its siblings.
	queue := []pending{{r.root, &param{}, 0}}
	for ; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, r.read(queue[0])...)
	}
	return r.params
}

type pending struct {
	schema any
	param  *param
	depth  int
}

func (r *schemaReader) read(at pending) (next []pending) {
	schema, _ := at.schema.(map[string]any)
	if r.steps++; r.steps > schemaSteps {
		return nil
	}
	at.param.absorb(schema)
	subs := []any{schema["items"], r.resolve(schema["$ref"])}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		subs = append(subs, asList(schema[keyword])...)
	}
	for _, sub := range subs {
		if sub != nil {
			next = append(next, pending{sub, at.param, at.depth})
		}
	}
	properties, _ := schema["properties"].(map[string]any)
	at.param.hasFields = at.param.hasFields || len(properties) > 0
	if at.depth == paramDepth {
		return next
	}
	required := map[string]bool{}
	for _, key := range texts(schema["required"]) {
		required[key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		name := strings.TrimPrefix(at.param.name+"."+key, ".")
		if r.byName[name] == nil {
			r.byName[name] = &param{name: name, key: splitName(key), nested: at.depth > 0, optional: true}
			if r.params = append(r.params, r.byName[name]); at.depth > 0 {
				r.byName[name].parent = at.param
			}
		}
		// Whether a nested argument is required says nothing where the one around it is optional.
		if required[key] && !at.param.optional {
			r.byName[name].optional = false
		}
		next = append(next, pending{properties[key], r.byName[name], at.depth + 1})
	}
	return next
}

func (r *schemaReader) resolve(ref any) any {
	text, _ := ref.(string)
	pointer, ok := strings.CutPrefix(text, "#/")
	if !ok {
		return nil
	}
	at := r.root
	for step := range strings.SplitSeq(pointer, "/") {
		object, _ := at.(map[string]any)
		at = object[step]
	}
	return at
}

func (p *param) absorb(schema map[string]any) {
	const aboutBytes = 240
	if about, _ := schema["description"].(string); p.about == nil {
		p.about = splitText(about[:min(len(about), aboutBytes)])
	}
	if format, ok := schema["format"].(string); ok {
		p.format = format
	}
	if fallback, _ := schema["default"].(string); fallback != "" {
		p.optional = false
	}
	p.types = append(p.types, texts(schema["type"])...)
	for _, choice := range append(texts(schema["enum"]), texts(schema["const"])...) {
		p.choices = append(p.choices, splitName(choice).first(1)...)
	}
}

func asList(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func texts(value any) []string {
	var found []string
	for _, item := range asList(value) {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
