package read

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// word is a Word document that is being read.
type word struct {
	drawings
	styles    map[string]*node
	numbering *numbering
	comments  map[string]*node
	// notes lists the footnotes and endnotes in the order of their marks, each as its kind and its id.
	notes []string
}

func (a *archive) readWord(main string, root *node, out *output) {
	out.Note = markdownNote
	links := a.links(main)
	w := &word{drawings: drawings{a, out, links.byID()}}
	w.styles = index(a.optional(links.kind("styles")), "style", "styleId")
	w.comments = index(a.optional(links.kind("comments")), "comment", "id")
	w.numbering = newNumbering(a.optional(links.kind("numbering")), w.styles)
	for _, block := range w.blocks(root.child("body")) {
		out.paragraph(block)
	}
	for _, kind := range []string{"footnote", "endnote"} {
		part := links.kind(kind + "s")
		w.targets = a.links(part).byID()
		for note := range a.optional(part).each(kind) {
			if text := w.blocks(note).String(); text != "" && note.attr("type") != "continuationNotice" {
				out.paragraph(w.noteMark(kind, note.attr("id")) + ": " + text)
			}
		}
	}
	var margins []string
	for _, l := range links {
		if label, ok := map[string]string{"header": "Header", "footer": "Footer"}[l.kind]; ok {
			w.targets = a.links(l.target).byID()
			if text := w.blocks(a.optional(l.target)).String(); text != "" && !slices.Contains(margins, text) {
				margins = append(margins, text)
				out.paragraph("[" + label + "]\n" + text)
			}
		}
	}
}

// index returns a part's children of one name by an attribute.
func index(root *node, name, key string) map[string]*node {
	found := map[string]*node{}
	for n := range root.each(name) {
		found[n.attr(key)] = n
	}
	return found
}

func (w *word) noteMark(kind, id string) string {
	at := slices.Index(w.notes, kind+id)
	if at < 0 {
		at, w.notes = len(w.notes), append(w.notes, kind+id)
	}
	return "[^" + strconv.Itoa(at+1) + "]"
}

func (w *word) blocks(parent *node) (all blocks) {
	for n := range parent.each("") {
		switch n.name {
		case "p":
			all.add(w.paragraph(n))
		case "tbl":
			all.add(w.table(n))
		case "altChunk":
			w.out.miss("Text that was inserted from another file is left out.")
		case "Fallback", "sdtPr":
		default:
			all = append(all, w.blocks(n)...)
		}
	}
	return all
}

// inherited returns the element at a path in some properties, or else in a style and those that it is based on.
func inherited(styles map[string]*node, own *node, style string, path ...string) *node {
	const longestChain = 20
	found := own.child(path[1:]...)
	for i := 0; found == nil && styles[style] != nil && i < longestChain; i++ {
		found, style = styles[style].child(path...), styles[style].value("basedOn")
	}
	return found
}

func (w *word) paragraph(p *node) string {
	properties := p.child("pPr")
	style := properties.value("pStyle")
	property := func(path ...string) *node {
		return inherited(w.styles, properties, style, append([]string{"pPr"}, path...)...)
	}
	var content spans
	w.inline(p, look{}, style, &content)
	text := content.String()
	label, level, listed := "", 0, false
	// A paragraph that is deleted as a tracked change no longer takes a number.
	if properties.child("rPr", "del") == nil && properties.child("rPr", "moveFrom") == nil {
		label, level, listed = w.numbering.next(property("numPr", "numId").attr("val"), property("numPr", "ilvl").number("val", -1), style)
	}
	outline := property("outlineLvl").number("val", 9) + 1
	if name := strings.ToLower(w.styles[style].value("name")); name == "title" {
		outline = 1
	} else if digit, ok := strings.CutPrefix(name, "heading "); ok && len(digit) == 1 {
		outline = int(digit[0] - '0')
	}
	switch {
	case text == "" && (label == "" || label == "-"):
		return ""
	case outline < 10:
		return heading(outline, listItem(0, label, text))
	case listed:
		return listItem(level, label, text)
	}
	return text
}

// inline adds the text within a paragraph, or within one of the many elements that wrap runs.
func (w *word) inline(parent *node, l look, style string, to *spans) {
	for n := range parent.each("") {
		inner := l
		switch n.name {
		case "pPr", "sdtPr", "Fallback":
			continue
		case "r":
			w.run(n, w.look(n.child("rPr"), l, style), style, to)
			continue
		case "oMath":
			to.add(l, "$"+latex(n)+"$")
			continue
		case "ins", "moveTo":
			inner.inserted = true
		case "del", "moveFrom":
			inner.deleted = true
		case "hyperlink":
			inner.link = w.targets[n.relation()]
		}
		w.inline(n, inner, style, to)
	}
}

// look adds a run's formatting. Bold and italics count only where they set the run apart from its paragraph.
func (w *word) look(properties *node, l look, paragraphStyle string) look {
	near := func(name string) *node {
		return inherited(w.styles, properties, properties.value("rStyle"), "rPr", name)
	}
	far := func(name string) *node {
		return cmp.Or(near(name), inherited(w.styles, nil, paragraphStyle, "rPr", name))
	}
	l.bold, l.italic = isOn(near("b")), isOn(near("i"))
	l.struck, l.hidden = isOn(far("strike")) || isOn(far("dstrike")), isOn(far("vanish"))
	position := far("vertAlign").attr("val")
	l.raised, l.lowered = position == "superscript", position == "subscript"
	return l
}

func isOn(flag *node) bool {
	return flag != nil && !slices.Contains([]string{"0", "false", "off"}, flag.attr("val"))
}

func (w *word) run(r *node, l look, style string, to *spans) {
	bare := look{inserted: l.inserted, deleted: l.deleted}
	for n := range r.each("") {
		switch n.name {
		case "t", "delText":
			to.add(l, inFont(inherited(w.styles, r.child("rPr"), r.value("rPr", "rStyle"), "rPr", "rFonts").attr("ascii"), n.text()))
		case "tab", "ptab":
			to.add(l, "\t")
		case "br", "cr":
			to.add(bare, "\n")
		case "noBreakHyphen":
			to.add(l, "-")
		case "sym":
			to.add(l, symbol(n.attr("font"), n.attr("char")))
		case "footnoteReference", "endnoteReference":
			to.add(bare, w.noteMark(strings.TrimSuffix(n.name, "Reference"), n.attr("id")))
		case "commentReference":
			if c := w.comments[n.attr("id")]; c != nil {
				delete(w.comments, n.attr("id")) // A comment could refer to itself.
				to.add(look{}, " "+comment(c.attr("author"), w.blocks(c).String()))
			}
		case "fldChar":
			to.add(bare, formField(n.child("ffData")))
		case "ruby":
			w.inline(n.child("rubyBase"), l, style, to)
		case "AlternateContent":
			w.run(n.child("Choice"), l, style, to)
		case "drawing", "pict", "object":
			to.add(bare, w.drawing(n))
		}
	}
}

// symbol returns a character that is given by its place in a font. The fonts of symbols have no letters in common with Unicode.
func symbol(font, hex string) string {
	code, _ := strconv.ParseUint(hex, 16, 16)
	low := rune(code & 0xFF)
	known := map[string]map[rune]string{
		"Symbol":    {0x2D: "−", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB8: "÷", 0xB9: "≠", 0xBB: "≈"},
		"Wingdings": {0x6F: "☐", 0xA8: "☐", 0x78: "☒", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"},
	}
	switch {
	case font == "Symbol" && low >= 'a' && low <= 'z':
		return string([]rune("αβχδεφγηιϕκλμνοπθρστυϖωξψζ")[low-'a'])
	case font == "Symbol" && low >= 'A' && low <= 'Z':
		return string([]rune("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ")[low-'A'])
	case code > 0xFF && code < 0xE000:
		return string(rune(code))
	}
	return cmp.Or(known[font][low], "[Symbol]")
}

// inFont returns text as a font of symbols shows it. In Symbol, "mg" with its first letter changed is μg.
func inFont(font, text string) string {
	if font != "Symbol" && font != "Wingdings" {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if low := r &^ 0xF000; low == ' ' || font == "Symbol" && low > ' ' && low < '@' {
			shown.WriteRune(low)
		} else {
			shown.WriteString(symbol(font, strconv.FormatInt(int64(r), 16)))
		}
	}
	return shown.String()
}

// formField returns the value of an old form's box or list, which is not in the text.
func formField(field *node) string {
	if box := field.child("checkBox"); box != nil {
		if isOn(cmp.Or(box.child("checked"), box.child("default"))) {
			return "☒"
		}
		return "☐"
	}
	list := field.child("ddList")
	return pick(list.find("listEntry"), list.child("result").number("val", 0)).attr("val")
}

// pick returns an item, or the zero value if there is none at that index.
func pick[T any](items []T, i int) (item T) {
	if i >= 0 && i < len(items) {
		return items[i]
	}
	return item
}

func (w *word) drawing(n *node) string {
	var boxes blocks
	for _, box := range n.find("txbxContent") {
		boxes = append(boxes, w.blocks(box)...)
	}
	switch {
	case n.name == "object":
		return w.embedded()
	case len(boxes) > 0:
		return "\n" + boxes.String() + "\n"
	case n.first("blip") != nil || n.first("imagedata") != nil:
		return w.out.picture(n.first("docPr").attr("descr"))
	}
	return w.graphic(n.first("graphicData"))
}

func (w *word) table(t *node) string {
	var rows [][]string
	for _, tr := range t.find("tr") {
		row := repeated("", tr.child("trPr", "gridBefore").number("val", 0))
		for _, tc := range tr.find("tc") {
			properties, text := tc.child("tcPr"), w.blocks(tc).String()
			continues := func(merge string) bool {
				return text == "" && properties.child(merge) != nil && properties.value(merge) != "restart"
			}
			if continues("vMerge") {
				text = mergedUp
			} else if continues("hMerge") {
				text = mergedLeft
			}
			row = append(append(row, text), repeated(mergedLeft, properties.child("gridSpan").number("val", 1)-1)...)
		}
		rows = append(rows, row)
	}
	return table(rows)
}
