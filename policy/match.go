package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// argument is a field, with its value as a clean path and as a folded one. Both are empty unless it is an absolute path.
type argument struct {
	Field
	path, folded string
}

// allowsTool reports whether an allow rule covers a call. Each argument that it names must
// be present, and every value must match exactly.
func (r *indexedRule) allowsTool(c *call) bool {
	arguments := c.arguments()
	for _, test := range r.tests {
		present := false
		for i := range arguments {
			a := &arguments[i]
			if !a.belongsTo(test.Argument) {
				continue
			}
			if present = true; !slices.ContainsFunc(test.Values, func(want string) bool { return a.is(test.Kind, want) }) {
				return false
			}
		}
		if !present {
			return false
		}
	}
	return !r.Paused(c.Fingerprint) && r.maySkip(c.Request, c.class)
}

// blocksTool reports whether a block rule about one tool stops a call. It errs towards blocking: for each condition, one value
// that may be the forbidden one is enough, in the argument that it names or in any other of the same role.
func (r *indexedRule) blocksTool(c *call) bool {
	arguments := c.arguments()
	for _, test := range r.tests {
		hit := false
		for i := 0; i < len(arguments) && !hit; i++ {
			a := &arguments[i]
			hit = (a.belongsTo(test.Argument) || (a.Role.IsTarget() && a.Role == c.Traits.Roles.Of(test.Argument))) &&
				slices.ContainsFunc(test.Values, func(want string) bool { return a.mayBe(test.Kind, want) })
		}
		if !hit {
			return false
		}
	}
	return true
}

func (a *argument) belongsTo(name string) bool {
	rest, ok := strings.CutPrefix(a.Name, name)
	return ok && (rest == "" || rest[0] == '.')
}

func (a *argument) is(kind ConditionKind, want string) bool {
	switch kind {
	case UnderFolder:
		return Within(a.path, want)
	case OnSite:
		return want != "" && SiteOf(a.Value) == want
	case Exactly, OneOf:
		return a.Value == want
	}
	return false
}

func (a *argument) mayBe(kind ConditionKind, want string) bool {
	switch kind {
	case UnderFolder:
		// A call on a folder reaches all that is inside it.
		return a.path == "" || Within(a.folded, want) || Within(want, a.folded)
	case OnSite:
		return blockedHost(a.Value, want)
	case Exactly, OneOf:
		return fold(a.Value) == want || (a.Role == RoleRecipient && overlap(mailboxes(a.Value), mailboxes(want)))
	}
	return true
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// Covers reports whether path is folder or lies under it, as a block rule compares them: in any letter case
// and Unicode form. Both must be absolute, with links resolved.
func Covers(folder, path string) bool { return Within(foldPath(path), foldPath(folder)) }

func foldPath(path string) string { return fold(cleanPath(path)) }

func cleanPath(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

// Within reports whether path is folder or lies under it, comparing whole elements. Both must be
// absolute and clean. Nothing is within "".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[0] == filepath.Separator || folder[len(folder)-1] == filepath.Separator)
}

// fold removes the differences that some file systems and most services ignore.
func fold(text string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(text))) }
