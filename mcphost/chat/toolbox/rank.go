package toolbox

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"assent/mcphost/catalog"
	"assent/mcphost/catalog/search"
	"assent/mcphost/hosttool"
	"assent/mcphost/workspace/folders"
)

// Indexes keeps the search index of the latest catalog from turn to turn.
// The zero value is ready, and it is safe for concurrent use.
type Indexes struct {
	mu    sync.Mutex
	tools []catalog.Tool
	index *search.Index
}

func (c *Indexes) of(tools []catalog.Tool) *search.Index {
	c.mu.Lock()
	defer c.mu.Unlock()
	same := func(a, b catalog.Tool) bool { return a.Alias == b.Alias && a.Fingerprint == b.Fingerprint }
	if c.index == nil || !slices.EqualFunc(c.tools, tools, same) {
		docs := make([]search.Doc, len(tools))
		for i, tool := range tools {
			docs[i] = search.Doc{Server: tool.Server, Name: tool.Name, Description: tool.Description, Schema: tool.Schema}
		}
		c.tools, c.index = tools, search.New(docs)
	}
	return c.index
}

// LikelyServers guesses which servers a request needs, likeliest
// first: the only one, or those whose tools' names hold its words. It builds no index.
func LikelyServers(tools []catalog.Tool, request string) []string {
	words := strings.Fields(strings.ToLower(request[:min(len(request), 500)]))
	var ids []string
	best := map[string]int{}
	for _, tool := range tools {
		if tool.Server == folders.Name || tool.ServerID == hosttool.Name { // they run in this process
			continue
		}
		name, score := strings.ToLower(tool.Alias), 0
		for _, word := range words {
			if word = strings.Trim(word, ".,:;!?\"'`()"); len(word) > len("the") && strings.Contains(name, word) {
				score += len(word)
			}
		}
		if _, seen := best[tool.ServerID]; !seen {
			ids = append(ids, tool.ServerID)
		}
		best[tool.ServerID] = max(best[tool.ServerID], score)
	}
	if len(ids) > 1 {
		ids = slices.DeleteFunc(ids, func(id string) bool { return best[id] == 0 })
		slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(best[b], best[a]) })
	}
	return ids
}
