package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/views"
	"assent/policy/args"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/rawjson"
)

// nameBytes bounds an item's name, which stands in the host's own sentences.
const nameBytes = 256

// ResourcesName is the name of the one item of [KindResources].
const ResourcesName = "resources"

// Advertised is what a server says that it offers. Nothing in it is trusted.
type Advertised struct {
	Protocol     string
	Transport    string
	Version      string
	Capabilities []byte
	Instructions string
	AsksRoots    bool
	// Lists holds the raw definitions of each kind.
	Lists map[Kind][]jsontext.Value
	// Views are read only for a review.
	Views []views.Listed
}

// entry is one offered definition, read and checked.
type entry struct {
	Item
	def      Definition
	warnings []string
	// invalid says why it cannot be pinned.
	invalid error
}

// capabilities names what the server declares, less the settings of each.
func (o *Advertised) capabilities() []string {
	var declared map[string]jsontext.Value
	_ = json.Unmarshal(o.Capabilities, &declared) // Unreadable capabilities grant nothing.
	var names []string
	for name, value := range declared {
		if value.Kind() == '{' {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// list returns the raw definitions of one kind.
func (o *Advertised) list(kind Kind) []jsontext.Value {
	if kind == KindResources && slices.Contains(o.capabilities(), "resources") {
		return []jsontext.Value{[]byte(`{"name":"` + ResourcesName + `"}`)}
	}
	return o.Lists[kind]
}

var kinds = []Kind{KindTool, KindPrompt, KindTemplate, KindResources}

// read checks each definition of one kind. Those in known, by wire hash, are not parsed again.
func read(kind Kind, list []jsontext.Value, known map[string]*Item) []entry {
	entries := make([]entry, len(list))
	uses := make(map[string]int, len(list))
	for i, raw := range list {
		wire := hash(raw)
		if item := known[wire]; item != nil && item.Kind == kind {
			entries[i].Item = *item
		} else {
			entries[i] = parse(kind, raw, i)
			entries[i].Wire = wire
		}
		uses[entries[i].Name]++
	}
	// Nobody can tell which of two namesakes a call would reach, so neither is usable.
	for i := range entries {
		if n := uses[entries[i].Name]; n > 1 {
			entries[i].invalid = fmt.Errorf("The server offers %d items with this name.", n)
		}
	}
	return entries
}

func parse(kind Kind, raw []byte, place int) entry {
	e := entry{Item: Item{Key: Key{Kind: kind}, Raw: slices.Clone(raw)}}
	// Numbers keep their digits; only spacing, escapes and the order of members are levelled.
	err := e.Raw.Format(jsontext.ReorderRawObjects(true), jsontext.PreserveRawStrings(false),
		jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false))
	if err == nil {
		err = json.Unmarshal(e.Raw, &e.def)
	}
	e.Fingerprint = hash(e.Raw)
	e.Name = e.def.Name
	switch {
	case err != nil:
		var named struct {
			Name string `json:"name"`
		}
		_ = json.Unmarshal(raw, &named, rawjson.Lenient())
		e.Name = named.Name
		e.invalid = malformed(err)
	case strings.TrimSpace(e.Name) == "":
		e.invalid = errors.New("It has no name.")
	case kind == KindTool:
		if e.warnings, err = args.Check(e.def.InputSchema); err != nil {
			e.invalid = errors.New(problem.Of(err).Cause)
		}
	}
	if len(e.Name) > nameBytes {
		e.Name = limits.Clip(e.Name, nameBytes)
		e.invalid = fmt.Errorf("Its name is longer than %d bytes.", nameBytes)
	}
	e.Name = cmp.Or(e.Name, fmt.Sprintf("(%s %d)", kind, place+1))
	return e
}

func malformed(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return fmt.Errorf("Its definition has the wrong kind of value at %s.", wrong.JSONPointer)
	}
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return errors.New("Its definition gives the same field twice.")
	}
	return errors.New("Its definition is not a well-formed JSON object.")
}

// DriftFrom compares what a server advertises with the pin.
func (p *Pin) DriftFrom(o *Advertised) Drift {
	known := make(map[string]*Item, len(p.Items))
	pinned := make(map[Key]*Item, len(p.Items))
	for i := range p.Items {
		known[p.Items[i].Wire] = &p.Items[i]
		pinned[p.Items[i].Key] = &p.Items[i]
	}
	drift := Drift{Changes: p.changes(o)}
	for _, kind := range kinds {
		list := o.list(kind)
		same := make(map[Key]bool, len(list))
		for _, e := range read(kind, list, known) {
			switch item := pinned[e.Key]; {
			case e.invalid != nil:
			case item == nil:
				drift.New = append(drift.New, e.Key)
			case item.Fingerprint == e.Fingerprint, item.onlyGainedView(e.Raw):
				same[e.Key] = true
			}
		}
		for i := range p.Items {
			if key := p.Items[i].Key; key.Kind == kind && !same[key] {
				drift.Withheld = append(drift.Withheld, key)
			}
		}
	}
	slices.SortFunc(drift.New, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return drift
}

// changes describes what differs about the server as a whole.
func (p *Pin) changes(o *Advertised) []string {
	var sentences []string
	if o.Protocol != p.Protocol {
		sentences = append(sentences, fmt.Sprintf("The server now speaks protocol %s instead of %s.", o.Protocol, p.Protocol))
	}
	for _, name := range o.capabilities() {
		if !slices.Contains(p.Capabilities, name) {
			sentences = append(sentences, fmt.Sprintf("The server gained the capability %.64q.", name))
		}
	}
	if o.Instructions != p.Instructions {
		sentences = append(sentences, "The server's instructions to the model changed.")
	}
	return sentences
}
