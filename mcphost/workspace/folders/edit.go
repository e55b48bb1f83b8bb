package folders

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/policy/redact"
)

type edit struct {
	Old string `json:"old_text"`
	New string `json:"new_text"`
}

// textFile is a file as it was found, to be rewritten. Info is nil if it does not exist.
type textFile struct {
	document.Plain
	place workspace.Place
	data  []byte
	info  fs.FileInfo
}

// openText refuses a file that text could not replace without loss.
func openText(space workspace.Space, path string) (f textFile, err error) {
	if f.place, err = writable(space.Resolve, path); err != nil {
		return f, err
	}
	path = f.place.Path
	if f.data, f.info, err = load(f.place); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, explain(path, err)
	}
	const elsewhere = "Write to a new file instead."
	var isText bool
	f.Plain, isText = document.Decode(f.data)
	switch {
	case !isText || document.Converts(f.data):
		return f, problem.New(elsewhere, "%q is not a plain text file, and writing text to it would destroy it.", path)
	case !f.Exact:
		return f, problem.New("Save it as UTF-8 first, or write to a new file.",
			"%q is neither UTF-8 nor UTF-16, so rewriting it would spoil some of its characters.", path)
	case f.info.Mode()&0o222 == 0:
		return f, problem.New(elsewhere, "%q is marked read-only.", path)
	}
	return f, nil
}

// rewrite is the change that gives f the content text.
func (f textFile) rewrite(text, verb, did string) change {
	c := change{before: f.data, after: f.Encode(text), done: fmt.Sprintf("%s %q.", did, f.place.Path)}
	c.Shown = Shown{Sentence: verb + " " + named(f.place.Path) + ".", Base: "absent", Paths: []string{f.place.Path}}
	if f.info != nil {
		c.Base = fmt.Sprintf("%x", sha256.Sum256(f.data))
	}
	c.apply = func() error {
		return within(disk.ReachNew, f.place, func(entry disk.Entry) error { return f.replace(entry, c.after) })
	}
	return c
}

// replace puts data at entry in one step, unless the file changed while data was being written.
func (f textFile) replace(entry disk.Entry, data []byte) error {
	var err error
	if spare := ".assent-" + rand.Text(); f.info == nil {
		err = entry.Create(spare, bytes.NewReader(data))
	} else {
		err = f.overwrite(entry, spare, data)
	}
	if errors.Is(err, fs.ErrExist) {
		return stale(f.place.Path)
	}
	return err
}

func (f textFile) overwrite(entry disk.Entry, spare string, data []byte) error {
	staged, err := entry.Stage(spare, bytes.NewReader(data), new(f.info.Mode()))
	if err != nil {
		return err
	}
	if now, gone := entry.Lstat(); gone != nil || disk.StampOf(now) != disk.StampOf(f.info) {
		err = fs.ErrExist
	} else {
		err = entry.Dir.Rename(staged.Name, entry.Name)
	}
	if err != nil {
		_ = entry.Dir.Remove(staged.Name)
	}
	return err
}

func planWrite(space workspace.Space, args arguments) (change, error) {
	if args.Content == nil {
		return change{}, problem.New("Give the file's content.", "The argument content is missing.")
	}
	f, err := openText(space, args.Path)
	if err != nil {
		return change{}, err
	}
	if f.info == nil {
		return f.rewrite(*args.Content, "Create the file", "Created"), nil
	}
	c := f.rewrite(f.Endings(*args.Content), "Replace everything in", "Replaced")
	c.Replaces = true
	return c, nil
}

func planEdit(call Call, args arguments) (change, error) {
	if len(args.Edits) == 0 || len(args.Edits) > limits.Edits {
		return change{}, problem.New(fmt.Sprintf("Give from 1 to %d edits.", limits.Edits), "The call has %d edits.", len(args.Edits))
	}
	f, err := openText(call.Space, args.Path)
	if err != nil {
		return change{}, err
	}
	if f.info == nil {
		return change{}, explain(f.place.Path, fs.ErrNotExist)
	}
	text := f.Text
	_, secrets := call.Redactor.Redact(text)
	for i, e := range args.Edits {
		from, to, fault := locate(text, e.Old, secrets)
		if fault != "" {
			return change{}, problem.New("Read the file again, and quote enough of it exactly to name one place.",
				"Nothing was changed: the old_text of edit %d %s %q.", i+1, fault, f.place.Path)
		}
		text = text[:from] + f.Endings(document.Unix(e.New)) + text[to:]
	}
	return f.rewrite(text, "Edit", "Edited"), nil
}

// locate finds the one place where old stands in text, whatever the line endings of either, so that the
// lines around it keep theirs. A match of only part of a secret does not count: whether an edit succeeds
// would otherwise spell the secret out, one guess at a time.
func locate(text, old string, secrets []redact.Secret) (from, to int, fault string) {
	plain, old := document.Unix(text), document.Unix(old)
	inside := make([]bool, len(plain)+1)
	for _, secret := range secrets {
		value := document.Unix(secret.Value)
		for at := range occurrences(plain, value) {
			for i := at + 1; i < at+len(value); i++ {
				inside[i] = true
			}
		}
	}
	found := -1
	for at := range occurrences(plain, old) {
		if inside[at] || inside[at+len(old)] {
			continue
		} else if found >= 0 {
			return 0, 0, "occurs more than once in"
		}
		found = at
	}
	if found < 0 {
		return 0, 0, "does not occur in"
	}
	from = advance(text, 0, found)
	return from, advance(text, from, len(old)), ""
}

// occurrences yields each offset at which part stands in text, overlapping ones too.
func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from <= len(text); from++ {
			i := strings.Index(text[from:], part)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// advance moves n bytes on from i, counting CRLF as one.
func advance(text string, i, n int) int {
	for range n {
		if strings.HasPrefix(text[i:], "\r\n") {
			i++
		}
		i++
	}
	return i
}
