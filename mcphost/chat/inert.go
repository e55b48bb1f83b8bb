package chat

import (
	"cmp"
	"strings"
)

// A Markdown viewer fetches pictures and runs HTML, so an export escapes both, except in code, where an escape
// would show. Text counts as code only where every CommonMark viewer takes it for code. The parser that could say
// more exactly is not linked into this program, because its set-up would slow every launch; the tests check against it.

// deepestQuotation bounds how many quotations within each other are looked into for code.
const deepestQuotation = 8

// inert returns a message's Markdown as written, but with no picture and no HTML that a viewer would act on. Indented code
// gets a fence, since a list before it could turn it into prose. From a code block that could be read in two ways on, all is code.
func inert(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	return strings.Join(inertLines(lines, deepestQuotation), "\n")
}

func inertLines(lines []string, quotations int) (out []string) {
	var paragraph prose
	var items listItems
	for len(lines) > 0 {
		line, afterBlank := lines[0], len(out) == 0 || isBlank(out[len(out)-1])
		margin := items.margin(line, afterBlank)
		block, used := []string(nil), 0
		quoted, indent := quotation(lines)
		switch {
		case afterBlank && !isBlank(line) && columns(line) >= margin+codeIndent:
			block, used = indentedCode(lines, margin)
		case len(quoted) > 0 && quotations > 0:
			// The blank lines keep the text around a quotation from being taken for part of it.
			if !afterBlank && (paragraph.doubtful || len(indent) >= codeIndent) {
				block = []string{""}
			}
			for _, inner := range inertLines(quoted, quotations-1) {
				block = append(block, indent+">"+strings.Repeat(" ", min(len(inner), 1))+inner)
			}
			if used = len(quoted); used < len(lines) && !isBlank(lines[used]) {
				block = append(block, "")
			}
		case openingFence(strings.TrimLeft(line, "> \t-*+.)0123456789")) == "":
			out, lines = append(out, paragraph.escape(line)), lines[1:]
			continue
		default:
			if block, used = fencedCode(lines); used == 0 {
				return append(out, fencedLines(lines, "")...)
			}
		}
		out, lines, paragraph = append(out, block...), lines[used:], prose{}
	}
	return out
}

// prose escapes the lines of a paragraph.
type prose struct {
	// doubtful says that viewers may pair the rest of the paragraph's backticks in different ways.
	doubtful bool
}

func (p *prose) escape(line string) string {
	if isBlank(line) {
		p.doubtful = false
	}
	var b strings.Builder
	for i := 0; i < len(line); {
		rest, keep := line[i:], 1
		switch {
		case rest[0] == '\\' && len(rest) > 1 && isBlank(rest[1:]):
			b.WriteString("&#92;") // Some viewers would have it cancel an escape that begins the next line.
			i++
			continue
		case rest[0] == '\\' && !endsInAddress(line[:i]):
			keep = min(2, len(rest))
		case rest[0] == '`' && !p.doubtful:
			span := codeSpan(rest)
			// A table's cell ends at any bar, and a bare address swallows what touches it.
			if p.doubtful = span == "" || strings.Contains(span, "|") || endsInAddress(line[:i]); !p.doubtful {
				keep = len(span)
			}
		case rest[0] == ']':
			p.doubtful = p.doubtful || mayHideBacktick(rest[1:])
		case rest[0] == '[' && strings.HasSuffix(line[:i], "!"):
			b.WriteByte('\\')
		case opensTag(rest) && endsInAddress(line[:i]):
			b.WriteString("&lt;")
			i++
			continue
		case opensTag(rest):
			b.WriteByte('\\')
		}
		b.WriteString(rest[:keep])
		i += keep
	}
	return b.String()
}

// codeSpan returns the code span with which text begins, if it ends on the same line.
func codeSpan(text string) string {
	ticks := func(at int) int { return len(text[at:]) - len(strings.TrimLeft(text[at:], "`")) }
	for at := ticks(0); at < len(text); at += cmp.Or(ticks(at), 1) {
		if ticks(at) == ticks(0) {
			return text[:at+ticks(at)]
		}
	}
	return ""
}

// endsInAddress reports whether the last word of text may be an address that a viewer makes a link of.
func endsInAddress(text string) bool {
	const longestAddress = 8 << 10
	tail := text[max(0, len(text)-longestAddress):]
	space := strings.LastIndexAny(tail, " \t")
	word := strings.ToLower(tail[space+1:])
	return strings.Contains(word, "://") || strings.Contains(word, "www.") || (space < 0 && len(tail) < len(text))
}

// mayHideBacktick reports whether what follows a closing bracket may be a link's target or label with a backtick in it.
func mayHideBacktick(text string) bool {
	if !strings.HasPrefix(text, "(") {
		return strings.HasPrefix(text, ":") || strings.HasPrefix(text, "[")
	}
	target, _, closed := strings.Cut(text[1:], ")")
	address, title, _ := strings.Cut(target, " ")
	plainTitle := title == "" || (strings.Count(title, `"`) == 2 && strings.HasSuffix(title, `"`))
	return !closed || strings.ContainsAny(target, "`(\\<") || strings.ContainsAny(address, "\"'") || !plainTitle
}

// opensTag reports whether text begins with what could be HTML, as opposed to a comparison or an address in angle brackets.
func opensTag(text string) bool {
	if len(text) < 2 || text[0] != '<' || strings.ContainsAny(text[1:2], " \t") {
		return false
	}
	end := strings.IndexAny(text[1:], " \t<>`|") + 1
	if (strings.HasPrefix(text, "<https://") || strings.HasPrefix(text, "<http://")) && text[end] == '>' {
		return false
	}
	return !strings.ContainsAny(text[1:2], "=-0123456789") || strings.Contains(text, "@") // An email address may begin with those.
}
