package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// allowsTool is strict: each argument is present, and every one of its values matches exactly.
func (r *indexedRule) allowsTool(c *call) bool {
	for _, test := range r.tests {
		present := false
		for _, f := range c.Fields {
			if !f.belongsTo(test.Argument) {
				continue
			}
			if present = true; !slices.ContainsFunc(test.Values, func(want string) bool { return is(f.Value, test.Kind, want) }) {
				return false
			}
		}
		if !present {
			return false
		}
	}
	return !r.Paused(c.Fingerprint) && r.maySkip(c.Request, c.class)
}

// blocksTool is loose: for each condition, one value that may be the forbidden one is enough,
// in the argument that it names or in any other of the same role.
func (r *indexedRule) blocksTool(c *call) bool {
	for _, test := range r.tests {
		role := c.Traits.Roles.Of(test.Argument)
		if !slices.ContainsFunc(c.Fields, func(f Field) bool {
			return (f.belongsTo(test.Argument) || (role.IsTarget() && f.Role == role)) &&
				slices.ContainsFunc(test.Values, func(want string) bool { return mayBe(f, test.Kind, want) })
		}) {
			return false
		}
	}
	return true
}

func (f Field) belongsTo(argument string) bool {
	rest, ok := strings.CutPrefix(f.Name, argument)
	return ok && (rest == "" || rest[0] == '.')
}

func is(value string, kind ConditionKind, want string) bool {
	switch kind {
	case UnderFolder:
		return Within(cleanPath(value), want)
	case OnSite:
		return want != "" && SiteOf(value) == want
	case Exactly, OneOf:
		return value == want
	}
	return false
}

func mayBe(f Field, kind ConditionKind, want string) bool {
	switch kind {
	case UnderFolder:
		// A call on a folder reaches all that is inside it.
		path := foldPath(f.Value)
		return path == "" || Within(path, want) || Within(want, path)
	case OnSite:
		return blockedHost(f.Value, want)
	case Exactly, OneOf:
		return fold(f.Value) == want || (f.Role == RoleRecipient && overlap(mailboxes(f.Value), mailboxes(want)))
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
