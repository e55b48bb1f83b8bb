package search

import (
	_ "embed"
	"path"
	"strings"
	"sync"
)

// What a synonym is worth beside the word itself.
const synonymWeight = 0.7

//go:embed synonyms.txt
var synonymsText string

// sense is a term that a word of the query may mean.
type sense struct {
	term   string
	weight float32
}

// synonyms maps a term, or two words of a phrase, to the terms that tools use for it.
var synonyms = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for line := range strings.Lines(synonymsText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		said, meant, oneWay := strings.Cut(line, ">")
		if !oneWay {
			meant = said
		}
		var terms []string
		for word := range strings.FieldsSeq(meant) {
			terms = append(terms, stem(word))
		}
		for word := range strings.FieldsSeq(said) {
			key := stem(word)
			if first, second, isPhrase := strings.Cut(word, "+"); isPhrase {
				key = stem(first) + "+" + stem(second)
			}
			if table[key] == nil {
				// Shared until a second line extends it.
				table[key] = terms[:len(terms):len(terms)]
			} else {
				table[key] = append(table[key], terms...)
			}
		}
	}
	return table
})

// meanings returns the senses of each distinct word and phrase of a query.
func meanings(query string) [][]sense {
	var all [][]sense
	seen := map[string]bool{}
	add := func(key string, literal bool) {
		if seen[key] || !literal && synonyms()[key] == nil {
			return
		}
		seen[key] = true
		var senses []sense
		if literal {
			senses = append(senses, sense{key, 1})
		}
		for _, term := range synonyms()[key] {
			senses = append(senses, sense{term, synonymWeight})
		}
		all = append(all, senses)
	}
	if strings.Contains(query, "?") {
		add("@question", false)
	}
	previous := ""
	for token := range strings.FieldsSeq(query) {
		if kind := kindOf(token); kind != "" {
			add(kind, false)
			if kind == "@url" || kind == "@email" {
				continue
			}
		}
		for word := range words(token) {
			root := stem(strings.ToLower(word))
			add(previous+"+"+root, false)
			add(root, term(word) != "")
			previous = root
		}
	}
	return all
}

// startAndEnd shortens a long message to its start and its end, where the request around a pasted text is.
func startAndEnd(query string) string {
	const each = 1000
	if len(query) <= 2*each {
		return query
	}
	return query[:each] + " " + query[len(query)-each:]
}

// kindOf names what a token is by its form, as synonyms.txt spells it.
func kindOf(token string) string {
	token = strings.ToLower(strings.Trim(token, `.,;:!?()"'<>`))
	extension := path.Ext(token)
	switch {
	case strings.Contains(token, "://") || strings.HasPrefix(token, "www."):
		return "@url"
	case strings.Index(token, "@") > 0 && extension != "":
		return "@email"
	case len(token) > 1 && token[0] == '#' && token[1] > '9':
		return "@channel"
	case extension != "" && strings.Contains(".com.org.net.io.dev.gov.edu.ai.co.uk.de.", extension+"."):
		return "@url"
	case len(extension) > 2 && len(extension) <= 5 && extension[1] > '9', strings.HasPrefix(token, "/"), strings.HasPrefix(token, "~/"):
		return "@path"
	}
	return ""
}
