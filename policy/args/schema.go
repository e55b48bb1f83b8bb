// Package args turns proposed arguments into the frozen bytes that are shown, hashed and sent.
//
// Review calls [Check] on each tool's schema. The gate keeps a [Schema] for each pinned tool,
// and calls [Schema.Freeze] on each proposal.
package args

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"assent/policy"
	"assent/policy/limits"
)

// Schema is a tool's input or output schema, compiled on first use. It is safe for concurrent use.
type Schema struct {
	compiled func() (*jsonschema.Schema, error)

	// mu gives one call at a time the use of patternTime.
	mu          sync.Mutex
	patternTime time.Duration
	// formats makes "format" a rule, where it is otherwise a hint.
	formats bool
}

// NewSchema does no work. If the schema is invalid, Freeze says why.
func NewSchema(schema []byte) *Schema {
	s := &Schema{}
	s.compiled = sync.OnceValues(func() (*jsonschema.Schema, error) { return s.compile(schema) })
	return s
}

// NewFormSchema is [NewSchema] for what a person types, in which an address or a date must also be one.
func NewFormSchema(schema []byte) *Schema {
	s := NewSchema(schema)
	s.formats = true
	return s
}

func (s *Schema) compile(schema []byte) (*jsonschema.Schema, error) {
	const address = "assent:///input"
	root, _, err := inspect(schema)
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	if s.formats {
		c.AssertFormat()
	}
	c.UseLoader(jsonschema.SchemeURLLoader{}) // The default loader reads files.
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return compilePattern(pattern, &s.patternTime) })
	if err := c.AddResource(address, root.plain()); err != nil {
		return nil, unusable(err)
	}
	compiled, err := c.Compile(address)
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = summarise(complaints(invalid.Err))
	}
	if err != nil {
		return nil, unusable(err)
	}
	return compiled, nil
}

// HideHostFields returns schema without the arguments that Freeze fills, for the model
// and for forms. A schema that has none, or cannot be read, is returned as it is.
func HideHostFields(schema []byte, roles policy.Roles) []byte {
	for name, role := range roles {
		if role != policy.RoleIdempotencyKey {
			continue
		}
		if root, err := parse(schema, limits.Depth); err == nil {
			in := inspection{root: root, targets: map[string]*node{"#": root}}
			in.hide(root, name, map[hiding]bool{})
			schema = root.appendJSON(nil)
		}
	}
	return schema
}

type hiding struct {
	schema *node
	name   string
}

func (in *inspection) hide(schema *node, name string, done map[hiding]bool) {
	if schema == nil || schema.kind != '{' || done[hiding{schema, name}] {
		return
	}
	done[hiding{schema, name}] = true
	for _, keyword := range schema.kids {
		subs, how := subschemas(keyword)
		switch {
		case keyword.key == "required":
			keyword.kids = slices.DeleteFunc(keyword.kids, func(kid *node) bool { return kid.text == name })
		case keyword.key == "properties":
			keyword.remove(name)
			if outer, inner, nested := strings.Cut(name, "."); nested {
				in.hide(keyword.get(outer), inner, done)
			}
		case keyword.key == "$ref":
			target, _ := in.resolve(keyword.text) // A broken reference has nothing to hide.
			in.hide(target, name, done)
		case how == toSameValue || keyword.key == "items":
			for _, sub := range subs {
				in.hide(sub, name, done)
			}
		}
	}
}
