package folders

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace/lookalike"
	"assent/policy/limits"
)

// reason is why a search left something out.
type reason int

const (
	partial reason = iota + 1
	pictured
	illustrated
	unreadable
	guarded
	notText
	linked
	ignored
	blocked
)

// reasons holds what is said of each reason, what the model can do about it, and how many paths are named.
var reasons = [...]struct {
	says, advice string
	named        int
}{
	partial: {"Searched only in part, because of scans or other content that is unread or doubtful",
		"read_file shows a PDF's scanned pages.", 50},
	pictured:    {"Pictures, which cannot be searched", "read_file shows them.", 50},
	illustrated: {"Searched, but not the pictures in them", "", 20},
	unreadable:  {"Could not be read", "", 50},
	guarded:     {"Not searched, because they hold credentials", "", 5},
	notText:     {"Not text", "", 5},
	linked:      {"Links, which are not followed", "", 5},
	ignored:     {"Skipped, because .gitignore lists them", "include_ignored searches them.", 5},
	blocked:     {"Left out, because the user's rules block them", "", 0},
}

const (
	stoppedNotice = "The search stopped at its limit, so there may be more."
	goOn          = " To go on, repeat it with after: "
)

// report gathers a search's result.
type report struct {
	phrases []lookalike.Phrase
	// found marks the phrases that had a match.
	found   []bool
	lines   []string
	matches int
	bytes   int
	left    [len(reasons)]struct {
		count int
		// paths and whys are those of the first few.
		paths, whys []string
	}
	// resumed says that this goes on from an earlier search, and next is where a later one must go on from.
	resumed bool
	next    string
}

// isFull leaves room for the notes in what a model gets at once.
func (r *report) isFull() bool {
	return r.matches >= limits.SearchMatches || r.bytes > limits.ResultBytes*3/4
}

func (r *report) leaveOut(path string, why reason, detail string) {
	left := &r.left[why]
	if left.count++; left.count <= reasons[why].named {
		left.paths, left.whys = append(left.paths, path), append(left.whys, detail)
	}
}

// add takes in a file's finding. Alone says that the file is all that is searched, so that the search can go on within it.
func (r *report) add(path string, f finding, alone bool) {
	if f.left != 0 {
		r.leaveOut(path, f.left, f.why)
	}
	for i, found := range f.phrases {
		r.found[i] = r.found[i] || found
	}
	for _, m := range f.matches {
		r.lines = append(r.lines, oneLine(path)+m.text)
		r.matches, r.bytes = r.matches+1, r.bytes+len(path)+len(m.text)
	}
	if f.more && alone {
		r.next = fmt.Sprintf("%d:%s", f.matches[len(f.matches)-1].line, path)
	} else if f.more {
		r.lines = append(r.lines, oneLine(path)+": and more, which a search of this file alone shows")
	}
}

func (r *report) result() *mcp.CallToolResult {
	var notes, notices []string
	if r.next != "" {
		notices = []string{stoppedNotice}
		notes = []string{fmt.Sprintf("[%s%s%q.]", stoppedNotice, goOn, r.next)}
	}
	for why, left := range r.left {
		if left.count == 0 {
			continue
		}
		head := fmt.Sprintf("%s (%d)", reasons[why].says, left.count)
		var paths, names []string
		for i, path := range left.paths {
			if paths, names = append(paths, oneLine(path)), append(names, oneLine(filepath.Base(path))); left.whys[i] != "" {
				paths[i] += " (" + limits.Clip(left.whys[i], 150) + ")"
			}
		}
		notes = append(notes, "["+strings.TrimSpace(head+some(paths, left.count)+". "+reasons[why].advice)+"]")
		// The user is told of what could have held an answer. Programs, links and build folders are in most folders, and hold none.
		if why := reason(why); why != notText && why != linked && why != ignored {
			notices = append(notices, head+some(names[:min(len(names), 5)], left.count)+".")
		}
	}
	lines := r.lines
	switch complete := len(notes) == 0; {
	case len(lines) > 0:
		for i, found := range r.found {
			if !found && complete && !r.resumed {
				notes = append(notes, fmt.Sprintf("[Nothing matches %q.]", r.phrases[i]))
			}
		}
	case complete && r.resumed:
		lines = []string{"Nothing more matches."}
	case complete:
		lines = []string{"Nothing matches."}
	default:
		lines = []string{"No match so far, but not everything was looked at."}
	}
	// The notes come first where the rest is long, because a model may read only the start.
	all := slices.Concat(lines, notes)
	if r.bytes > limits.ResultBytes/2 {
		all = slices.Concat(notes, lines)
	}
	result := say(strings.Join(all, "\n"))
	result.Meta = mcp.Meta{MetaNotices: notices}
	return result
}

// some lists the first of a number of names.
func some(names []string, total int) string {
	if len(names) == 0 {
		return ""
	} else if total > len(names) {
		return fmt.Sprintf(": %s and %d more", strings.Join(names, ", "), total-len(names))
	}
	return ": " + strings.Join(names, ", ")
}
