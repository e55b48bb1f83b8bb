package undo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	recordsDir = "records"
	indexesDir = "indexes"
	// journalDir holds the record of each undo that has begun and not finished.
	journalDir = "journal"
)

// rawText is a name as the system has it, which JSON would spoil where it is not UTF-8.
type rawText string

func (t rawText) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(t)), nil }

func (t *rawText) UnmarshalText(quoted []byte) error {
	text, err := strconv.Unquote(string(quoted))
	*t = rawText(text)
	return err
}

// delta is one path's change.
type delta struct {
	Path   rawText `json:"path"`
	Before state   `json:"before"`
	After  state   `json:"after"`
}

// record is all that one call, or one undo, changed. An undo belongs to no turn.
type record struct {
	Call         string  `json:"call"`
	Turn         string  `json:"turn,omitempty"`
	Conversation string  `json:"conversation,omitempty"`
	Deltas       []delta `json:"deltas"`
	// Roots are those that an undo was confined to.
	Roots []rawText `json:"roots,omitempty"`
}

// saveRecord writes a record under a name that sorts by time, and by which
// [Keeper.find] finds it without opening it: "-s" and its
// conversation's tag, "-t" and its turn's, "-i" and its id's.
func (k *Keeper) saveRecord(dir string, rec record) (path string, err error) {
	data, err := json.Marshal(rec)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("%020d-s%s-t%s-i%s", time.Now().UnixNano(), tag(rec.Conversation), tag(rec.Turn), tag(rec.Call))
	path = filepath.Join(k.dir, dir, name)
	if err := writeFile(path, bytes.NewReader(data), true); err != nil {
		return "", err
	}
	return path, k.account(onDisk(int64(len(data))))
}

// part is what the names of a target's records hold.
func (t Target) part() string {
	if t.Call != "" || t.Turn == "" {
		return "-i" + tag(t.Call)
	}
	return "-t" + tag(t.Turn)
}

// find lists the files in dir, oldest first, whose names hold part.
func (k *Keeper) find(dir, part string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(k.dir, dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, storageProblem(err)
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && strings.Contains(name, part) {
			paths = append(paths, filepath.Join(k.dir, dir, name))
		}
	}
	return paths, nil
}

func readRecord(path string) (rec record, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &rec)
	}
	if err != nil {
		return record{}, storageProblem(err)
	}
	return rec, nil
}

// load returns a target's changes in the order that they were made.
func (k *Keeper) load(target Target) (all record, err error) {
	paths, err := k.find(recordsDir, target.part())
	for _, path := range paths {
		rec, err := readRecord(path)
		if err != nil {
			return record{}, err
		}
		all.Conversation, all.Deltas = rec.Conversation, append(all.Deltas, rec.Deltas...)
	}
	return all, err
}
