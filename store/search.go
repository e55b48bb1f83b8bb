package store

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Search returns the conversations of a workspace that hold every word of text, the latest first. Each word may be
// in the title or in any message, and may be unfinished. Case and accents are ignored, and nothing in the text
// is syntax. A zero limit means all.
func (s *Store) Search(workspace, text string, limit int) ([]Match, error) {
	matches, words := []Match{}, slices.DeleteFunc(searchWords(text), func(word string) bool { return !strings.ContainsFunc(word, inWord) })
	if len(words) == 0 {
		return matches, nil
	}
	if err := s.index(); err != nil {
		return nil, err
	}
	err := s.longRead(func(t *tx) {
		conversations := collect(t.query(conversationColumns+`WHERE workspace = ?`+latestFirst, workspace), conversationFields)
		// hits counts, by conversation and Seq, the words that a message holds.
		hits := map[string]map[int64]int{}
		for _, word := range words {
			if len(conversations) == 0 {
				break
			}
			holds, folded := t.addHits(hits, workspace, word), fold(word)
			conversations = slices.DeleteFunc(conversations, func(c Conversation) bool {
				return !holds[c.ID] && !strings.Contains(fold(c.Title), folded)
			})
		}
		if limit > 0 {
			conversations = conversations[:min(limit, len(conversations))]
		}
		for _, c := range conversations {
			matches = append(matches, t.bestMatch(c, hits[c.ID], words))
		}
	})
	return matches, err
}

// addHits counts the messages that hold a word, and returns their conversations.
func (t *tx) addHits(hits map[string]map[int64]int, workspace, word string) (conversations map[string]bool) {
	rows := t.query(`SELECT conversation, json_group_array(seq) FROM message_search(?)
		CROSS JOIN messages ON messages.id = message_search.rowid GROUP BY conversation`,
		`facets: `+facet("w", workspace)+` AND `+matchWords(word))
	conversations = map[string]bool{}
	var id string
	for seqs := []int64(nil); rows.next(&id, document{&seqs}); seqs = nil {
		if conversations[id] = true; hits[id] == nil {
			hits[id] = map[int64]int{}
		}
		for _, seq := range seqs {
			hits[id][seq]++
		}
	}
	return conversations
}

// bestMatch picks the latest of the messages that hold the most words.
func (t *tx) bestMatch(c Conversation, hits map[int64]int, words []string) Match {
	m := Match{Conversation: c.ID, Title: c.Title}
	for seq, count := range hits {
		if cmp.Or(cmp.Compare(count, hits[m.Seq]), cmp.Compare(seq, m.Seq)) > 0 {
			m.Seq = seq
		}
	}
	var text string
	if t.query(`SELECT text FROM messages WHERE conversation = ? AND seq = ?`, c.ID, m.Seq).one(&text) {
		m.Snippet = snippet(text, words)
	}
	return m
}

// fold lowers text and takes its accents off, rune for rune, so that counts of runes carry over.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) {
			r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
		}
		return unicode.ToLower(r)
	}, text)
}

// snippet returns one line of text around the first of the words that it holds, or else from its start.
func snippet(text string, words []string) string {
	const lead, length = 24, 160
	folded, found := fold(text), 0
	for _, word := range words {
		if at := strings.Index(folded, fold(word)); at >= 0 {
			found = utf8.RuneCountInString(folded[:at])
			break
		}
	}
	runes := []rune(text)
	start := max(found-lead, 0)
	end := min(start+length, len(runes))
	line := strings.Join(strings.Fields(string(runes[start:end])), " ")
	if start > 0 {
		line = "…" + line
	}
	if end < len(runes) {
		line += "…"
	}
	return line
}
