package toolbox

import (
	"fmt"

	"assent/mcphost/catalog"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/mcphost/workspace/folders"
)

// The tools that the loop serves itself, besides [result.PageTool].
const (
	FindTool      = "find_tools"
	ForEachTool   = "for_each"
	ChecklistTool = "checklist"
	WaitTool      = "wait"
)

// IsHostTool reports whether the loop serves a call itself. No alias can be such a name.
func IsHostTool(name string) bool {
	return name == FindTool || name == result.PageTool || name == ForEachTool || name == ChecklistTool || name == WaitTool
}

// OfferWait adds the tool with which a model can poll. Few turns need it, so it is left out until a model repeats a call.
func (b *Box) OfferWait() {
	b.changed, b.waits = b.changed || !b.waits, true
}

func (b *Box) hostTool(name string) model.Tool {
	if tool, ok := b.defined[Pick{Alias: name}]; ok {
		return tool
	}
	const text = `{"type":"string"}`
	var description, properties, required string
	switch name {
	case result.PageTool:
		description = "Read a result that was cut or cleared, from a byte offset."
		properties, required = `"call":`+text+`,"offset":{"type":"integer"}`, "call"
	case ChecklistTool:
		description = "Show the user your plan for a long task. Give the whole list each time."
		properties = `"items":{"type":"array","items":{"type":"object","properties":{"text":` + text + `,"done":{"type":"boolean"}}}}`
		required = "items"
	case ForEachTool:
		description = "Carry out one instruction on each of many files, and get a table of short answers. " +
			"Prefer it to reading over five files. " +
			"Each reader sees only the instruction and its file. Give paths, or a folder and optionally a name like *.pdf."
		properties = `"instruction":` + text + `,"folder":` + text + `,"name":` + text + `,"paths":{"type":"array","items":` + text + `}`
		required = "instruction"
	case WaitTool:
		description = "Let 1 to 600 seconds pass before you check on something again."
		properties, required = `"seconds":{"type":"integer"}`, "seconds"
	case FindTool:
		description = "Only some tools are listed. " +
			"Search the rest with a few English words, or for an abridged tool's name to see all its parameters."
		properties, required = `"query":`+text, "query"
	}
	b.defined[Pick{Alias: name}] = b.client.Define(name, description,
		fmt.Appendf(nil, `{"properties":{%s},"required":[%q]}`, properties, required))
	return b.defined[Pick{Alias: name}]
}

func (b *Box) hostTools(withSearch bool) []model.Tool {
	tools := []model.Tool{b.hostTool(result.PageTool), b.hostTool(ChecklistTool)}
	if !b.gone(catalog.Alias(folders.Name, folders.ReadFile)) {
		tools = append(tools, b.hostTool(ForEachTool))
	}
	if b.waits {
		tools = append(tools, b.hostTool(WaitTool))
	}
	if withSearch {
		tools = append(tools, b.hostTool(FindTool))
	}
	return tools
}

// ReadingTools returns the tools with which a model works on one file of a for_each.
func (b *Box) ReadingTools() []model.Tool {
	tools := []model.Tool{b.hostTool(result.PageTool)}
	for _, name := range []string{folders.ReadFile, folders.SearchFiles} {
		if alias := catalog.Alias(folders.Name, name); !b.gone(alias) {
			tools = append(tools, b.define(Pick{Alias: alias, Abridged: true}))
		}
	}
	return tools
}
