package limits

import "time"

const (
	// SchemaParts bounds the subschemas of one schema: compiling takes quadratic time in them.
	SchemaParts = 10_000
	// ValidationSteps bounds how often subschemas are applied in checking one call, beyond
	// StepsPerValue for each value. A recursive schema can double the work at every level.
	ValidationSteps = 200_000
	// StepsPerValue is the share of validation work that each value brings with it.
	StepsPerValue = 64
	// LabelBytes bounds the labels of one call's values, each of which repeats its parents' names.
	LabelBytes = 8 * ArgumentBytes
	// PatternTime bounds backtracking on a schema's patterns in one call.
	PatternTime = 250 * time.Millisecond
	// NumberDigits bounds a number's length and its exponent: validation computes with exact values.
	NumberDigits = 1000
)
