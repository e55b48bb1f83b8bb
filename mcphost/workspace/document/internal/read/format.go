package read

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	shortDate = "yyyy-mm-dd"
	// shownDigits is how many digits of a number Excel keeps.
	shownDigits = 15
)

// cellFormats shows a workbook's values as their styles say. Where that fails, a value stays plain.
type cellFormats struct {
	// ofStyle holds each style's format, and codes the codes of the formats that are not built in.
	ofStyle []int
	codes   map[int]string
	// scratch is a workbook in which excelize formats one value at a time, and scratchStyles has its style for each format.
	scratch       *excelize.File
	scratchStyles map[int]int
	// frames holds how each format shows textMark.
	frames map[int]string
}

const scratchSheet, scratchCell = "Sheet1", "A1"

// textMark stands for any text. Excelize would keep each real one in memory.
const textMark = "\uE000"

func newCellFormats() *cellFormats {
	scratch := excelize.NewFile(excelize.Options{ShortDatePattern: shortDate})
	return &cellFormats{codes: map[int]string{}, scratch: scratch, scratchStyles: map[int]int{}, frames: map[int]string{}}
}

// countFrom1904 sets the year from which dates are counted, which is otherwise 1900.
func (f *cellFormats) countFrom1904(on bool) {
	_ = f.scratch.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &on})
}

// number shows a stored number. A long one stays plain, since every format would round it.
func (f *cellFormats) number(stored string, style int) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil || isLongNumber(stored) {
		return stored
	}
	// Java and Python store a long number with an exponent or a point. Below 2^53 it still has all its digits.
	if size := math.Abs(number); size >= 1e15 && size < 1<<53 && size == math.Trunc(size) {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	format := pick(f.ofStyle, style)
	if isAsianDate(format) && f.codes[format] == "" {
		format = dateFormatFor(number)
	}
	id, plain := f.scratchStyle(format), plainNumber(number)
	if id == 0 {
		return plain
	}
	show := func(value string) string {
		if f.scratch.SetCellDefault(scratchSheet, scratchCell, value) != nil {
			return plain
		}
		return f.showScratch(id, plain)
	}
	if raised := pastHalf(number); raised != "" {
		if shown := show(raised); countDigits(shown) < shownDigits { // With fewer digits, the one that was added is not among them.
			return shown
		}
	}
	return show(stored)
}

// pastHalf returns a fraction that ends in 5 with a 1 as its last possible digit, or "" for any other number.
// Excel rounds 1.005 to 1.01, but excelize rounds the binary number, which is a little less, to 1.00.
func pastHalf(number float64) string {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'E', shownDigits-1, 64), "E")
	if number == math.Trunc(number) || !strings.HasSuffix(digits, "0") || !strings.HasSuffix(strings.TrimRight(digits, "0."), "5") {
		return ""
	}
	raised, _ := strconv.ParseFloat(digits[:len(digits)-1]+"1E"+exponent, 64)
	return strconv.FormatFloat(raised, 'f', -1, 64)
}

func countDigits(text string) (count int) {
	for _, r := range text {
		if r >= '0' && r <= '9' {
			count++
		}
	}
	return count
}

// isAsianDate reports whether a built-in format shows a date or a time. Which of them depends on Excel's language, which no file states.
func isAsianDate(format int) bool {
	return format >= 27 && format <= 36 || format >= 50 && format <= 58 || format >= 71 && format <= 81
}

// dateFormatFor returns the built-in format that shows as much of a date and a time as a number holds.
func dateFormatFor(days float64) int {
	const date, time, dateAndTime = 14, 21, 22
	switch {
	case days < 1:
		return time
	case days == math.Trunc(days):
		return date
	}
	return dateAndTime
}

// text shows a stored text, to which a format may add words around its "@".
func (f *cellFormats) text(stored string, style int) string {
	format := pick(f.ofStyle, style)
	frame, known := f.frames[format]
	if !known {
		if strings.Contains(f.codes[format], "@") && f.scratch.SetCellStr(scratchSheet, scratchCell, textMark) == nil {
			frame = f.showScratch(f.scratchStyle(format), "")
		}
		f.frames[format] = frame
	}
	if stored == "" || !strings.Contains(frame, textMark) {
		return stored
	}
	return strings.ReplaceAll(frame, textMark, stored)
}

// scratchStyle returns zero for a format that leaves values plain.
func (f *cellFormats) scratchStyle(format int) int {
	const firstCustom = 164
	id, known := f.scratchStyles[format]
	if known {
		return id
	}
	if code := f.codes[format]; code == "" && format > 0 && format < firstCustom {
		id, _ = f.scratch.NewStyle(&excelize.Style{NumFmt: format})
	} else if code != "" && !strings.EqualFold(code, "General") {
		id, _ = f.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
	}
	f.scratchStyles[format] = id
	return id
}

func (f *cellFormats) showScratch(id int, plain string) string {
	if f.scratch.SetCellStyle(scratchSheet, scratchCell, scratchCell, id) == nil {
		if shown, err := f.scratch.GetCellValue(scratchSheet, scratchCell); err == nil {
			return shown
		}
	}
	return plain
}

// plainNumber shows 0.30000000000000004 as 0.3, and 1.2E-5 as 0.000012.
func plainNumber(number float64) string {
	plain := strconv.FormatFloat(number, 'f', -1, 64)
	if len(plain)-strings.Count(plain, ".") > shownDigits {
		return strconv.FormatFloat(number, 'G', shownDigits, 64)
	}
	return plain
}

// isLongNumber reports whether text is a whole number with more digits than Excel shows, as an account's number may be.
func isLongNumber(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return len(digits) > shownDigits && strings.Trim(digits, "0123456789") == ""
}

var (
	formatCondition = regexp.MustCompile(`\[[<>=]`)
	// formatLooks matches what gives a section only its colour and its padding.
	formatLooks = regexp.MustCompile(`\[\w{3,}\]|[_*].|\\? `)
	// formatValue matches what stands for a part of a number or a date.
	formatValue = regexp.MustCompile(`(?i)[0#?@ymdhs]|General`)
	// formatWords matches what a section shows as it is written.
	formatWords = regexp.MustCompile(`"[^"]*"|\\.`)
)

// legible returns a number format under which a cell's text alone tells its value. A format may hide the
// value, or mark a debt only by its colour. Excelize takes the wrong section of one that has conditions or
// a semicolon among its words, and shows zero by the first section, which makes "Yes" of "Yes";"Yes";"No".
func legible(code string) string {
	sections := strings.Split(code, ";")
	bare := strings.Split(formatWords.ReplaceAllString(code, ""), ";")
	switch {
	case formatCondition.MatchString(code), strings.TrimSpace(sections[0]) == "":
		return "General"
	case len(bare) != len(sections), len(bare) > 2 && !formatValue.MatchString(formatLooks.ReplaceAllString(bare[0], "")):
		return "General"
	case len(sections) < 2:
		return code
	}
	positive, negative := formatLooks.ReplaceAllString(sections[0], ""), formatLooks.ReplaceAllString(sections[1], "")
	if negative == "" || negative == positive {
		return sections[0]
	}
	return code
}
