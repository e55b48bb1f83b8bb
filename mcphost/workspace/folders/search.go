package folders

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/unicode/norm"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	// linesPerFile keeps one file from using up a search's matches.
	linesPerFile = 10
	excerptRunes = 200
)

// search goes through folders level by level, so that a limit cuts off the deepest.
type search struct {
	space      workspace.Space
	mask       func(string) string
	name, text string
	queue      []workspace.Place
	seen       map[string]bool
	matches    []string
	// unread counts what a search for text could not, or must not, look into.
	unread int
	// blocked counts the files and folders that a rule keeps it out of.
	blocked int
}

// fold makes text alike that differs only in case, or in how its accents are stored.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func searchFiles(ctx context.Context, call Call, args arguments) (*mcp.CallToolResult, error) {
	space := call.Space
	s := &search{space: space, mask: call.maskLines, name: strings.TrimPrefix(fold(args.Name), "**/"), text: fold(args.Text), seen: map[string]bool{}}
	if s.name == "" && s.text == "" || strings.Contains(s.name, "/") || strings.Contains(s.text, "\n") {
		return nil, problem.New("Give a name without its folder, text within one line, or both.", "There is nothing that can be searched for.")
	}
	var notes []string
	starts := []string{args.Path}
	if args.Path == "" && len(space.Roots()) > 0 {
		starts = nil
		for _, root := range space.Roots() {
			starts = append(starts, root.Path)
		}
	}
	for _, path := range starts {
		if err := s.start(ctx, path); err != nil {
			if len(starts) == 1 {
				return nil, err
			}
			notes = append(notes, err.Error())
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limits.SearchTime)
	defer cancel()
	for len(s.queue) > 0 && !s.over(ctx) {
		place := s.queue[0]
		s.queue = s.queue[1:]
		s.folder(ctx, place)
	}
	if s.over(ctx) {
		notes = append(notes, "The search stopped at its limit, so there may be more. Narrow it.")
	}
	if s.unread > 0 {
		notes = append(notes, fmt.Sprintf("Not looked into: %s (credentials, unreadable, too large or not text).", count(s.unread, "item")))
	}
	if s.blocked > 0 {
		notes = append(notes, fmt.Sprintf("Left out: %s that the user's rules block.", count(s.blocked, "item")))
	}
	if len(s.matches) == 0 {
		s.matches = []string{"Nothing matches."}
	}
	if len(notes) > 0 {
		s.matches = append(s.matches, "["+strings.Join(notes, " ")+"]")
	}
	return say(strings.Join(s.matches, "\n")), nil
}

func (s *search) over(ctx context.Context) bool {
	return ctx.Err() != nil || len(s.matches) >= limits.SearchMatches
}

// start queues a folder, or searches a single file.
func (s *search) start(ctx context.Context, path string) error {
	place, err := s.space.Resolve(cmp.Or(path, "."))
	if err != nil {
		return err
	}
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return explain(place.Path, err)
	}
	defer entry.Close()
	info, err := entry.Lstat()
	if err != nil {
		return explain(place.Path, err)
	}
	if info.IsDir() {
		s.queue = append(s.queue, place)
	} else {
		s.try(ctx, entry, place.Path, info)
	}
	return nil
}

func (s *search) folder(ctx context.Context, place workspace.Place) {
	if s.seen[place.Path] { // Roots may be nested.
		return
	}
	s.seen[place.Path] = true
	dir, err := openFolder(place)
	if err != nil {
		s.unread++
		return
	}
	defer dir.Close()
	infos, err := visible(s.space, dir, place.Path)
	if err != nil {
		s.unread++
	}
	for _, info := range infos {
		if s.over(ctx) {
			return
		}
		path := filepath.Join(place.Path, info.Name())
		if s.space.Blocked(path) {
			s.blocked++
			continue
		}
		s.try(ctx, disk.Entry{Dir: dir, Name: info.Name()}, path, info)
		if info.IsDir() && info.Name() != ".git" {
			s.queue = append(s.queue, workspace.Place{Path: path, Root: place.Root})
		}
	}
}

func (s *search) try(ctx context.Context, entry disk.Entry, path string, info fs.FileInfo) {
	name := fold(entry.Name)
	if matched, _ := filepath.Match(s.name, name); !matched && !strings.Contains(name, s.name) {
		return
	}
	if s.text == "" {
		s.matches = append(s.matches, oneLine(path)+details(info))
	} else if info.Mode().IsRegular() && (policy.HoldsCredentials(path) || s.lines(ctx, entry, path) != nil) {
		s.unread++
	}
}

func (s *search) lines(ctx context.Context, entry disk.Entry, path string) error {
	data, _, err := loadEntry(entry)
	if err != nil {
		return err
	}
	text, err := document.Read(ctx, path, data)
	if err != nil {
		return err
	}
	if !strings.Contains(fold(text.Content), s.text) {
		return nil
	}
	// Neither a match nor an excerpt may give away part of a secret.
	masked := s.mask(text.Content)
	n, found := 0, 0
	for line := range strings.Lines(masked) {
		n++
		before, _, ok := strings.Cut(fold(line), s.text)
		if !ok {
			continue
		}
		if found++; found > linesPerFile || s.over(ctx) {
			s.matches = append(s.matches, oneLine(path)+": and more")
			break
		}
		s.matches = append(s.matches, fmt.Sprintf("%s:%d: %s", oneLine(path), n, excerpt(line, utf8.RuneCountInString(before))))
	}
	return nil
}

// excerpt returns the part of a line around the rune at.
func excerpt(line string, at int) string {
	var part []rune
	from, i := max(0, at-excerptRunes/2), 0
	for _, r := range norm.NFC.String(line) {
		if i++; i > from+excerptRunes {
			break
		} else if i > from {
			part = append(part, r)
		}
	}
	return strings.TrimSpace(string(part))
}
