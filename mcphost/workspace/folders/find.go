package folders

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"assent/mcphost/workspace/document"
	"assent/mcphost/workspace/lookalike"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/redact"
)

// finding is what a search learnt from one file.
type finding struct {
	matches []match
	// more says that the file has further matches.
	more bool
	// phrases marks the phrases that it has, by their indexes.
	phrases []bool
	secrets []redact.Secret
	left    reason
	// why explains left.
	why string
}

type match struct {
	line int
	// text follows the file's path.
	text string
}

// finder looks into one file after another, and keeps its memory between them.
type finder struct {
	*search
	buffer  []byte
	letters lookalike.Letters
}

func (f *finder) look(ctx context.Context, it item) finding {
	if len(f.phrases) == 0 {
		info, err := it.entry.Info()
		if err != nil {
			return finding{left: unreadable}
		}
		return finding{matches: []match{{text: details(info)}}}
	}
	if it.place.Named(policy.HoldsCredentials) {
		return finding{left: guarded}
	}
	var source *os.File
	var info fs.FileInfo
	var err error
	if it.folder != nil {
		source, info, err = it.folder.Open(it.entry.Name())
	} else {
		source, info, err = f.call.Space.Open(it.place)
	}
	if err != nil {
		return finding{left: unreadable, why: "it cannot be opened"}
	}
	defer source.Close()
	file, err := document.Open(it.place, source, info, f.buffer)
	switch {
	case err != nil:
		return finding{left: unreadable}
	case file.Kind == document.PictureFile:
		return finding{left: pictured}
	case file.Kind == document.OtherFile:
		return finding{left: notText}
	case file.Kind == document.TextFile:
		// Most files are UTF-8 and have no match, which shows without making a text of them.
		if data, err := file.Bytes(); err == nil && utf8.Valid(data) && !document.HasMarkup(it.place.Path) {
			if f.buffer = data; !f.mayHold(data) {
				return finding{}
			}
		}
	}
	text, _, err := f.files.Text(ctx, file)
	if err != nil {
		return finding{left: unreadable, why: document.Why(err)}
	}
	found := f.inText(text, it.place.Path)
	// A wrong guess at an encoding spoils only what is not ASCII.
	unsure := text.Encoding != "" && len(found.matches) == 0 && slices.ContainsFunc(f.phrases, func(p lookalike.Phrase) bool {
		return utf8.RuneCountInString(p.String()) < len(p.String())
	})
	if text.Incomplete || unsure {
		found.left, found.why = partial, strings.Join(text.Notices(), " ")
	} else if text.Illustrated {
		found.left = illustrated
	}
	return found
}

func (f *finder) mayHold(words []byte) bool {
	f.letters.Set(words)
	return slices.ContainsFunc(f.phrases, f.letters.MayHold)
}

func (f *finder) inText(text document.Text, path string) (found finding) {
	views := text.Views(path)
	if !slices.ContainsFunc(views, func(v document.View) bool { return f.mayHold(v.Words) }) {
		return found
	}
	// Neither a match nor an excerpt may give away part of a secret.
	var secrets []redact.Secret
	if text.Content, secrets = f.call.Redactor.RedactLines(text.Content); len(secrets) > 0 {
		views = text.Views(path)
	}
	from := 0
	if path == f.after {
		from = lineStart(text.Content, f.afterLine+1)
	}
	var spans []lookalike.Span
	found.phrases = make([]bool, len(f.phrases))
	for _, view := range views {
		f.letters.Set(view.Words)
		words := string(view.Words)
		for i, phrase := range f.phrases {
			own := f.firstLines(phrase.Places(words, &f.letters), view, text.Content, from)
			spans, found.phrases[i] = append(spans, own...), found.phrases[i] || len(own) > 0
		}
	}
	slices.SortFunc(spans, func(a, b lookalike.Span) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	locator, line, counted := text.Locator(), 1, 0
	for _, span := range spans {
		line, counted = line+strings.Count(text.Content[counted:span.From], "\n"), span.From
		if len(found.matches) > 0 && found.matches[len(found.matches)-1].line == line {
			continue
		}
		if found.more = len(found.matches) == f.linesPerFile; found.more {
			break
		}
		place := locator.At(line, span.From)
		if place != "" {
			place = " (" + place + ")"
		}
		found.matches = append(found.matches, match{line, fmt.Sprintf(":%d%s: %s", line, place, excerpt(text.Content, span))})
		found.secrets = secrets
	}
	return found
}

// firstLines returns a match for each line from an offset on, up to one more than a file may have.
func (f *finder) firstLines(places iter.Seq[lookalike.Span], view document.View, text string, from int) (spans []lookalike.Span) {
	var taken lookalike.Span
	for place := range places {
		span := lookalike.Span{From: view.Origin(place.From), To: view.Origin(place.To-1) + 1}
		if span.From < from || span.From >= taken.From && span.From < taken.To || span.To <= span.From || span.To > len(text) {
			continue
		}
		spans, taken = append(spans, span), lookalike.Span{From: span.From, To: lineEnd(text, span.From)}
		if len(spans) > f.linesPerFile && view.InOrder() {
			break
		}
	}
	return spans
}

// lineStart returns the offset of a line, or the text's length.
func lineStart(text string, line int) (offset int) {
	for ; line > 1 && offset < len(text); line-- {
		offset = min(lineEnd(text, offset)+1, len(text))
	}
	return offset
}

func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(text)
}

// excerpt returns a match with some of the lines that it is in, as one line.
func excerpt(text string, span lookalike.Span) string {
	const sideBytes = 120
	start, end := strings.LastIndexByte(text[:span.From], '\n')+1, lineEnd(text, span.To)
	from, to := max(start, limits.Boundary(text, max(0, span.From-sideBytes))), min(end, limits.Boundary(text, span.To+sideBytes))
	words := strings.Join(strings.Fields(text[from:to]), " ")
	if len(words) > 6*sideBytes { // Footnotes or another column lie within the match.
		words = words[:limits.Boundary(words, 2*sideBytes)] + " … " + words[limits.Boundary(words, len(words)-2*sideBytes):]
	}
	if from > start {
		words = "…" + words
	}
	if to < end {
		words += "…"
	}
	return words
}
