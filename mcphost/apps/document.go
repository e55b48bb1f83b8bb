package apps

import (
	"bytes"
	"path/filepath"
	"strings"
)

// format edits the text of a configuration file, and leaves all else in it as it is, comments included.
// Its text has plain line ends, and has been decoded without an error.
type format interface {
	decode(text string) (map[string]any, error)
	// encode words a value as insert takes it.
	encode(table, name string, value any) (string, error)
	// insert adds a member that the table does not have, and the table if need be.
	insert(text, table, name, member string) (string, error)
	// cut removes a table's member, and returns it as insert takes it.
	cut(text, table, name string) (rest, member string, err error)
}

const byteOrderMark = "\uFEFF"

// document is a configuration file on its way through some edits. It keeps its first error.
type document struct {
	format
	text string
	// marked and windows say that the file has a byte order mark, and Windows' line ends.
	marked, windows bool
	values          map[string]any
	err             error
}

func parse(path string, data []byte) *document {
	d := &document{format: jsonFormat{}, windows: bytes.Contains(data, []byte("\r\n"))}
	if filepath.Ext(path) == ".toml" {
		d.format = tomlFormat{}
	}
	text, marked := strings.CutPrefix(strings.ReplaceAll(string(data), "\r\n", "\n"), byteOrderMark)
	d.marked = marked
	d.set(text, nil)
	return d
}

// set takes an edit's result, provided that it can still be read.
func (d *document) set(text string, err error) {
	if d.err == nil && err == nil {
		d.text = text
		d.values, err = d.decode(text)
	}
	if d.err == nil {
		d.err = err
	}
}

func (d *document) bytes() []byte {
	text := d.text
	if d.windows {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.marked {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// get returns the value at a path of names, or nil.
func (d *document) get(path ...string) (value any) {
	value = d.values
	for _, name := range path {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (d *document) has(table, name string) bool {
	members, _ := d.values[table].(map[string]any)
	_, found := members[name]
	return found && d.err == nil
}

// put sets a table's member.
func (d *document) put(table, name string, value any) {
	if d.remove(table, name); d.err == nil {
		member, err := d.encode(table, name, value)
		if d.err = err; err == nil {
			d.set(d.insert(d.text, table, name, member))
		}
	}
}

func (d *document) remove(table, name string) {
	if d.has(table, name) {
		rest, _, err := d.cut(d.text, table, name)
		d.set(rest, err)
	}
}

// restore copies a member from an earlier state of the file, as it was written there. One of that name is never replaced.
func (d *document) restore(earlier *document, table, name string) {
	if d.err == nil && earlier.has(table, name) && !d.has(table, name) {
		_, member, err := earlier.cut(earlier.text, table, name)
		if d.err = err; err == nil {
			d.set(d.insert(d.text, table, name, member))
		}
	}
}
