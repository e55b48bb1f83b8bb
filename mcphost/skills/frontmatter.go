package skills

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"assent/policy/limits"
	"assent/policy/problem"
)

// MainFile is the file that makes a folder a skill.
const MainFile = "SKILL.md"

const frontMatterRemedy = "Begin it with a line of ---, a name: line, a description: line, and --- again."

// frontMatter is the head of a SKILL.md.
type frontMatter struct {
	name, description string
	// fields has every field, as JSON would hold it.
	fields map[string]any
	// warnings say where it departs from the format, and what Assent makes of that.
	warnings []string
}

// parseFrontMatter reads the text of a SKILL.md, which has LF line endings. Folder is the name that the skill should have.
// It takes what other apps take, since skills are written for those, and refuses only what cannot be used.
func parseFrontMatter(text, folder string) (f frontMatter, err error) {
	head, err := splitFrontMatter(text)
	if err != nil {
		return f, err
	}
	node, err := parseYAML(head, &f.fields)
	if err != nil {
		var again error
		if node, again = parseYAML(repairYAML(head), &f.fields); again != nil {
			cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")
			return f, problem.New("Correct it, and try again.", "The front matter of %s is not valid YAML: %.200s.", MainFile, cause)
		}
	}
	description := scalar(node, "description")
	f.name, f.description = oneLine(scalar(node, "name").Value), oneLine(description.Value)
	if description.LineComment != "" && description.Style == 0 {
		f.warnings = append(f.warnings, "Its description ends at a #, which begins a comment. Quotes around it would keep the rest.")
	}
	if f.description == "" {
		return f, problem.New("Add a description: line that says what it does and when to use it.", "%s has no description.", MainFile)
	}
	if utf8.RuneCountInString(f.description) > limits.SkillDescriptionRunes {
		f.description = fmt.Sprintf("%.*s…", limits.SkillDescriptionRunes, f.description)
		f.warnings = append(f.warnings, fmt.Sprintf("Its description is cut to %d characters.", limits.SkillDescriptionRunes))
	}
	if f.name == "" {
		f.name = folder
		f.warnings = append(f.warnings, "It gives no name, so it takes that of its folder.")
	}
	return f, checkName(f.name)
}

// splitFrontMatter returns the YAML, after as many blank lines as keep its line numbers those of the file.
func splitFrontMatter(text string) (string, error) {
	var head strings.Builder
	open := false
	for line := range strings.Lines(text) {
		switch fence := strings.TrimRightFunc(line, unicode.IsSpace) == "---"; {
		case open && fence:
			return head.String(), nil
		case open:
			head.WriteString(line)
		case fence || strings.TrimSpace(line) == "":
			open = fence
			head.WriteString("\n")
		default:
			return "", problem.New(frontMatterRemedy, "%s has no front matter.", MainFile)
		}
	}
	if !open {
		return "", problem.New(frontMatterRemedy, "%s is empty.", MainFile)
	}
	return "", problem.New("Add a line of --- after it.", "The front matter of %s does not end.", MainFile)
}

func parseYAML(head string, fields *map[string]any) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(head), &document); err != nil || len(document.Content) == 0 {
		return &document, err
	}
	keepDates(&document)
	*fields = nil
	return document.Content[0], document.Decode(fields)
}

// keepDates leaves a date as the text that was written.
func keepDates(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDates(child)
	}
}

// repairYAML puts right the commonest faults: the no-break spaces of text copied from a web page, and top-level values
// that need quotes, such as "description: Use when: …" and "argument-hint: [a] [b]".
func repairYAML(head string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(head, "\u00a0", " ")) {
		key, value, ok := strings.Cut(line, ": ")
		value = strings.TrimSpace(value)
		plain := value != "" && !strings.ContainsAny(value[:1], `"'`)
		if ok && plain && !strings.ContainsAny(key, " \t#") && yaml.Unmarshal([]byte(line), new(yaml.Node)) != nil {
			line = key + ": " + strconv.Quote(value) + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// scalar returns a field's node, whose value is as it was written, so that a name such as 1.10 or "no" stays that.
func scalar(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		value := mapping.Content[i+1]
		if value.Alias != nil {
			value = value.Alias
		}
		if mapping.Content[i].Value == key && value.Kind == yaml.ScalarNode && value.Tag != "!!null" {
			return value
		}
	}
	return &yaml.Node{}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// checkName checks a skill's name. It refuses a slash, which only the names of servers' skills have, so that neither kind can
// pass for the other.
func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc, unicode.Mn) && !strings.ContainsRune("-_.: ", r) ||
			unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}
	if name == "" || utf8.RuneCountInString(name) > limits.SkillNameRunes || strings.ContainsFunc(name, odd) {
		return problem.New(fmt.Sprintf("Use up to %d letters, digits and hyphens.", limits.SkillNameRunes),
			"%.100q cannot be the name of a skill.", name)
	}
	return nil
}

// ignored returns a sentence for each field by which other apps would let the skill do more.
func (f frontMatter) ignored() (sentences []string) {
	if _, ok := f.fields["allowed-tools"]; ok {
		sentences = append(sentences, "It lists allowed-tools, which grants nothing here: each call is checked as any other is.")
	}
	if _, ok := f.fields["hooks"]; ok {
		sentences = append(sentences, "It has hooks, which Assent never runs.")
	}
	return sentences
}
