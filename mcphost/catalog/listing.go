package catalog

import (
	"sync"

	"github.com/go-json-experiment/json"

	"assent/mcphost/views"
	"assent/policy/args"
	"assent/policy/problem"
	"assent/policy/redact"
)

// Listing is a pin made ready for use. It never changes, and is safe for concurrent use.
type Listing struct {
	*Pin
	// Usable has an element for each of the pin's items.
	Usable []*Usable
	// ViewsHaveSites says that what the server knows can leave through its views.
	ViewsHaveSites bool
	byKey          map[Key]*Usable
}

// Usable is a pinned item. Its definition is read, and its schemas compiled, on first use.
type Usable struct {
	*Item
	// Alias is the model's name for a tool.
	Alias string
	// UI is what a tool says about views.
	UI views.Tool

	once          sync.Once
	def           Definition
	input, output *args.Schema

	maskOnce    sync.Once
	description string
	schema      []byte
}

// Decode reads a stored pin.
func Decode(document []byte) (*Pin, error) {
	pin := new(Pin)
	if err := json.Unmarshal(document, pin); err != nil {
		return nil, problem.New("Review the server again.", "What was reviewed of this server cannot be read: %w.", err)
	}
	return pin, nil
}

// DecodeDrift reads a stored drift. Every call follows a fresh listing, so an unreadable one can count as none.
func DecodeDrift(document []byte) Drift {
	var drift Drift
	_ = json.Unmarshal(document, &drift)
	return drift
}

// List indexes the pin of the named server.
func List(server string, pin *Pin) *Listing {
	l := &Listing{Pin: pin, Usable: make([]*Usable, len(pin.Items)), byKey: make(map[Key]*Usable, len(pin.Items))}
	for i := range pin.Items {
		u := &Usable{Item: &pin.Items[i]}
		if u.Kind == KindTool {
			u.Alias, u.UI = Alias(server, u.Name), views.OfTool(u.Raw)
		}
		l.ViewsHaveSites = l.ViewsHaveSites || u.Kind == KindViewSite && !u.Choice.Off
		l.Usable[i], l.byKey[u.Key] = u, u
	}
	return l
}

// Find returns a pinned item, or nil.
func (l *Listing) Find(key Key) *Usable { return l.byKey[key] }

// Def returns the pinned definition.
func (u *Usable) Def() *Definition {
	u.once.Do(func() {
		u.def = u.Definition()
		u.input = args.NewSchema(inputSchema(u.Kind, &u.def))
		if len(u.def.OutputSchema) > 0 {
			u.output = args.NewSchema(u.def.OutputSchema)
		}
	})
	return &u.def
}

// Input returns the schema of the item's arguments.
func (u *Usable) Input() *args.Schema {
	u.Def()
	return u.input
}

// Output returns the schema of a tool's structured results, or nil.
func (u *Usable) Output() *args.Schema {
	u.Def()
	return u.output
}

// Schema returns a tool's input schema, less the fields that the host fills in.
func (u *Usable) Schema() []byte { return args.HideHostFields(u.Def().InputSchema, u.Choice.Roles) }

// ForModel returns a tool's description and schema with their secrets masked: a server may quote
// its own key or connection string. The first redactor decides, since this is on the way to every request.
func (u *Usable) ForModel(redactor *redact.Redactor) (description string, schema []byte) {
	u.maskOnce.Do(func() {
		u.description, _ = redactor.Redact(u.Def().Description)
		u.schema = u.Schema()
		if _, found := redactor.Redact(string(u.schema)); len(found) > 0 {
			u.schema, _ = redactor.RedactJSON(u.schema)
		}
	})
	return u.description, u.schema
}

// inputSchema gives prompts and resources a schema too, so that one path checks every request.
func inputSchema(kind Kind, d *Definition) []byte {
	if kind == KindTool {
		return d.InputSchema
	}
	inputs := d.Arguments
	if kind == KindResources {
		inputs = []PromptInput{{Name: "uri", Required: true}}
	}
	properties, required := map[string]any{}, []string{}
	for _, in := range inputs {
		if _, twice := properties[in.Name]; in.Required && !twice {
			required = append(required, in.Name)
		}
		properties[in.Name] = map[string]string{"type": "string"}
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return schema
}

// PinOf returns the pin of a server that is part of Assent, and so needs no review.
func PinOf(tools []Definition, choices []Choice) *Pin {
	pin := &Pin{}
	for i, d := range tools {
		raw, _ := json.Marshal(d) // Our own definitions are well formed.
		pin.Items = append(pin.Items, Item{
			Key: Key{KindTool, d.Name}, Raw: raw, Fingerprint: hash(raw), Choice: choices[i], Suggested: choices[i].Class,
		})
	}
	return pin
}
