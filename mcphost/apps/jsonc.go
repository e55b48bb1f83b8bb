package apps

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// jsonFormat is JSON, with or without comments. What is added comes first in its table, so that no other line changes.
// The library's own patches would leave it on one line, and its formatter would rewrite the whole file.
type jsonFormat struct{}

func parseJSON(text string) (hujson.Value, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	} else if lastLine := text[strings.LastIndexByte(text, '\n')+1:]; strings.Contains(lastLine, "//") {
		text += "\n" // The parser wants a comment's line to end.
	}
	root, err := hujson.Parse([]byte(text))
	if err == nil && root.Value.Kind() != '{' {
		err = errors.New("it is not a JSON object")
	}
	return root, err
}

func (jsonFormat) decode(text string) (values map[string]any, err error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	root.Standardize()
	// Of two members with one name, an app takes the last. Such a file is refused.
	err = json.Unmarshal(root.Pack(), &values, jsontext.AllowInvalidUTF8(true))
	return values, err
}

// encode leaves the value on one line, for insert to lay out.
func (jsonFormat) encode(_, _ string, value any) (string, error) {
	text, err := json.Marshal(value, json.Deterministic(true))
	return string(text), err
}

func (jsonFormat) insert(text, table, name, member string) (string, error) {
	return editJSON(text, func(top jsonTable) error {
		servers, err := top.table(table)
		if err != nil {
			return err
		}
		if compact, err := jsontext.AppendFormat(nil, member); err == nil && string(compact) == member {
			margin := jsontext.WithIndentPrefix(servers.indent + servers.step)
			laidOut, _ := jsontext.AppendFormat(nil, member, jsontext.WithIndent(servers.step), margin)
			member = string(laidOut)
		}
		value, err := hujson.Parse([]byte(member))
		if err == nil {
			servers.prepend(name, value.Value)
		}
		return err
	})
}

func (jsonFormat) cut(text, table, name string) (rest, member string, err error) {
	rest, err = editJSON(text, func(top jsonTable) error {
		servers, err := top.table(table)
		if err != nil {
			return err
		}
		i := servers.index(name)
		member = string(hujson.Value{Value: servers.Members[i].Value.Value}.Pack())
		var parts []*hujson.Value
		for j := range servers.Members {
			parts = append(parts, &servers.Members[j].Name, &servers.Members[j].Value)
		}
		closeGap(parts, 2*i, 2*i+1, &servers.AfterExtra)
		servers.Members = slices.Delete(servers.Members, i, i+1)
		return nil
	})
	return rest, member, err
}

// setListed adds an item to the list at a path of names, or takes it out.
func setListed(text string, path []string, item string, listed bool) (string, error) {
	return editJSON(text, func(table jsonTable) (err error) {
		name := path[len(path)-1]
		for _, outer := range path[:len(path)-1] {
			if table, err = table.table(outer); err != nil {
				return err
			}
		}
		if table.index(name) < 0 {
			table.prepend(name, &hujson.Array{})
		}
		list, ok := table.Members[table.index(name)].Value.Value.(*hujson.Array)
		if !ok {
			return fmt.Errorf("%q is not a list", name)
		}
		if listed {
			first := hujson.Value{Value: hujson.String(item)}
			if len(list.Elements) > 0 && bytes.Contains(list.Elements[0].BeforeExtra, []byte("\n")) {
				first.BeforeExtra = hujson.Extra("\n" + table.indent + table.step + table.step)
			}
			list.Elements = slices.Insert(list.Elements, 0, first)
		} else if i := slices.IndexFunc(list.Elements, func(v hujson.Value) bool { return is(v, item) }); i >= 0 {
			var parts []*hujson.Value
			for j := range list.Elements {
				parts = append(parts, &list.Elements[j])
			}
			closeGap(parts, i, i, &list.AfterExtra)
			list.Elements = slices.Delete(list.Elements, i, i+1)
		}
		return nil
	})
}

func editJSON(text string, edit func(top jsonTable) error) (string, error) {
	root, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	top := jsonTable{Object: root.Value.(*hujson.Object), step: "  "}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if indent := before[strings.LastIndexByte(before, '\n')+1:]; strings.Contains(before, "\n") && strings.Trim(indent, " \t") == "" {
			top.step = cmp.Or(indent, top.step)
		}
	}
	err = edit(top)
	return string(root.Pack()), err
}

// jsonTable is an object whose closing brace stands after indent, and whose members stand one step further in.
type jsonTable struct {
	*hujson.Object
	indent, step string
}

func is(v hujson.Value, text string) bool {
	literal, ok := v.Value.(hujson.Literal)
	return ok && literal.Kind() == '"' && literal.String() == text
}

func (t jsonTable) index(name string) int {
	return slices.IndexFunc(t.Members, func(m hujson.ObjectMember) bool { return is(m.Name, name) })
}

// table returns a member that is an object, which it adds if there is none.
func (t jsonTable) table(name string) (jsonTable, error) {
	if t.index(name) < 0 {
		t.prepend(name, &hujson.Object{})
	}
	object, ok := t.Members[t.index(name)].Value.Value.(*hujson.Object)
	if !ok {
		return t, fmt.Errorf("%q is not an object", name)
	}
	return jsonTable{object, t.indent + t.step, t.step}, nil
}

func (t jsonTable) prepend(name string, value hujson.ValueTrimmed) {
	if len(t.Members) == 0 && !bytes.Contains(t.AfterExtra, []byte("\n")) {
		t.AfterExtra = slices.Concat(bytes.TrimSpace(t.AfterExtra), []byte("\n"+t.indent))
	}
	t.Members = slices.Insert(t.Members, 0, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra("\n" + t.indent + t.step), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
}

// closeGap prepares for the parts from first to last to go. The comments before them stay, and no comma is left at the end
// of a file that had none there.
func closeGap(parts []*hujson.Value, first, last int, end *hujson.Extra) {
	next := end
	if last+1 < len(parts) {
		next = &parts[last+1].BeforeExtra
	}
	keep := func(extra hujson.Extra) {
		if comments := bytes.TrimRight(extra, " \t\n"); len(comments) > 0 {
			*next = slices.Concat(comments, []byte("\n"), bytes.TrimPrefix(*next, []byte("\n")))
		}
	}
	keep(parts[first].BeforeExtra)
	if next == end && first > 0 {
		before := parts[first-1]
		keep(before.AfterExtra)
		if before.AfterExtra = nil; parts[last].AfterExtra != nil {
			before.AfterExtra = hujson.Extra{}
		}
	}
}
