package compose

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	extra "github.com/yuin/goldmark/extension/ast"
	renderer "github.com/yuin/goldmark/renderer/html"

	"assent/policy/problem"
)

// word is a Word document that is being made.
type word struct {
	source []byte
	notes  strings.Builder
	// lists holds the number that each list starts with, or -1 for bullets, and its level. A list's id is its index plus one.
	lists [][2]int
	links []string
	err   error
}

// Word makes a Word document from Markdown. A line break within a paragraph is kept, as an address needs.
func Word(markdown []byte) ([]byte, error) {
	w := &word{source: bytes.ReplaceAll(bytes.TrimPrefix(markdown, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))}
	root, err := parseMarkdown(w.source)
	if err != nil {
		return nil, err
	}
	var body strings.Builder
	w.blocks(&body, root, place{})
	if w.err != nil {
		return nil, w.err
	}
	return pack(w.parts(body.String()))
}

// place is what a block lies in.
type place struct {
	style string
	// depth counts the lists around it.
	depth int
	// list is the id of the list whose number the block takes, or zero.
	list int
	// lead is the runs that come before the block's own.
	lead string
}

func (w *word) blocks(out *strings.Builder, parent ast.Node, at place) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.block(out, n, at)
		at.list, at.lead = 0, ""
	}
}

func (w *word) block(out *strings.Builder, n ast.Node, at place) {
	switch n := n.(type) {
	case *ast.Heading:
		at.style = fmt.Sprint("Heading", n.Level)
		paragraph(out, at, "", w.inline(n, look{}))
	case *ast.Paragraph, *ast.TextBlock:
		paragraph(out, at, "", w.inline(n, look{}))
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		at.style = "Code"
		paragraph(out, at, "", run(strings.TrimSuffix(string(n.Lines().Value(w.source)), "\n"), look{}))
	case *ast.HTMLBlock:
		markup := n.Lines().Value(w.source)
		if n.HasClosure() {
			markup = append(markup, n.ClosureLine.Value(w.source)...)
		}
		if words := strings.TrimSpace(string(markup)); isBreak(words) {
			paragraph(out, at, "", "")
		} else {
			paragraph(out, at, "", run(words, look{}))
		}
	case *ast.ThematicBreak:
		paragraph(out, place{style: "Rule"}, "", "")
	case *ast.Blockquote:
		at.style = "Quote"
		w.blocks(out, n, at)
	case *ast.List:
		w.list(out, n, at)
	case *extra.Table:
		w.table(out, n)
	case *extra.Footnote:
		fmt.Fprintf(&w.notes, `<w:footnote w:id="%d">`, n.Index)
		w.blocks(&w.notes, n, place{style: "FootnoteText", lead: `<w:r>` + noteLook + `<w:footnoteRef/></w:r>` + run(" ", look{})})
		w.notes.WriteString("</w:footnote>")
	default:
		w.blocks(out, n, at)
	}
}

func paragraph(out *strings.Builder, at place, alignment, runs string) {
	out.WriteString("<w:p><w:pPr>")
	if at.style != "" {
		fmt.Fprintf(out, `<w:pStyle w:val="%s"/>`, at.style)
	}
	if at.list != 0 {
		fmt.Fprintf(out, `<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, at.depth-1, at.list)
	} else if at.depth > 0 {
		fmt.Fprintf(out, `<w:ind w:left="%d"/>`, at.depth*indent)
	}
	if alignment != "" {
		fmt.Fprintf(out, `<w:jc w:val="%s"/>`, alignment)
	}
	out.WriteString("</w:pPr>" + at.lead + runs + "</w:p>")
}

func (w *word) list(out *strings.Builder, list *ast.List, at place) {
	start := -1
	if list.IsOrdered() {
		start = list.Start
	}
	at.depth = min(at.depth+1, listLevels)
	w.lists = append(w.lists, [2]int{start, at.depth - 1})
	if at.list = len(w.lists); at.style == "" {
		at.style = "ListParagraph"
	}
	for item, due := list.FirstChild(), start; item != nil; item, due = item.NextSibling(), due+1 {
		// Clause 9 must not become clause 8 because that one is left out.
		if written := writtenNumberOf(item, w.source); list.IsOrdered() && written > due {
			w.lists = append(w.lists, [2]int{written, at.depth - 1})
			at.list, due = len(w.lists), written
		}
		if !item.HasChildren() { // An empty item still takes its number.
			paragraph(out, at, "", "")
		}
		w.blocks(out, item, at)
		at.lead = ""
	}
}

func (w *word) table(out *strings.Builder, table *extra.Table) {
	out.WriteString(`<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr><w:tblGrid>`)
	columns := len(table.Alignments)
	out.WriteString(strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/columns), columns) + "</w:tblGrid>")
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		at := place{style: "TableText"}
		if out.WriteString("<w:tr>"); row.Kind() == extra.KindTableHeader {
			at.style = "TableHeading"
			out.WriteString("<w:trPr><w:tblHeader/></w:trPr>")
		}
		for cell, i := row.FirstChild(), 0; cell != nil; cell, i = cell.NextSibling(), i+1 {
			out.WriteString("<w:tc>")
			alignment := map[extra.Alignment]string{extra.AlignRight: "right", extra.AlignCenter: "center"}[table.Alignments[i]]
			paragraph(out, at, alignment, w.inline(cell, look{}))
			out.WriteString("</w:tc>")
		}
		out.WriteString("</w:tr>")
	}
	// Without a paragraph after it, a table would join the next one.
	out.WriteString(`</w:tbl><w:p><w:pPr><w:pStyle w:val="TableText"/></w:pPr></w:p>`)
}

type look struct {
	bold, italic, struck bool
	style, position      string
}

const noteLook = `<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>`

func isBreak(tag string) bool {
	return slices.Contains([]string{"<br>", "<br/>", "<br />"}, strings.ToLower(tag))
}

func (w *word) inline(parent ast.Node, l look) string {
	var out strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		inner := l
		switch n := n.(type) {
		case *ast.Text:
			words := string(n.Value(w.source))
			if !n.IsRaw() {
				words = unescape(n.Value(w.source))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				words += "\n"
			}
			out.WriteString(run(words, l))
		case *ast.RawHTML:
			tag := string(n.Segments.Value(w.source))
			if position, ok := map[string]string{"<sup>": "superscript", "<sub>": "subscript", "</sup>": "", "</sub>": ""}[tag]; ok {
				l.position = position
			} else if isBreak(tag) {
				out.WriteString(run("\n", l))
			} else { // such as <Your name>
				out.WriteString(run(tag, l))
			}
		case *ast.Link:
			inner.style = "Hyperlink"
			out.WriteString(w.link(unescape(n.Destination), w.inline(n, inner)))
			continue
		case *ast.AutoLink:
			address := string(n.URL(w.source))
			if inner.style = "Hyperlink"; n.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(address, "mailto:") {
				address = "mailto:" + address
			}
			out.WriteString(w.link(address, run(string(n.Label(w.source)), inner)))
		case *ast.Image:
			w.err = problem.New("Leave it out, or make the document with run_command.", "a picture cannot be put into it")
		case *ast.Emphasis:
			inner.bold, inner.italic = l.bold || n.Level > 1, l.italic || n.Level == 1
		case *ast.CodeSpan:
			inner.style = "CodeText"
		case *extra.Strikethrough:
			inner.struck = true
		case *extra.TaskCheckBox:
			out.WriteString(run(map[bool]string{false: "☐ ", true: "☒ "}[n.IsChecked], l))
		case *extra.FootnoteLink:
			fmt.Fprintf(&out, `<w:r>%s<w:footnoteReference w:id="%d"/></w:r>`, noteLook, n.Index)
		}
		out.WriteString(w.inline(n, inner))
	}
	return out.String()
}

// unescape resolves backslashes and entities, which goldmark does only as it writes HTML.
func unescape(markdown []byte) string {
	var escaped bytes.Buffer
	writer := bufio.NewWriterSize(&escaped, len(markdown)+1)
	renderer.DefaultWriter.Write(writer, markdown)
	_ = writer.Flush()
	return html.UnescapeString(escaped.String())
}

// link makes runs a link to a web page or a mailbox. Any other address could start a program, so it stays text.
func (w *word) link(address, runs string) string {
	if u, err := url.Parse(address); err != nil || !slices.Contains([]string{"http", "https", "mailto"}, u.Scheme) {
		return runs + run(" ("+address+")", look{})
	}
	w.links = append(w.links, address)
	return fmt.Sprintf(`<w:hyperlink r:id="link%d">%s</w:hyperlink>`, len(w.links), runs)
}

var breaks = strings.NewReplacer("&#xA;", `</w:t><w:br/><w:t xml:space="preserve">`, "&#x9;", `</w:t><w:tab/><w:t xml:space="preserve">`)

func run(words string, l look) string {
	properties := ""
	for _, property := range []struct {
		applies bool
		markup  string
	}{
		{l.style != "", `<w:rStyle w:val="` + l.style + `"/>`}, {l.bold, "<w:b/>"}, {l.italic, "<w:i/>"}, {l.struck, "<w:strike/>"},
		{l.position != "", `<w:vertAlign w:val="` + l.position + `"/>`},
	} {
		if property.applies {
			properties += property.markup
		}
	}
	return `<w:r><w:rPr>` + properties + `</w:rPr><w:t xml:space="preserve">` + breaks.Replace(escape(words)) + `</w:t></w:r>`
}

func escape(words string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(words))
	return out.String()
}
