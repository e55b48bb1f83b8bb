package model

import (
	"cmp"
	"net/url"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/limits"
	"assent/policy/rawjson"
)

// schemaRules is how a provider's schemas differ from the common subset.
type schemaRules struct {
	// openAPI is Gemini's dialect: one type to a schema, "nullable", enums of strings, few keywords.
	openAPI bool
	// grammar is for servers that compile a schema to a grammar, and fail on patterns and large bounds.
	grammar bool
	// plainKeys is Anthropic's rule for the names of parameters.
	plainKeys bool
	// wordKeys narrows that to Gemini's: no dot, no dash, and no digit first.
	wordKeys bool
	// noEmptyProperties is Gemini's rule for a tool without parameters. OpenAI's is the opposite.
	noEmptyProperties bool
	// abridged leaves out descriptions, defaults, bounds and the deeper levels.
	abridged bool
	// onlyRequired leaves out the optional parameters.
	onlyRequired bool
}

const (
	// schemaDepth and schemaWork bound the expansion of references, which can double at each level.
	schemaDepth = 10
	schemaWork  = 4 << 20
	// schemaBytes and abridgedBytes are the sizes above which a schema's deepest levels are left out.
	schemaBytes, abridgedBytes = 8000, 400
	// schemaWidth bounds the properties, choices or values read from one schema.
	schemaWidth = 500
)

// shape is a schema with its references followed and its allOf merged.
type shape struct {
	types      []string
	properties []property
	required   []string
	items      *shape
	choices    []*shape
	enum       []jsontext.Value
	// values is the shape of further properties.
	values *shape
	// notes holds the keywords that need no mapping: description, default, format and bounds.
	notes rawjson.Object
}

type property struct {
	name  string
	shape *shape
}

// mapSchema returns a tool's schema as one object that the provider accepts, and
// a note for its description about what that object could not say.
func mapSchema(raw []byte, rules schemaRules) (mapped []byte, note string) {
	r := schemaReader{root: raw, work: schemaWork}
	root := r.read(raw, schemaDepth)
	note = root.flatten()
	if rules.plainKeys {
		note += root.dropOddKeys(rules)
	}
	if rules.onlyRequired {
		root.properties = slices.DeleteFunc(root.properties, func(p property) bool { return !slices.Contains(root.required, p.name) })
	}
	size, depth, least := schemaBytes, schemaDepth, 2
	if rules.abridged {
		size, depth, least = abridgedBytes, 3, 1
	}
	for ; ; depth-- {
		mapped = root.appendTo(mapped[:0], rules, depth, !rules.noEmptyProperties)
		if len(mapped) <= size || depth == least {
			return mapped, note
		}
	}
}

type schemaReader struct {
	root jsontext.Value
	// following lists the references being read, and work the bytes that may still be.
	following []string
	work      int
}

func (r *schemaReader) read(raw jsontext.Value, depth int) *shape {
	s := &shape{}
	if r.work -= len(raw) + 64; r.work < 0 || depth < 0 {
		return s
	}
	fields := rawjson.ParseObject(raw)
	for _, m := range fields {
		r.keyword(s, m, depth-1)
	}
	// What the schema says itself wins over what it refers to.
	if ref := rawjson.Text(fields.Get("$ref")); ref != "" {
		s.merge(r.follow(ref, depth))
	}
	for _, part := range r.readAll(parseList(fields.Get("allOf")), depth) {
		s.merge(part)
	}
	s.simplify()
	return s
}

func (r *schemaReader) readAll(raws []jsontext.Value, depth int) []*shape {
	var shapes []*shape
	for _, raw := range widest(raws) {
		shapes = append(shapes, r.read(raw, depth))
	}
	return shapes
}

func widest[T any](items []T) []T { return items[:min(len(items), schemaWidth)] }

func (r *schemaReader) keyword(s *shape, m rawjson.Member, depth int) {
	switch m.Name {
	case "type":
		s.types = slices.DeleteFunc(texts(m.Value), func(name string) bool {
			return !slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name)
		})
	case "properties":
		for _, p := range widest(rawjson.ParseObject(m.Value)) {
			if p.Value.Kind() != 'f' {
				s.properties = append(s.properties, property{p.Name, r.read(p.Value, depth)})
			}
		}
	case "required":
		s.required = texts(m.Value)
	case "items", "prefixItems":
		if m.Value.Kind() == '[' { // a tuple becomes a list of any of its parts
			s.items = &shape{choices: r.readAll(parseList(m.Value), depth)}
			s.items.simplify()
		} else if s.items == nil {
			s.items = r.read(m.Value, depth)
		}
	case "anyOf", "oneOf":
		s.choices = append(s.choices, r.readAll(parseList(m.Value), depth)...)
	case "enum":
		if values := parseList(m.Value); len(values) <= schemaWidth {
			s.enum = values
		}
	case "const":
		s.enum = []jsontext.Value{m.Value}
	case "additionalProperties":
		if m.Value.Kind() == '{' {
			s.values = r.read(m.Value, depth)
		}
	default:
		if wellFormed(m) {
			s.notes = append(s.notes, m)
		}
	}
}

// texts returns a string, or the distinct strings of a list.
func texts(v jsontext.Value) []string {
	var all []string
	for _, item := range append(widest(parseList(v)), v) {
		if item.Kind() == '"' && !slices.Contains(all, rawjson.Text(item)) {
			all = append(all, rawjson.Text(item))
		}
	}
	return all
}

// wellFormed reports whether m is a keyword worth sending, with a value of the right kind.
func wellFormed(m rawjson.Member) bool {
	switch m.Name {
	case "description", "format":
		return rawjson.Text(m.Value) != ""
	case "default":
		return present(m.Value)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		// Generators give every integer the bounds of a float64, which says nothing.
		return m.Value.Kind() == '0' && !strings.HasSuffix(string(m.Value), "9007199254740991")
	case "minLength", "maxLength", "minItems", "maxItems":
		_, err := strconv.ParseUint(string(m.Value), 10, 31)
		return err == nil
	case "pattern":
		return portablePattern(rawjson.Text(m.Value))
	}
	return false
}

// portablePattern reports whether a pattern is short and avoids what the providers'
// engines disagree on: lookaround, backreferences, flags and Unicode classes.
func portablePattern(pattern string) bool {
	if pattern == "" || len(pattern) > 200 || strings.Contains(strings.ReplaceAll(pattern, "(?:", ""), "(?") {
		return false
	}
	_, err := syntax.Parse(pattern, syntax.Perl&^syntax.UnicodeGroups)
	return err == nil
}

// follow reads what a local reference points to. A recursive one says only its type.
func (r *schemaReader) follow(ref string, depth int) *shape {
	pointer, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil || len(r.following) > schemaDepth {
		return &shape{}
	}
	target := r.root
	for token := range jsontext.Pointer(pointer).Tokens() {
		if r.work -= len(target) / 8; r.work < 0 {
			return &shape{}
		}
		target = child(target, token)
	}
	if slices.Contains(r.following, ref) {
		s := &shape{}
		r.keyword(s, rawjson.Member{Name: "type", Value: rawjson.ParseObject(target).Get("type")}, depth)
		return s
	}
	r.following = append(r.following, ref)
	defer func() { r.following = r.following[:len(r.following)-1] }()
	return r.read(target, depth)
}

func child(parent jsontext.Value, token string) jsontext.Value {
	items := parseList(parent)
	if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return rawjson.ParseObject(parent).Get(token)
}

// merge adds what other says and s does not.
func (s *shape) merge(other *shape) {
	if s.types == nil {
		s.types = other.types
	}
	if s.enum == nil {
		s.enum = other.enum
	}
	if s.choices == nil {
		s.choices = other.choices
	}
	s.items, s.values = cmp.Or(s.items, other.items), cmp.Or(s.values, other.values)
	s.required = widest(append(s.required, other.required...))
	for _, p := range other.properties {
		if own := s.property(p.name); own != nil {
			own.merge(p.shape)
		} else {
			s.properties = widest(append(s.properties, p))
		}
	}
	for _, m := range other.notes {
		if s.notes.Get(m.Name) == nil {
			s.notes = append(s.notes, m)
		}
	}
}

func (s *shape) property(name string) *shape {
	if i := slices.IndexFunc(s.properties, func(p property) bool { return p.name == name }); i >= 0 {
		return s.properties[i].shape
	}
	return nil
}

// simplify folds "this or null" and a lone choice into the shape, and names an implied type.
func (s *shape) simplify() {
	count := len(s.choices)
	s.choices = slices.DeleteFunc(s.choices, func(c *shape) bool { return slices.Equal(c.types, []string{"null"}) })
	nullable := len(s.choices) < count
	if len(s.choices) == 1 {
		only := s.choices[0]
		s.choices = nil
		s.merge(only)
	}
	switch {
	case len(s.types) > 0:
	case len(s.properties) > 0:
		s.types = []string{"object"}
	case s.items != nil:
		s.types = []string{"array"}
	case len(s.enum) > 0 && !slices.ContainsFunc(s.enum, func(v jsontext.Value) bool { return v.Kind() != '"' }):
		s.types = []string{"string"}
	}
	if nullable && len(s.types) > 0 && !slices.Contains(s.types, "null") {
		s.types = append(s.types, "null")
	} else if nullable && len(s.choices) > 0 {
		s.choices = append(s.choices, &shape{types: []string{"null"}})
	}
}

// flatten makes s one plain object, as every provider wants at the top. It returns
// a sentence about the choices that it merged.
func (s *shape) flatten() string {
	var forms []string
	own := len(s.properties)
	for _, choice := range s.choices {
		choice.flatten()
		if len(choice.required) > 0 {
			forms = append(forms, strings.Join(choice.required, " and "))
		}
		for _, p := range choice.properties {
			switch i := slices.IndexFunc(s.properties, func(q property) bool { return q.name == p.name }); {
			case i < 0:
				s.properties = widest(append(s.properties, p))
			case i >= own:
				s.properties[i].shape = either(s.properties[i].shape, p.shape)
			}
		}
	}
	choices := len(s.choices)
	s.types, s.choices, s.enum, s.items, s.notes = []string{"object"}, nil, nil, nil, nil
	if choices == 0 || len(forms) < choices {
		return ""
	}
	return limits.Clip("\nGive one of: "+strings.Join(forms, "; or ")+".", 1000)
}

// either returns a shape that allows both a and b.
func either(a, b *shape) *shape {
	switch {
	case string(a.appendTo(nil, schemaRules{}, 2, false)) == string(b.appendTo(nil, schemaRules{}, 2, false)):
		return a
	case len(a.enum) > 0 && len(b.enum) > 0 && slices.Equal(a.types, b.types):
		a.enum = append(a.enum, b.enum...)
		return a
	case len(a.choices) > 0 && len(a.types) == 0:
		a.choices = append(a.choices, b)
		return a
	}
	return &shape{choices: []*shape{a, b}}
}

// dropOddKeys moves the parameters whose names the provider refuses into a sentence.
func (s *shape) dropOddKeys(rules schemaRules) string {
	var odd shape
	s.properties = slices.DeleteFunc(s.properties, func(p property) bool {
		if plainName(p.name, 64, "_.-") && (!rules.wordKeys || plainName(p.name, 64, "_") && p.name[0] > '9') {
			return false
		}
		odd.properties = append(odd.properties, p)
		return true
	})
	if len(odd.properties) == 0 {
		return ""
	}
	odd.required, odd.types = s.required, []string{"object"}
	return limits.Clip("\nIt also takes these parameters: "+string(odd.appendTo(nil, rules, 2, true)), schemaBytes)
}
