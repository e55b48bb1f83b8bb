package apps

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat cuts whole lines out, and adds sections at the end. The library finds the lines, and cannot write comments back.
type tomlFormat struct{}

func (tomlFormat) decode(text string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &values)
	return values, err
}

func (tomlFormat) encode(table, name string, value any) (string, error) {
	text, err := toml.Marshal(map[string]any{table: map[string]any{name: value}})
	return strings.TrimPrefix(string(text), "["+table+"]\n"), err // The file may have that header already.
}

func (tomlFormat) insert(text, _, _, member string) (string, error) {
	if text = strings.TrimRight(text, "\n"); text != "" {
		text += "\n\n"
	}
	return text + strings.TrimRight(member, "\n") + "\n", nil
}

func (f tomlFormat) cut(text, table, name string) (rest, member string, err error) {
	var parser unstable.Parser
	var section []string
	var kept, taken strings.Builder
	inMember := func(path []string) bool { return len(path) >= 2 && path[0] == table && path[1] == name }
	done, sectionsOnly := 0, true
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		expression := parser.Expression()
		path, start, end := locate(text, expression)
		header := expression.Kind != unstable.KeyValue
		if header {
			section = path
		} else {
			path = slices.Concat(section, path)
		}
		if !inMember(path) {
			continue
		}
		switch between := text[done:start]; {
		case !header && inMember(section): // The comments within its section go with it.
			start = done
		case header && strings.HasSuffix("\n"+between, "\n\n"): // So does an empty line before it.
			start--
		}
		kept.WriteString(text[done:start])
		taken.WriteString(text[start:end])
		done, sectionsOnly = end, sectionsOnly && inMember(section)
	}
	if err := parser.Error(); err != nil {
		return "", "", err
	}
	if rest, member = kept.String()+text[done:], strings.TrimLeft(taken.String(), "\n"); sectionsOnly && member != "" {
		return rest, member, nil
	}
	// Lines of another section would mean something else at the end of the file.
	values, err := f.decode(text)
	if members, ok := values[table].(map[string]any); ok {
		member, err = f.encode(table, name, members[name])
	}
	return rest, member, err
}

// locate returns an expression's key, and the bounds of its lines.
func locate(text string, expression *unstable.Node) (key []string, start, end int) {
	for parts := expression.Key(); parts.Next(); {
		part := parts.Node()
		if key == nil {
			start = strings.LastIndexByte(text[:part.Raw.Offset], '\n') + 1
		}
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	if expression.Kind == unstable.KeyValue {
		end = int(expression.Raw.Offset + expression.Raw.Length)
	}
	if lineEnd := strings.IndexByte(text[end:], '\n'); lineEnd >= 0 {
		return key, start, end + lineEnd + 1
	}
	return key, start, len(text)
}
