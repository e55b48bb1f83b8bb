package folders

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/lookalike"
	"assent/policy/limits"
	"assent/policy/problem"
)

func listFolder(space workspace.Space, path string) (*mcp.CallToolResult, error) {
	if path != "" {
		text, err := listing(space, path, limits.ListedEntries)
		return say(text), err
	}
	if len(space.Roots()) == 0 {
		return say("The workspace has no folders. The user can add one under Folders."), nil
	}
	var texts []string
	for _, root := range space.Roots() {
		// The first hundred names spare most questions a second call.
		text, err := listing(space, root.Path, 100)
		if err != nil {
			text = err.Error() + "\n"
		}
		texts = append(texts, text)
	}
	return say(strings.Join(texts, "\n")), nil
}

func listing(space workspace.Space, path string, most int) (string, error) {
	place, err := space.Resolve(path)
	if err != nil {
		return "", err
	}
	held, err := entries(space, place)
	if err != nil {
		return "", explainMissing(space, place, err)
	}
	var out strings.Builder
	out.WriteString(oneLine(place.Path))
	if place.Root.ReadOnly {
		out.WriteString(" (read-only)")
	}
	fmt.Fprintf(&out, " holds %s:\n", count(len(held), "item"))
	for _, entry := range held[:min(most, len(held))] {
		if out.WriteString(oneLine(entry.Name())); space.Blocked(filepath.Join(place.Path, entry.Name())) {
			out.WriteString(" (blocked by the user's rules)")
		} else if info, err := entry.Info(); err == nil {
			out.WriteString(details(info))
		}
		out.WriteString("\n")
	}
	if len(held) > most {
		fmt.Fprintf(&out, "[%d more. list_folder with a path shows up to %d; search_files finds any.]\n", len(held)-most, limits.ListedEntries)
	}
	return out.String(), nil
}

func details(info fs.FileInfo) string {
	switch {
	case info.IsDir():
		return "/"
	case info.Mode().IsRegular():
		return fmt.Sprintf(" (%s, %s)", count(int(info.Size()), "byte"), info.ModTime().Format(time.DateOnly))
	case info.Mode()&fs.ModeSymlink != 0:
		return " (link)"
	}
	return " (not an ordinary file)"
}

// oneLine quotes a name that could otherwise pass for several, or hide part of itself.
func oneLine(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsGraphic(r) || r == '\uFFFD' }) {
		return strconv.Quote(name)
	}
	return name
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// entries lists a folder by name.
func entries(space workspace.Space, place workspace.Place) ([]fs.DirEntry, error) {
	folder, err := space.OpenFolder(place)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Entries()
}

// explainMissing is [explain] that also names what is nearest to a path that does not exist.
func explainMissing(space workspace.Space, place workspace.Place, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return explain(place.Path, err)
	}
	for path := place.Path; path != place.Root.Path && path != filepath.Dir(path); path = filepath.Dir(path) {
		held, unlisted := entries(space, workspace.Place{Path: filepath.Dir(path), Root: place.Root})
		if unlisted != nil {
			continue
		}
		var names []string
		for _, entry := range held {
			names = append(names, entry.Name())
		}
		names = slices.DeleteFunc(names, func(name string) bool { return space.Blocked(filepath.Join(filepath.Dir(path), name)) })
		if nearest := lookalike.Nearest(filepath.Base(path), names); len(nearest) > 0 {
			return problem.New(fmt.Sprintf("The nearest names in %q are %q.", filepath.Dir(path), nearest), "%q does not exist.", place.Path)
		}
		break
	}
	return explain(place.Path, err)
}
