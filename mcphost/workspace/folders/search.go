package folders

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/lookalike"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

// search is one call of search_files. A walk hands files to several finders, and their findings are taken in the walk's order.
type search struct {
	call    Call
	files   document.Files
	walk    walk
	name    string
	phrases []lookalike.Phrase
	// linesPerFile keeps one file from using up the matches of a folder.
	linesPerFile int
	// after is the last path that an earlier search dealt with. Where afterLine is set, it got only that far in the file.
	after     string
	afterLine int
}

func searchFiles(ctx context.Context, call Call, files document.Files, args readArguments) (*mcp.CallToolResult, error) {
	s := &search{call: call, files: files, name: strings.TrimPrefix(lookalike.Lower(args.Name), "**/"), linesPerFile: 10}
	for _, text := range append(args.AnyOf, args.Text) {
		if strings.TrimSpace(text) != "" {
			s.phrases = append(s.phrases, lookalike.NewPhrase(text))
		}
	}
	if s.name == "" && len(s.phrases) == 0 {
		return nil, problem.New("Give a name, text, or both.", "There is nothing that can be searched for.")
	} else if len(s.phrases) > limits.SearchPhrases {
		return nil, problem.New("Search twice.", "A search can have at most %d phrases.", limits.SearchPhrases)
	}
	r := &report{phrases: s.phrases, found: make([]bool, len(s.phrases)), resumed: args.After != ""}
	s.walk = walk{space: call.Space, includeIgnored: args.IncludeIgnored}
	if err := s.startAt(args.Path, r); err != nil {
		return nil, err
	}
	if args.After != "" && args.After != "0:" { // which is where a search stops that has dealt with nothing
		line, path, _ := strings.Cut(args.After, ":")
		s.after = path
		var err error
		s.afterLine, err = strconv.Atoi(line)
		if err != nil || !slices.ContainsFunc(s.walk.starts, func(p workspace.Place) bool { return policy.Within(path, p.Path) }) {
			return nil, problem.New("Copy it from the earlier result, and keep the other arguments.", "%q is not where this search stopped.",
				args.After)
		}
	}
	s.run(ctx, r)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return r.result(), nil
}

// startAt sets the walk to go through one path, or with none through the outermost roots.
func (s *search) startAt(path string, r *report) error {
	space := s.call.Space
	if path != "" || len(space.Roots()) < 2 {
		place, err := space.Resolve(cmp.Or(path, "."))
		if err != nil {
			return err
		}
		info, err := space.Lstat(place)
		if err != nil {
			return explainMissing(space, place, err)
		}
		if s.walk.starts = []workspace.Place{place}; !info.IsDir() {
			s.linesPerFile = limits.SearchMatches
		}
		return nil
	}
	for _, root := range space.Roots() {
		if place, err := space.Resolve(root.Path); space.Blocked(root.Path) {
			r.leaveOut(root.Path, blocked, "")
		} else if err != nil {
			r.leaveOut(root.Path, unreadable, "it has gone")
		} else if !slices.ContainsFunc(s.walk.starts, func(p workspace.Place) bool { return policy.Within(place.Path, p.Path) }) {
			s.walk.starts = slices.DeleteFunc(s.walk.starts, func(p workspace.Place) bool { return policy.Within(p.Path, place.Path) })
			s.walk.starts = append(s.walk.starts, place)
		}
	}
	return nil
}

// job is an item that waits for a finder or, with no place, a folder that waits to be closed.
type job struct {
	item
	finding
	done sync.WaitGroup
	// skipped says that time ran out first.
	skipped bool
}

func (s *search) run(ctx context.Context, r *report) {
	// Files that are being read when time runs out are finished, so that a slow one cannot stop every search at the same place.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	const ahead = 256
	waiting, ordered := make(chan *job, ahead), make(chan *job, ahead)
	deadline := time.Now().Add(limits.SearchTime)
	for range min(max(runtime.NumCPU(), document.Workers+1), 8) {
		go func() {
			f := &finder{search: s}
			for j := range waiting {
				if j.skipped = ctx.Err() != nil || time.Now().After(deadline); !j.skipped {
					j.finding = f.look(ctx, j.item)
				}
				j.done.Done()
			}
		}()
	}
	go s.list(ctx, deadline, waiting, ordered)

	last, lastLine, dealt, reported := s.after, s.afterLine, 0, time.Now()
	for j := range ordered {
		j.done.Wait()
		switch {
		case j.place.Path == "":
			j.folder.Close()
		case r.next != "":
		case j.skipped, len(j.matches) > 0 && r.isFull():
			r.next = strconv.Itoa(lastLine) + ":" + last
			stop()
		default:
			r.add(j.place.Path, j.finding, s.linesPerFile == limits.SearchMatches)
			if j.entry != nil { // A folder that cannot be opened comes out of order.
				last, lastLine = j.place.Path, 0
			}
			if len(j.secrets) > 0 && s.call.OnMasked != nil {
				s.call.OnMasked(j.secrets)
			}
			if dealt++; time.Since(reported) > time.Second {
				reported = time.Now()
				s.files.Progress("Searched " + count(dealt, "file") + ".")
			}
		}
	}
}

// list walks, and makes a job of each item that the search has to look at or account for.
func (s *search) list(ctx context.Context, deadline time.Time, waiting, ordered chan<- *job) {
	defer close(ordered)
	defer close(waiting)
	s.walk.leave = func(folder *workspace.Folder) { ordered <- &job{item: item{folder: folder}} }
	passed := s.after == ""
	s.walk.visit = func(it item) bool {
		if !passed {
			order := s.walk.compare(it.place.Path, s.after)
			if passed = order > 0 || order == 0 && s.afterLine > 0; !passed {
				return ctx.Err() == nil
			}
		}
		late := it.entry != nil && time.Now().After(deadline)
		j := &job{item: it, finding: finding{left: it.left}, skipped: late}
		switch isFolder := it.entry == nil || it.entry.IsDir(); {
		case late, it.left == blocked, isFolder && (it.left != 0 || len(s.phrases) > 0):
		case it.left == 0 && it.entry.Type()&fs.ModeSymlink != 0 && (len(s.phrases) > 0 || !s.named(it)):
			j.finding.left = linked // It may lead to a folder, whatever its own name.
		case !s.named(it):
			j.finding.left = 0
		case it.left != 0:
		case len(s.phrases) == 0, it.entry.Type().IsRegular():
			j.done.Add(1)
			waiting <- j
		}
		ordered <- j
		return !late && ctx.Err() == nil
	}
	s.walk.run()
}

// named reports whether an item's name is one that is looked for. A pattern with a slash is held against the end of its path.
func (s *search) named(it item) bool {
	if s.name == "" {
		return true
	}
	name, pattern := lookalike.Lower(it.entry.Name()), s.name
	if strings.Contains(pattern, "/") {
		name, pattern = lookalike.Lower(strings.TrimPrefix(filepath.ToSlash(it.place.Path), "/")), "**/"+strings.TrimLeft(pattern, "./")
	}
	matched, _ := doublestar.Match(pattern, name)
	return matched || strings.Contains(name, s.name)
}
