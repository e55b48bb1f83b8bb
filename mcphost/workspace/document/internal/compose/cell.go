package compose

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"
)

// cell is a value or a formula, with the format that shows it.
type cell struct {
	// value is nil, a string, a bool, a float64 or a time.
	value           any
	formula, format string
	// width is about how many characters it takes to show.
	width int
}

// excelDigits is how many digits of a number Excel keeps.
const excelDigits = 15

// writtenNumber matches a number as English writes it. One that starts with a needless zero is a code, such as 02134.
var writtenNumber = regexp.MustCompile(`^(-?)([$€£¥]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?(%?)$`)

// fromCSV makes a number of text that shows the same afterwards. Nothing becomes a formula.
func fromCSV(text string) cell {
	c, parts := fromText(text), writtenNumber.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return c
	}
	sign, currency, whole, decimals, percent := parts[1], parts[2], strings.ReplaceAll(parts[3], ",", ""), parts[4], parts[5]
	if len(strings.TrimLeft(whole+decimals, "0")) > excelDigits {
		return c
	}
	exponent := map[string]string{"%": "e-2"}[percent]
	c.value, _ = strconv.ParseFloat(sign+whole+"."+decimals+exponent, 64)
	if c.format = "0"; whole != parts[3] {
		c.format = "#,##0"
	}
	if decimals != "" {
		c.format += "." + strings.Repeat("0", len(decimals))
	}
	if currency != "" {
		c.format = `"` + currency + `"` + c.format
	}
	c.format += percent
	return c
}

// fromText keeps text as text, unless it is a date in the one form that no country misreads.
func fromText(text string) cell {
	c := cell{value: text, width: utf8.RuneCountInString(text)}
	if text == "" {
		c.value = nil
	}
	for layout, format := range dateFormats {
		if at, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil && at.Year() > 1900 && len(text) == len(layout) {
			c.value, c.format = at, format
		}
	}
	return c
}

var dateFormats = map[string]string{
	time.DateOnly: "yyyy-mm-dd", "2006-01-02 15:04": "yyyy-mm-dd hh:mm", time.DateTime: "yyyy-mm-dd hh:mm:ss",
}

// fromJSON reads one cell of a sheet. Format is its column's.
func fromJSON(raw jsontext.Value, format string) (c cell, err error) {
	switch raw.Kind() {
	case '{':
		var given struct {
			Value   jsontext.Value `json:"value"`
			Formula string         `json:"formula"`
			Format  string         `json:"format"`
		}
		if json.Unmarshal(raw, &given, json.RejectUnknownMembers(true)) != nil {
			return c, errors.New("it can have only a value, a formula and a format")
		}
		if format = cmp.Or(given.Format, format); given.Formula == "" {
			return fromJSON(given.Value, format)
		}
		c.formula, err = checkFormula(given.Formula)
		c.width = 10
	case '[':
		return c, errors.New("it is a list")
	case '"':
		var text string
		if err = json.Unmarshal(raw, &text); format == "@" {
			return cell{value: text, format: format, width: len(text)}, err
		}
		c = fromText(text)
	case '0':
		// A whole number that Excel would round is an account's or a card's.
		if c = fromCSV(string(raw)); strings.ContainsAny(string(raw), ".eE") {
			c.format = ""
			c.value, err = strconv.ParseFloat(string(raw), 64)
		}
	case 't', 'f':
		c = cell{value: raw.Kind() == 't', width: 5}
	}
	if _, isText := c.value.(string); !isText && format != "" {
		c.format, c.width = format, c.width+len(format)/2
	}
	return c, err
}

var (
	quoted = regexp.MustCompile(`"[^"]*"`)
	// outward matches what makes a spreadsheet program fetch an address, start a program or open another file.
	outward = regexp.MustCompile(`(?i)[|\[\\]|://|` +
		`\b(WEBSERVICE|IMAGE|IMPORT\w+|RTD|DDE|CALL|EXEC|REGISTER(\.ID)?|HYPERLINK|STOCKHISTORY)\s*\(`)
	// newer matches text in quotes, which stays, or a function that Excel knows in a file only by a prefix.
	newer = regexp.MustCompile(`(?i)"[^"]*"|[\w.]+\(`)
)

const newerFunctions = " CONCAT DAYS IFNA IFS ISOWEEKNUM MAXIFS MINIFS NUMBERVALUE SWITCH TEXTJOIN XLOOKUP XMATCH XOR " +
	"STDEV.P STDEV.S VAR.P VAR.S RANK.EQ PERCENTILE.INC QUARTILE.INC MODE.SNGL CEILING.MATH FLOOR.MATH "

func checkFormula(formula string) (string, error) {
	formula = strings.TrimPrefix(strings.TrimSpace(formula), "=")
	bare := quoted.ReplaceAllString(formula, "")
	switch {
	case outward.MatchString(bare):
		return "", errors.New("its formula reaches outside the workbook")
	case strings.Contains(bare, `"`) || strings.Count(bare, "(") != strings.Count(bare, ")") || len(formula) > excelize.TotalCellChars/4:
		return "", errors.New("its formula is incomplete or too long")
	}
	return newer.ReplaceAllStringFunc(formula, func(call string) string {
		if name := strings.ToUpper(strings.TrimSuffix(call, "(")); strings.Contains(newerFunctions, " "+name+" ") {
			return "_xlfn." + name + "("
		}
		return call
	}), nil
}
