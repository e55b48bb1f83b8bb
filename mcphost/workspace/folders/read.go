package folders

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/internal/disk"
	"assent/policy/limits"
	"assent/policy/problem"
)

// load returns the bytes of the ordinary file at a place.
func load(place workspace.Place) ([]byte, fs.FileInfo, error) {
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return nil, nil, err
	}
	defer entry.Close()
	return loadEntry(entry)
}

func loadEntry(entry disk.Entry) ([]byte, fs.FileInfo, error) {
	file, info, err := entry.Open()
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info.Size() <= limits.FileBytes {
		data.Grow(int(info.Size()) + bytes.MinRead)
		_, err = data.ReadFrom(io.LimitReader(file, limits.FileBytes+1))
	}
	if max(info.Size(), int64(data.Len())) > limits.FileBytes {
		err = problem.New("Split it, or use another program for it.", "%q is larger than %d MiB.", entry.Name, limits.FileBytes>>20)
	}
	return data.Bytes(), info, err
}

func readFile(ctx context.Context, call Call, args arguments) (*mcp.CallToolResult, error) {
	place, err := call.Space.Resolve(args.Path)
	if err != nil {
		return nil, err
	}
	data, _, err := load(place)
	if err != nil {
		return nil, explain(place.Path, err)
	}
	text, err := document.Read(ctx, place.Path, data)
	if err != nil {
		return nil, err
	}
	part, note, err := lineRange(text.Content, args.StartLine, args.EndLine)
	// The gate masks a whole text. A part must be masked before it is cut.
	if err == nil && len(part) < len(text.Content) {
		part, note, err = lineRange(call.maskLines(text.Content), args.StartLine, args.EndLine)
		text.Whole = false
	}
	if err != nil {
		return nil, err
	}
	result := say(part)
	if notes := strings.TrimSpace(text.Note + " " + note); notes != "" {
		result = say(part, "["+notes+"]")
	}
	result.Meta = mcp.Meta{MetaWhole: text.Whole}
	return result, nil
}

// lineRange returns the lines from start to end, where zero means no bound, as
// far as the limit allows. The note says what is left out.
func lineRange(text string, start, end float64) (part, note string, err error) {
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if start = max(start, 1); end == 0 {
		end = float64(total)
	}
	if start > min(end, float64(total)) {
		return "", "", problem.New("Give a start_line that is in the file, and not after end_line.",
			"Those lines do not exist: the text has %d.", total)
	}
	first, last := int(start), int(min(end, float64(total)))
	from, to, n := 0, 0, 0
	for line := range strings.Lines(text) {
		if n++; n < first {
			from += len(line)
		} else if n > last || n > first && to+len(line)-from > limits.TextBytes {
			last = n - 1
			break
		}
		to += len(line)
	}
	if to-from > limits.TextBytes {
		return strings.ToValidUTF8(text[from:from+limits.TextBytes], ""), fmt.Sprintf("Only the start of line %d, which is too long.", first), nil
	}
	if to-from < len(text) {
		note = fmt.Sprintf("Lines %d to %d of %d.", first, last, total)
	}
	return text[from:to], note, nil
}

func openFolder(place workspace.Place) (*os.Root, error) {
	entry, err := disk.Reach(place.Root.Path, place.Path)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return entry.OpenDir()
}

// visible lists a folder by name, without the data folder.
func visible(space workspace.Space, dir *os.Root, path string) ([]fs.FileInfo, error) {
	infos, err := disk.List(dir)
	if filepath.Dir(space.Data()) == path {
		infos = slices.DeleteFunc(infos, func(info fs.FileInfo) bool { return info.Name() == filepath.Base(space.Data()) })
	}
	return infos, err
}

func listFolder(space workspace.Space, args arguments) (*mcp.CallToolResult, error) {
	if args.Path != "" {
		text, err := listing(space, args.Path, limits.ListedEntries)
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
	dir, err := openFolder(place)
	if err != nil {
		return "", explain(place.Path, err)
	}
	defer dir.Close()
	infos, err := visible(space, dir, place.Path)
	if err != nil {
		return "", explain(place.Path, err)
	}
	var out strings.Builder
	out.WriteString(oneLine(place.Path))
	if place.Root.ReadOnly {
		out.WriteString(" (read-only)")
	}
	fmt.Fprintf(&out, " holds %s:\n", count(len(infos), "item"))
	for _, info := range infos[:min(most, len(infos))] {
		out.WriteString(oneLine(info.Name()) + details(info) + "\n")
	}
	if len(infos) > most {
		fmt.Fprintf(&out, "[%d more. list_folder with a path shows up to %d; search_files finds any.]\n", len(infos)-most, limits.ListedEntries)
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
