package store

import (
	"cmp"
	"encoding/hex"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// defaultPage is how many records come back where no limit is given.
const defaultPage = 100

const recordColumns = `seq, id, time, kind, workspace, conversation, turn, server_id, server, tool, class, digest, identity,
	effect, asked, rule, wait_ms, status, run_ms, resolution, erasure, summary, arguments, why, warnings, result`

// columns lists the fields that recordColumns fill. Plain strings spare each scan a reflection.
func (r *row) columns() []any {
	return []any{
		&r.Seq, &r.ID, instant{&r.Time}, (*string)(&r.Kind), &r.Workspace, &r.Conversation, &r.Turn, &r.ServerID, &r.Server, &r.Tool,
		(*string)(&r.Class), &r.Digest, &r.Identity, &r.Effect, &r.Asked, &r.Rule, &r.WaitMS, (*string)(&r.Status), &r.RunMS,
		(*string)(&r.Resolution), &r.erasure, &r.Summary, &r.Arguments, &r.Why, &r.warnings, &r.Result,
	}
}

func (r *row) record() Record {
	record := r.Record
	record.Erased = len(r.erasure) > 0
	if r.warnings != "" && json.Unmarshal([]byte(r.warnings), &record.Warnings) != nil {
		record.Warnings = []string{r.warnings} // An altered history can still be read.
	}
	return record
}

// eachRecord yields the records of a query, given from its FROM on. Those of a [Deletion] read as erased already.
func (t *tx) eachRecord(from string, args ...any) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		var r row
		deletions := t.deletions()
		rows, columns := t.query(`SELECT `+recordColumns+` `+from, args...), r.columns()
		defer rows.close()
		for rows.next(columns...) {
			record := r.record()
			if slices.ContainsFunc(deletions, func(d Deletion) bool { return d.covers(r.Workspace, r.Conversation) }) {
				record.Summary, record.Arguments, record.Why, record.Warnings, record.Result, record.Erased = "", "", "", nil, "", true
			}
			if !yield(record) {
				return
			}
		}
	}
}

func (t *tx) records(from string, args ...any) []Record {
	return slices.AppendSeq([]Record{}, t.eachRecord(from, args...))
}

func (t *tx) record(id string) Record {
	for r := range t.eachRecord(`FROM records WHERE id = ?`, id) {
		return r
	}
	t.fail(notFound("record", id))
	return Record{}
}

// Get returns one record, or [ErrNotFound].
func (s *Store) Get(id string) (r Record, err error) {
	err = s.read(func(t *tx) { r = t.record(id) })
	return r, err
}

// selection is a filter as a condition on records, and as a query of their index.
type selection struct {
	where string
	args  []any
	match []string
}

func (s *selection) and(condition string, args ...any) {
	s.where += ` AND ` + condition
	s.args = append(s.args, args...)
}

// facet is the index's word for a column's value; [recordFacets] writes the same.
func facet(letter, value string) string { return letter + hex.EncodeToString([]byte(value)) }

func (f Filter) selection() selection {
	s := selection{where: `true`}
	if f.Workspace != "" {
		s.and(`workspace IN (?, '')`, f.Workspace)
		s.match = append(s.match, `facets: (`+facet("w", f.Workspace)+` OR w)`)
	}
	for _, c := range []struct{ column, letter, value string }{
		{"conversation", "c", f.Conversation}, {"kind", "k", string(f.Kind)}, {"server", "s", f.Server},
		{"tool", "t", f.Tool}, {"status", "o", string(f.Status)},
	} {
		if c.value != "" {
			s.and(c.column+` = ?`, c.value)
			s.match = append(s.match, `facets: `+facet(c.letter, c.value))
		}
	}
	if !f.Since.IsZero() {
		s.and(`time >= ?`, f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		s.and(`time < ?`, f.Until.UnixMicro())
	}
	if f.Before > 0 {
		s.and(`seq < ?`, f.Before)
	}
	return s
}

// followsEscape confirms what [matchAfterEscapes] found. It takes the text that was typed.
const followsEscape = `follows_escape(CAST(` + recordText + ` AS BLOB), CAST(? AS BLOB))`

// recordID is what was typed, taken for a record's id. It may have been copied with the punctuation around it.
func recordID(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return !inWord(r) })
}

// holdsWords stands in for the index, which a record enters only when it ends. It takes a wordList.
const holdsWords = `NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(lower(` + recordText + `), lower(value)))`

func (t *tx) wordList(text string) string { return t.encode(strings.Fields(text)) }

// span returns bounds on the Seq of the indexed records that f selects.
func (t *tx) span(f Filter) (first, last int64) {
	first, last = 0, math.MaxInt64
	if !f.Since.IsZero() || !f.Until.IsZero() {
		until := int64(math.MaxInt64)
		if !f.Until.IsZero() {
			until = f.Until.UnixMicro()
		}
		t.query(`SELECT coalesce(min(first), 1), coalesce(max(last), 0) FROM record_hours WHERE hour BETWEEN ? / `+hour+` AND ? / `+hour,
			f.Since.UnixMicro(), until).one(&first, &last)
	}
	if f.Before > 0 {
		last = min(last, f.Before-1)
	}
	return first, last
}

// List returns a page of the records that f selects, newest first. It needs no key.
func (s *Store) List(f Filter) (page []Record, err error) {
	s.recoverOrphans()
	if err := s.index(); err != nil {
		return nil, err
	}
	limit := cmp.Or(max(f.Limit, 0), defaultPage)
	err = s.longRead(func(t *tx) {
		sel := f.selection()
		first, last := t.span(f)
		words := matchWords(f.Text)
		if len(sel.match) == 0 && words == "" {
			page = t.records(`FROM records WHERE `+sel.where+` AND seq BETWEEN ? AND ? ORDER BY seq DESC LIMIT ?`,
				append(sel.args, first, last, limit)...)
			return
		}
		indexed := func(words, condition string, args ...any) []Record {
			match := slices.DeleteFunc(append([]string{words}, sel.match...), func(part string) bool { return part == "" })
			return t.records(`FROM record_search(?) CROSS JOIN records ON seq = record_search.rowid WHERE `+sel.where+` AND `+condition+
				` AND record_search.rowid BETWEEN ? AND ? ORDER BY record_search.rowid DESC LIMIT ?`,
				slices.Concat([]any{strings.Join(match, " AND ")}, sel.args, args, []any{first, last, limit})...)
		}
		page = indexed(words, `true`)
		if afterEscapes := matchAfterEscapes(f.Text); afterEscapes != "" {
			page = append(page, indexed(afterEscapes, followsEscape, f.Text)...)
			page = append(page, t.records(`FROM records WHERE id = ? AND seq < ?`, recordID(f.Text), cmp.Or(f.Before, lastSeq))...)
		}
		page = append(page, t.records(`FROM `+runningRecords+` AND `+sel.where+` AND `+holdsWords, append(sel.args, t.wordList(f.Text))...)...)
		slices.SortFunc(page, func(a, b Record) int { return cmp.Compare(b.Seq, a.Seq) })
	})
	page = slices.CompactFunc(page, func(a, b Record) bool { return a.Seq == b.Seq })
	return page[:min(len(page), limit)], err
}

// Records yields every record that f selects, oldest first, or with a Limit the
// newest that many. An error comes last. It needs no key, and trusts the search
// index only for Text.
func (s *Store) Records(f Filter) iter.Seq2[Record, error] {
	if f.Limit > 0 {
		return stream(func(yield func(Record) bool) error {
			page, err := s.List(f)
			slices.Reverse(page)
			slices.Values(page)(yield)
			return err
		})
	}
	return stream(func(yield func(Record) bool) error {
		s.recoverOrphans()
		sel := f.selection()
		words := matchWords(f.Text)
		if words != "" {
			if err := s.index(); err != nil {
				return err
			}
		}
		return s.longRead(func(t *tx) {
			if words != "" {
				const indexed = `seq IN (SELECT rowid FROM record_search(?))`
				sel.and(`(`+indexed+` OR `+indexed+` AND `+followsEscape+` OR status = 'running' AND `+holdsWords+`) OR id = ?`,
					words, cmp.Or(matchAfterEscapes(f.Text), words), f.Text, t.wordList(f.Text), recordID(f.Text))
			}
			t.eachRecord(`FROM records WHERE `+sel.where+` ORDER BY seq`, sel.args...)(yield)
		})
	})
}

// stream yields what produce yields, and then its error unless the loop has ended.
func stream[T any](produce func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		wanted := true
		err := produce(func(v T) bool {
			wanted = yield(v, nil)
			return wanted
		})
		if err != nil && wanted {
			var none T
			yield(none, err)
		}
	}
}
