package read

import (
	"cmp"
	"strconv"
	"strings"
)

const listLevels = 9

// numbering counts Word's numbered paragraphs. Their numbers are not stored: Word works them out each time.
type numbering struct {
	lists, definitions, styles map[string]*node
	// counts holds the last number of each level, or nothing for a level that starts anew. Lists that share a definition count on together.
	counts map[*node]map[int]int
	// begun holds each list and level that has had a paragraph.
	begun map[string]bool
}

func newNumbering(root *node, styles map[string]*node) *numbering {
	return &numbering{
		lists: index(root, "num", "numId"), definitions: index(root, "abstractNum", "abstractNumId"), styles: styles,
		counts: map[*node]map[int]int{}, begun: map[string]bool{},
	}
}

func (n *numbering) definition(id string) *node {
	definition := n.definitions[n.lists[id].value("abstractNumId")]
	if style := n.styles[definition.value("numStyleLink")]; style != nil {
		return n.definitions[n.lists[style.value("pPr", "numPr", "numId")].value("abstractNumId")]
	}
	return definition
}

func atLevel(parent *node, name string, level int) *node {
	for n := range parent.each(name) {
		if n.number("ilvl", 0) == level {
			return n
		}
	}
	return nil
}

// next counts a paragraph of the list id, and returns its label. A negative level is taken from the paragraph's style.
func (n *numbering) next(id string, level int, style string) (label string, _ int, listed bool) {
	definition := n.definition(id)
	if definition == nil || level >= listLevels {
		return "", 0, false
	}
	for each := range definition.each("lvl") {
		if level < 0 && style != "" && each.value("pStyle") == style {
			level = each.number("ilvl", 0)
		}
	}
	level = min(max(level, 0), listLevels-1)
	override := func(level int) *node { return atLevel(n.lists[id], "lvlOverride", level) }
	format := func(level int) *node { return cmp.Or(override(level).child("lvl"), atLevel(definition, "lvl", level)) }
	start := func(level int) int {
		return cmp.Or(override(level).child("startOverride"), format(level).child("start")).number("val", 0)
	}
	if n.counts[definition] == nil {
		n.counts[definition] = map[int]int{}
	}
	counts, key := n.counts[definition], id+"/"+strconv.Itoa(level)
	if _, counting := counts[level]; counting && (n.begun[key] || override(level).child("startOverride") == nil) {
		counts[level]++
	} else {
		counts[level] = start(level)
	}
	n.begun[key] = true
	for deeper := level + 1; deeper < listLevels; deeper++ {
		if level < format(deeper).child("lvlRestart").number("val", deeper) {
			delete(counts, deeper)
		}
	}
	if format(level).value("numFmt") == "bullet" {
		return "-", level, true
	}
	label = format(level).value("lvlText")
	for above := range level + 1 {
		if _, counting := counts[above]; !counting {
			counts[above] = start(above)
		}
		written := numeral(counts[above], wordNumerals[format(above).value("numFmt")])
		if format(above).value("numFmt") == "none" {
			written = ""
		} else if isOn(format(level).child("isLgl")) {
			written = strconv.Itoa(counts[above])
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(above+1), written)
	}
	return label, level, true
}

var wordNumerals = map[string]string{"decimalZero": "01", "lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
