package read

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"
)

// openDocument is a text, a spreadsheet or a presentation of LibreOffice's kind that is being read.
type openDocument struct {
	out *output
	// styles and lists hold the styles of text and of lists by name, and changes the tracked changes by id.
	styles, lists, changes map[string]*node
	// counts holds the last number of each level, by the name of a list's style.
	counts   map[string][]int
	notes    blocks
	inserted bool
}

// outlineStyle is the key of the style that numbers headings.
const outlineStyle = "\x00outline"

func (a *archive) readOpenDocument(out *output) error {
	if a.optional("META-INF/manifest.xml").first("encryption-data") != nil {
		return errLocked
	}
	content, shared := a.tree("content.xml"), a.optional("styles.xml")
	d := &openDocument{out: out, styles: map[string]*node{}, lists: map[string]*node{}, counts: map[string][]int{}}
	for _, group := range []*node{shared.child("styles"), content.child("automatic-styles")} {
		for style := range group.each("") {
			switch style.name {
			case "style":
				d.styles[style.attr("name")] = style
			case "list-style":
				d.lists[style.attr("name")] = style
			case "outline-style":
				d.lists[outlineStyle] = style
			}
		}
	}
	out.Note = markdownNote
	body := content.child("body")
	d.changes = index(body.first("tracked-changes"), "changed-region", "id")
	for sheet := range body.child("spreadsheet").each("table") {
		d.sheet(sheet)
	}
	for slide := range cmp.Or(body.child("presentation"), body.child("drawing")).each("page") {
		out.startSlide(d.styles[slide.attr("style-name")].child("drawing-page-properties").attr("visibility") == "hidden")
		out.paragraph(d.blocks(slide).String())
		out.speakerNotes(d.blocks(slide.child("notes")).String())
	}
	if text := body.child("text"); text != nil {
		out.paragraph(d.blocks(text).String())
		out.paragraph(d.notes.String())
		for _, margin := range [][2]string{{"header", "[Header]\n"}, {"footer", "[Footer]\n"}} {
			for _, n := range shared.child("master-styles").find(margin[0]) {
				if text := d.blocks(n).String(); text != "" {
					out.paragraph(margin[1] + text)
				}
			}
		}
	}
	return nil
}

func (d *openDocument) blocks(parent *node) (all blocks) {
	for n := range parent.each("") {
		switch n.name {
		case "p":
			all.add(d.paragraph(n))
		case "h":
			level := n.number("outline-level", 1)
			if text := d.paragraph(n); text != "" {
				all.add(heading(level, listItem(0, d.label(outlineStyle, level-1, n), text)))
			}
		case "list":
			all.add(d.list(n, "", 0))
		case "table":
			all.add(d.table(n))
		case "annotation":
			all.add(comment(n.child("creator").text(), d.blocks(n).String()))
		case "object", "object-ole":
			all.add(drawings{out: d.out}.embedded())
		case "image":
			if parent.child("object") == nil && parent.child("table") == nil { // Otherwise it is only their preview.
				all.add(d.out.picture(parent.child("desc").text()))
			}
			return append(all, d.blocks(n)...) // Further images are the same one in other formats.
		case "tracked-changes", "notes":
		default:
			all = append(all, d.blocks(n)...)
		}
	}
	return all
}

func (d *openDocument) paragraph(p *node) string {
	var content spans
	plain := d.look(look{}, p.attr("style-name"))
	plain.bold, plain.italic = false, false
	d.inline(p, plain, &content)
	return content.String()
}

func (d *openDocument) look(l look, style string) look {
	property := func(name string) string {
		const longestChain = 20
		for i, s := 0, d.styles[style]; s != nil && i < longestChain; i, s = i+1, d.styles[s.attr("parent-style-name")] {
			if value := s.child("text-properties").attr(name); value != "" {
				return value
			}
		}
		return ""
	}
	if position := property("text-position"); position != "" {
		l.lowered = strings.HasPrefix(position, "sub") || strings.HasPrefix(position, "-")
		l.raised = !l.lowered && !strings.HasPrefix(position, "0")
	}
	if line := property("text-line-through-style"); line != "" {
		l.struck = line != "none"
	}
	l.bold, l.italic = l.bold || property("font-weight") == "bold", l.italic || property("font-style") == "italic"
	return l
}

func (d *openDocument) inline(parent *node, l look, to *spans) {
	for _, n := range parent.children {
		l.inserted = d.inserted
		switch n.name {
		case "":
			to.add(l, strings.ReplaceAll(n.chars, "\n", " "))
		case "s":
			to.add(l, " ")
		case "tab":
			to.add(l, "\t")
		case "page-number": // It may hold only "<number>".
		case "line-break":
			to.add(look{}, "\n")
		case "note":
			mark := fmt.Sprintf("[^%s]", n.child("note-citation").text())
			to.add(look{}, mark)
			d.notes.add(mark + ": " + d.blocks(n.child("note-body")).String())
		case "annotation":
			to.add(look{}, " "+comment(n.child("creator").text(), d.blocks(n).String())+" ")
		case "change-start", "change-end":
			d.inserted = n.name == "change-start" && d.changes[n.attr("change-id")].child("insertion") != nil
		case "change":
			deletion := d.changes[n.attr("change-id")].child("deletion")
			delete(d.changes, n.attr("change-id")) // A change could refer to itself.
			to.add(look{deleted: true}, oneLine(d.blocks(deletion).String()))
		case "frame", "custom-shape", "g":
			to.add(look{}, d.blocks(n).String())
		default:
			inner := d.look(l, n.attr("style-name"))
			inner.link = cmp.Or(n.attr("href"), l.link)
			d.inline(n, inner, to)
		}
	}
}

func (d *openDocument) list(list *node, style string, level int) string {
	style = cmp.Or(list.attr("style-name"), style)
	if level == 0 && !isTrue(list.attr("continue-numbering")) && list.attr("continue-list") == "" {
		delete(d.counts, style)
	}
	var lines []string
	for item := range list.each("") {
		labelled := item.name != "list-item"
		for n := range item.each("") {
			if n.name == "list" {
				lines = append(lines, d.list(n, style, level+1))
				continue
			}
			label := ""
			if !labelled {
				label, labelled = d.label(style, level, item), true
			}
			if text := d.blocks(&node{children: []*node{n}}).String(); text != "" {
				lines = append(lines, listItem(level, label, text))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// label counts an item of a list, or a heading, and returns its number or bullet.
func (d *openDocument) label(style string, level int, item *node) string {
	format := func(level int) *node {
		for n := range d.lists[style].each("") {
			if n.number("level", 0) == level+1 {
				return n
			}
		}
		return nil
	}
	if level < 0 || level > listLevels {
		return ""
	}
	counts := d.counts[style]
	if len(counts) > level {
		counts = counts[:level+1]
		counts[level]++
	}
	for len(counts) <= level {
		counts = append(counts, format(len(counts)).number("start-value", 1))
	}
	counts[level] = item.number("start-value", counts[level])
	d.counts[style] = counts
	if format(level).attr("num-format") == "" {
		if style == outlineStyle {
			return ""
		}
		return "-"
	}
	var numbers []string
	for above := max(0, level+1-format(level).number("display-levels", 1)); above <= level; above++ {
		numbers = append(numbers, numeral(counts[above], format(above).attr("num-format")))
	}
	return format(level).attr("num-prefix") + strings.Join(numbers, ".") + format(level).attr("num-suffix")
}

func (d *openDocument) table(t *node) string {
	var rows [][]string
	for _, tr := range t.find("table-row") {
		var row []string
		mergedUntil := 0
		for cell := range tr.each("") {
			text := d.blocks(cell).String()
			switch {
			case cell.name != "covered-table-cell":
				mergedUntil = len(row) + cell.number("number-columns-spanned", 1)
			case len(row) < mergedUntil:
				text = mergedLeft
			default:
				text = mergedUp
			}
			row = append(row, repeated(text, cell.number("number-columns-repeated", 1))...)
		}
		rows = append(rows, row)
	}
	return table(rows)
}

func (d *openDocument) sheet(t *node) {
	d.out.startSheet(t.attr("name"), d.styles[t.attr("style-name")].child("table-properties").attr("display") == "false")
	number := 1
	for _, tr := range t.find("table-row") {
		var row []string
		column := 0
		for cell := range tr.each("") {
			text := strings.Join(d.blocks(cell), "\n")
			// A format may hide a value, or mark a debt only by its colour.
			if value := cell.attr("value"); value != "" && (text == "" || value[0] == '-' && !strings.ContainsAny(text, "-−(")) {
				if text = value; cell.child("annotation") != nil {
					text += " " + d.blocks(&node{children: []*node{cell.child("annotation")}}).String()
				}
			}
			if formula := cell.attr("formula"); formula != "" {
				text += " (" + formula[max(0, strings.Index(formula, "=")):] + ")"
			}
			end := min(column+min(max(1, cell.number("number-columns-repeated", 1)), excelize.MaxColumns), excelize.MaxColumns)
			for ; text != "" && column < end; column++ {
				row = append(append(row, make([]string, column-len(row))...), text)
			}
			column = end
		}
		end := number + min(max(1, tr.number("number-rows-repeated", 1)), excelize.TotalRows)
		for ; len(row) > 0 && number < end && !d.out.full; number++ {
			d.out.row(number, row, tr.attr("visibility") == "collapse" || tr.attr("visibility") == "filter")
		}
		number = end
	}
	d.out.paragraph(d.blocks(t.child("shapes")).String())
}
