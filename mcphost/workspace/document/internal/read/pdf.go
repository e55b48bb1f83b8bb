package read

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"assent/mcphost/workspace/document/internal/wire"
)

func (f File) readPDF(out *output) error {
	out.Note = "This is the PDF's text, without its pictures. Any page can be read as a picture, which shows its layout."
	return f.withPDF(func(p *pdf) error {
		for number := 1; number <= p.pages && !out.full; number++ {
			f.Progress(fmt.Sprintf("Reading page %d of %d.", number, p.pages))
			text, doubt, err := p.readPage(p.page(number), out)
			if err != nil {
				p.failed, doubt = true, wire.Damaged
			}
			heading := fmt.Sprint("Page ", number)
			if doubt != "" {
				heading += ": " + string(doubt)
			}
			out.start(wire.Page, doubt, heading)
			out.paragraph(text)
			if strings.ContainsFunc(text, runsLeftward) {
				out.omit("Where text runs from right to left, the order of words and figures in a line may be wrong.")
			}
		}
		if form, err := p.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: p.document}); err == nil &&
			form.FormType == enums.FPDF_FORMTYPE_XFA_FULL {
			out.miss("This PDF is an XFA form, whose content only Adobe's programs can show.")
		}
		if files, err := p.FPDFDoc_GetAttachmentCount(&requests.FPDFDoc_GetAttachmentCount{Document: p.document}); err == nil &&
			files.AttachmentCount > 0 {
			out.miss("Files that are attached to the PDF (%d) are left out.", files.AttachmentCount)
		}
		return nil
	})
}

// must panics with an error of the engine, which [pdf.readPage] catches. A page takes a dozen calls, and each fails for the same reason.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (p *pdf) readPage(page requests.Page, out *output) (text string, doubt wire.Doubt, err error) {
	defer recoverPanic(&err)
	p.keepShapelessText(page)
	letters := must(p.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})).TextPage
	defer func() { must(p.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: letters})) }()
	loaded := p.loadText(letters)
	text = loaded.layOut()
	if loaded.formulas {
		out.omit("The text of mathematical formulas may be wrong, since it loses their layout.")
	}
	words := oneLine(text)
	if doubt = loaded.looksDrawn(page, words, out); (doubt == "" || doubt == wire.Struck) &&
		(strangeLetters(words) || p.unmapped(letters, len(loaded.units))) {
		doubt = wire.Garbled
	} else if doubt == "" && loaded.vertical {
		doubt = wire.Vertical
	} else if doubt == "" && loaded.overprinted {
		doubt = wire.Overprinted
	}
	return strings.Join(append([]string{text}, p.annotations(page)...), "\n"), doubt, nil
}

// strangeLetters reports whether more than a stray symbol of the text is something that no language uses.
func strangeLetters(text string) bool {
	strange := 0
	for _, r := range text {
		if r == '\uFFFD' || unicode.IsControl(r) && !unicode.IsSpace(r) || r >= 0xE000 && unicode.Is(unicode.Co, r) {
			strange++
		}
	}
	return strange*50 > utf8.RuneCountInString(text)
}

// unmapped reports whether a font does not say which letters its shapes are.
// PDFium then gives the shapes' numbers as if they were letters.
func (p *pdf) unmapped(letters references.FPDF_TEXTPAGE, count int) bool {
	const samples = 100
	step, bad := count/samples+1, 0
	for i := 0; i < count; i += step {
		if must(p.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: letters, Index: i})).HasUnicodeMapError {
			bad++
		}
	}
	return bad*step*25 > count
}

// looksDrawn tells a page whose words are drawn, not written, or are struck out by a drawn line.
// It counts any other page's pictures, unless they are as small as a logo.
func (t *pageText) looksDrawn(page requests.Page, text string, out *output) wire.Doubt {
	// A scan may carry a stamp or a page number as real text. Letters that are drawn as outlines make hundreds of objects.
	const looked, stampBytes = 200, 200
	objects := must(t.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})).Count
	if text == "" && objects > 0 || len(text) < stampBytes && objects > len(text)+looked {
		return wire.Scanned
	}
	var covered float64
	var struck wire.Doubt
	invisible := false
	for i := range min(objects, looked) {
		// Both ends are looked at, because recognised text lies either under its scan or over it.
		index := i / 2
		if i%2 == 1 {
			index = objects - 1 - i/2
		}
		object := must(t.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})).PageObject
		switch must(t.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})).Type {
		case enums.FPDF_PAGEOBJ_IMAGE, enums.FPDF_PAGEOBJ_FORM:
			if box, err := t.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object}); err == nil && t.holdsImage(object, 0) {
				covered += float64((box.Right - box.Left) * (box.Top - box.Bottom))
			}
		case enums.FPDF_PAGEOBJ_PATH:
			if struck == "" && t.strikes(object) {
				struck = wire.Struck
			}
		case enums.FPDF_PAGEOBJ_TEXT:
			if i >= 20 {
				break
			}
			mode := must(t.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: object})).TextRenderMode
			invisible = invisible || mode == enums.FPDF_TEXTRENDERMODE_INVISIBLE
		}
	}
	if covered == 0 {
		return struck
	}
	size := must(t.GetPageSize(&requests.GetPageSize{Page: page}))
	switch share := covered / (size.Width * size.Height); {
	case invisible:
		return wire.Recognised
	case share > 0.1 && len(text) < stampBytes, share > 0.9 && len(text) < 3*stampBytes:
		return wire.Scanned
	case share > 0.35:
		return wire.Pictured
	case share > 0.03:
		out.pictures++
	}
	return struck
}

// holdsImage reports whether an object is an image, or a wrapper that starts with one.
func (p *pdf) holdsImage(object references.FPDF_PAGEOBJECT, depth int) bool {
	kind := must(p.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})).Type
	if kind != enums.FPDF_PAGEOBJ_FORM || depth > 3 {
		return kind == enums.FPDF_PAGEOBJ_IMAGE
	}
	first, err := p.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object})
	return err == nil && p.holdsImage(first.PageObject, depth+1)
}

// annotations returns a line for each comment, mark and form field of a page.
func (p *pdf) annotations(page requests.Page) (lines []string) {
	hasFields := false
	for i := range must(p.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})).Count {
		found, err := p.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue
		}
		value := func(key string) string {
			return oneLine(must(p.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: found.Annotation, Key: key})).Value)
		}
		switch kind := must(p.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})).Subtype; kind {
		case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
			hasFields = true
		case enums.FPDF_ANNOT_SUBTYPE_LINK, enums.FPDF_ANNOT_SUBTYPE_POPUP:
		case enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT:
			lines = append(lines, comment(value("T"), "Some text on this page is struck out. "+value("Contents")))
		default:
			if words := value("Contents"); words != "" {
				lines = append(lines, comment(value("T"), words))
			}
		}
		must(p.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}))
	}
	if hasFields {
		for _, field := range must(p.GetForm(&requests.GetForm{Page: page})).Fields {
			if field.Type != enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON {
				lines = append(lines, fmt.Sprintf("[Field %q: %s]", oneLine(cmp.Or(field.ToolTip, field.Name)), fieldValue(field)))
			}
		}
	}
	return lines
}

func fieldValue(field responses.FormField) string {
	switch {
	case field.IsChecked != nil && !*field.IsChecked:
		return "not ticked"
	case field.Type == enums.FPDF_FORMFIELD_TYPE_CHECKBOX:
		return "ticked"
	case field.Value != nil:
		return cmp.Or(oneLine(*field.Value), "empty")
	}
	chosen := cmp.Or(strings.Join(field.Values, ", "), "nothing chosen")
	if field.Type == enums.FPDF_FORMFIELD_TYPE_LISTBOX && len(field.Options) > 0 { // Unlike a menu, a list shows its choices on the page.
		chosen += " (of " + strings.Join(field.Options, ", ") + ")"
	}
	return oneLine(chosen)
}

// comment is how every format's comments stand in the text.
func comment(author, words string) string {
	if author = oneLine(author); author != "" {
		author = " by " + author
	}
	return "[Comment" + author + ": " + oneLine(words) + "]"
}
