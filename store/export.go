package store

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy/problem"
)

// Format is a way to write the history out.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

// Export writes the records that f selects, oldest first. Proposals are left out.
func (s *Store) Export(w io.Writer, format Format, f Filter) error {
	switch format {
	case JSONLines:
		return writeJSONLines(w, s.Records(f))
	case CSV:
		return writeCSV(w, s.Records(f))
	}
	return problem.New(`Choose "jsonl" or "csv".`, "%q is not a format for the history.", format)
}

func writeJSONLines(w io.Writer, records iter.Seq2[Record, error]) error {
	buffer := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(buffer, jsontext.AllowInvalidUTF8(true))
	for r, err := range records {
		if err == nil {
			err = json.MarshalEncode(encoder, r)
		}
		if err != nil {
			return err
		}
	}
	return buffer.Flush()
}

func writeCSV(w io.Writer, records iter.Seq2[Record, error]) error {
	// Without a byte-order mark, Excel reads UTF-8 as the local code page.
	const header = "\ufeffid,time,kind,workspace,conversation,server,tool,class,summary,arguments," +
		"asked,why,rule,warnings,status,result,wait_ms,run_ms,resolution,erased\n"
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	table := csv.NewWriter(w)
	number := func(ms float64) string { return strconv.FormatFloat(ms, 'f', -1, 64) }
	for r, err := range records {
		if err != nil {
			return err
		}
		cells := []string{
			r.ID, r.Time.Format(time.RFC3339), string(r.Kind), r.Workspace, r.Conversation, r.Server, r.Tool, string(r.Class),
			r.Summary, r.Arguments, strconv.FormatBool(r.Asked), r.Why, r.Rule, strings.Join(r.Warnings, "\n"),
			string(r.Status), r.Result, number(r.WaitMS), number(r.RunMS), string(r.Resolution), strconv.FormatBool(r.Erased),
		}
		for i, cell := range cells {
			cells[i] = asText(cell)
		}
		if err := table.Write(cells); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

// asText puts an apostrophe before a cell that a spreadsheet would run as a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeftFunc(cell, func(r rune) bool { return r == 0 || unicode.IsSpace(r) }), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
