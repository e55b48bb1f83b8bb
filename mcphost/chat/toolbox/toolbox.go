// Package toolbox picks the tools that a model is offered.
//
// A small catalog goes whole. Of a large one, the tools that best match the user's
// message go in full and the next best abridged, with a search tool for the rest.
// With many servers, only the relevant tools go. The set only grows until [Box.Reset], so that no call in the history loses its tool.
package toolbox

import (
	"slices"
	"strings"

	"assent/mcphost/catalog"
	"assent/mcphost/model"
	"assent/policy/limits"
)

const (
	// found is how many tools a search adds, and how many a later message may.
	found = 8
	// leading is how many of the best-ranked tools a message probably needs.
	leading = 3
)

// Pick is a tool on offer. Its JSON is the form in which it is stored.
type Pick struct {
	Alias    string `json:"alias"`
	Abridged bool   `json:"abridged,omitzero"`
	// Bare says that it is abridged to its name and required parameters.
	Bare bool `json:"bare,omitzero"`
}

// Box holds the tools of one turn. It is not safe for concurrent use.
type Box struct {
	client  *model.Client
	indexes *Indexes
	// request is the user's latest message, against which tools are ranked.
	request string

	available *Available
	byAlias   map[string]int
	defined   map[Pick]model.Tool
	// budget bounds the first set's bytes, and room those of a set that has grown.
	budget, room int

	// cut says that the catalog does not fit. Then picks lists what is on offer.
	cut bool
	// lean says that there are so many servers that only the relevant tools are offered.
	lean  bool
	picks []Pick
	// needed holds the tools of the last search and those in use, which outlive a reset.
	needed  []string
	changed bool
	crowded bool
	// waits says that the tool for waiting is on offer.
	waits bool
}

// New returns the box for a request. Earlier is what [Box.Picks] last gave in its conversation.
func New(client *model.Client, indexes *Indexes, request string, earlier []Pick) *Box {
	return &Box{client: client, indexes: indexes, request: request, picks: slices.Clone(earlier)}
}

// Update takes the available tools and the bytes that definitions may grow to, and names to
// warm the servers that are likely to be needed. It reports whether the definitions may
// differ from those at the last call.
func (b *Box) Update(available *Available, room int, warm func(serverIDs ...string)) bool {
	if available != b.available {
		b.available, b.byAlias, b.defined = available, make(map[string]int, len(available.Tools)), map[Pick]model.Tool{}
		b.budget, b.room, b.changed = min(limits.DefinitionBytes, room), room, true
		for i, tool := range available.Tools {
			b.byAlias[tool.Alias] = i
		}
		b.lean = hasManyServers(available.Tools)
		if b.cut = !b.fitsWhole(); b.cut {
			ranked := b.rank(b.request, b.lean)
			warm(b.servers(first(ranked, leading))...)
			b.choose(ranked)
		} else {
			warm(LikelyServers(available.Tools, b.request)...)
		}
	}
	changed := b.changed
	b.changed = false
	return changed
}

// Steer makes the next update add what a further message of the user's needs.
func (b *Box) Steer(request string) { b.request, b.available = request, nil }

// Picks returns what is on offer, or nothing where that is the whole catalog.
func (b *Box) Picks() []Pick {
	if !b.cut {
		return nil
	}
	return slices.Clone(b.picks)
}

// Crowded reports whether the set has outgrown what a request may hold.
func (b *Box) Crowded() bool { return b.crowded }

// Reset makes the next update choose afresh, beginning with the last search's tools and those in use.
func (b *Box) Reset(inUse []string) {
	b.available, b.picks, b.crowded = nil, nil, false
	b.needed = first(slices.Concat(b.needed, inUse), 2*found)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// rank returns the aliases of the tools that have to do with a query, best first.
func (b *Box) rank(query string, onlyRelevant bool) []string {
	index := b.indexes.of(b.available.Tools)
	rank := index.Rank
	if onlyRelevant {
		rank = index.Relevant
	}
	places := rank(query)
	aliases := make([]string, len(places))
	for i, place := range places {
		aliases[i] = b.available.Tools[place].Alias
	}
	return aliases
}

func (b *Box) tool(alias string) *catalog.Tool { return &b.available.Tools[b.byAlias[alias]] }

func (b *Box) gone(alias string) bool {
	_, ok := b.byAlias[alias]
	return !ok
}

func (b *Box) place(alias string) int {
	return slices.IndexFunc(b.picks, func(p Pick) bool { return p.Alias == alias })
}

func (b *Box) servers(aliases []string) []string {
	var ids []string
	for _, alias := range aliases {
		if id := b.tool(alias).ServerID; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (b *Box) define(p Pick) model.Tool {
	if _, ok := b.defined[p]; !ok {
		define, tool := b.client.Define, b.tool(p.Alias)
		if p.Abridged {
			define = b.client.Abridge
		}
		if p.Bare {
			b.defined[p] = b.client.Outline(tool.Alias, tool.Schema)
		} else {
			b.defined[p] = define(tool.Alias, tool.Description, tool.Schema)
		}
	}
	return b.defined[p]
}

func (b *Box) fitsWhole() bool {
	if len(b.available.Tools) >= b.client.MaxTools() {
		return false
	}
	size, budget := Size(b.hostTools(false)), b.budget
	if b.lean {
		budget = min(budget, limits.DefinitionBytes/2)
	}
	for _, tool := range b.available.Tools {
		if size += b.define(Pick{Alias: tool.Alias}).Size(); size > budget {
			return false
		}
	}
	return true
}

// choose fills the budget for a first message. A later one changes the set only if
// its leading tools are missing, since any change empties the provider's cache.
func (b *Box) choose(ranked []string) {
	b.picks = slices.DeleteFunc(b.picks, func(p Pick) bool { return b.gone(p.Alias) })
	if len(b.picks) == 0 {
		b.fill(ranked)
	} else if slices.ContainsFunc(first(ranked, leading), func(alias string) bool { return !b.hasDetails(alias) }) {
		b.grow(first(ranked, found))
		if !b.lean {
			b.fillWithAbridged(ranked)
		}
	}
}

func (b *Box) hasDetails(alias string) bool {
	at := b.place(alias)
	return at >= 0 && !b.picks[at].Bare
}

// fill makes the first set. The best tools go in full, as far as a quarter of the budget goes.
func (b *Box) fill(ranked []string) {
	for _, alias := range b.needed {
		if !b.gone(alias) {
			b.add(Pick{Alias: alias}, b.room)
		}
	}
	if b.lean {
		b.fillLean(ranked)
		return
	}
	limit := Size(b.Definitions()) + b.budget/4
	for _, alias := range first(ranked, found) {
		_ = b.add(Pick{Alias: alias}, min(limit, b.budget)) || b.add(Pick{Alias: alias, Abridged: true}, b.budget)
	}
	for _, tool := range b.available.Tools {
		if isBuiltIn(&tool) {
			_ = b.add(Pick{Alias: tool.Alias}, b.budget*3/4) || b.add(Pick{Alias: tool.Alias, Abridged: true}, b.budget)
		}
	}
	if len(b.available.Tools) <= b.maxTools() { // abridged, all of it may fit
		for _, tool := range b.available.Tools {
			ranked = append(ranked, tool.Alias)
		}
	}
	b.fillWithAbridged(ranked)
}

// maxTools is how many tools the budget may hold. The rest of a request's limit is for growth.
func (b *Box) maxTools() int { return b.client.MaxTools() * 3 / 4 }

// fillWithAbridged uses what is left of the budget for abridged tools.
func (b *Box) fillWithAbridged(ranked []string) {
	for misses := 0; len(ranked) > 0 && misses < found && len(b.picks) < b.maxTools(); ranked = ranked[1:] {
		if !b.add(Pick{Alias: ranked[0], Abridged: true}, b.budget) {
			misses++
		}
	}
}

// add offers a tool unless that takes the set past a size, and reports whether it is on offer.
func (b *Box) add(p Pick, limit int) bool {
	if b.place(p.Alias) >= 0 {
		return true
	}
	if b.size()+b.define(p).Size() > limit {
		return false
	}
	b.picks, b.changed = append(b.picks, p), true
	return true
}

// grow offers some tools: the first in full, and the next as far as a third of the budget goes.
func (b *Box) grow(aliases []string) {
	before := b.size()
	for i, alias := range aliases {
		full := Pick{Alias: alias}
		p := Pick{Alias: alias, Abridged: i > 0 && b.size()+b.define(full).Size() > before+b.budget/3}
		if at := b.place(alias); at < 0 {
			b.picks, b.changed = append(b.picks, p), true
		} else if b.picks[at].Bare || i == 0 && b.define(b.picks[at]).Size() < b.define(full).Size() {
			b.picks[at], b.changed = p, true
		}
	}
	size := b.size()
	b.crowded = len(b.Definitions()) > b.client.MaxTools() || size > before && size > b.room+b.budget
}

// Expand gives a tool in full if it is on offer abridged, or not at all.
func (b *Box) Expand(alias string) {
	if b.cut && !b.gone(alias) {
		b.grow([]string{alias})
	}
}

// Nearest returns a sentence that names what a call to an unknown tool may have meant, or nothing.
// Small models often leave out the server's part of a name.
func (b *Box) Nearest(name string) string {
	if b.available == nil || !b.gone(name) {
		return ""
	}
	var aliases []string
	for _, tool := range b.available.Tools {
		if strings.HasSuffix(tool.Alias, "__"+name) {
			aliases = append(aliases, tool.Alias)
		}
	}
	if len(aliases) == 0 {
		return ""
	}
	return " Did you mean " + strings.Join(first(aliases, leading), " or ") + "?"
}

// Find answers a tool search. It reads the current offering alone, so it cannot find a withheld or disabled tool.
func (b *Box) Find(query string) string {
	if !b.cut {
		return "Every tool is already listed."
	}
	ranked := b.rank(query, false)
	if len(ranked) == 0 || !b.indexes.of(b.available.Tools).Covers(query) {
		return "None. Try other words once, or tell the user that no tool does this."
	}
	b.needed = first(ranked, found)
	b.grow(b.needed)
	return "These tools can now be called: " + strings.Join(b.needed, ", ") + ". They are only the nearest, so it may be that none does this."
}

// onOffer returns the tools that the model gets.
func (b *Box) onOffer() []Pick {
	if b.cut {
		return b.picks
	}
	all := make([]Pick, len(b.available.Tools))
	for i, tool := range b.available.Tools {
		all[i].Alias = tool.Alias
	}
	return all
}

// Definitions has the host's tools first, so that a new tool only appends.
func (b *Box) Definitions() []model.Tool {
	if len(b.available.Tools) == 0 {
		return nil
	}
	all := b.hostTools(b.cut)
	for _, p := range b.onOffer() {
		all = append(all, b.define(p))
	}
	return all
}

// Instructions returns those of the servers that have a tool on offer. In a lean set, it must be on offer in full.
func (b *Box) Instructions() []catalog.Instructions {
	picks := b.onOffer()
	return slices.DeleteFunc(slices.Clone(b.available.Instructions), func(in catalog.Instructions) bool {
		return !slices.ContainsFunc(picks, func(p Pick) bool {
			return b.tool(p.Alias).ServerID == in.ServerID && (!b.lean || !p.Abridged)
		})
	})
}

// size returns the bytes of a cut set's definitions.
func (b *Box) size() int {
	size := Size(b.hostTools(true))
	for _, p := range b.picks {
		size += b.define(p).Size()
	}
	return size
}

// Size returns the bytes of tools as a JSON list.
func Size(tools []model.Tool) int {
	size := len("[]")
	for _, tool := range tools {
		size += tool.Size()
	}
	return size
}
