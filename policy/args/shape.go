package args

import (
	"encoding/json"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"assent/policy/limits"
)

// This file reads compiled schemas: which subschemas speak of which value.

type schemas = []*jsonschema.Schema

func present(list ...*jsonschema.Schema) schemas {
	return slices.DeleteFunc(list, func(s *jsonschema.Schema) bool { return s == nil })
}

// conjuncts are the subschemas that always hold of the same value.
func conjuncts(s *jsonschema.Schema) schemas {
	list := present(s.Ref, s.RecursiveRef)
	if s.DynamicRef != nil {
		list = append(list, s.DynamicRef.Ref)
	}
	return append(list, s.AllOf...)
}

// conditionals are the subschemas that hold of the same value in some cases.
func conditionals(s *jsonschema.Schema) schemas {
	list := present(s.Then, s.Else)
	for _, dependent := range s.DependentSchemas {
		list = append(list, dependent)
	}
	for _, dependency := range s.Dependencies {
		if dependent, ok := dependency.(*jsonschema.Schema); ok {
			list = append(list, dependent)
		}
	}
	return list
}

// describers are all the subschemas that may describe the same value.
func describers(s *jsonschema.Schema) schemas {
	return slices.Concat(conjuncts(s), conditionals(s), s.AnyOf, s.OneOf)
}

// closure returns list and all that next leads to, each once.
func closure(list schemas, next func(*jsonschema.Schema) schemas) schemas {
	var all schemas
	seen := map[*jsonschema.Schema]bool{}
	for queue := slices.Clone(list); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			all = append(all, s)
			queue = append(queue, next(s)...)
		}
	}
	return all
}

// inner returns the subschemas that list gives to parent's i-th child.
func inner(list schemas, parent *node, i int) schemas {
	var found schemas
	for _, s := range list {
		if parent.kind == '[' {
			found = append(found, present(itemSchema(s, i))...)
			continue
		}
		named := memberSchemas(s, parent.kids[i].key)
		if len(named) == 0 {
			additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
			named = present(additional, s.UnevaluatedProperties)
		}
		found = append(found, named...)
	}
	return found
}

func memberSchemas(s *jsonschema.Schema, key string) schemas {
	found := present(s.Properties[key])
	for pattern, sub := range s.PatternProperties {
		if pattern.MatchString(key) {
			found = append(found, sub)
		}
	}
	return found
}

func itemSchema(s *jsonschema.Schema, i int) *jsonschema.Schema {
	tuple, _ := s.Items.(schemas)
	if tuple == nil {
		tuple = s.PrefixItems
	}
	if i < len(tuple) {
		return tuple[i]
	}
	for _, rest := range []any{s.Items, s.Items2020, s.AdditionalItems, s.UnevaluatedItems} {
		if sub, _ := rest.(*jsonschema.Schema); sub != nil {
			return sub
		}
	}
	return nil
}

// exclusion remembers which schemas rule out every value of one type.
type exclusion struct {
	name  string
	is    func(value any) bool
	known map[*jsonschema.Schema]bool
}

func (e exclusion) forbids(s *jsonschema.Schema) bool {
	if answer, ok := e.known[s]; ok {
		return answer
	}
	e.known[s] = false // A cycle proves nothing.
	e.known[s] = (s.Bool != nil && !*s.Bool) ||
		(s.Types != nil && !slices.Contains(s.Types.ToStrings(), e.name)) ||
		(s.Enum != nil && !slices.ContainsFunc(s.Enum.Values, e.is)) ||
		(s.Const != nil && !e.is(*s.Const)) ||
		slices.ContainsFunc(conjuncts(s), e.forbids) || e.allForbid(s.AnyOf) || e.allForbid(s.OneOf)
	return e.known[s]
}

func (e exclusion) allForbid(list schemas) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(s *jsonschema.Schema) bool { return !e.forbids(s) })
}

// corrector corrects the slips that models often make, where the value as it stands cannot be valid and has only one meaning.
type corrector struct{ strings, nulls exclusion }

func newMender() corrector {
	return corrector{
		strings: exclusion{"string", func(v any) bool { _, ok := v.(string); return ok }, map[*jsonschema.Schema]bool{}},
		nulls:   exclusion{"null", func(v any) bool { return v == nil }, map[*jsonschema.Schema]bool{}},
	}
}

// fillDefaults gives an object each required member that it lacks and that has a default.
// The default is then shown and sent like any value.
func fillDefaults(n *node, list schemas, depth int) {
	if n.kind != '{' {
		return
	}
	list = closure(list, conjuncts)
	for _, s := range list {
		for _, name := range s.Required {
			if n.get(name) != nil {
				continue
			}
			var own schemas
			for _, holder := range list {
				own = append(own, present(holder.Properties[name])...)
			}
			own = closure(own, conjuncts)
			if i := slices.IndexFunc(own, func(s *jsonschema.Schema) bool { return s.Default != nil }); i >= 0 {
				text, _ := json.Marshal(*own[i].Default) // It was read from JSON.
				if value, err := parse(text, depth-1); err == nil {
					value.key, n.kids = name, append(n.kids, value)
				}
			}
		}
	}
}

// mend replaces each string that holds JSON by that JSON, leaves out each optional member that is null, and fills in defaults.
func (m corrector) mend(n *node, list schemas, depth int) {
	if n.kind == '"' && m.strings.allForbid(list) {
		if decoded, err := parse([]byte(n.text), depth); err == nil && decoded.kind != '"' {
			decoded.key = n.key
			*n = *decoded
		}
	}
	if !n.isContainer() || len(list) == 0 {
		return
	}
	defer fillDefaults(n, list, depth)
	list = closure(list, describers)
	for i, kid := range n.kids {
		own := inner(list, n, i)
		m.mend(kid, own, depth-1)
		required := func(s *jsonschema.Schema) bool { return slices.Contains(s.Required, kid.key) }
		if n.kind == '{' && kid.kind == 'n' && m.nulls.allForbid(own) && !slices.ContainsFunc(list, required) {
			n.kids[i] = nil
		}
	}
	n.kids = slices.DeleteFunc(n.kids, func(kid *node) bool { return kid == nil })
}

// withinStepLimit counts the subschemas that validation could apply to n, repeats included,
// and reports whether they stay within steps.
func withinStepLimit(n *node, list schemas, steps *int) bool {
	*steps += limits.StepsPerValue
	for i := 0; i < len(list); i++ {
		list = append(append(list, describers(list[i])...), present(list[i].Not, list[i].If)...)
		if len(list) > *steps {
			return false
		}
	}
	*steps -= len(list)
	var probes schemas
	for _, s := range list {
		probes = append(probes, present(s.Contains, s.PropertyNames)...)
	}
	for i, kid := range n.kids {
		// Looking a child up in each subschema is work too, though lighter.
		*steps -= len(list) / 16
		if *steps < 0 || !withinStepLimit(kid, append(inner(list, n, i), probes...), steps) {
			return false
		}
	}
	return true
}
