package args

import (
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

// stringRule remembers which schemas rule out every string.
type stringRule map[*jsonschema.Schema]bool

func (known stringRule) forbids(s *jsonschema.Schema) bool {
	if answer, ok := known[s]; ok {
		return answer
	}
	known[s] = false // A cycle proves nothing.
	isString := func(v any) bool { _, ok := v.(string); return ok }
	known[s] = (s.Bool != nil && !*s.Bool) ||
		(s.Types != nil && !slices.Contains(s.Types.ToStrings(), "string")) ||
		(s.Enum != nil && !slices.ContainsFunc(s.Enum.Values, isString)) ||
		(s.Const != nil && !isString(*s.Const)) ||
		slices.ContainsFunc(conjuncts(s), known.forbids) || known.allForbid(s.AnyOf) || known.allForbid(s.OneOf)
	return known[s]
}

func (known stringRule) allForbid(list schemas) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(s *jsonschema.Schema) bool { return !known.forbids(s) })
}

// decodeStrings replaces each string that holds JSON by that JSON, where no string could be
// valid. Models often write a nested value that way.
func (known stringRule) decodeStrings(n *node, list schemas, depth int) {
	if n.kind == '"' && known.allForbid(list) {
		if decoded, err := parse([]byte(n.text), depth); err == nil && decoded.kind != '"' {
			decoded.key = n.key
			*n = *decoded
		}
	}
	if len(n.kids) == 0 || len(list) == 0 {
		return
	}
	list = closure(list, describers)
	for i, kid := range n.kids {
		known.decodeStrings(kid, inner(list, n, i), depth-1)
	}
}

// affordable counts the subschemas that validation could apply to n, repeats included,
// and reports whether they stay within steps.
func affordable(n *node, list schemas, steps *int) bool {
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
		if *steps < 0 || !affordable(kid, append(inner(list, n, i), probes...), steps) {
			return false
		}
	}
	return true
}
