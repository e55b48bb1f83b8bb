package toolbox

import (
	"slices"
	"strings"

	"assent/mcphost/model"
	"assent/mcphost/result"
)

// FindTool is the name under which a model reaches [Box.Find].
const FindTool = "find_tools"

// IsHostTool reports whether a call never leaves the process. No alias can be such a name.
func IsHostTool(name string) bool { return name == FindTool || name == result.PageTool }

func (b *Box) hostTools(withSearch bool) []model.Tool {
	page, find := Pick{Alias: result.PageTool}, Pick{Alias: FindTool}
	if _, ok := b.defined[page]; !ok {
		b.defined[page] = b.client.Define(result.PageTool, "Read a result that was cut or cleared, from a byte offset.",
			[]byte(`{"properties":{"call":{"type":"string"},"offset":{"type":"integer"}},"required":["call"]}`))
	}
	if !withSearch {
		return []model.Tool{b.defined[page]}
	}
	if _, ok := b.defined[find]; !ok {
		b.defined[find] = b.client.Define(FindTool,
			"Only some tools are listed. If none fits, search the rest with a few English words; what is found can then be called. "+
				"Search for the name of an abridged tool to see all of it. Servers: "+b.serverNames(),
			[]byte(`{"properties":{"query":{"type":"string"}},"required":["query"]}`))
	}
	return []model.Tool{b.defined[page], b.defined[find]}
}

func (b *Box) serverNames() string {
	const most = 40
	var names []string
	for _, tool := range b.offer.Tools {
		names = append(names, tool.Server)
	}
	return strings.Join(first(slices.Compact(names), most), ", ")
}
