package undo

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"assent/policy/problem"
)

const (
	recordsDir = "records"
	indexesDir = "indexes"
	// journalDir holds the journal of each undo or change set that is being carried out.
	journalDir = "journal"
	// openDir holds the starting point of each call that may still be changing files.
	openDir = "open"
	// scratchDir holds the databases that are being compared.
	scratchDir = "scratch"
)

// Text is a name as the system has it, which JSON would spoil where it is not UTF-8.
type Text string

// MarshalText implements [encoding.TextMarshaler].
func (t Text) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(t)), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Text) UnmarshalText(quoted []byte) error {
	text, err := strconv.Unquote(string(quoted))
	*t = Text(text)
	return err
}

// Delta is one path's change.
type Delta struct {
	Path   Text  `json:"path"`
	Before State `json:"before,omitzero"`
	After  State `json:"after,omitzero"`
	// From is where what stands at Path afterwards stood before, if it is known to have moved.
	From Text `json:"from,omitzero"`
	// Calls are the staged calls that made the change.
	Calls []string `json:"calls,omitempty"`
}

// record is all that one call, or one undo, changed. An undo belongs to no turn.
type record struct {
	Call         string  `json:"call"`
	Turn         string  `json:"turn,omitempty"`
	Conversation string  `json:"conversation,omitempty"`
	Deltas       []Delta `json:"deltas"`
	// Earlier counts the turn's records before this one, so that their loss shows.
	Earlier int `json:"earlier,omitzero"`
	// Roots must be locked by whoever goes on with an unfinished record.
	Roots []Text `json:"roots,omitempty"`
}

// name returns a record's file name. Names sort by time, and let [Keeper.find] find a record without opening it: they hold "-s"
// and its conversation's tag, "-t" and its turn's, "-i" and its id's.
func (rec record) name() string {
	return fmt.Sprintf("%020d-s%s-t%s-i%s", time.Now().UnixNano(), tag(rec.Conversation), tag(rec.Turn), tag(rec.Call))
}

// turnOf returns what the records of one turn share in their names. A record of no turn stands alone.
func turnOf(path string) string {
	_, rest, _ := strings.Cut(filepath.Base(path), "-t")
	if turn, _, _ := strings.Cut(rest, "-i"); turn != tag("") {
		return turn
	}
	return path
}

func (k *Keeper) newRecord(scope Scope) record {
	rec := record{Call: scope.Call, Turn: scope.Turn, Conversation: scope.Conversation}
	if scope.Turn != "" {
		earlier, _ := k.find(recordsDir, Target{Turn: scope.Turn}.part()) // Saving the record reports a storage that fails.
		rec.Earlier = len(earlier)
	}
	return rec
}

// save writes a record or a journal durably.
func (k *Keeper) save(path string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = writeFile(path, bytes.NewReader(data), true)
	}
	if err != nil {
		return err
	}
	return k.account(onDisk(int64(len(data))))
}

func (k *Keeper) saveRecord(rec record) error {
	return k.save(filepath.Join(k.dir, recordsDir, rec.name()), rec)
}

func texts(paths []string) (all []Text) {
	for _, path := range paths {
		all = append(all, Text(path))
	}
	return all
}

func (rec record) roots() (paths []string) {
	for _, root := range rec.Roots {
		paths = append(paths, string(root))
	}
	return paths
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

func read[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return *new(T), storageProblem(err)
	}
	return value, nil
}

// history is all that a target changed.
type history struct {
	conversation string
	steps        []*step
	// staged is the call whose paths alone are meant, where the target is a staged call.
	staged string
}

// load joins a target's records. A staged call has none of its own: it is found in its conversation's.
func (k *Keeper) load(target Target) (h history, err error) {
	paths, err := k.find(recordsDir, target.part())
	if err == nil && len(paths) == 0 && target.Call != "" && target.Conversation != "" {
		h.staged = target.Call
		paths, err = k.find(recordsDir, "-s"+tag(target.Conversation))
	}
	var batches [][]Delta
	for i, path := range paths {
		rec, err := read[record](path)
		switch {
		case err != nil:
			return history{}, err
		case target.Call == "" && rec.Earlier > i:
			return history{}, problem.New("Undo its later calls one by one.",
				"This turn cannot be undone as a whole, because the copies for its first calls were cleaned up.")
		case h.staged == "" || slices.ContainsFunc(rec.Deltas, func(d Delta) bool { return slices.Contains(d.Calls, h.staged) }):
			h.conversation, batches = rec.Conversation, append(batches, rec.Deltas)
		}
	}
	h.steps = newSteps(batches...)
	return h, err
}
