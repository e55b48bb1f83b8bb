// Package formula tells which of a workbook's formulas excelize can be trusted to work out.
package formula

import (
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/efp"
)

// These functions were compared with LibreOffice's. None depends on the time or on chance.
const (
	rangeFunctions = "SUM AVERAGE MIN MAX MEDIAN COUNT COUNTA SUMIF SUMIFS COUNTIF COUNTIFS AVERAGEIF VLOOKUP HLOOKUP INDEX MATCH"
	valueFunctions = "IF IFERROR IFNA AND OR NOT TRUE FALSE ABS INT MOD ROUND SQRT POWER PMT DATE YEAR MONTH DAY " +
		"CONCAT CONCATENATE LEFT RIGHT MID LEN UPPER LOWER"
)

var reference = regexp.MustCompile(`(?i)^(?:[^:]+!)?(?:\$?[A-Z]{1,3}\$?\d+|(\$?[A-Z]{1,3}\$?\d*:\$?[A-Z]{1,3}\$?\d*))$`)

// emptyOrDate matches the criteria that excelize finds in no cell.
var emptyOrDate = regexp.MustCompile(`^=?$|\d[-/:]\w`)

// IsSimple reports whether a formula has only common functions, and no arithmetic on whole ranges. For
// SUMPRODUCT((A1:A9="x")*B1:B9), excelize takes one cell of each range, and gives a wrong number without an error.
// A wrong number spreads to the cells that use it, so a workbook's values are worked out only if all its formulas are simple.
func IsSimple(formula string) bool {
	parser := efp.ExcelParser()
	tokens := parser.Parse(formula)
	open := []string{""}
	for i, token := range tokens {
		switch {
		case token.TSubType == efp.TokenSubTypeStart:
			name := strings.TrimPrefix(strings.ToUpper(token.TValue), "_XLFN.")
			if token.TType == efp.TokenTypeFunction && !isAmong(name, rangeFunctions) && !isAmong(name, valueFunctions) {
				return false
			}
			open = append(open, name)
		case token.TSubType == efp.TokenSubTypeStop:
			open = open[:max(len(open)-1, 1)]
		case token.TType == efp.TokenTypeOperatorInfix && (token.TValue == "=" || token.TValue == "<>"):
			// It takes neither an empty cell for "", nor 0.1+0.2 for 0.3.
			if i+1 == len(tokens) || tokens[i+1].TSubType != efp.TokenSubTypeText || tokens[i+1].TValue == "" {
				return false
			}
		case token.TSubType == efp.TokenSubTypeText:
			if isAmong(open[len(open)-1], rangeFunctions) && emptyOrDate.MatchString(token.TValue) {
				return false
			}
		case token.TSubType == efp.TokenSubTypeRange:
			parts := reference.FindStringSubmatch(token.TValue)
			if parts == nil || parts[1] != "" && !(isAmong(open[len(open)-1], rangeFunctions) && isWholeArgument(tokens, i)) {
				return false
			}
		}
	}
	return true
}

func isAmong(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

func isWholeArgument(tokens []efp.Token, i int) bool {
	bounds := func(i int) bool {
		return i >= 0 && i < len(tokens) && (tokens[i].TType == efp.TokenTypeArgument || tokens[i].TType == efp.TokenTypeFunction)
	}
	return bounds(i-1) && bounds(i+1)
}
