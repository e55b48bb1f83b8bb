package wording

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"assent/mcphost/inbox"
	"assent/policy"
)

const (
	// A longer value, or more columns, would not be readable in a table.
	cellBytes = 300
	columns   = 40
)

// cellLabel matches the label of a value in a row of a list: rows[2][3] or rows[2].name.
var cellLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^\[]+)\[(\d+)\](?:\[(\d+)\]|\.([^\[]+))$`) })

// Arguments lays out a call's values for a dialog. A list of rows becomes a table, and every value stands exactly once.
func Arguments(fields []policy.Field) (loose []inbox.Field, tables []inbox.Table) {
	for len(fields) > 0 {
		list, _, _ := strings.Cut(fields[0].Label, "[")
		n := 1
		for n < len(fields) && strings.HasPrefix(fields[n].Label, list+"[") {
			n++
		}
		if table, ok := tableOf(list, fields[:n]); ok {
			tables = append(tables, table)
		} else {
			for _, f := range fields[:n] {
				loose = append(loose, inbox.Field{Name: f.Label, Value: f.Value, Role: f.Role})
			}
		}
		fields = fields[n:]
	}
	return loose, tables
}

// tableOf refuses what is not two or more rows of one shape, each of short values.
func tableOf(name string, fields []policy.Field) (inbox.Table, bool) {
	table := inbox.Table{Name: name}
	if len(fields) < 2 {
		return table, false
	}
	width, keyed := 0, false
	for i, f := range fields {
		match := cellLabel().FindStringSubmatch(f.Label)
		if match == nil || len(f.Value) > cellBytes || strings.Contains(f.Value, "\n") || (i > 0 && keyed != (match[4] != "")) {
			return table, false
		}
		row, _ := strconv.Atoi(match[2])
		column, _ := strconv.Atoi(match[3])
		if keyed = match[4] != ""; keyed {
			if !slices.Contains(table.Columns, match[4]) {
				table.Columns = append(table.Columns, match[4])
			}
			column = slices.Index(table.Columns, match[4]) + 1
		}
		if row == len(table.Rows)+1 {
			table.Rows = append(table.Rows, make([]string, columns))
		}
		// A name can imitate a label, and must then not take another value's cell.
		if row < 1 || row != len(table.Rows) || column < 1 || column > columns || table.Rows[row-1][column-1] != "" {
			return table, false
		}
		table.Rows[row-1][column-1], width = cmp.Or(f.Value, `""`), max(width, column)
	}
	for i := range table.Rows {
		table.Rows[i] = table.Rows[i][:width]
	}
	return table, len(table.Rows) > 1
}
