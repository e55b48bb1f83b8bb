// Package pdftest builds small PDFs.
package pdftest

import "fmt"

// New builds a file with a page for each content stream.
func New(pages ...string) []byte { return Annotated("", pages...) }

// Annotated gives each page the annotations. The font F is Helvetica, G has shapes that stand for no letter,
// and H is a Chinese font that the file does not hold.
func Annotated(annotations string, pages ...string) []byte {
	const fonts = "/F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>" +
		"/G<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[65/g7/g8/g9]>>/FirstChar 65/Widths[500 500 500]>>" +
		"/H<</Type/Font/Subtype/Type0/BaseFont/SimSun/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/SimSun" +
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</Flags 6/Ascent 859/Descent -141>>>>]>>"
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>>", ""}, ""
	for _, content := range pages {
		objects = append(objects, fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(content), content), fmt.Sprintf(
			"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R/Annots[%s]/Resources<</Font<<%s>>>>>>", len(objects)+1,
			annotations, fonts))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), kids)
	file, table := []byte("%PDF-1.7\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, len(file))
}

// Scan covers a page with a black picture.
const Scan = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI Q "

// Lines returns the content of a page that has lines of text, from the top.
func Lines(lines ...string) string {
	content := "BT /F 10 Tf 12 TL 50 750 Td "
	for _, line := range lines {
		content += "(" + line + ") ' "
	}
	return content + "ET"
}
