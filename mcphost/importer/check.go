package importer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"assent/policy/problem"
)

// Check refuses answers that the server could not use.
func (c Candidate) Check(answers map[string]string) error {
	// Elsewhere a missing answer is read from the environment, under a name that a directory's entry must not choose.
	if missing := c.Missing(answers); c.Listed && len(missing) > 0 {
		return problem.New("Fill it in. On the command line: --set "+missing[0].Key+"=VALUE", "%s needs “%.100s”.", c.Name, missing[0].Label)
	}
	for _, input := range c.Inputs {
		for _, value := range input.values(input.answer(answers)) {
			if wanted := input.expectedInstead(value); wanted != "" {
				return problem.New("Give "+wanted+".", "%s cannot use that value for “%.100s”.", c.Name, input.Label)
			}
		}
	}
	return nil
}

// values splits an answer into the values that it holds. An empty one holds none.
func (i Input) values(answer string) (values []string) {
	if !i.Multiple && answer != "" {
		return []string{answer}
	}
	for line := range strings.Lines(answer) {
		if line = strings.TrimSpace(line); line != "" {
			values = append(values, line)
		}
	}
	return values
}

// expectedInstead says what to give in place of a value, or "" if it will do.
func (i Input) expectedInstead(value string) string {
	switch {
	case len(i.Choices) > 0 && !slices.Contains(i.Choices, value):
		return "one of " + strings.Join(i.Choices, ", ")
	case i.Kind == kindBoolean && value != "true" && value != "false":
		return "true or false"
	case i.Kind != kindNumber:
		return ""
	}
	switch number, err := strconv.ParseFloat(value, 64); {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0) || strings.ContainsAny(value, "xX_"):
		return "a number, written like 42 or 3.5"
	case i.Min != nil && number < *i.Min:
		return strconv.FormatFloat(*i.Min, 'f', -1, 64) + " or more"
	case i.Max != nil && number > *i.Max:
		return strconv.FormatFloat(*i.Max, 'f', -1, 64) + " or less"
	}
	return ""
}
