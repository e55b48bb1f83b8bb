package compose

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"assent/mcphost/workspace/document/internal/formula"
	"assent/mcphost/workspace/document/internal/wire"
	"assent/policy/problem"
)

type sheet struct {
	name string
	rows [][]cell
}

// Excel makes a workbook from sheets or, where there are none, from CSV.
func Excel(given []wire.SheetContent, text []byte) ([]byte, error) {
	sheets, err := fromSheets(given)
	if len(given) == 0 {
		sheets, err = parseCSV(text)
	}
	if err != nil {
		return nil, err
	}
	if err := calculate(sheets); err != nil {
		return nil, err
	}
	book, err := newBook(sheets)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, s := range sheets {
		if err := s.write(book); err != nil {
			return nil, problem.New("Correct that, and write it again.", "in the sheet %q, %w", s.name, err)
		}
	}
	return repack(book)
}

func parseCSV(text []byte) ([]sheet, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if bytes.HasPrefix(first, []byte("|")) || bytes.HasPrefix(first, []byte("[Sheet ")) {
		return nil, problem.New("Give CSV, or sheets.", "its content is not CSV")
	}
	records := csv.NewReader(bytes.NewReader(text))
	records.FieldsPerRecord = -1
	records.Comma = separator(text)
	s, ended := sheet{name: "Sheet1"}, 0
	for records.InputOffset() < int64(len(bytes.TrimRight(text, "\r\n"))) {
		record, err := records.Read()
		if err != nil {
			return nil, problem.New("Put quotes around a field that holds any, and double those.", "its content is not CSV (%w)", err)
		}
		// The CSV reader passes over empty lines, which are empty rows.
		line, _ := records.FieldPos(0)
		s.rows, ended = append(s.rows, make([][]cell, line-ended-1)...), line
		row := make([]cell, len(record))
		for i, field := range record {
			if records.Comma == ';' && localNumber.MatchString(field) {
				return nil, problem.New("Write numbers as 1200.5, and part the fields with commas.",
					"in line %d, %q is a number that countries read differently", line, field)
			}
			row[i], ended = fromCSV(field), ended+strings.Count(field, "\n")
		}
		s.rows = append(s.rows, row)
	}
	return []sheet{s}, nil
}

// localNumber matches 1.200 and 85,50. Semicolons part the fields where the comma is the decimal mark, so neither can be taken as English.
var localNumber = regexp.MustCompile(`^\s*-?(?:[1-9]\d{0,2}\.\d{3}|[\d.]*\d,\d+)\s*$`)

// separator returns the sign that is in most of the first lines, because the very first may be a title.
func separator(text []byte) rune {
	const sampleBytes = 8 << 10
	sample := quoted.ReplaceAllString(string(text[:min(len(text), sampleBytes)]), "")
	lines := func(sign rune) (count int) {
		for line := range strings.Lines(sample) {
			count += min(strings.Count(line, string(sign)), 1)
		}
		return count
	}
	return slices.MaxFunc([]rune("\t;,"), func(a, b rune) int {
		return cmp.Or(lines(a)-lines(b), strings.Count(sample, string(a))-strings.Count(sample, string(b)))
	})
}

func fromSheets(given []wire.SheetContent) (sheets []sheet, err error) {
	for i, content := range given {
		s := sheet{name: cmp.Or(content.Name, fmt.Sprint("Sheet", i+1)), rows: make([][]cell, len(content.Rows))}
		for row, cells := range content.Rows {
			s.rows[row] = make([]cell, len(cells))
			for column, raw := range cells {
				format := ""
				if column < len(content.Formats) {
					format = content.Formats[column]
				}
				if s.rows[row][column], err = fromJSON(raw, format); err != nil {
					return nil, problem.New("Correct that cell.", "the cell %s of %q cannot be made, because %w", address(row, column), s.name, err)
				}
			}
		}
		sheets = append(sheets, s)
	}
	return sheets, nil
}

// address names a cell by indexes that count from 0.
func address(row, column int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1)
	return name
}

func newBook(sheets []sheet) (*excelize.File, error) {
	book := excelize.NewFile()
	for i, s := range sheets {
		var err error
		if i == 0 {
			err = book.SetSheetName("Sheet1", s.name)
		} else if _, err = book.NewSheet(s.name); err == nil && len(book.GetSheetList()) == i {
			err = errors.New("two sheets have it")
		}
		if err != nil {
			return nil, problem.New("Give each sheet a short, plain name of its own.", "the name %q cannot be used (%w)", s.name, err)
		}
	}
	return book, nil
}

// calculate gives each formula its value where it can, for the viewers that work out nothing themselves.
// LibreOffice shows a stored value as it is, so none is better than a doubtful one.
func calculate(sheets []sheet) error {
	anyCell := func(is func(cell) bool) bool {
		return slices.ContainsFunc(sheets, func(s sheet) bool { return slices.ContainsFunc(slices.Concat(s.rows...), is) })
	}
	if !anyCell(func(c cell) bool { return c.formula != "" }) ||
		anyCell(func(c cell) bool { return c.formula != "" && !formula.IsSimple(c.formula) }) {
		return nil
	}
	book, err := newBook(sheets)
	if err != nil {
		return err
	}
	defer book.Close()
	each := func(visit func(sheet, at string, c *cell)) {
		for _, s := range sheets {
			for row := range s.rows {
				for column := range s.rows[row] {
					visit(s.name, address(row, column), &s.rows[row][column])
				}
			}
		}
	}
	each(func(sheet, at string, c *cell) {
		if c.formula != "" {
			err = cmp.Or(err, book.SetCellFormula(sheet, at, c.formula))
		} else {
			err = cmp.Or(err, book.SetCellValue(sheet, at, c.value))
		}
	})
	var failed error
	values := map[*cell]string{}
	each(func(sheet, at string, c *cell) {
		if c.formula != "" && failed == nil {
			values[c], failed = book.CalcCellValue(sheet, at, excelize.Options{RawCellValue: true})
		}
	})
	if failed == nil { // A sum would pass over the cell that failed.
		for c, value := range values {
			c.value = typed(value)
		}
	}
	return err
}

// typed returns a formula's result as a number, a truth or text.
func typed(value string) any {
	if number, err := strconv.ParseFloat(value, 64); err == nil && (writtenNumber.MatchString(value) || strings.Contains(value, "E-")) {
		return number
	} else if value == "TRUE" || value == "FALSE" {
		return value == "TRUE"
	}
	return value
}

// hasHeadings reports whether the first row names the columns.
func (s sheet) hasHeadings() bool {
	return len(s.rows) > 1 && !slices.ContainsFunc(s.rows[0], func(c cell) bool {
		_, isText := c.value.(string)
		return !isText && c.value != nil || c.formula != ""
	})
}

func (s sheet) write(book *excelize.File) error {
	const narrowest, widest = 9, 60
	out, err := book.NewStreamWriter(s.name)
	if err != nil {
		return err
	}
	var widths []int
	for _, row := range s.rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for column, c := range row {
			widths[column] = max(widths[column], c.width)
		}
	}
	for column, width := range widths {
		err = cmp.Or(err, out.SetColWidth(column+1, column+1, float64(min(max(width+3, narrowest), widest))))
	}
	headings := s.hasHeadings()
	if headings {
		err = cmp.Or(err, out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	}
	known := styleIDs{book, map[cellStyle]int{}}
	for row := 0; row < len(s.rows) && err == nil; row++ {
		cells := make([]any, len(s.rows[row]))
		for column, c := range s.rows[row] {
			text, _ := c.value.(string)
			if utf8.RuneCountInString(text) > excelize.TotalCellChars {
				return fmt.Errorf("the cell %s has more than %d characters", address(row, column), excelize.TotalCellChars)
			}
			id, failed := known.of(cellStyle{c.format, headings && row == 0, c.width > widest || strings.Contains(text, "\n")})
			cells[column], err = excelize.Cell{StyleID: id, Formula: c.formula, Value: c.value}, cmp.Or(err, failed)
		}
		err = cmp.Or(err, out.SetRow(address(row, 0), cells))
	}
	return cmp.Or(err, out.Flush())
}

type cellStyle struct {
	format        string
	bold, wrapped bool
}

// styleIDs spares excelize a search for each cell's style.
type styleIDs struct {
	book *excelize.File
	ids  map[cellStyle]int
}

func (s styleIDs) of(style cellStyle) (id int, err error) {
	id, known := s.ids[style]
	if known || style == (cellStyle{}) {
		return id, nil
	}
	wanted := &excelize.Style{Alignment: &excelize.Alignment{WrapText: style.wrapped}}
	if style.bold {
		wanted.Font = &excelize.Font{Bold: true}
	}
	if style.format != "" {
		wanted.CustomNumFmt = &style.format
	}
	s.ids[style], err = s.book.NewStyle(wanted)
	return s.ids[style], err
}

func repack(book *excelize.File) ([]byte, error) {
	// A value that was worked out here is only a stand-in for the spreadsheet program's own.
	recalculate := &excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}
	if err := cmp.Or(book.SetCalcProps(recalculate), book.SetDocProps(&excelize.DocProperties{})); err != nil {
		return nil, err
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return nil, err
	}
	parts := map[string][]byte{}
	for _, part := range archive.File {
		if parts[part.Name], err = fs.ReadFile(archive, part.Name); err != nil {
			return nil, err
		}
	}
	return pack(parts)
}
