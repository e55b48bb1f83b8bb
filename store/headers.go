package store

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var headerVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })

// NeedsVariable reports whether the model's key or headers come from the environment.
func (m Model) NeedsVariable() bool { return m.KeyEnv != "" || headerVariable().MatchString(m.Headers) }

// FillHeaders returns the model's extra headers with each ${NAME} replaced by its value.
func (m Model) FillHeaders(value func(name string) string) string {
	if m.Headers == "" {
		return ""
	}
	return headerVariable().ReplaceAllStringFunc(m.Headers, func(reference string) string { return value(strings.Trim(reference, "${}")) })
}

// HeaderSecrets looks at the extra headers whose names suggest a credential. It returns
// the variables that they name, and whether one of them holds its value in clear.
func (m Model) HeaderSecrets() (variables []string, inClear bool) {
	for line := range strings.Lines(m.Headers) {
		name, value, _ := strings.Cut(line, ":")
		if !slices.ContainsFunc([]string{"auth", "key", "token", "secret", "password", "cookie"},
			func(word string) bool { return strings.Contains(strings.ToLower(name), word) }) {
			continue
		}
		references := headerVariable().FindAllString(value, -1)
		for _, reference := range references {
			variables = append(variables, strings.Trim(reference, "${}"))
		}
		inClear = inClear || len(references) == 0
	}
	return variables, inClear
}
