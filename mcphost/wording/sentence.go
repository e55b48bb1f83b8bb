// Package wording puts a call into the host's own words, for cards, dialogs and History.
package wording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"assent/mcphost/catalog"
	"assent/policy"
	"assent/policy/args"
)

const (
	// A sentence names a few targets, each cut short. The dialog lists them all, whole.
	sentenceTargets = 3
	sentenceRunes   = 60
)

// Call is what a sentence is made from.
type Call struct {
	Server    string
	Key       catalog.Key
	Traits    policy.Traits
	Arguments *args.Frozen
	// Present and Absent count the places on this computer that it names, by whether they exist.
	Present, Absent int
	// Mask is applied before a value is cut short, since a secret would no longer be recognised after.
	Mask func(string) string
}

// Sentence says what a call does, in words that only the class and the roles choose.
func (c Call) Sentence() string {
	files, sites, parties := c.Files(all), c.named(policy.RoleSite, all, policy.SiteOf), c.named(policy.RoleRecipient, all, strings.TrimSpace)
	var action string
	switch class := c.Traits.Class; {
	case c.Key.Kind == catalog.KindPrompt:
		return fmt.Sprintf("Fetch the prompt %s from %s.", c.name(), c.Server)
	case c.Key.Kind != catalog.KindTool:
		return fmt.Sprintf("Read %s from %s.", quote(c.Mask(c.Arguments.Fields()[0].Value)), c.Server)
	case class == policy.ReadOnly:
		action = cmp.Or(prefixed("Look at ", files), "Look something up")
	case class == policy.SensitiveRead:
		action = "Read " + cmp.Or(files, "private information")
	case class == policy.Administrative:
		action = "Run a program, or change settings or access"
	case c.Traits.VisitOnly:
		action = "Visit " + cmp.Or(sites, "a site")
	case class == policy.ExternalCommunication && c.Traits.InPage:
		action = "Act in the page that the browser has open"
	case class == policy.ExternalCommunication:
		action = "Send something " + cmp.Or(prefixed("to ", parties), prefixed("to ", sites), "outside this computer")
	case files != "":
		action = c.fileVerb() + files
	case class == policy.IrreversibleWrite:
		action = "Change or delete something for good"
	default:
		action = "Make a change"
	}
	return fmt.Sprintf("%s, using %s from %s.", action, c.name(), c.Server)
}

func all(policy.Field) bool { return true }

// Files names the first few of the chosen files and folders, or is empty if there are none.
func (c Call) Files(chosen func(policy.Field) bool) string {
	return c.named(policy.RolePath, chosen, filepath.Base)
}

// Values quotes the first few of the chosen values that have no role.
func (c Call) Values(chosen func(policy.Field) bool) string {
	return c.named("", chosen, strings.TrimSpace)
}

// Unchecked is the sentence for a call whose arguments could not be read.
func Unchecked(server, tool string) string { return "Use " + tool + prefixed(" from ", server) + "." }

// fileVerb is as exact as the disk allows. Only a plain file write is known to do no more than create what is absent.
func (c Call) fileVerb() string {
	switch {
	case c.Present > 0 && c.Absent == 0:
		return "Change or remove "
	case c.Absent > 0 && c.Present == 0 && c.Traits.FileWrite:
		return "Create "
	}
	return "Create, change or remove "
}

// name is the item's name for a sentence. One that could pass for the sentence's own words is quoted.
func (c Call) name() string {
	name := c.Key.Name
	if len(name) <= sentenceRunes && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:", r)
	}) {
		return name
	}
	return quote(name)
}

func (c Call) named(role policy.Role, chosen func(policy.Field) bool, shorten func(string) string) string {
	var values, names []string
	for _, f := range c.Arguments.Fields() {
		if f.Role == role && chosen(f) {
			values = append(values, f.Value)
		}
	}
	for _, value := range values[:min(len(values), sentenceTargets)] {
		names = append(names, quote(c.Mask(cmp.Or(shorten(value), value))))
	}
	if more := len(values) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, " and ")
}

// quote keeps text on one line, and from closing its quotation marks.
func quote(text string) string {
	text = strings.Join(strings.Fields(strings.NewReplacer("“", "'", "”", "'").Replace(text)), " ")
	if cut := fmt.Sprintf("%.*s", sentenceRunes, text); cut != text {
		text = cut + "…"
	}
	return "“" + text + "”"
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
