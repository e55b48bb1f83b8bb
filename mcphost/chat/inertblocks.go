package chat

import (
	"slices"
	"strings"
)

// codeIndent is the indentation that makes code of a line, and the width of a tab.
const codeIndent = 4

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

// columns returns the width of a line's indentation.
func columns(line string) (width int) {
	for _, r := range line {
		switch r {
		case ' ':
			width++
		case '\t':
			width += codeIndent - width%codeIndent
		default:
			return width
		}
	}
	return width
}

// listMarker returns the start of a line that begins an item of a list, up to the item's text, or "".
func listMarker(line string) string {
	text := strings.TrimLeft(line, " ")
	rest, signs := strings.TrimLeft(text, "0123456789"), "-*+"
	if rest != text {
		signs = ".)"
	}
	if len(rest) < 2 || !strings.Contains(signs, rest[:1]) || rest[1] != ' ' {
		return ""
	}
	return strings.TrimSuffix(line, strings.TrimLeft(rest[1:], " "))
}

// listItems holds the column of the text of each open item. A wrong guess changes how an export looks, and lets nothing through.
type listItems []int

// margin takes in the next line, and returns the column at which the text of the item around it begins.
func (items *listItems) margin(line string, afterBlank bool) (margin int) {
	marker := listMarker(line)
	if strings.HasPrefix(line, "[^") && strings.Contains(line, "]:") { // A footnote goes on as an item does.
		marker = strings.Repeat(" ", codeIndent)
	}
	if !isBlank(line) && (afterBlank || marker != "") {
		indent := columns(line)
		for len(*items) > 0 && (*items)[len(*items)-1] > indent {
			*items = (*items)[:len(*items)-1]
		}
	}
	if len(*items) > 0 {
		margin = (*items)[len(*items)-1]
	}
	if marker != "" && columns(line) < margin+codeIndent {
		*items = append(*items, len(marker))
	}
	return margin
}

// quotation returns the text of the quotation that the first line begins, if it does, and that quotation's indentation.
func quotation(lines []string) (quoted []string, indent string) {
	indent = strings.TrimSuffix(lines[0], strings.TrimLeft(lines[0], " "))
	for _, line := range lines {
		text, found := strings.CutPrefix(line, indent+">")
		if !found {
			break
		}
		quoted = append(quoted, strings.TrimPrefix(text, " "))
	}
	return quoted, indent
}

// indentedCode returns the indented code that the first line begins, in a fence at the margin, and how many of the lines it takes.
func indentedCode(lines []string, margin int) (block []string, used int) {
	var code []string
	for i, line := range lines {
		if !isBlank(line) {
			if columns(line) < margin+codeIndent {
				break
			}
			used = i + 1
		}
		cut := 0
		for cut < len(line) && columns(line[:cut]) < margin+codeIndent {
			cut++
		}
		code = append(code, line[cut:])
	}
	return fencedLines(code[:used], strings.Repeat(" ", margin)), used
}

// fencedLines is [fenced] for lines, which it indents.
func fencedLines(code []string, indent string) []string {
	block := strings.Split(strings.Trim(fenced(strings.Join(code, "\n")), "\n"), "\n")
	for i, line := range block {
		block[i] = indent + line
	}
	return block
}

// fencedCode is [codeBlock] for a fence that may follow the marker of an item, or a paragraph.
func fencedCode(lines []string) (block []string, used int) {
	marker := listMarker(lines[0])
	opening := strings.Repeat(" ", len(marker)) + lines[0][len(marker):]
	if block, used = codeBlock(opening, lines[1:]); columns(opening) >= codeIndent {
		block = slices.Insert(block, 0, "") // Straight after a paragraph, it could be taken for more of that.
	}
	if marker != "" { // On a line of its own, the fence opens a block even for a viewer that sees no item there.
		block = slices.Insert(block, 0, strings.TrimRight(marker, " "))
	}
	return block, used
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

// codeBlock returns the code block that a line opens, closed, and how many lines it takes with that one.
// That is zero if the block's end depends on the list or the quotation that it is in.
func codeBlock(first string, rest []string) (block []string, used int) {
	opening := strings.TrimLeft(first, " ")
	indent, fence := strings.TrimSuffix(first, opening), openingFence(opening)
	if fence == "" {
		return nil, 0
	}
	for i, line := range rest {
		content := strings.Trim(line, " \t")
		closes := strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]) == ""
		switch {
		case closes && strings.HasPrefix(line, indent+fence):
			return slices.Concat([]string{first}, rest[:i+1]), i + 2
		case closes, content != "" && !strings.HasPrefix(line, indent):
			return nil, 0
		}
	}
	return slices.Concat([]string{first}, rest, []string{indent + fence}), len(rest) + 1
}
