package chat

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"assent/mcphost/catalog"
	"assent/mcphost/catalog/search"
	"assent/mcphost/gate"
	"assent/mcphost/model"
	"assent/mcphost/workspace/folders"
	"assent/policy/limits"

	"github.com/go-json-experiment/json"
)

const (
	findTool = "find_tools"
	// found is how many tools a search adds, and how many a later message may.
	found = 8
	// warmed is how many of the best-ranked tools have their servers started early.
	warmed = 3
)

func isHostTool(name string) bool { return name == findTool || name == gate.PageTool }

// toolbox picks the tools that the model is offered. A small catalog goes whole.
// Of a large one it offers a set that only grows until [toolbox.reset], so that
// the provider's cache and replayed reasoning last.
type toolbox struct {
	client  *model.Client
	indexes *indexCache
	// request is the user's latest message, against which tools are ranked.
	request string

	offer   *gate.Offering
	byAlias map[string]int
	defined map[int]model.Tool
	// budget bounds the first set's bytes, and room those of a set that has grown.
	budget, room int

	// cut says that the catalog does not fit. Then chosen lists the aliases on offer.
	cut    bool
	chosen []string
	// latest holds the last search's tools, which outlive a reset.
	latest  []string
	changed bool
	// crowded says that the set has outgrown what a request may hold.
	crowded bool
}

// update takes the gate's offer and the bytes that definitions may grow to.
// It reports whether the definitions may differ from those at the last call.
func (b *toolbox) update(offer *gate.Offering, room int, warm func(serverIDs ...string)) bool {
	if offer != b.offer {
		b.offer, b.byAlias, b.defined = offer, make(map[string]int, len(offer.Tools)), map[int]model.Tool{}
		b.budget, b.room, b.changed = min(limits.DefinitionBytes, room), room, true
		for i, tool := range offer.Tools {
			b.byAlias[tool.Alias] = i
		}
		warm(b.likelyServers()...)
		if b.cut = !b.fitsWhole(); b.cut {
			b.choose(b.rank(b.request))
		}
	}
	changed := b.changed
	b.changed = false
	return changed
}

// reset makes the next update choose afresh.
func (b *toolbox) reset() { b.offer, b.chosen, b.crowded = nil, nil, false }

func (b *toolbox) rank(query string) []int { return b.indexes.of(b.offer.Tools).Rank(query) }

// likelyServers returns the servers that the request probably needs. One alone needs no ranking.
func (b *toolbox) likelyServers() []string {
	tools := b.offer.Tools
	if len(tools) == 0 {
		return nil
	}
	if !slices.ContainsFunc(tools, func(t catalog.Tool) bool { return t.ServerID != tools[0].ServerID }) {
		return []string{tools[0].ServerID}
	}
	ranked := b.rank(b.request)
	return b.servers(ranked[:min(len(ranked), warmed)])
}

func (b *toolbox) servers(tools []int) []string {
	var ids []string
	for _, i := range tools {
		if id := b.offer.Tools[i].ServerID; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *toolbox) define(i int) model.Tool {
	if _, ok := b.defined[i]; !ok {
		tool := b.offer.Tools[i]
		b.defined[i] = b.client.Define(tool.Alias, tool.Description, tool.Schema)
	}
	return b.defined[i]
}

func (b *toolbox) fitsWhole() bool {
	if len(b.offer.Tools) >= b.client.MaxTools() {
		return false
	}
	size := bytesOf(b.hostTools(false))
	for i := range b.offer.Tools {
		if size += b.define(i).Size(); size > b.budget {
			return false
		}
	}
	return true
}

// choose fills the budget for a first message, and adds a later one's best tools.
func (b *toolbox) choose(ranked []int) {
	b.chosen = slices.DeleteFunc(slices.Clone(b.chosen), func(alias string) bool { _, ok := b.byAlias[alias]; return !ok })
	best := ranked[:min(len(ranked), found)]
	if len(b.chosen) > 0 {
		b.grow(best)
		return
	}
	var searched, builtIn []int
	for i, tool := range b.offer.Tools {
		switch {
		case slices.Contains(b.latest, tool.Alias):
			searched = append(searched, i)
		case tool.Server == folders.Name && len(b.offer.Roots) > 0:
			builtIn = append(builtIn, i)
		}
	}
	size, misses := bytesOf(b.hostTools(true)), 0
	for _, i := range slices.Concat(searched, best, builtIn, ranked) {
		switch alias := b.offer.Tools[i].Alias; {
		case misses > found || len(b.chosen) >= b.client.MaxTools()/2: // the other half is for growth
			return
		case slices.Contains(b.chosen, alias):
		case size+b.define(i).Size() > b.budget && !slices.Contains(searched, i):
			misses++
		default:
			size, b.chosen = size+b.define(i).Size(), append(b.chosen, alias)
		}
	}
}

// grow adds the best of some tools, as far as a third of the budget goes, and returns those now on offer.
func (b *toolbox) grow(tools []int) []string {
	var offered []string
	added := 0
	for _, i := range tools {
		alias := b.offer.Tools[i].Alias
		if !slices.Contains(b.chosen, alias) {
			if len(offered) > 0 && added+b.define(i).Size() > b.budget/3 {
				continue
			}
			added, b.chosen, b.changed = added+b.define(i).Size(), append(b.chosen, alias), true
		}
		offered = append(offered, alias)
	}
	all := b.definitions()
	b.crowded = len(all) > b.client.MaxTools() || added > 0 && bytesOf(all) > b.room+b.budget
	return offered
}

// onOffer returns the places in the catalog of the tools that the model gets.
func (b *toolbox) onOffer() []int {
	var tools []int
	if b.cut {
		for _, alias := range b.chosen {
			tools = append(tools, b.byAlias[alias])
		}
		return tools
	}
	for i := range b.offer.Tools {
		tools = append(tools, i)
	}
	return tools
}

// definitions has the host's tools first, so that growth only appends.
func (b *toolbox) definitions() []model.Tool {
	if len(b.offer.Tools) == 0 {
		return nil
	}
	all := b.hostTools(b.cut)
	for _, i := range b.onOffer() {
		all = append(all, b.define(i))
	}
	return all
}

// instructions returns those of the servers that have a tool on offer.
func (b *toolbox) instructions() []catalog.Instructions {
	servers := b.servers(b.onOffer())
	return slices.DeleteFunc(slices.Clone(b.offer.Instructions), func(in catalog.Instructions) bool {
		return in.Text == "" || !slices.Contains(servers, in.ServerID)
	})
}

// bytesOf returns the size of tools as a JSON list.
func bytesOf(tools []model.Tool) int {
	size := len("[]")
	for _, tool := range tools {
		size += tool.Size()
	}
	return size
}

func (b *toolbox) hostTools(withSearch bool) []model.Tool {
	tools := []model.Tool{b.client.Define(gate.PageTool, "Read on in a result that was cut, from the offset that its notice gives.",
		[]byte(`{"properties":{"call":{"type":"string"},"offset":{"type":"integer"}},"required":["call","offset"]}`))}
	if !withSearch {
		return tools
	}
	var servers []string
	for _, tool := range b.offer.Tools {
		servers = append(servers, tool.Server)
	}
	return append(tools, b.client.Define(findTool,
		"Only some tools are listed. If none fits, search the rest with a few English words; what is found can then be called. Servers: "+
			clip(strings.Join(slices.Compact(servers), ", "), 500),
		[]byte(`{"properties":{"query":{"type":"string"}},"required":["query"]}`)))
}

// find answers a tool search. It reads the gate's offer alone, so it cannot find a withheld or disabled tool.
func (b *toolbox) find(query string) string {
	if !b.cut {
		return "Every tool is already listed."
	}
	ranked := b.rank(query)
	if len(ranked) == 0 {
		return "No tool matches. Try other words, or tell the user that no tool does this."
	}
	b.latest = b.grow(ranked[:min(len(ranked), found)])
	return "These tools can now be called: " + strings.Join(b.latest, ", ")
}

// hostTool answers a call that never leaves the process.
func (t *turn) hostTool(call model.Call) model.Result {
	var arguments struct {
		Query  string `json:"query"`
		Call   string `json:"call"`
		Offset int    `json:"offset"`
	}
	switch err := json.Unmarshal([]byte(call.Arguments), &arguments); {
	case err == nil && call.Name == findTool && arguments.Query != "":
		return model.Result{Text: t.tools.find(arguments.Query)}
	case err == nil && call.Name == gate.PageTool && arguments.Call != "" && arguments.Offset >= 0:
		return model.Result{Text: t.calls.Page(arguments.Call, arguments.Offset)}
	}
	return model.Result{Text: fmt.Sprintf("The arguments do not fit the schema of %s. Correct them and call it again.", call.Name), IsError: true}
}

// indexCache keeps the search index of the latest catalog from turn to turn.
type indexCache struct {
	mu    sync.Mutex
	tools []catalog.Tool
	index *search.Index
}

func (c *indexCache) of(tools []catalog.Tool) *search.Index {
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
