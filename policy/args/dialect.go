package args

import (
	"slices"
	"strings"
)

// modernise rewrites what servers carry over from older drafts without saying so, and drops notes of the wrong kind.
// The compiler would refuse the whole schema for either, and only at the first call.
func (in *inspection) modernise(schema *node) {
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch flag, bound := schema.get(exclusive), schema.get(inclusive); {
		case flag == nil:
		case in.draft4() && flag.kind == '0' && bound == nil:
			schema.kids = append(schema.kids, &node{key: inclusive, kind: '0', text: flag.text})
			flag.kind, flag.text = 't', "true"
		case !isBoolean(flag), in.draft4() && bound != nil:
		case flag.kind == 't' && bound != nil:
			flag.kind, flag.text = bound.kind, bound.text
			schema.remove(inclusive)
		default:
			schema.remove(exclusive)
		}
	}
	if items := schema.get("items"); items != nil && items.kind == '[' && in.draft2020() && schema.get("prefixItems") == nil {
		items.key = "prefixItems"
		if rest := schema.get("additionalItems"); rest != nil {
			rest.key = "items"
		}
	}
	schema.kids = slices.DeleteFunc(schema.kids, func(keyword *node) bool {
		switch keyword.key {
		case "title", "description", "$comment", "format":
			return keyword.kind != '"'
		case "deprecated", "readOnly", "writeOnly":
			return !isBoolean(keyword)
		case "examples":
			return keyword.kind != '['
		case "required":
			seen := map[string]bool{}
			keyword.kids = slices.DeleteFunc(keyword.kids, func(name *node) bool {
				again := seen[name.text]
				seen[name.text] = true
				return again
			})
			return keyword.kind == '[' && len(keyword.kids) == 0
		}
		return false
	})
}

func isBoolean(n *node) bool { return n.kind == 't' || n.kind == 'f' }

func (in *inspection) draft4() bool {
	dialect := in.root.get("$schema")
	return dialect != nil && strings.Contains(dialect.text, "draft-04")
}

func (in *inspection) draft2020() bool {
	dialect := in.root.get("$schema")
	return dialect == nil || !strings.Contains(dialect.text, "draft-0") && !strings.Contains(dialect.text, "2019-09")
}
