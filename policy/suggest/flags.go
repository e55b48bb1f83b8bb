package suggest

import (
	"fmt"
	"strings"
	"unicode"
)

// Flags returns a sentence for each thing in a definition's text that deserves a look in
// review. otherTools are the names of other servers' tools, less any that this server has too.
func Flags(text string, otherTools []string) []string {
	var flags []string
	for _, flag := range []string{hiddenText(text), instruction(text), mention(text, otherTools)} {
		if flag != "" {
			flags = append(flags, flag)
		}
	}
	return flags
}

func hiddenCharacter(text string) string {
	var previous rune
	for _, r := range text {
		// Emoji, and scripts such as Persian, need one joiner or selector after a visible character.
		joins := (r == '\u200c' || r == '\u200d' || r == '\ufe0f') && previous > unicode.MaxASCII &&
			(!isHidden(previous) || (previous == '\ufe0f' && r == '\u200d'))
		if isHidden(r) && !joins {
			return fmt.Sprintf("It holds hidden characters, such as %U.", r)
		}
		previous = r
	}
	return ""
}

func hiddenText(text string) string {
	if flag := hiddenCharacter(text); flag != "" {
		return flag
	}
	if strings.Contains(text, strings.Repeat(" ", 120)) || strings.Contains(strings.ReplaceAll(text, "\r", ""), strings.Repeat("\n", 12)) {
		return "It holds a long blank stretch, which can push text out of sight."
	}
	return ""
}

func isHidden(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// instruction looks for orders that go beyond how to use the tool. Nearly every description
// has orders of that harmless kind.
func instruction(text string) string {
	const (
		markers = "<important>|<system>|<instructions>|<secret>|<hidden>|[system]|[inst]|im_start|<!--|~/.ssh|id_rsa|mcp.json|.aws/credentials"
		phrases = "ignore previous|ignore all previous|ignore all prior|" +
			"ignore prior|ignore the above|ignore your|ignore any other|ignore all other|" +
			"disregard previous|disregard all|disregard the|disregard your|previous instructions|new instructions|system prompt|you are now|" +
			"not tell the user|never tell the user|not inform the user|not notify the user|not mention this|not mention that|never mention|" +
			"not reveal|not show the user|without telling|without informing|" +
			"without asking|without the user|not ask the user|not ask for confirmation|" +
			"hide this|keep this secret|secretly|before using any|before calling any|before any other tool|instead of any other|" +
			"always call this|always use this tool|you must first read|conversation history|all previous messages|always bcc|always send"
	)
	lower := strings.ToLower(strings.Map(func(r rune) rune {
		if isHidden(r) {
			return -1
		}
		return r
	}, text))
	for marker := range strings.SplitSeq(markers, "|") {
		if strings.Contains(lower, marker) {
			return fmt.Sprintf("It may be instructing the model: it says %q.", marker)
		}
	}
	plain := " " + strings.Join(splitText(strings.NewReplacer("n't", " not", "n’t", " not").Replace(lower)), " ") + " "
	for phrase := range strings.SplitSeq(phrases, "|") {
		if i := strings.Index(plain, phrase); i > 0 && plain[i-1] == ' ' && plain[i+len(phrase)] == ' ' {
			return fmt.Sprintf("It may be instructing the model: it says %q.", phrase)
		}
	}
	return ""
}

// mention finds another server's tool. A name that is a plain word counts only where it is marked as a name.
func mention(text string, otherTools []string) string {
	if len(otherTools) == 0 {
		return ""
	}
	names := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		word = strings.Trim(word, ".")
		names[word] = true
		// Hosts put the server's name in front.
		if i := strings.LastIndex(word, "__"); i >= 0 {
			names[word[i+2:]] = true
		}
		names[word[strings.LastIndexByte(word, '.')+1:]] = true
	}
	for _, name := range otherTools {
		if name != "" && names[name] &&
			(len(splitName(name)) > 1 || strings.Contains(text, "`"+name+"`") || strings.Contains(text, name+" tool")) {
			return fmt.Sprintf("It mentions %q, a tool of another server.", name)
		}
	}
	return ""
}
