package chat

import (
	"cmp"
	"strings"
)

// A Markdown viewer fetches pictures and runs HTML, so an export escapes both, except in code, where an escape
// would show. Text counts as code only where every CommonMark viewer takes it for code. The parser that could say
// more exactly is not linked into this program, because its set-up would slow every launch; the tests check against it.

// inert returns a message's Markdown as written, but with no picture and no HTML that a viewer would act on.
// A message whose code blocks could be read in two ways becomes one code block.
func inert(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	var out []string
	var paragraph prose
	for i := 0; i < len(lines); i++ {
		if openingFence(strings.TrimLeft(lines[i], "> \t-*+.)0123456789")) == "" {
			out = append(out, paragraph.escape(lines[i]))
			continue
		}
		block, used := codeBlock(lines[i:])
		if used == 0 {
			return strings.Trim(fenced(text), "\n")
		}
		if strings.HasPrefix(lines[i], "    ") { // Straight after a paragraph, it could be taken for more of that.
			out = append(out, "")
		}
		out, paragraph, i = append(out, block...), prose{}, i+used-1
	}
	return strings.Join(out, "\n")
}

// openingFence returns the backticks or tildes with which an unindented line opens a code block, if it does.
func openingFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// codeBlock returns the code block that the first line opens, closed, and how many of the lines it takes.
// That is zero if the block's end depends on the list or the quotation that it is in.
func codeBlock(lines []string) (block []string, used int) {
	opening := strings.TrimLeft(lines[0], " ")
	indent, fence := strings.TrimSuffix(lines[0], opening), openingFence(opening)
	if fence == "" {
		return nil, 0
	}
	for i, line := range lines[1:] {
		content := strings.Trim(line, " \t")
		closes := strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]) == ""
		switch {
		case closes && strings.HasPrefix(line, indent+fence):
			return lines[:i+2], i + 2
		case closes, content != "" && !strings.HasPrefix(line, indent):
			return nil, 0
		}
	}
	return append(lines[:len(lines):len(lines)], indent+fence), len(lines)
}

// prose escapes the lines of a paragraph.
type prose struct {
	// doubtful says that viewers may pair the rest of the paragraph's backticks in different ways.
	doubtful bool
}

func (p *prose) escape(line string) string {
	if strings.Trim(line, " \t") == "" {
		p.doubtful = false
	}
	var b strings.Builder
	for i := 0; i < len(line); {
		rest, keep := line[i:], 1
		switch {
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
