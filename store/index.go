package store

import (
	"database/sql/driver"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"modernc.org/sqlite"
)

// The search indexes trail behind the tables, up to the two marks in the profile.
// They hold no copy of the text, so removing an entry must repeat exactly what was
// put in: like the chain's encodings, these expressions and [searchable] are frozen.
const (
	recordFacets = `'w' || hex(workspace) || ' c' || hex(conversation) || ' k' |` +
		`| hex(kind) || ' s' || hex(server) || ' t' || hex(tool) || ' o' || hex(status)`
	recordText  = `concat_ws(' ', server, tool, summary, arguments, why, warnings, result)`
	recordEntry = `seq, ` + recordFacets + `, searchable(CAST(` + recordText + ` AS BLOB))`

	messageEntry = `messages.id, 'w' || hex(workspace), searchable(CAST(text AS BLOB))`

	// hour is in microseconds.
	hour = `3600000000`

	// indexBatch bounds how long indexing keeps a call waiting for the database.
	indexBatch = 256
	// shortestPrefix keeps a search from merging the entries of most words there are.
	shortestPrefix = 3
	// mostWords bounds the work of one search. Further words are ignored.
	mostWords = 32
)

// index brings the search indexes and the rules' counts up to date.
func (s *Store) index() error {
	if err := s.commitQueue(lazily); err != nil {
		return err
	}
	return s.indexCommitted()
}

// indexBeforeErasing is [Store.index], but goes on without the queued writes if they fail.
func (s *Store) indexBeforeErasing() error {
	_ = s.commitQueue(lazily) // They are kept, and erasing may make room for them.
	return s.indexCommitted()
}

func (s *Store) indexCommitted() error {
	behind, err := peeked(s, (*tx).indexBehind)
	for err == nil && behind {
		began := time.Now()
		err = s.commitAheadOfQueue(lazily, func(t *tx) {
			t.indexSome()
			behind = t.indexBehind()
		})
		if behind {
			pauseAfter(began)
		}
	}
	return err
}

func (t *tx) indexBehind() (behind bool) {
	t.query(`SELECT EXISTS (SELECT 1 FROM links WHERE n > indexed_link) OR EXISTS ` +
		`(SELECT 1 FROM messages WHERE id > indexed_message) FROM profile`).one(&behind)
	return behind
}

func (t *tx) indexSome() {
	var link, lastLink, message, lastMessage int64
	t.query(
		`SELECT indexed_link, coalesce((SELECT max(n) FROM (SELECT n FROM links WHERE n > indexed_link ORDER BY n LIMIT ?1)), indexed_link),
		indexed_message,
		coalesce((SELECT max(id) FROM (SELECT id FROM messages WHERE id > indexed_message ORDER BY id LIMIT ?1)), indexed_message)
		FROM profile`, indexBatch).one(&link, &lastLink, &message, &lastMessage)

	const linked = ` FROM links CROSS JOIN records ON seq = record WHERE n > ? AND n <= ? AND part = ?`
	t.exec(`INSERT INTO record_search (rowid, facets, words) SELECT `+recordEntry+linked+` ORDER BY seq`, link, lastLink, ending)
	t.exec(`INSERT INTO record_hours SELECT time / `+hour+`, min(seq), max(seq)`+linked+` GROUP BY 1
		ON CONFLICT DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)`, link, lastLink, opening)
	t.exec(`UPDATE rules SET uses = uses + used.count, last_use = max(last_use, used.time)
		FROM (SELECT rule, count(*) AS count, max(time) AS time`+linked+` AND kind = 'call' AND rule <> '' GROUP BY rule) AS used
		WHERE rules.id = used.rule`, link, lastLink, opening)
	t.exec(`INSERT INTO message_search (rowid, facets, words) SELECT `+messageEntry+`
		FROM messages CROSS JOIN conversations ON conversations.id = conversation WHERE text <> '' AND messages.id > ? AND messages.id <= ?`,
		message, lastMessage)
	t.exec(`UPDATE profile SET indexed_link = ?, indexed_message = ?`, lastLink, lastMessage)
}

// unspaced reports whether r is of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return r >= 0xe00 &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// searchable makes a word of each character of an unspaced script, so that a phrase finds any run of them.
func searchable(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		switch {
		case r == 0:
			b.WriteByte(' ')
		case unspaced(r):
			b.WriteString(" " + string(r) + " ")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func searchableSQL(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	text, _ := args[0].([]byte)
	return searchable(string(text)), nil
}

// searchWords returns the words that a person typed.
func searchWords(text string) []string {
	words := strings.Fields(text)
	return words[:min(len(words), mostWords)]
}

// matchWords turns what a person typed into a query for all of its words. It is empty for blank text.
func matchWords(text string) string {
	words := searchWords(text)
	if len(words) == 0 {
		return ""
	}
	for i, word := range words {
		words[i] = phrase("", word)
	}
	return `words: (` + strings.Join(words, " ") + `)`
}

// phrase is the query for a word, perhaps unfinished, that follows a lead. It is quoted, so nothing in it is syntax.
func phrase(lead, word string) string {
	quoted := `"` + lead + strings.ReplaceAll(searchable(word), `"`, `""`) + `"`
	if utf8.RuneCountInString(word[len(strings.TrimRightFunc(word, inWord)):]) >= shortestPrefix {
		quoted += "*"
	}
	return quoted
}

// In the JSON of a record, a line break or a tab is a backslash and one of these letters,
// and the index takes that letter for the start of the next word.
const escapeLetters = "nrt"

// matchAfterEscapes is a query for the records that hold all the words only if some may follow an escape letter.
// That finds "nice" for "ice" too, so each record must also pass [followsEscapeSQL]. It is empty if there is no word.
func matchAfterEscapes(text string) string {
	var all []string
	for _, word := range searchWords(text) {
		if !strings.ContainsFunc(word, inWord) {
			continue
		}
		either := phrase("", word)
		for _, letter := range escapeLetters {
			either += " OR " + phrase(string(letter), word)
		}
		all = append(all, "("+either+")")
	}
	if len(all) == 0 {
		return ""
	}
	return `(words: (` + strings.Join(all, " AND ") + `) NOT ` + matchWords(text) + `)`
}

// followsEscapeSQL reports whether any word of its second argument follows an escape in its first.
func followsEscapeSQL(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	text, _ := args[0].([]byte)
	typed, _ := args[1].([]byte)
	folded := fold(string(text))
	for _, word := range searchWords(fold(string(typed))) {
		for _, letter := range escapeLetters {
			if strings.Contains(folded, `\`+string(letter)+word) {
				return true, nil
			}
		}
	}
	return false, nil
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
