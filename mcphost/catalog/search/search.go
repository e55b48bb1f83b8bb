// Package search ranks tools against a request in everyday words, offline.
//
// It is BM25 over weighted fields. Each word of the request also counts, for
// less, as its synonyms, and a tool gains when the request seems to be about its server.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Doc is one tool.
type Doc struct {
	Server, Name, Description string
	// Schema is the JSON Schema of its arguments.
	Schema []byte
}

// What a word is worth in each field.
const (
	nameWeight    = 4.0
	serverWeight  = 2.0
	summaryWeight = 1.5
	detailWeight  = 0.5
	schemaWeight  = 0.5
)

// Only the start of a field is read: it says what the tool is for, and a
// server cannot slow the search or win it by writing more.
const (
	summaryBytes = 160
	detailBytes  = 600
	schemaBytes  = 400
)

const (
	// saturation and lengthBias are BM25's k1 and b.
	saturation = 1.6
	lengthBias = 0.5
	// serverShare is the part of its server's best score that each tool gains.
	serverShare = 0.2
	// topicGain multiplies, and topicShare adds to, a tool's score for each word that points at its server.
	topicGain, topicShare = 3, 4
	// fewTools and weakMatch keep a tiny server, or a word that matches little, from making a topic.
	fewTools, weakMatch = 8, 0.2
	// crowding is the part of its score that a tool loses for each better one on its server.
	crowding = 0.08
)

type posting struct {
	doc    int32
	weight float32
}

// Index never changes, so it is safe for concurrent use.
type Index struct {
	terms    map[string]int32
	postings [][]posting
	// names holds the tools by lower-case name.
	names map[string][]int
	// servers holds each tool's place in serverNames.
	servers     []int
	serverNames []string
	// sizes holds each server's count of tools.
	sizes []float32
}

// New indexes docs. It keeps no reference to their descriptions or schemas.
func New(docs []Doc) *Index {
	x := &Index{terms: make(map[string]int32, 2048), names: make(map[string][]int, len(docs)), servers: make([]int, len(docs))}
	b := builder{Index: x, words: make(map[string]int32, 2048)}
	places := map[string]int{}
	for i, doc := range docs {
		place, known := places[doc.Server]
		if !known {
			place, places[doc.Server] = len(places), len(places)
			x.serverNames = append(x.serverNames, strings.ToLower(doc.Server))
			x.sizes = append(x.sizes, 0)
		}
		x.servers[i] = place
		x.sizes[place]++
		name := strings.ToLower(doc.Name)
		x.names[name] = append(x.names[name], i)

		b.doc = int32(i)
		b.addField(doc.Name, nameWeight, 4)
		b.addField(doc.Server, serverWeight, 2)
		summary, detail := splitSummary(doc.Description)
		b.addField(summary, summaryWeight, 8)
		b.addField(detail, detailWeight, 20)
		b.addField(string(doc.Schema[:min(len(doc.Schema), schemaBytes)]), schemaWeight, 20)
	}
	return x
}

// splitSummary cuts a description after its first sentence.
func splitSummary(description string) (summary, detail string) {
	description = strings.TrimSpace(description)
	description = description[:min(len(description), detailBytes)]
	end := min(len(description), summaryBytes)
	if i := strings.Index(description[:end], ". "); i >= 0 {
		end = i
	} else if i := strings.LastIndexByte(description[:end], ' '); i >= 0 && end < len(description) {
		end = i
	}
	return description[:end], description[end:]
}

type builder struct {
	*Index
	// words holds the term of each spelling, or -1, so that each is stemmed once.
	words map[string]int32
	doc   int32
	// field holds the distinct terms of the current field, and inField marks them.
	field   []int32
	inField []bool
}

// addField counts each of a field's words once, and for less where it has more than usual.
func (b *builder) addField(text string, weight, usualWords float32) {
	b.field = b.field[:0]
	for word := range words(text) {
		id, known := b.words[word]
		if !known {
			id = b.intern(term(word))
			b.words[word] = id
		}
		if id >= 0 && !b.inField[id] {
			b.field, b.inField[id] = append(b.field, id), true
		}
	}
	weight /= 1 - lengthBias + lengthBias*max(float32(len(b.field))/usualWords, 0.5)
	for _, id := range b.field {
		b.inField[id] = false
		if list := b.postings[id]; len(list) > 0 && list[len(list)-1].doc == b.doc {
			list[len(list)-1].weight += weight
		} else {
			b.postings[id] = append(list, posting{b.doc, weight})
		}
	}
}

func (b *builder) intern(term string) int32 {
	if term == "" {
		return -1
	}
	id, known := b.terms[term]
	if !known {
		id = int32(len(b.postings))
		b.terms[strings.Clone(term)] = id
		b.postings, b.inField = append(b.postings, nil), append(b.inField, false)
	}
	return id
}

// Rank returns the places in docs of the tools that have anything to do with
// the query, best first. A tool that the query names outright comes before all others.
func (x *Index) Rank(query string) []int { return order(x.score(query)) }

func (x *Index) score(query string) []float32 {
	scores, best := make([]float32, len(x.servers)), make([]float32, len(x.servers))
	topics := make([]float32, len(x.serverNames))
	for _, senses := range meanings(startAndEnd(query)) {
		// A word counts once for a tool, by the sense that fits it best.
		for _, sense := range senses {
			x.match(sense, best)
		}
		for i, score := range best {
			scores[i] += score
		}
		x.addTopic(best, topics)
		clear(best)
	}
	x.shareWithinServers(scores, topics)
	x.spread(scores)
	x.liftNamed(query, scores)
	return scores
}

// order returns the places of the positive scores, highest first.
func order(scores []float32) []int {
	ranked := make([]int, 0, len(scores))
	for i, score := range scores {
		if score > 0 {
			ranked = append(ranked, i)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return ranked
}

func (x *Index) match(s sense, best []float32) {
	id, known := x.terms[s.term]
	if !known {
		return
	}
	list := x.postings[id]
	// A passing mention makes a word less common than a tool that is named for it.
	var holders float64
	for _, p := range list {
		holders += float64(min(p.weight, 1))
	}
	rarity := s.weight * float32(math.Log(1+(float64(len(best))-holders+0.5)/(holders+0.5)))
	for _, p := range list {
		best[p.doc] = max(best[p.doc], rarity*p.weight/(p.weight+saturation))
	}
}

// addTopic credits each server for one word of the query. A word that many of its
// tools match, and few of any other server's, says that the task is about that server.
func (x *Index) addTopic(matches, topics []float32) {
	shares := make([]float32, len(topics))
	for i, score := range matches {
		shares[x.servers[i]] += score
	}
	var all float32
	for s := range shares {
		shares[s] /= x.sizes[s] + fewTools
		all += shares[s]
	}
	for s, share := range shares {
		topics[s] += share / (all + weakMatch)
	}
}

// shareWithinServers favours a good match's neighbours: a task about one thing often needs another tool for that thing.
func (x *Index) shareWithinServers(scores, topics []float32) {
	best := make([]float32, len(x.serverNames))
	for i, score := range scores {
		best[x.servers[i]] = max(best[x.servers[i]], score)
	}
	for i, s := range x.servers {
		scores[i] = scores[i]*(1+topicGain*topics[s]) + serverShare*best[s] + topicShare*topics[s]
	}
}

// spread lowers a tool for each better one on its server, so that a large server cannot crowd out the rest.
func (x *Index) spread(scores []float32) {
	ahead := make([]float32, len(x.serverNames))
	for _, i := range order(scores) {
		scores[i] /= 1 + crowding*ahead[x.servers[i]]
		ahead[x.servers[i]]++
	}
}

// liftNamed puts first the tools whose names the query spells out, alone or after their server's.
func (x *Index) liftNamed(query string, scores []float32) {
	lifts, seen := map[int]float32{}, map[string]bool{}
	for token := range strings.FieldsFuncSeq(query, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("_-./", r) }) {
		spelled := strings.Trim(token, "-./")
		if seen[spelled] {
			continue
		}
		seen[spelled], token = true, strings.ToLower(spelled)
		// A name that is one plain word, such as "search", may be meant as that word.
		if named := x.names[token]; named != nil && (isCompound(spelled) || isSetApart(startAndEnd(query), token)) {
			for _, i := range named {
				lifts[i] = max(lifts[i], 1)
			}
		}
		for _, joiner := range []string{"__", "/", ".", "_"} {
			server, name, _ := strings.Cut(token, joiner)
			for _, i := range x.names[name] {
				if x.serverNames[x.servers[i]] == server {
					lifts[i] = 2
				}
			}
		}
	}
	if len(lifts) == 0 {
		return
	}
	top := slices.Max(scores) + 1
	for i, lift := range lifts {
		scores[i] += lift * top
	}
}

// isCompound reports whether a token is spelled as only a name would be.
func isCompound(token string) bool {
	const longestWord = 12
	return len(token) > longestWord || strings.ContainsAny(token, "_-./") || strings.LastIndexFunc(token, unicode.IsUpper) > 0
}

// isSetApart reports whether the query uses word as a name.
func isSetApart(query, word string) bool {
	query = strings.ToLower(strings.TrimSpace(query))
	return query == word || slices.ContainsFunc([]string{
		"`" + word + "`", `"` + word + `"`, word + " tool", "tool " + word, "use " + word, "call " + word, "run " + word,
	},
		func(phrase string) bool { return strings.Contains(query, phrase) })
}
