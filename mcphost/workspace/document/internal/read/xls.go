package read

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf16"

	"assent/policy/problem"
)

// The records of an Excel 97-2003 workbook that are read, by their names in Microsoft's [MS-XLS].
const (
	xlsFormula    = 0x0006
	xlsEOF        = 0x000A
	xlsNote       = 0x001C
	xlsDate1904   = 0x0022
	xlsFilePass   = 0x002F
	xlsContinue   = 0x003C
	xlsObj        = 0x005D
	xlsBoundSheet = 0x0085
	xlsMulRk      = 0x00BD
	xlsXF         = 0x00E0
	xlsSST        = 0x00FC
	xlsLabelSST   = 0x00FD
	xlsTxO        = 0x01B6
	xlsNumber     = 0x0203
	xlsLabel      = 0x0204
	xlsBoolErr    = 0x0205
	xlsString     = 0x0207
	xlsRow        = 0x0208
	xlsRK         = 0x027E
	xlsFormat     = 0x041E
	xlsBOF        = 0x0809
)

// record is a record and those that continue it. Reading past its end panics, which [recoverPanic] reports as damage.
type record struct {
	kind int
	data []byte
	more [][]byte
}

// nextRecord returns the first record of a stream, and what follows it.
func nextRecord(stream []byte) (*record, []byte) {
	cut := func() (kind int, data []byte) {
		kind, size := int(binary.LittleEndian.Uint16(stream)), int(binary.LittleEndian.Uint16(stream[2:]))
		data, stream = stream[4:4+size:4+size], stream[4+size:]
		return kind, data
	}
	r := &record{}
	r.kind, r.data = cut()
	for len(stream) >= 4 && binary.LittleEndian.Uint16(stream) == xlsContinue {
		_, data := cut()
		r.more = append(r.more, data)
	}
	return r, stream
}

// uint reads a number of size bytes.
func (r *record) uint(size int) (number uint64) {
	for i := range size {
		for len(r.data) == 0 {
			r.data, r.more = r.more[0], r.more[1:]
		}
		number, r.data = number|uint64(r.data[0])<<(8*i), r.data[1:]
	}
	return number
}

func (r *record) int(size int) int { return int(r.uint(size)) }

// text reads a string whose length takes lengthSize bytes.
func (r *record) text(lengthSize int) string {
	const rich, phonetic = 8, 4
	length, flags, trailing := r.int(lengthSize), r.int(1), 0
	if flags&rich != 0 {
		trailing += 4 * r.int(2)
	}
	if flags&phonetic != 0 {
		trailing += r.int(4)
	}
	text := r.letters(length, flags)
	r.uint(trailing)
	return text
}

// letters reads characters of one or two bytes. Each continuing record says anew which.
func (r *record) letters(length, flags int) string {
	units := make([]uint16, length)
	for i := range units {
		if len(r.data) == 0 {
			flags = r.int(1)
		}
		units[i] = uint16(r.uint(1 + flags&1))
	}
	return string(utf16.Decode(units))
}

// oldWorkbook is what the cells of all sheets refer to.
type oldWorkbook struct {
	texts   []string
	formats *cellFormats
}

func (f File) readOldExcel(stream []byte, out *output) error {
	const excel97 = 0x0600
	book := &oldWorkbook{formats: newCellFormats()}
	var sheets []*record
	for r, rest := nextRecord(stream); r.kind != xlsEOF; r, rest = nextRecord(rest) {
		switch r.kind {
		case xlsBOF:
			if r.int(2) != excel97 {
				return problem.New("Save a copy as .xlsx.", "it is from Excel 95 or earlier")
			}
		case xlsFilePass:
			return errLocked
		case xlsDate1904:
			book.formats.countFrom1904(r.int(2) == 1)
		case xlsFormat:
			id := r.int(2)
			book.formats.codes[id] = legible(r.text(2))
		case xlsXF:
			book.formats.ofStyle = append(book.formats.ofStyle, r.int(4)>>16)
		case xlsBoundSheet:
			sheets = append(sheets, r)
		case xlsSST:
			for count := r.uint(8) >> 32; count > 0 && len(r.data)+len(r.more) > 0; count-- {
				book.texts = append(book.texts, r.text(2))
			}
		}
	}
	if len(sheets) == 0 {
		return damaged(errors.New("it has no sheets"))
	}
	for i, sheet := range sheets {
		f.Progress(fmt.Sprintf("Reading sheet %d of %d.", i+1, len(sheets)))
		start, hidden := sheet.int(4), sheet.int(2)&3 != 0
		out.startSheet(sheet.text(1), hidden)
		book.readSheet(stream[start:], out)
	}
	return nil
}

func (b *oldWorkbook) readSheet(stream []byte, out *output) {
	var rows [][]string
	var at cellKey
	// locate reads the place and the style with which every cell's record starts.
	locate := func(r *record) (style int) {
		at = cellKey{r.int(2) + 1, r.int(2)&0xFF + 1}
		return r.int(2)
	}
	set := func(text string) {
		rows = append(rows, make([][]string, max(0, at.row-len(rows)))...)
		row := rows[at.row-1]
		row = append(row, make([]string, max(0, at.column-len(row)))...)
		row[at.column-1], rows[at.row-1] = text, row
	}
	var comments []string
	hidden := map[int]bool{}
	boxes, object := map[int]string{}, 0
	// A chart within the sheet has a BOF and an EOF of its own.
	for depth, first := 0, true; depth > 0 || first; first = false {
		var r *record
		switch r, stream = nextRecord(stream); {
		case r.kind == xlsBOF:
			depth++
		case r.kind == xlsEOF:
			depth--
		case depth > 1:
		case r.kind == xlsRow:
			const noHeight = 0x20
			number := r.int(2) + 1
			hidden[number] = r.data[10]&noHeight != 0
		case r.kind == xlsLabelSST:
			locate(r)
			set(pick(b.texts, r.int(4)))
		case r.kind == xlsLabel:
			locate(r)
			set(r.text(2))
		case r.kind == xlsString: // the text that the last formula gave
			set(r.text(2))
		case r.kind == xlsNumber:
			style := locate(r)
			set(b.show(math.Float64frombits(r.uint(8)), style))
		case r.kind == xlsRK, r.kind == xlsMulRk:
			for style := locate(r); ; style = r.int(2) {
				set(b.show(shortNumber(uint32(r.uint(4))), style))
				if at.column++; len(r.data) < 6 {
					break
				}
			}
		case r.kind == xlsBoolErr:
			locate(r)
			set(truthOrError(r.int(1), r.int(1) == 1))
		case r.kind == xlsFormula:
			const truth, failure = 1, 2
			style := locate(r)
			if bits := r.uint(8); bits>>48 != 0xFFFF {
				set(b.show(math.Float64frombits(bits), style))
			} else if kind := bits & 0xFF; kind == truth || kind == failure {
				set(truthOrError(int(bits>>16&0xFF), kind == failure))
			}
		case r.kind == xlsObj:
			object = r.int(8) >> 48
		case r.kind == xlsTxO:
			length := int(binary.LittleEndian.Uint16(r.data[10:]))
			r.data = nil
			boxes[object] = r.letters(length, 0)
		case r.kind == xlsNote:
			locate(r)
			id := r.int(2)
			comments = append(comments, at.String()+": "+comment(r.text(2), boxes[id]))
			delete(boxes, id)
		}
	}
	for i, row := range rows {
		out.row(i+1, row, hidden[i+1])
	}
	for _, line := range comments {
		out.line(line)
	}
	if len(boxes) > 0 {
		out.miss("Text boxes in the workbook are left out.")
	}
}

// shortNumber unpacks what the format calls an RK number.
func shortNumber(bits uint32) float64 {
	number := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&2 != 0 {
		number = float64(int32(bits) >> 2)
	}
	if bits&1 != 0 {
		number /= 100
	}
	return number
}

func truthOrError(value int, failed bool) string {
	if !failed {
		return pick([]string{"FALSE", "TRUE"}, value)
	}
	return cmp.Or(map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}[value], "#N/A")
}

func (b *oldWorkbook) show(number float64, style int) string {
	return b.formats.number(strconv.FormatFloat(number, 'f', -1, 64), style)
}
