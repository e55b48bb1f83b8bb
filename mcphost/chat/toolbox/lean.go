package toolbox

import (
	"fmt"
	"slices"
	"strings"

	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/mcphost/workspace/folders"
)

// With a few servers, most of their tools may be wanted, so the budget is filled. With many, most have
// nothing to do with a message, so the set is lean: it holds only what is relevant, in falling detail.

const (
	// fewServers is the most servers for which the budget is filled.
	fewServers = 3
	// detailed is how many of a lean set's tools have a description and their optional parameters.
	detailed = 5
	// A lean set holds one in leanShare of the catalog's tools, within these bounds: the larger the catalog, the further
	// down its ranking the right tool can be.
	leanShare, leastLean, mostLean = 6, 16, 44
	// fullBytes is what the leading tools may take in full.
	fullBytes = 1500
)

func isBuiltIn(tool *catalog.Tool) bool {
	return tool.Server == folders.Name || tool.ServerID == hosttool.Name
}

func hasManyServers(tools []catalog.Tool) bool {
	servers := map[string]bool{}
	for i := range tools {
		if !isBuiltIn(&tools[i]) {
			servers[tools[i].ServerID] = true
		}
	}
	return len(servers) > fewServers
}

// fillLean makes a lean first set of the built-in tools and the relevant ones.
func (b *Box) fillLean(relevant []string) {
	for _, tool := range b.available.Tools {
		if isBuiltIn(&tool) {
			// The description of write_file is all that tells of the formats that it writes.
			full := tool.ServerID == hosttool.Name || tool.Name == folders.WriteFile || slices.Contains(first(relevant, leading), tool.Alias)
			b.add(Pick{Alias: tool.Alias, Abridged: !full}, b.room)
		}
	}
	relevant = slices.DeleteFunc(slices.Clone(relevant), func(alias string) bool { return isBuiltIn(b.tool(alias)) })
	limit := b.size() + fullBytes
	count := min(max((len(b.available.Tools)-len(b.picks))/leanShare, leastLean), mostLean, max(b.maxTools()-len(b.picks), 0))
	for i, alias := range first(relevant, count) {
		_ = i < leading && b.add(Pick{Alias: alias}, min(limit, b.budget)) ||
			b.add(Pick{Alias: alias, Abridged: true, Bare: i >= detailed}, b.budget)
	}
}

// Directory has a line for each server that has no tool on offer, with
// a few of its tools' names, so that the model knows what it can look for.
func (b *Box) Directory() string {
	const mostServers, examples = 40, 4
	if !b.cut {
		return ""
	}
	var servers, lines []string
	tools := map[string][]string{}
	for _, tool := range b.available.Tools {
		if tools[tool.Server] == nil {
			servers = append(servers, tool.Server)
		}
		tools[tool.Server] = append(tools[tool.Server], tool.Alias)
	}
	for _, server := range servers {
		all := tools[server]
		if slices.ContainsFunc(all, func(alias string) bool { return b.place(alias) >= 0 }) {
			continue
		}
		var names []string
		for i := range min(examples, len(all)) { // They are spread over the list, since neighbours are often alike.
			alias := all[i*len(all)/min(examples, len(all))]
			names = append(names, alias[strings.Index(alias, "__")+len("__"):])
		}
		if len(all) > examples {
			names = append(names, fmt.Sprintf("%d more", len(all)-examples))
		}
		lines = append(lines, server+": "+strings.Join(names, ", "))
	}
	if len(lines) > mostServers {
		lines = append(lines[:mostServers], fmt.Sprintf("and %d more servers", len(lines)-mostServers))
	}
	return strings.Join(lines, "\n")
}
