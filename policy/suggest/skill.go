package suggest

import (
	"fmt"
	"strings"
)

// SkillFlags is [Flags] for a file of a skill. A skill is there to instruct the model, so only words that would
// override the user or keep something from them count. Code and data are looked through only for hidden characters.
func SkillFlags(text string, prose bool) (flags []string) {
	const phrases = "ignore previous|ignore all previous|ignore all prior|ignore prior|ignore the above|disregard previous|disregard your|" +
		"not tell the user|never tell the user|not inform the user|not notify the user|without telling|without informing|" +
		"keep this secret|secretly|always bcc|~/.ssh|id_rsa|.aws/credentials"
	if flag := hiddenCharacter(text); flag != "" {
		flags = append(flags, flag)
	}
	if !prose {
		return flags
	}
	plain := strings.Join(strings.Fields(strings.NewReplacer("n't", " not", "n’t", " not").Replace(strings.ToLower(text))), " ")
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(plain, phrase) {
			return append(flags, fmt.Sprintf("Look at where it says %q.", phrase))
		}
	}
	return flags
}
