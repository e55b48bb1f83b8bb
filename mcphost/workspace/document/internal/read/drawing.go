package read

import (
	"cmp"
	"strings"
)

// drawings reads the shapes, tables, charts and diagrams that Office's programs share.
type drawings struct {
	archive *archive
	out     *output
	// targets holds the links of the part that is being read.
	targets map[string]string
}

func (d drawings) embedded() string {
	d.out.miss("Objects that are embedded from other programs are left out.")
	return "[Embedded object]"
}

// graphic reads the content of a graphicData element.
func (d drawings) graphic(data *node) string {
	switch {
	case data.child("tbl") != nil:
		return d.table(data.child("tbl"))
	case data.child("chart") != nil:
		return "\n" + d.chart(d.archive.optional(d.targets[data.child("chart").relation()])) + "\n"
	case data.child("relIds") != nil:
		lines := []string{"\n[Diagram]"}
		for _, point := range d.archive.optional(d.targets[data.child("relIds").attr("dm")]).find("pt") {
			if text := d.paragraphs(point.child("t"), false); text != "" {
				lines = append(lines, "- "+text)
			}
		}
		return strings.Join(lines, "\n") + "\n"
	case data.first("oleObj") != nil:
		return d.embedded()
	}
	return ""
}

// chart writes the values that a chart keeps, with a row for each series.
func (d drawings) chart(root *node) string {
	points := func(source *node) []string {
		var values []string
		for _, point := range source.find("pt") {
			if at := point.number("idx", 0); at >= widestTable {
				d.out.miss("Only the first %d values of a chart's series are given.", widestTable)
			} else if at >= len(values) {
				values = append(append(values, repeated("", at-len(values))...), point.child("v").text())
			}
		}
		return values
	}
	var rows [][]string
	for _, series := range root.find("ser") {
		if len(rows) == 0 {
			rows = append(rows, append([]string{""}, points(cmp.Or(series.child("cat"), series.child("xVal")))...))
		}
		rows = append(rows, append([]string{series.child("tx").first("v").text()}, points(cmp.Or(series.child("val"), series.child("yVal")))...))
	}
	title := oneLine(d.paragraphs(root.child("chart", "title", "tx", "rich"), false))
	return strings.TrimSpace("[Chart] " + title + "\n" + table(rows))
}

func (d drawings) table(t *node) string {
	var rows [][]string
	for tr := range t.each("tr") {
		var row []string
		for tc := range tr.each("tc") {
			switch {
			case isTrue(tc.attr("hMerge")):
				row = append(row, mergedLeft)
			case isTrue(tc.attr("vMerge")):
				row = append(row, mergedUp)
			default:
				row = append(row, d.paragraphs(tc.child("txBody"), false))
			}
		}
		rows = append(rows, row)
	}
	return table(rows)
}

func isTrue(flag string) bool { return flag == "1" || flag == "true" }

// paragraphs writes a shape's text, a paragraph to a line. Bulleted says that they have bullets unless they say otherwise.
func (d drawings) paragraphs(body *node, bulleted bool) string {
	var lines []string
	counts := map[int]int{}
	for p := range body.each("p") {
		var content spans
		d.runs(p, &content)
		text, properties := content.String(), p.child("pPr")
		if text == "" {
			continue
		}
		level, numbered := properties.number("lvl", 0), properties.child("buAutoNum")
		for other := range counts {
			if other > level || other == level && numbered == nil {
				delete(counts, other)
			}
		}
		switch {
		case numbered != nil:
			text = listItem(level, slideNumeral(numbered.number("startAt", 1)+counts[level], numbered.attr("type")), text)
			counts[level]++
		case properties.child("buChar") != nil, bulleted && properties.child("buNone") == nil:
			text = listItem(level, "-", text)
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func (d drawings) runs(parent *node, to *spans) {
	for n := range parent.each("") {
		switch properties := n.child("rPr"); n.name {
		case "r", "fld":
			to.add(look{
				struck: strings.HasSuffix(properties.attr("strike"), "lStrike"), link: d.targets[properties.child("hlinkClick").relation()],
				raised: properties.number("baseline", 0) > 0, lowered: properties.number("baseline", 0) < 0,
			}, n.child("t").text())
		case "br":
			to.add(look{}, "\n")
		case "oMath":
			to.add(look{}, "$"+latex(n)+"$")
		case "Fallback":
		default:
			d.runs(n, to)
		}
	}
}

// slideNumeral writes a number in a scheme such as "alphaLcPeriod".
func slideNumeral(number int, scheme string) string {
	for prefix, one := range map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"} {
		if strings.HasPrefix(scheme, prefix) {
			return numeral(number, one) + "."
		}
	}
	return numeral(number, "1") + "."
}
