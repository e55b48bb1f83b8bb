package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"assent/mcphost/inbox"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// formField is the part of a form's schema that a prompt needs. The gate checks the answer against the whole.
type formField struct {
	Type        string      `json:"type"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Enum        []string    `json:"enum"`
	Const       string      `json:"const"`
	OneOf       []formField `json:"oneOf"`
	AnyOf       []formField `json:"anyOf"`
	Items       *formField  `json:"items"`
	Default     any         `json:"default"`
}

func (f formField) choices() []string {
	if f.Items != nil {
		return f.Items.choices()
	}
	choices := f.Enum
	for _, option := range slices.Concat(f.OneOf, f.AnyOf) {
		choices = append(choices, option.Const)
	}
	return choices
}

// parse returns the value that a typed text stands for, if it stands for one.
func (f formField) parse(text string) (any, bool) {
	offered := func(v string) bool { return len(f.choices()) == 0 || slices.Contains(f.choices(), v) }
	switch f.Type {
	case "boolean":
		return isYes(text), isYes(text) || slices.Contains([]string{"n", "no"}, strings.ToLower(text))
	case "number", "integer":
		number := jsontext.Value(text)
		return number, number.IsValid() && number.Kind() == '0' && (f.Type == "number" || !strings.ContainsAny(text, ".eE"))
	case "array":
		values := strings.Split(text, ",")
		for i, v := range values {
			if values[i] = strings.TrimSpace(v); !offered(values[i]) {
				return nil, false
			}
		}
		return values, true
	}
	return text, offered(text)
}

func (f formField) hint() string {
	switch {
	case f.Type == "boolean":
		return "y or n"
	case f.Type == "array":
		return "any of " + join(f.choices()) + ", with commas"
	case len(f.choices()) > 0:
		return "one of " + join(f.choices())
	}
	return cmp.Or(textIf(f.Type != "string", f.Type), "text")
}

// fillForm asks for each field in turn. The end of the input declines the form.
func (c *cli) fillForm(ctx context.Context, schema string) inbox.Answer {
	var form struct {
		Properties map[string]formField `json:"properties"`
		Required   []string             `json:"required"`
	}
	if json.Unmarshal([]byte(schema), &form) != nil {
		c.notice("This form cannot be shown in a terminal, so it is declined. Use the window, or --json.")
		return inbox.Answer{}
	}
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		value, ok := c.askField(ctx, name, form.Properties[name], slices.Contains(form.Required, name))
		if !ok {
			return inbox.Answer{}
		}
		if value != nil {
			values[name] = value
		}
	}
	content, err := json.Marshal(values, json.Deterministic(true))
	if err != nil {
		c.notice("What was typed is not valid text, so the form is declined.")
		return inbox.Answer{}
	}
	return inbox.Answer{Choice: inbox.Approve, Content: string(content)}
}

func (c *cli) askField(ctx context.Context, name string, f formField, required bool) (any, bool) {
	c.err.quote("  ", f.Description)
	hint := f.hint() + textIf(!required, "; optional")
	if shown, err := json.Marshal(f.Default); err == nil && f.Default != nil {
		hint += "; Enter for " + string(shown)
	}
	for {
		text, ok := c.ask(ctx, "  "+cmp.Or(f.Title, name)+" ("+hint+"):")
		if !ok || text == "" && (!required || f.Default != nil) {
			return f.Default, ok
		}
		if value, ok := f.parse(text); ok && text != "" {
			return value, true
		}
	}
}
