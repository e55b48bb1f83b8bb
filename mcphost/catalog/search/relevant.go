package search

import (
	"slices"
	"strings"
)

const (
	// A match counts as relevant from leastScore, and from leastShare of the best score. Below
	// those, it probably only shares a common word.
	leastScore, leastShare = 2, 0.07
	// mainWeight is about what a word weighs in a tool's name or first sentence, and more than in its details.
	mainWeight = 0.8
	// vague holds the words that name an action but not its subject, and so cannot show that a tool is relevant.
	vague = "add all call change check create delete do edit fetch find get give list look make manage new open read remove run " +
		"search see send set show start take tool update use view write"
)

// Relevant is [Index.Rank] without its long tail of weak matches.
func (x *Index) Relevant(query string) []int {
	scores := x.score(query)
	ranked := order(scores)
	if weak := slices.IndexFunc(ranked, func(i int) bool { return scores[i] < max(leastScore, leastShare*scores[ranked[0]]) }); weak >= 0 {
		return ranked[:weak]
	}
	return ranked
}

// Covers reports whether any tool is about what a query names. "Send a fax" is not covered by a tool that only sends.
func (x *Index) Covers(query string) bool {
	vagueTerms := strings.Fields(vague)
	for i, word := range vagueTerms {
		vagueTerms[i] = stem(word)
	}
	isVague := func(s sense) bool { return slices.Contains(vagueTerms, s.term) }
	specific := false
	for _, senses := range meanings(startAndEnd(query)) {
		if len(senses) == 0 || senses[0].weight == 1 && isVague(senses[0]) {
			continue
		}
		specific = true
		for _, s := range slices.DeleteFunc(senses, isVague) {
			if id, known := x.terms[s.term]; known && slices.ContainsFunc(x.postings[id], func(p posting) bool { return p.weight >= mainWeight }) {
				return true
			}
		}
	}
	return !specific
}
