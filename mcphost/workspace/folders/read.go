package folders

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assent/mcphost/workspace"
	"assent/mcphost/workspace/document"
	"assent/policy/limits"
	"assent/policy/problem"
)

func readFile(ctx context.Context, call Call, files document.Files, args readArguments) (*mcp.CallToolResult, error) {
	place, err := call.Space.Resolve(args.Path)
	if err != nil {
		return nil, err
	}
	source, info, err := call.Space.Open(place)
	if err != nil {
		return nil, explainMissing(call.Space, place, err)
	}
	defer source.Close()
	file, err := document.Open(place, source, info, nil)
	if err != nil {
		return nil, explain(place.Path, err)
	}
	read := readText
	if file.Kind == document.PictureFile {
		read = readPicture
	}
	result, err := read(ctx, call, files, file, args)
	if err != nil {
		return nil, explain(place.Path, err)
	}
	return result, nil
}

func readPicture(ctx context.Context, _ Call, files document.Files, file *document.File, _ readArguments) (*mcp.CallToolResult, error) {
	data, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	picture, err := files.Picture(ctx, file.Place.Path, data, 1, limits.PictureSide)
	if err != nil {
		return nil, err
	}
	result := say(strings.TrimSpace(fmt.Sprintf("[The picture %q. %s", file.Place.Path, picture.Caption())) + "]")
	result.Content = append(result.Content, &mcp.ImageContent{MIMEType: picture.MIME, Data: picture.Data})
	result.Meta = mcp.Meta{MetaWhole: false, MetaVersion: workspace.Version(data), MetaNotices: picture.Notices()}
	return result, nil
}

func readText(ctx context.Context, call Call, files document.Files, file *document.File, args readArguments) (*mcp.CallToolResult, error) {
	text, version, err := files.Text(ctx, file)
	if err != nil {
		return nil, err
	}
	// The gate masks a whole text. One that is cut, or that anything is said about, must be masked first.
	plain := text.Content
	if !text.Whole || args.StartLine > 0 || args.EndLine > 0 || len(plain) > limits.TextBytes {
		text.Content = call.maskLines(plain)
	}
	lines, err := wantedLines(text, args)
	if err != nil {
		return nil, err
	}
	asked := min(cmp.Or(lines.Last, math.MaxInt), lineCount(text.Content))
	part, extent, err := lineRange(text.Content, &lines)
	if err != nil {
		return nil, err
	}
	within := text.Within(lines)
	notices := within.Notices()
	if lines.Last < asked || len(part) == limits.TextBytes {
		notices = append(notices, "The text is too long to read at once. "+extent)
	}
	pictures, unshown, err := drawPages(ctx, files, file, within, args.AsPicture, func(page int) bool {
		own, _ := text.Pages(strconv.Itoa(page))
		return document.LinesDiffer(plain, text.Content, own)
	})
	if err != nil {
		return nil, err
	}
	sentences := slices.Concat([]string{text.Note, text.Extent(), extent}, within.Notices(), unshown)
	notes := strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
	result := say(part)
	switch {
	case !text.Whole: // A model may read only the start of a long result.
		result = say("["+notes+"]", part)
	case notes != "":
		result = say(part, "["+notes+"]")
	}
	result.Content = append(result.Content, pictures...)
	result.Meta = mcp.Meta{MetaWhole: text.CanBeRewritten() && part == plain, MetaVersion: version, MetaNotices: append(notices, unshown...)}
	// Lines that a model could write back as they are add up, over several calls, to having seen the whole file.
	if text.CanBeRewritten() && extent != "" && len(part) < limits.TextBytes && !document.LinesDiffer(plain, text.Content, lines) {
		result.Meta[MetaLines] = []int{lines.First, lines.Last, lineCount(plain)}
	}
	return result, nil
}

func wantedLines(text document.Text, args readArguments) (document.Lines, error) {
	const mostLines = 1 << 30
	byLine, bySheet := args.StartLine > 0 || args.EndLine > 0, args.Sheet != "" || args.Rows != ""
	switch {
	case byLine && (bySheet || args.Pages != ""), bySheet && args.Pages != "":
		return document.Lines{}, problem.New("Give only one of them.", "Lines, pages and a sheet cannot be asked for together.")
	case args.Pages != "":
		return text.Pages(args.Pages)
	case bySheet:
		return text.Sheet(args.Sheet, args.Rows)
	}
	return document.Lines{First: int(min(max(args.StartLine, 1), mostLines)), Last: int(min(args.EndLine, mostLines))}, nil
}

func lineCount(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// lineRange returns some lines, as far as the limit allows, and narrows lines to those. The note says what is left out.
func lineRange(text string, lines *document.Lines) (part, note string, err error) {
	total := lineCount(text)
	if lines.Last == 0 || lines.Last > total {
		lines.Last = total
	}
	if lines.First > lines.Last {
		return "", "", problem.New("Give a start_line that is in the file, and not after end_line.",
			"Those lines do not exist: the text has %d.", total)
	}
	from, to, n := 0, 0, 0
	for line := range strings.Lines(text) {
		if n++; n < lines.First {
			from += len(line)
		} else if n > lines.Last || n > lines.First && to+len(line)-from > limits.TextBytes {
			lines.Last = n - 1
			break
		}
		to += len(line)
	}
	if to-from > limits.TextBytes {
		return strings.ToValidUTF8(text[from:from+limits.TextBytes], ""),
			fmt.Sprintf("Only the start of line %d, which is too long.", lines.First), nil
	}
	if to-from < len(text) {
		note = fmt.Sprintf("Lines %d to %d of %d.", lines.First, lines.Last, total)
	}
	return text[from:to], note, nil
}

// drawPages returns the pages of a text as pictures: all of them if they are asked for, and otherwise the
// scanned and doubtful ones, if those are few. Unshown says which pages are held back.
func drawPages(
	ctx context.Context, files document.Files, file *document.File, text document.Text, asked bool, isSecret func(page int) bool,
) (pictures []mcp.Content, unshown []string, err error) {
	pages := text.DoubtfulPages()
	if asked {
		if pages = text.PageNumbers(); len(pages) == 0 {
			return nil, nil, problem.New("Read its text instead.", "Only pictures and PDFs can be shown as pictures.")
		}
	}
	if len(pages) > limits.ShownPages {
		if !asked {
			return nil, nil, nil
		}
		unshown = []string{fmt.Sprintf("Only %d pages are shown as pictures at once, so page %d and later ones are not.",
			limits.ShownPages, pages[limits.ShownPages])}
		pages = pages[:limits.ShownPages]
	}
	for _, page := range pages {
		if isSecret(page) {
			unshown = append(unshown, fmt.Sprintf("Page %d is not shown as a picture, because it holds a secret.", page))
			continue
		}
		data, err := file.Bytes()
		if err != nil {
			return nil, nil, err
		}
		picture, err := files.Picture(ctx, file.Place.Path, data, page, limits.PictureSide)
		if err != nil {
			unshown = append(unshown, fmt.Sprintf("Page %d could not be drawn.", page))
			continue
		}
		pictures = append(pictures, &mcp.TextContent{Text: fmt.Sprintf("[Page %d as a picture]", page)},
			&mcp.ImageContent{MIMEType: picture.MIME, Data: picture.Data})
	}
	return pictures, unshown, ctx.Err()
}
