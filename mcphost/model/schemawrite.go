package model

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/rawjson"
)

// appendTo writes s by a provider's rules, down to the given depth. With listed, an object
// has "properties" even if it has none.
func (s *shape) appendTo(b []byte, rules schemaRules, depth int, listed bool) []byte {
	if rules.openAPI {
		s = s.oneType(depth)
	}
	b = s.appendType(append(b, '{'), rules)
	for _, m := range s.notes {
		if rules.allows(m) {
			b = append(append(quoted(b, "", m.Name, ":"), compact(m.Value)...), ',')
		}
	}
	b = s.appendEnum(b, rules)
	if slices.Contains(s.types, "array") { // OpenAI and Gemini refuse a list without items
		items := s.items
		if items == nil || depth < 0 {
			items = &shape{}
		}
		b = append(items.appendTo(append(b, `"items":`...), rules, depth-1, false), ',')
	}
	if depth > 0 && (listed || len(s.properties) > 0 || s.values != nil && !rules.openAPI) && slices.Contains(s.types, "object") {
		b = s.appendProperties(b, rules, depth)
	}
	if depth > 0 && len(s.choices) > 0 {
		b = append(b, `"anyOf":[`...)
		for _, choice := range s.choices {
			b = append(choice.appendTo(b, rules, depth-1, false), ',')
		}
		b = closeList(b, "],")
	}
	return closeList(b, "}")
}

// oneType returns s with either one real type or choices, as Gemini wants.
func (s *shape) oneType(depth int) *shape {
	isNull := func(name string) bool { return name == "null" }
	kinds := slices.DeleteFunc(slices.Clone(s.types), isNull)
	mapped := *s
	mapped.choices = slices.DeleteFunc(slices.Clone(s.choices), func(c *shape) bool { return slices.Equal(c.types, []string{"null"}) })
	if len(kinds) == 0 && (len(mapped.choices) == 0 || depth <= 0) {
		kinds = []string{"string", "number", "boolean", "object"}
	}
	switch {
	case len(kinds) == 1, len(kinds) > 1 && depth <= 0:
		mapped.types, mapped.choices = kinds[:1:1], nil
	case len(kinds) > 1:
		mapped = shape{notes: s.notes}
		for _, name := range kinds {
			mapped.choices = append(mapped.choices, &shape{types: []string{name}, properties: s.properties, required: s.required, items: s.items})
		}
	default:
		mapped.types = nil
	}
	if slices.ContainsFunc(s.types, isNull) && len(mapped.choices) == 0 {
		mapped.types = append(mapped.types, "null")
	}
	if len(mapped.choices) > 0 { // Nothing may stand beside anyOf, so the first choice takes the notes.
		first := *mapped.choices[0]
		first.notes = slices.Concat(mapped.notes, slices.DeleteFunc(slices.Clone(first.notes), func(own rawjson.Member) bool {
			return slices.ContainsFunc(mapped.notes, func(outer rawjson.Member) bool { return outer.Name == own.Name })
		}))
		return &shape{choices: slices.Concat([]*shape{&first}, mapped.choices[1:])}
	}
	return &mapped
}

func (s *shape) appendType(b []byte, rules schemaRules) []byte {
	types := s.types
	if i := slices.Index(types, "null"); i >= 0 && rules.openAPI {
		b, types = append(b, `"nullable":true,`...), slices.Delete(slices.Clone(types), i, i+1)
	}
	switch len(types) {
	case 0:
		return b
	case 1:
		return quoted(b, `"type":`, types[0], ",")
	}
	b = append(b, `"type":[`...)
	for _, name := range types {
		b = quoted(b, "", name, ",")
	}
	return closeList(b, "],")
}

func (s *shape) appendEnum(b []byte, rules schemaRules) []byte {
	var values []jsontext.Value
	for _, v := range s.enum {
		switch {
		case !rules.openAPI, rawjson.Text(v) != "" && slices.Contains(s.types, "string"):
			values = append(values, compact(v))
		case present(v):
			return b
		}
	}
	if len(values) == 0 {
		return b
	}
	return append(append(append(b, `"enum":`...), list(values)...), ',')
}

func (s *shape) appendProperties(b []byte, rules schemaRules, depth int) []byte {
	var required []jsontext.Value
	b = append(b, `"properties":{`...)
	for _, p := range s.properties {
		b = append(p.shape.appendTo(quoted(b, "", p.name, ":"), rules, depth-1, false), ',')
		if slices.Contains(s.required, p.name) {
			required = append(required, quoted(nil, "", p.name, ""))
		}
	}
	b = closeList(b, "},")
	if len(required) > 0 {
		b = append(append(append(b, `"required":`...), list(required)...), ',')
	}
	if s.values != nil && !rules.openAPI {
		b = append(s.values.appendTo(append(b, `"additionalProperties":`...), rules, depth-1, false), ',')
	}
	return b
}

// allows reports whether the provider takes a keyword that [wellFormed] let through.
func (rules schemaRules) allows(m rawjson.Member) bool {
	if rules.abridged {
		return false
	}
	switch m.Name {
	case "format":
		return !rules.grammar && (!rules.openAPI || rawjson.Text(m.Value) == "date-time")
	case "exclusiveMinimum", "exclusiveMaximum":
		return !rules.openAPI
	case "pattern", "minLength", "maxLength", "minItems", "maxItems":
		return !rules.grammar
	}
	return true
}

func compact(v jsontext.Value) jsontext.Value {
	if kind := v.Kind(); kind != '{' && kind != '[' {
		return v
	}
	v = v.Clone()
	_ = v.Compact() // it was parsed before
	return v
}
