package read

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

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

func (k cellKey) String() string {
	name, _ := excelize.ColumnNumberToName(k.column)
	return name + strconv.Itoa(k.row)
}

func parseCell(address string) (k cellKey, ok bool) {
	column, row, err := excelize.CellNameToCoordinates(address)
	return cellKey{row, column}, err == nil
}

func (o *output) startSheet(name string, hidden bool) {
	o.Note = sheetNote
	heading := "Sheet " + strconv.Quote(name)
	if hidden {
		heading += ", hidden"
	}
	o.start(wire.Sheet, "", heading)
}

var inSheetCell = strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>", "\t", " ")

// row adds the cells that are not empty, with tabs between them.
func (o *output) row(number int, cells []string, hidden bool) {
	var line []string
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell != "" {
			line = append(line, cellKey{number, i + 1}.String()+": "+inSheetCell.Replace(cell))
		}
	}
	if len(line) > 0 && hidden {
		line = append(line, "[Hidden row]")
	}
	if len(line) > 0 {
		o.line(strings.Join(line, "\t"))
	}
}

// workbook is an Excel file that is being read.
type workbook struct {
	*archive
	cells *excelize.File
	out   *output
	// calculable reports whether missing values may be worked out.
	calculable func() bool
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
	// Large sheets are not unpacked into temporary files, which a reader that is ended would leave behind.
	cells, err := excelize.OpenReader(bytes.NewReader(a.Data), excelize.Options{
		UnzipSizeLimit: limits.WorkbookBytes, UnzipXMLSizeLimit: limits.WorkbookBytes, ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return damaged(err)
	}
	defer cells.Close()
	if cells.Styles != nil && cells.Styles.NumFmts != nil {
		for _, format := range cells.Styles.NumFmts.NumFmt {
			format.FormatCode = legible(format.FormatCode)
		}
	}
	links := a.links(main)
	book := workbook{archive: a, cells: cells, out: out, unfinished: isTrue(root.child("calcPr").attr("fullCalcOnLoad"))}
	book.calculable = sync.OnceValue(func() bool { return unpacked < calculatedBytes && a.hasSimpleFormulas(links) })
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

func (a *archive) hasSimpleFormulas(book links) bool {
	isHard := func(f *node) bool { return !formula.IsSimple(f.text()) }
	for _, l := range book {
		if l.kind == "worksheet" && slices.ContainsFunc(a.optional(l.target).find("f"), isHard) {
			return false
		}
	}
	return true
}

func (b workbook) readSheet(name, part string) error {
	content, err := b.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	stored := storedSheet{decoder: newDecoder(content), hiddenRows: map[int]bool{}}
	rows, err := b.cells.Rows(name)
	if err != nil {
		return damaged(err)
	}
	defer rows.Close()
	for number := 1; rows.Next() && !b.out.full; number++ {
		if number%1000 == 0 {
			b.Progress(fmt.Sprintf("Reading row %d.", number))
		}
		shown, err := rows.Columns()
		if err != nil {
			return damaged(err)
		}
		for _, cell := range stored.upTo(number) {
			if cell.row == number {
				shown = append(shown, make([]string, max(0, cell.column-len(shown)))...)
				shown[cell.column-1] = b.complete(name, cell, shown[cell.column-1])
			}
		}
		b.out.row(number, shown, stored.hiddenRows[number])
	}
	if b.out.full {
		return nil
	}
	stored.upTo(math.MaxInt)
	if err := cmp.Or(stored.err, rows.Error()); err != nil && !errors.Is(err, io.EOF) {
		return damaged(err)
	}
	if len(stored.merged) > 0 {
		b.out.line("[Merged cells: " + strings.Join(stored.merged, ", ") + "]")
	}
	if len(stored.hiddenColumns) > 0 {
		b.out.line("[Hidden columns: " + strings.Join(stored.hiddenColumns, ", ") + "]")
	}
	targets := b.links(part).byID()
	for _, link := range stored.links {
		if target := targets[link.relation()]; target != "" {
			b.out.line("[Link in " + link.attr("ref") + ": " + target + "]")
		}
	}
	for _, margin := range stored.margins {
		b.out.line("[Printed on each page: " + margin + "]")
	}
	return nil
}

// complete adds to a cell as it is shown what that would lose.
func (b workbook) complete(sheet string, cell storedCell, shown string) string {
	if isLongNumber(cell.value) && (strings.Contains(shown, "E+") || isLongNumber(shown)) {
		shown = cell.value
	}
	if !cell.calculated {
		return shown
	}
	if cell.value == "" && !(cell.isText && cell.hasValue) || cell.value == "0" && b.unfinished {
		const remark = "[no value stored]"
		if shown = remark; b.calculable() {
			cell.formula, _ = b.cells.GetCellFormula(sheet, cell.String())
			if value, err := b.cells.CalcCellValue(sheet, cell.String()); err == nil {
				shown = value
			}
		}
		if shown == remark {
			b.out.omit("Some formulas have no stored value, and could not be worked out.")
		} else {
			b.out.omit("Some formulas have no stored value, so Assent worked them out.")
		}
	}
	if cell.formula == "" { // It repeats the formula of an earlier cell.
		return shown
	}
	return shown + " (=" + strings.TrimPrefix(cell.formula, "=") + ")"
}

// isLongNumber reports whether text is a whole number with more digits than Excel shows, as an account's number may be.
func isLongNumber(text string) bool { return len(text) > 15 && strings.Trim(text, "0123456789") == "" }

// storedCell is a cell that has a formula or a long number.
type storedCell struct {
	cellKey
	value, formula               string
	calculated, isText, hasValue bool
}

// marginCodes matches what sets the font of a printed header or footer, or stands for its page number and the like.
var marginCodes = regexp.MustCompile(`(?:Page )?&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Za-z])`)

// storedSheet goes through a sheet beside excelize, for what its rows do not
// tell: formulas, all the digits, merged cells, links, margins, and that the sheet is cut short.
type storedSheet struct {
	decoder               *xml.Decoder
	at                    cellKey
	merged, hiddenColumns []string
	hiddenRows            map[int]bool
	links                 []*node
	margins               []string
	err                   error
}

// upTo returns the notable cells that come before the end of a row.
func (s *storedSheet) upTo(row int) (cells []storedCell) {
	var cell storedCell
	var text []byte
	for s.err == nil && s.at.row <= row {
		var token xml.Token
		token, s.err = s.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if text = text[:0]; token.Name.Local == "c" {
				cell = storedCell{isText: attribute(token.Attr, "t") == "str"}
			}
			s.enter(&node{name: token.Name.Local, attrs: token.Attr})
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			switch token.Name.Local {
			case "v", "t":
				cell.value, cell.hasValue = string(text), true
			case "oddHeader", "oddFooter":
				if words := oneLine(marginCodes.ReplaceAllString(string(text), " ")); words != "" {
					s.margins = append(s.margins, words)
				}
			case "f":
				cell.formula, cell.calculated = string(text), true
			case "c":
				if cell.cellKey = s.at; (cell.calculated || isLongNumber(cell.value)) && s.at.column <= excelize.MaxColumns {
					cells = append(cells, cell)
				}
			}
		}
	}
	return cells
}

func (s *storedSheet) enter(n *node) {
	switch n.name {
	case "row":
		s.at = cellKey{row: n.number("r", s.at.row+1)}
		if isTrue(n.attr("hidden")) {
			s.hiddenRows[s.at.row] = true
		}
	case "c":
		s.at.column++
		if given, ok := parseCell(n.attr("r")); ok {
			s.at.column = given.column
		}
	case "hyperlink":
		s.links = append(s.links, n)
	case "mergeCell":
		s.merged = append(s.merged, n.attr("ref"))
	case "col":
		if isTrue(n.attr("hidden")) {
			from, _ := excelize.ColumnNumberToName(n.number("min", 1))
			to, _ := excelize.ColumnNumberToName(n.number("max", 1))
			s.hiddenColumns = append(s.hiddenColumns, from+":"+to)
		}
	}
}

// readComments adds notes and threads. Excel keeps a note for older programs beside each thread, which is left out.
func (b workbook) readComments(own links, people map[string]*node) {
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

func (b workbook) readDrawings(part string) {
	root := b.optional(part)
	if root == nil {
		return
	}
	d := drawings{b.archive, b.out, b.links(part).byID()}
	for anchor := range root.each("") {
		b.out.paragraph(d.shapes(anchor).String())
	}
}
