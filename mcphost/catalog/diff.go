package catalog

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// diffWords returns after, with the words that were removed from before and added to it marked.
func diffWords(before, after string) []Span {
	var spans []Span
	add := func(words []string, added, removed bool) {
		if text := strings.Join(words, ""); text != "" {
			spans = append(spans, Span{text, added, removed})
		}
	}
	if before == after {
		add([]string{after}, false, false)
		return spans
	}
	a, b := words(before), words(after)
	at := 0
	for _, d := range lcs.DiffLines(a, b) {
		add(a[at:d.Start], false, false)
		add(a[d.Start:d.End], false, true)
		add(b[d.ReplStart:d.ReplEnd], true, false)
		at = d.End
	}
	add(a[at:], false, false)
	return spans
}

// words splits text before each run of spaces, losing nothing.
func words(text string) []string {
	var out []string
	start, inSpace := 0, true
	for i, r := range text {
		space := unicode.IsSpace(r)
		if space && !inSpace {
			out, start = append(out, text[start:i]), i
		}
		inSpace = space
	}
	return append(out, text[start:])
}

// diffFields lists the fields in which two sorted definitions differ, but for the description.
func diffFields(before, after jsontext.Value) []FieldChange {
	var changes []FieldChange
	var walk func(path string, before, after jsontext.Value)
	walk = func(path string, before, after jsontext.Value) {
		switch {
		case bytes.Equal(before, after) || path == ".description":
		case before.Kind() == '{' && after.Kind() == '{':
			a, b := members(before), members(after)
			all := maps.Clone(a)
			maps.Copy(all, b)
			for _, name := range slices.Sorted(maps.Keys(all)) {
				walk(path+"."+name, a[name], b[name])
			}
		default:
			changes = append(changes, FieldChange{strings.TrimPrefix(path, "."), string(before), string(after)})
		}
	}
	walk("", before, after)
	return changes
}

func members(object []byte) map[string]jsontext.Value {
	out := map[string]jsontext.Value{}
	_ = json.Unmarshal(object, &out) // What is no object has no members.
	return out
}

// summarise says in plain sentences how a definition changed.
func summarise(name string, before, after Definition, fields []FieldChange) []string {
	var sentences []string
	say := func(format string, args ...any) {
		if s := name + fmt.Sprintf(format, args...); !slices.Contains(sentences, s) {
			sentences = append(sentences, s)
		}
	}
	had, has := parameters(before), parameters(after)
	for _, p := range has {
		if !slices.Contains(had, p) {
			say(" gained the parameter %s.", p)
		}
	}
	for _, p := range had {
		if !slices.Contains(has, p) {
			say(" lost the parameter %s.", p)
		}
	}
	if before.Description != after.Description {
		say(" has a new description.")
	}
	for _, f := range fields {
		part, rest, _ := strings.Cut(f.Path, ".")
		parameter, isParameter := strings.CutPrefix(rest, "properties.")
		parameter, _, _ = strings.Cut(parameter, ".")
		switch {
		case part == "inputSchema" && isParameter:
			if slices.Contains(had, parameter) && slices.Contains(has, parameter) {
				say(" changed the parameter %s.", parameter)
			}
		case f.Path == "inputSchema.required":
			say(" changed which parameters it requires.")
		case part == "inputSchema" || part == "arguments":
			say(" changed what it accepts.")
		case part == "outputSchema":
			say(" changed what it returns.")
		case part == "annotations":
			say(" changed what it says about its own risk.")
		default:
			say(" changed its field %s.", part)
		}
	}
	return sentences
}

// parameterDepth bounds how deep review lists arguments, since references can loop.
const parameterDepth = 3

type outline struct {
	Ref         string              `json:"$ref"`
	Properties  map[string]*outline `json:"properties"`
	Items       *outline            `json:"items"`
	AllOf       []*outline          `json:"allOf"`
	AnyOf       []*outline          `json:"anyOf"`
	OneOf       []*outline          `json:"oneOf"`
	Defs        map[string]*outline `json:"$defs"`
	Definitions map[string]*outline `json:"definitions"`
}

// UnmarshalJSONFrom takes the schemas that are not objects, such as true, as empty.
func (o *outline) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	type plain outline
	return json.UnmarshalDecode(dec, (*plain)(o))
}

// parameters names a definition's arguments as roles do.
func parameters(d Definition) []string {
	names := map[string]bool{}
	for _, a := range d.Arguments {
		names[a.Name] = true
	}
	var root outline
	_ = json.Unmarshal(d.InputSchema, &root) // The schema has been checked; this is only a listing.
	type visit struct {
		*outline
		prefix string
	}
	seen := map[visit]bool{}
	var walk func(o *outline, prefix string, depth int)
	walk = func(o *outline, prefix string, depth int) {
		if o == nil || depth == parameterDepth || seen[visit{o, prefix}] {
			return
		}
		seen[visit{o, prefix}] = true
		target := o.Ref[strings.LastIndex(o.Ref, "/")+1:]
		for _, part := range slices.Concat(o.AllOf, o.AnyOf, o.OneOf, []*outline{o.Items, root.Defs[target], root.Definitions[target]}) {
			walk(part, prefix, depth)
		}
		for name, property := range o.Properties {
			names[prefix+name] = true
			walk(property, prefix+name+".", depth+1)
		}
	}
	walk(&root, "", 0)
	return slices.Sorted(maps.Keys(names))
}

// allText returns every name and string of a definition, since a model reads them all.
func allText(raw jsontext.Value) string {
	var text strings.Builder
	dec := jsontext.NewDecoder(bytes.NewBuffer(raw))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return text.String()
		}
		if token.Kind() == '"' {
			text.WriteString(token.String())
			text.WriteByte('\n')
		}
	}
}
