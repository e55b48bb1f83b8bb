package origin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assent/policy"
)

// searched bounds the destinations of one call that are looked for in results. Any more
// are still checked against what was typed and approved, so they still warn.
const searched = 16

type destination struct {
	Mark
	// text is what to look for.
	text   string
	isSite bool
}

func (d destination) key() string {
	if d.isSite {
		return "site " + d.text
	}
	return "party " + d.text
}

// isHandle reports whether d is a single word that names a channel or a user,
// and not an address, an account, a phone number or a business.
func (d destination) isHandle() bool {
	const accountDigits = 11
	field := strings.ToLower(d.Field)
	first, _ := utf8.DecodeRuneInString(d.text)
	return d.Role == policy.RoleRecipient && unicode.IsLetter(first) && !strings.ContainsAny(d.text, " @.:/") &&
		(countDigits(d.text) == 0 ||
			(countDigits(d.text) < accountDigits && (strings.Contains(field, "channel") || strings.Contains(field, "user"))))
}

// destinations lists a call's sites, recipients and private values, and then, if asked,
// the links and addresses within its other text.
func destinations(fields []policy.Field, inBodies bool) []destination {
	var named, within []destination
	for _, f := range fields {
		switch f.Role {
		case policy.RoleSite:
			named = append(named, site(f, f.Value))
		case policy.RoleRecipient:
			for _, party := range policy.Parties(f.Value) {
				named = append(named, destination{Mark: Mark{Field: f.Label, Value: party, Role: f.Role}, text: strings.TrimLeft(party, "#@")})
			}
		case policy.RolePrivate:
			named = append(named, destination{Mark: Mark{Field: f.Label, Role: f.Role}, text: f.Value})
		case "":
			if inBodies {
				within = append(within, links(f)...)
			}
		default:
		}
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(append(named, within...), func(d destination) bool {
		key := [2]string{d.Field, d.key()}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func site(f policy.Field, address string) destination {
	name := policy.SiteOf(address)
	if name == "" {
		name = address
	}
	return destination{Mark: Mark{Field: f.Label, Value: name, Role: f.Role}, text: strings.TrimPrefix(name, "www."), isSite: true}
}

// links finds the web addresses in a body, which its reader may be led to follow.
func links(f policy.Field) []destination {
	var found []destination
	for word := range strings.FieldsFuncSeq(f.Value, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("<>\"'`()[]", r)
	}) {
		for _, start := range []string{"https://", "http://", "www."} {
			if i := strings.Index(lowerASCII(word), start); i >= 0 {
				found = append(found, site(f, strings.TrimRight(word[i:], ".,;:!?*")))
				break
			}
		}
	}
	return found
}

func (x *Index) mark(found []destination, by tool) []Mark {
	var marks []Mark
	searches := 0
	for _, d := range found {
		d.Kind = Unknown
		var approved []tool
		if d.Role != policy.RolePrivate {
			approved = x.approved[d.key()]
		}
		switch {
		case x.wasTyped(d):
			d.Kind = Typed
		// A link in a body asks no more than a visit, so any approval of its site will do.
		case slices.Contains(approved, by), d.Role == "" && len(approved) > 0:
			d.Kind = Approved
		case searches < searched:
			searches++
			// The earliest result brought it in. Later ones may only echo it.
			if i := slices.IndexFunc(x.results, func(r Result) bool { return d.occursIn(r.text()) }); i >= 0 {
				r := x.results[i]
				d.Kind, d.CallID, d.Source = Found, r.CallID, r.Label
				d.ownName = d.isHandle() && r.ServerID == by.serverID && !r.File && d.isListedIn(r.text())
			}
		}
		if !d.Trusted() && len(approved) > 0 {
			d.approvedFor = approved[0].name
		}
		marks = append(marks, d.Mark)
	}
	return marks
}

func (x *Index) wasTyped(d destination) bool {
	// People type account and phone numbers in groups.
	number := ungrouped(d.text)
	isNumber := !d.isSite && countDigits(number) >= 8 && !strings.Contains(number, "@")
	return slices.ContainsFunc(x.typed, func(text string) bool {
		return d.occursIn(text) || (isNumber && holdsNumber(text, number))
	})
}

func ungrouped(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" -()", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// holdsNumber reports whether some run of words in text spells number.
func holdsNumber(text, number string) bool {
	groups := strings.Fields(strings.ToLower(text))
	for i := range groups {
		rest, ok := number, true
		for j := i; ok && j < len(groups); j++ {
			if rest, ok = strings.CutPrefix(rest, ungrouped(strings.Trim(groups[j], ".,;:!?'\""))); ok && rest == "" {
				return true
			}
		}
	}
	return false
}

// occursIn reports whether text holds d as a whole, in any case: bob@example.com does not
// stand in jim.bob@example.com, nor example.com in example.com.evil.org.
func (d destination) occursIn(text string) bool {
	for start := range occurrences(text, d.text) {
		before, after := text[:start], text[start+len(d.text):]
		if d.isSite && len(before) >= len("www.") && strings.EqualFold(before[len(before)-len("www."):], "www.") {
			before = before[:len(before)-len("www.")]
		}
		if !continuesLeft(before) && !continuesRight(after) {
			return true
		}
	}
	return false
}

// isListedIn reports whether text holds d as a value of its own, in a list, a table or a field.
// A name within a sentence is somebody's words, and may be an attacker's.
func (d destination) isListedIn(text string) bool {
	for start := range occurrences(text, d.text) {
		before, after := strings.TrimRight(text[:start], " #@"), strings.TrimLeft(text[start+len(d.text):], " ")
		// Quotation marks count only where they enclose a whole value.
		if quote := after[:min(1, len(after))]; (quote == `"` || quote == "'") && strings.HasSuffix(before, quote) {
			before, after = strings.TrimRight(before[:len(before)-1], " "), strings.TrimLeft(after[1:], " ")
		}
		if (before == "" || strings.ContainsAny(before[len(before)-1:], "\n\t:,[|-*(")) &&
			(after == "" || strings.ContainsAny(after[:1], "\r\n\t,]}|()")) {
			return true
		}
	}
	return false
}

// joiners keep an address going where a letter or a digit stands on their other side.
const joiners = ".-_@+"

func continuesLeft(before string) bool {
	// In JSON text, an address may follow an escaped line break.
	if n := len(before); n >= 2 && before[n-2] == '\\' {
		return false
	}
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, joiners))
	return isWordRune(r)
}

func continuesRight(after string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, joiners))
	return isWordRune(r)
}

// isWordRune reports whether r is part of a word, in a script that puts spaces between words.
func isWordRune(r rune) bool {
	return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}
