package read

import (
	"cmp"
	"strings"
)

// latex writes an Office equation as LaTeX. Symbols stay the Unicode characters that they are.
func latex(n *node) string {
	if n == nil {
		return ""
	}
	group := func(name string) string { return "{" + latex(n.child(name)) + "}" }
	script := func(mark, name string) string {
		if latex(n.child(name)) == "" {
			return ""
		}
		return mark + group(name)
	}
	sign := func(name, otherwise string) string {
		if given := n.child(n.name+"Pr", name); given != nil {
			return given.attr("val")
		}
		return otherwise
	}
	joined := func(name, separator string) string {
		var parts []string
		for part := range n.each(name) {
			parts = append(parts, latex(part))
		}
		return strings.Join(parts, separator)
	}
	switch n.name {
	case "t":
		return n.text()
	case "del":
		return ""
	case "f":
		if sign("type", "") == "noBar" {
			return `\binom` + group("num") + group("den")
		}
		return `\frac` + group("num") + group("den")
	case "sSup", "sSub", "sSubSup":
		return group("e") + script("_", "sub") + script("^", "sup")
	case "sPre":
		return "{}" + script("_", "sub") + script("^", "sup") + group("e")
	case "rad":
		if degree := latex(n.child("deg")); degree != "" {
			return `\sqrt[` + degree + "]" + group("e")
		}
		return `\sqrt` + group("e")
	case "nary":
		return sign("chr", "∫") + script("_", "sub") + script("^", "sup") + group("e")
	case "d":
		return sign("begChr", "(") + joined("e", sign("sepChr", "|")) + sign("endChr", ")")
	case "func":
		return latex(n.child("fName")) + " " + group("e")
	case "limLow":
		return group("e") + script("_", "lim")
	case "limUpp":
		return group("e") + script("^", "lim")
	case "bar":
		return `\overline` + group("e")
	case "acc":
		accents := map[string]string{"\u0303": `\tilde`, "\u0304": `\bar`, "\u0305": `\bar`, "\u0307": `\dot`, "\u0308": `\ddot`,
			"\u20D7": `\vec`}
		return cmp.Or(accents[sign("chr", "")], `\hat`) + group("e")
	case "m":
		return `\begin{matrix}` + joined("mr", ` \\ `) + `\end{matrix}`
	case "mr":
		return joined("e", " & ")
	case "eqArr":
		return joined("e", ` \\ `)
	}
	return joined("", "")
}
