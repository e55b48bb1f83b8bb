package read

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// keepShapelessText keeps the letters of a font that neither the PDF nor the system has, as may happen with Chinese.
// PDFium finds no shapes for them. Where they are drawn one by one or downwards they then have no width, and it leaves them out.
func (p *pdf) keepShapelessText(page requests.Page) {
	const samples = 24
	count := must(p.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count
	shapeless := func(step int) (found []references.FPDF_PAGEOBJECT) {
		for i := 0; i < count; i += step {
			if object := must(p.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i})).PageObject; p.isShapeless(object) {
				found = append(found, object)
			}
		}
		return found
	}
	if len(shapeless(count/samples+1)) > 0 {
		for _, object := range shapeless(1) {
			p.widen(object)
		}
	}
}

func (p *pdf) isShapeless(object references.FPDF_PAGEOBJECT) bool {
	box, err := p.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object})
	if err != nil || box.Left != box.Right {
		return false
	}
	font, err := p.FPDFTextObj_GetFont(&requests.FPDFTextObj_GetFont{PageObject: object})
	return err == nil && !must(p.FPDFFont_GetIsEmbedded(&requests.FPDFFont_GetIsEmbedded{Font: font.Font})).IsEmbedded
}

// widen has PDFium measure some text anew as if it had an outline. Only the open page changes, and not the file.
func (p *pdf) widen(text references.FPDF_PAGEOBJECT) {
	draw := func(mode enums.FPDF_TEXT_RENDERMODE) {
		must(p.FPDFTextObj_SetTextRenderMode(&requests.FPDFTextObj_SetTextRenderMode{PageObject: text, TextRenderMode: mode}))
	}
	defer draw(must(p.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: text})).TextRenderMode)
	draw(enums.FPDF_TEXTRENDERMODE_STROKE)
	must(p.FPDFPageObj_SetStrokeWidth(&requests.FPDFPageObj_SetStrokeWidth{PageObject: text, StrokeWidth: 1}))
	must(p.FPDFPageObj_Transform(&requests.FPDFPageObj_Transform{PageObject: text, Transform: structs.FPDF_FS_MATRIX{A: 1, D: 1}}))
}
