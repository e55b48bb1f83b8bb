package compose

import (
	"encoding/xml"
	"fmt"
	"strings"
)

// Lengths are in twentieths of a point. The page is A4, with margins of an inch.
const (
	indent     = 480
	textWidth  = 9026
	listLevels = 9
	page       = `<w:sectPr><w:pgSz w:w="11906" w:h="16838"/>` +
		`<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>`
)

const (
	schemas   = "http://schemas.openxmlformats.org/"
	relations = schemas + "officeDocument/2006/relationships"
)

// parts returns the files of the document's zip file.
func (w *word) parts(body string) map[string][]byte {
	const separators = `<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>` +
		`<w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>`
	const settings = `<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr><w:compat>` +
		`<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>`
	parts := map[string][]byte{}
	add := func(name, format string, args ...any) { parts[name] = fmt.Appendf([]byte(xml.Header), format, args...) }
	var types, inner, outer strings.Builder
	for _, part := range []struct{ name, kind, content string }{
		{"document", "document.main", "<w:body>" + body + page + "</w:body>"}, {"styles", "styles", styles()},
		{"numbering", "numbering", w.numbering()}, {"footnotes", "footnotes", separators + w.notes.String()}, {"settings", "settings", settings},
	} {
		add("word/"+part.name+".xml", `<w:%[1]s xmlns:w="%[2]swordprocessingml/2006/main" xmlns:r="%[3]s">%[4]s</w:%[1]s>`,
			part.name, schemas, relations, part.content)
		const family = "application/vnd.openxmlformats-officedocument.wordprocessingml."
		fmt.Fprintf(&types, `<Override PartName="/word/%s.xml" ContentType="%s+xml"/>`, part.name, family+part.kind)
		if part.name != "document" {
			fmt.Fprintf(&inner, `<Relationship Id="%[1]s" Type="%[2]s/%[1]s" Target="%[1]s.xml"/>`, part.name, relations)
		}
	}
	for i, address := range w.links {
		fmt.Fprintf(&outer, `<Relationship Id="link%d" Type="%s/hyperlink" Target="%s" TargetMode="External"/>`, i+1, relations, escape(address))
	}
	const list = `<Relationships xmlns="` + schemas + `package/2006/relationships">%s</Relationships>`
	add("_rels/.rels", list, `<Relationship Id="main" Type="`+relations+`/officeDocument" Target="word/document.xml"/>`)
	add("word/_rels/document.xml.rels", list, inner.String()+outer.String())
	add("word/_rels/footnotes.xml.rels", list, outer.String())
	add("[Content_Types].xml", `<Types xmlns="%spackage/2006/content-types">`+
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`+
		`<Default Extension="xml" ContentType="application/xml"/>%s</Types>`, schemas, types.String())
	return parts
}

// numbering gives each list a definition of its own, so that each counts from its own start.
func (w *word) numbering() string {
	var definitions, lists strings.Builder
	for i, list := range w.lists {
		fmt.Fprintf(&definitions, `<w:abstractNum w:abstractNumId="%d">`, i+1)
		for level := range list[1] + 1 {
			format, label := "decimal", fmt.Sprintf("%%%d.", level+1)
			if list[0] < 0 {
				format, label = "bullet", []string{"•", "–"}[level%2]
			}
			fmt.Fprintf(&definitions, `<w:lvl w:ilvl="%d"><w:start w:val="%d"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/>`+
				`<w:pPr><w:ind w:left="%d" w:hanging="360"/></w:pPr></w:lvl>`, level, max(list[0], 0), format, label, (level+1)*indent)
		}
		definitions.WriteString("</w:abstractNum>")
		fmt.Fprintf(&lists, `<w:num w:numId="%[1]d"><w:abstractNumId w:val="%[1]d"/></w:num>`, i+1)
	}
	return definitions.String() + lists.String()
}

func styles() string {
	const fixed = `<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/><w:sz w:val="20"/>`
	const thin = `w:val="single" w:sz="4" w:space="0" w:color="A0A0A0"`
	const tight = `<w:spacing w:before="40" w:after="40" w:line="240" w:lineRule="auto"/>`
	var out strings.Builder
	out.WriteString(`<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="22"/>` +
		`</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="160" w:line="264" w:lineRule="auto"/></w:pPr>` +
		`</w:pPrDefault></w:docDefaults>` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>`)
	style := func(id, name, paragraph, letters string) {
		fmt.Fprintf(&out, `<w:style w:type="paragraph" w:styleId="%s"><w:name w:val="%s"/><w:basedOn w:val="Normal"/><w:qFormat/>`+
			`<w:pPr>%s</w:pPr><w:rPr>%s</w:rPr></w:style>`, id, name, paragraph, letters)
	}
	for i, size := range []int{36, 28, 24, 22, 22, 22} {
		style(fmt.Sprint("Heading", i+1), fmt.Sprint("heading ", i+1),
			fmt.Sprintf(`<w:keepNext/><w:spacing w:before="280" w:after="100"/><w:outlineLvl w:val="%d"/>`, i),
			fmt.Sprintf(`<w:b/><w:sz w:val="%d"/>`, size))
	}
	style("ListParagraph", "List Paragraph", `<w:contextualSpacing/>`, "")
	style("Quote", "Quote", `<w:ind w:left="480"/>`, `<w:i/>`)
	style("Code", "Code", `<w:shd w:val="clear" w:color="auto" w:fill="F3F3F3"/>`, fixed)
	style("Rule", "Rule", `<w:pBdr><w:bottom `+thin+`/></w:pBdr>`, "")
	style("TableText", "Table Text", tight, "")
	style("TableHeading", "Table Heading", `<w:keepNext/>`+tight, `<w:b/>`)
	style("FootnoteText", "footnote text", tight, `<w:sz w:val="18"/>`)
	const letters = `<w:style w:type="character" w:styleId="%s"><w:name w:val="%s"/><w:rPr>%s</w:rPr></w:style>`
	fmt.Fprintf(&out, letters, "CodeText", "Code Text", fixed)
	fmt.Fprintf(&out, letters, "Hyperlink", "Hyperlink", `<w:color w:val="0563C1"/><w:u w:val="single"/>`)
	out.WriteString(`<w:style w:type="table" w:styleId="TableGrid"><w:name w:val="Table Grid"/><w:tblPr><w:tblBorders>`)
	for _, side := range []string{"top", "left", "bottom", "right", "insideH", "insideV"} {
		fmt.Fprintf(&out, `<w:%s %s/>`, side, thin)
	}
	return out.String() + `</w:tblBorders><w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/>` +
		`</w:tblCellMar></w:tblPr></w:style>`
}
