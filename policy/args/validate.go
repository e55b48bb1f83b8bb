package args

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	correctThem = "Correct the arguments and call the tool again."
	// A model corrects a few faults at a time, and pays for every byte.
	shownComplaints = 8
)

// Validate checks any JSON value, such as a structured result, against the schema as it is
// written: nothing is decoded or filled, and unlisted fields are allowed.
func (s *Schema) Validate(data []byte) error {
	const remedy = "Ask the server's author to correct it."
	schema, err := s.compiled()
	if err != nil {
		return err
	}
	root, err := parse(data, limits.Depth)
	if err != nil {
		return problem.New(remedy, "The value cannot be read as JSON: %.300s.", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.patternTime = 0
	faults, inTime := s.faults(root, schema, false)
	switch {
	case !inTime:
		return problem.New(remedy, "Checking the value against its schema takes too long.")
	case len(faults) > 0:
		return problem.New(remedy, "The value does not fit its schema: %s.", summarise(faults))
	}
	return nil
}

func (s *Schema) validateArguments(root *node, schema *jsonschema.Schema) error {
	faults, inTime := s.faults(root, schema, true)
	switch {
	case !inTime:
		return problem.New("Send fewer, shorter or less deeply nested values.",
			"Checking these arguments against the tool's schema takes too long.")
	case len(faults) > 0:
		return problem.New(correctThem, "The arguments do not fit the tool: %s.", summarise(faults))
	}
	return nil
}

// faults returns what is wrong with a value. If inTime is false, the check was cut short and its findings mean nothing. The
// caller holds s.mu.
func (s *Schema) faults(root *node, schema *jsonschema.Schema, refuseUnknown bool) (faults []error, inTime bool) {
	steps := limits.ValidationSteps
	if !withinStepLimit(root, schemas{schema}, &steps) {
		return nil, false
	}
	value := root.plain()
	faults = complaints(schema.Validate(value))
	if refuseUnknown {
		faults = append(faults, unknownFields(root, value, schemas{schema}, "")...)
	}
	return faults, s.patternTime < limits.PatternTime
}

// summarise joins one fault or more. Like each complaint it is a problem, so that [problem.Masked] sees the names in it whole.
func summarise(faults []error) error {
	slices.SortFunc(faults, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	faults = slices.CompactFunc(faults, func(a, b error) bool { return a.Error() == b.Error() })
	if extra := len(faults) - shownComplaints; extra > 0 {
		faults = append(faults[:shownComplaints], fmt.Errorf("and %d more", extra))
	}
	all := faults[0]
	for _, fault := range faults[1:] {
		all = problem.New("", "%s; %s", all, fault)
	}
	return all
}

func complaint(pointer string, text any) error {
	if pointer != "" {
		text = problem.New("", "at %s, %s", pointer, text)
	}
	return problem.New("", "%.400s", text)
}

// complaints words the validator's findings. None repeats a string's value, which may be private.
func complaints(err error) []error {
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		if err != nil {
			return []error{err}
		}
		return nil
	}
	var found []error
	for _, cause := range failure.Causes {
		found = append(found, complaints(cause)...)
	}
	pointer := strings.Join(append([]string{""}, failure.InstanceLocation...), "/")
	var text any
	switch k := failure.ErrorKind.(type) {
	case *kind.Pattern:
		text = "the text must match the pattern " + k.Want
	case *kind.ExclusiveMinimum: // The library words these two as "got 0, want 0".
		text = fmt.Sprint("the number must be more than ", decimal(k.Want))
	case *kind.ExclusiveMaximum:
		text = fmt.Sprint("the number must be less than ", decimal(k.Want))
	case *kind.Format:
		text = "the text must be a valid " + cmp.Or(map[string]string{
			"email": "email address", "uri": "address, such as https://example.com", "date": "date, such as 2030-01-31",
			"date-time": "date and time, such as 2030-01-31T09:30:00Z",
		}[k.Want], k.Want)
	case *kind.AnyOf, *kind.OneOf:
		text = "the value fits more than one of the choices"
		if len(found) > 0 {
			text = problem.New("", "none of the choices fits (%s)", summarise(found))
		}
	default:
		if len(found) > 0 {
			return found
		}
		text = k.LocalizedString(message.NewPrinter(language.English))
	}
	return []error{complaint(pointer, text)}
}

func decimal(number *big.Rat) float64 {
	nearest, _ := number.Float64() // It only goes into a sentence.
	return nearest
}

// reading is what the subschemas that fit one value say of its members.
type reading struct {
	value   any
	isRoot  bool
	applied schemas
	closed  map[*jsonschema.Schema]bool
}

// lists reports whether s lists the value's properties, and gathers the subschemas that apply.
// Of a choice, only the branches that fit count, so that one cannot lend its fields to another.
func (r *reading) lists(s *jsonschema.Schema) bool {
	if answer, ok := r.closed[s]; ok {
		return answer
	}
	r.closed[s] = false
	r.applied = append(r.applied, s)
	// Empty properties mean "no arguments" at the top, and a free-form object below it.
	listed := len(s.Properties) > 0 || (r.isRoot && s.Properties != nil)
	for _, sub := range conjuncts(s) {
		listed = r.lists(sub) || listed
	}
	for _, sub := range conditionals(s) {
		r.lists(sub)
	}
	for _, choice := range []schemas{s.AnyOf, s.OneOf} {
		fitting := slices.DeleteFunc(slices.Clone(choice), func(sub *jsonschema.Schema) bool { return sub.Validate(r.value) != nil })
		all := len(fitting) > 0
		for _, sub := range fitting {
			all = r.lists(sub) && all
		}
		// Where no branch fits, validation says so, and names from any of them may be meant.
		if len(fitting) == 0 {
			r.applied = append(r.applied, closure(choice, describers)...)
		}
		listed = listed || all
	}
	r.closed[s] = listed
	return listed
}

func allowsMore(s *jsonschema.Schema) bool {
	if u := s.UnevaluatedProperties; u != nil && (u.Bool == nil || *u.Bool) {
		return true
	}
	return s.AdditionalProperties != nil && s.AdditionalProperties != false
}

// unknownFields names the members that no schema lists, wherever properties are listed
// and more are not expressly allowed. value is n in plain form.
func unknownFields(n *node, value any, list schemas, pointer string) []error {
	if len(n.kids) == 0 || len(list) == 0 {
		return nil
	}
	r := reading{value: value, isRoot: pointer == "", closed: map[*jsonschema.Schema]bool{}}
	closed := false
	for _, s := range list {
		closed = r.lists(s) || closed
	}
	closed = closed && n.kind == '{' && !slices.ContainsFunc(r.applied, allowsMore)
	object, _ := value.(map[string]any)
	items, _ := value.([]any)
	var faults []error
	var unknown []string
	for i, kid := range n.kids {
		switch {
		case closed && !r.knows(kid.key), n.kind == '{' && r.isTwin(kid.key):
			unknown = append(unknown, kid.key)
		case !kid.isContainer():
		case n.kind == '{':
			faults = append(faults, unknownFields(kid, object[kid.key], inner(r.applied, n, i), pointer+"/"+kid.key)...)
		default:
			faults = append(faults, unknownFields(kid, items[i], inner(r.applied, n, i), fmt.Sprint(pointer, "/", i))...)
		}
	}
	if len(unknown) > 0 {
		unknown = unknown[:min(len(unknown), shownComplaints)]
		faults = append(faults, complaint(pointer, problem.New("", "there is no field %.60q (the fields are %q)", unknown, r.names())))
	}
	return faults
}

func (r *reading) knows(key string) bool {
	return slices.ContainsFunc(r.applied, func(s *jsonschema.Schema) bool {
		return len(memberSchemas(s, key)) > 0 || slices.Contains(s.Required, key)
	})
}

// isTwin reports whether key is not listed, but differs only in case from one that is. Some servers
// would take it for that field, which would then escape its role.
func (r *reading) isTwin(key string) bool {
	twin := false
	for _, s := range r.applied {
		if s.Properties[key] != nil {
			return false
		}
		for name := range s.Properties {
			twin = twin || strings.EqualFold(name, key)
		}
	}
	return twin
}

func (r *reading) names() []string {
	var names []string
	for _, s := range r.applied {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
