package read

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/xuri/excelize/v2"

	"assent/mcphost/workspace/document/internal/formula"
	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/limits"
)

const sheetNote = "Each line is a row, and each cell follows its address. Empty cells and rows are not listed. " +
	"Values are as the workbook shows them, so they may be rounded. A formula follows its value."

// calculatedBytes bounds a workbook whose missing values are worked out, which takes all its cells into memory.
const calculatedBytes = 8 << 20

// cellKey is a cell's place. Both numbers count from 1.
type cellKey struct{ row, column int }

func (k cellKey) String() string { return string(k.appendTo(nil)) }

func (k cellKey) appendTo(line []byte) []byte {
	name, _ := excelize.ColumnNumberToName(k.column)
	return strconv.AppendInt(append(line, name...), int64(k.row), 10)
}

func (o *output) startSheet(name string, hidden bool) {
	o.Note = sheetNote
	heading := "Sheet " + strconv.Quote(name)
	if hidden {
		heading += ", hidden"
	}
	o.start(wire.Sheet, "", heading)
}

var inSheetCell = strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>", "\t", " ", "\x00", "")

// row adds the cells that are not empty, with tabs between them.
func (o *output) row(number int, cells []string, hidden bool) {
	line := make([]byte, 0, 256)
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		} else if strings.ContainsFunc(cell, unicode.IsControl) {
			cell = inSheetCell.Replace(cell)
		}
		line = append(cellKey{number, i + 1}.appendTo(line), ": "...)
		line = append(append(line, cell...), '\t')
	}
	if len(line) == 0 {
		return
	} else if hidden {
		line = append(line, "[Hidden row]\t"...)
	}
	line[len(line)-1] = '\n'
	o.write(string(line))
}

// workbook is an Excel file that is being read.
type workbook struct {
	*archive
	out     *output
	texts   []string
	formats *cellFormats
	// calculator returns all the cells, or nil if missing values may not be worked out.
	calculator func() *excelize.File
	// unfinished says that the workbook asks to be worked out when it is opened. Its writer may have stored 0 for every formula.
	unfinished bool
}

func (a *archive) readExcel(main string, root *node, out *output) error {
	var unpacked uint64
	for _, part := range a.parts {
		if unpacked += min(part.UncompressedSize64, math.MaxUint32); unpacked > limits.WorkbookBytes {
			return errTooLarge
		}
	}
	links := a.links(main)
	texts := &sharedTexts{progress: a.Progress}
	if part := cmp.Or(links.kind("sharedStrings"), "xl/sharedStrings.xml"); a.has(part) {
		if err := a.stream(part, texts); err != nil {
			return err
		}
	}
	book := &workbook{
		archive: a, out: out, texts: texts.all, formats: formatsOf(a.optional(cmp.Or(links.kind("styles"), "xl/styles.xml"))),
		unfinished: isTrue(root.child("calcPr").attr("fullCalcOnLoad")),
	}
	book.formats.countFrom1904(isTrue(root.child("workbookPr").attr("date1904")))
	book.calculator = sync.OnceValue(func() *excelize.File {
		if unpacked >= calculatedBytes || !a.hasSimpleFormulas(links) {
			return nil
		}
		return openCalculator(a.Data)
	})
	parts, people := links.byID(), index(a.optional(links.kind("person")), "person", "id")
	for sheet := range root.child("sheets").each("sheet") {
		name, part := sheet.attr("name"), parts[sheet.relation()]
		out.startSheet(name, strings.HasSuffix(strings.ToLower(sheet.attr("state")), "hidden"))
		if part == "" {
			continue
		}
		if err := book.readSheet(name, part); err != nil {
			return err
		}
		book.readComments(a.links(part), people)
		book.readDrawings(a.links(part).kind("drawing"))
	}
	return nil
}

func formatsOf(styles *node) *cellFormats {
	formats := newCellFormats()
	for format := range styles.child("numFmts").each("numFmt") {
		formats.codes[format.number("numFmtId", -1)] = legible(format.attr("formatCode"))
	}
	for style := range styles.child("cellXfs").each("") {
		if style.name == "AlternateContent" { // Hancom Office writes some styles twice over, and each pair counts as one.
			style = cmp.Or(style.child("Fallback", "xf"), style.child("Choice", "xf"))
		} else if style.name != "xf" {
			continue
		}
		formats.ofStyle = append(formats.ofStyle, style.number("numFmtId", 0))
	}
	return formats
}

// openCalculator returns nil for a workbook that excelize cannot open. One this small needs no temporary files, and so no closing.
func openCalculator(data []byte) *excelize.File {
	cells, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{ShortDatePattern: shortDate})
	if err != nil {
		return nil
	}
	if cells.Styles != nil && cells.Styles.NumFmts != nil {
		for _, format := range cells.Styles.NumFmts.NumFmt {
			format.FormatCode = legible(format.FormatCode)
		}
	}
	return cells
}

func (a *archive) hasSimpleFormulas(book links) bool {
	isHard := func(f *node) bool { return !formula.IsSimple(f.text()) }
	for _, l := range book {
		if l.kind == "worksheet" && slices.ContainsFunc(a.optional(l.target).find("f"), isHard) {
			return false
		}
	}
	return true
}

const noValue, notWorkedOut = "[no value stored]", "Some formulas have no stored value, and could not be worked out."

// show returns a cell's value, and after it any formula.
func (b *workbook) show(sheet string, cell storedCell) string {
	shown := b.storedValue(cell)
	if cell.inArray && !cell.calculated && cell.value == "0" {
		b.out.omit(notWorkedOut)
		return noValue
	} else if !cell.calculated {
		return shown
	}
	if cell.value == "" && (cell.kind != "str" || !cell.hasValue) || cell.value == "0" && b.unfinished {
		shown = noValue
		if cells := b.calculator(); cells != nil {
			cell.formula, _ = cells.GetCellFormula(sheet, cell.String())
			if value, err := cells.CalcCellValue(sheet, cell.String()); err == nil {
				shown = value
			}
		}
		if shown == noValue {
			b.out.omit(notWorkedOut)
		} else {
			b.out.omit("Some formulas have no stored value, so Assent worked them out.")
		}
	}
	if cell.formula == "" { // It repeats the formula of an earlier cell.
		return shown
	}
	return shown + " (=" + strings.TrimPrefix(cell.formula, "=") + ")"
}

func (b *workbook) storedValue(cell storedCell) string {
	switch {
	case cell.value == "":
	case cell.kind == "s":
		if i, err := strconv.Atoi(strings.TrimSpace(cell.value)); err == nil && i >= 0 && i < len(b.texts) {
			return b.formats.text(b.texts[i], cell.style)
		}
		b.out.miss("The text of some cells is missing from the workbook.")
		return noValue
	case cell.kind == "inlineStr":
		return b.formats.text(cell.value, cell.style)
	case cell.kind == "b" && isTrue(cell.value):
		return "TRUE"
	case cell.kind == "b":
		return "FALSE"
	case cell.kind == "" || cell.kind == "n":
		return b.formats.number(strings.TrimSpace(cell.value), cell.style)
	}
	return cell.value
}

// readComments adds notes and threads. Excel keeps a note for older programs beside each thread, which is left out.
func (b *workbook) readComments(own links, people map[string]*node) {
	var threads []string
	for c := range b.optional(own.kind("threadedComment")).each("threadedComment") {
		threads = append(threads, c.attr("ref"))
		b.out.line(c.attr("ref") + ": " + comment(people[c.attr("personId")].attr("displayName"), c.child("text").text()))
	}
	notes := b.optional(own.kind("comments"))
	authors := notes.find("author")
	for _, c := range notes.find("comment") {
		if !slices.Contains(threads, c.attr("ref")) {
			b.out.line(c.attr("ref") + ": " + comment(pick(authors, c.number("authorId", -1)).text(), c.child("text").text()))
		}
	}
}

func (b *workbook) readDrawings(part string) {
	root := b.optional(part)
	if root == nil {
		return
	}
	d := drawings{b.archive, b.out, b.links(part).byID()}
	for anchor := range root.each("") {
		b.out.paragraph(d.shapes(anchor).String())
	}
}
