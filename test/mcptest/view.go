package mcptest

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// View is a tool's view, under MCP Apps.
type View struct {
	HTML string
	// Connect are the origins that it asks for.
	Connect []string
	// MIME is empty for the right one.
	MIME string
}

// WithUI returns the tool with the given JSON as its _meta.ui.
func (t Tool) WithUI(ui string) Tool {
	definition := t.definition()
	t.Raw = fmt.Sprintf(`%s,"_meta":{"ui":%s}}`, definition[:len(definition)-1], ui)
	return t
}

func (v View) result(uri string) string {
	type object = map[string]any
	return `"result":` + string(must(json.Marshal(object{"contents": []object{{
		"uri": uri, "mimeType": cmp.Or(v.MIME, "text/html;profile=mcp-app"), "text": v.HTML,
		"_meta": object{"ui": object{"csp": object{"connectDomains": v.Connect}}},
	}}})))
}
