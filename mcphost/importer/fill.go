package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assent/store"
)

// Missing returns the required inputs that have neither an answer nor a default.
func (c Candidate) Missing(answers map[string]string) []Input {
	return slices.DeleteFunc(slices.Clone(c.Inputs), func(input Input) bool { return !input.Required || input.answer(answers) != "" })
}

// Variable names the environment variable that stands in for a missing answer.
func (i Input) Variable() string { return keyFor(i.Key) }

func (i Input) answer(answers map[string]string) string {
	return cmp.Or(strings.TrimSpace(answers[i.Key]), i.Default)
}

// Fill returns the entry with the answers in it, and its secrets by key: those
// answered, and those that [ExtractSecrets] finds. With native, it uses the
// native entry where there is one. A [Candidate.Missing] answer becomes a
// reference to its [Input.Variable], so the server names it when it connects.
func (c Candidate) Fill(answers map[string]string, native bool) (store.Entry, map[string]string) {
	e := c.Entry
	if native && c.Native != nil {
		e = *c.Native
	}
	v := newVault(e)
	texts := map[string]string{}
	for _, input := range c.Inputs {
		placeholder, answer := "${input:"+input.Key+"}", input.answer(answers)
		if strings.HasPrefix(input.Key, "env:") {
			// The entry works as it is, and an answer replaces the variable.
			if placeholder = "${" + input.Key + "}"; answer == "" {
				continue
			}
		}
		switch {
		case answer == "" && input.Required:
			texts[placeholder] = "${env:" + input.Variable() + "}"
		case answer != "" && input.Secret:
			texts[placeholder] = v.keep(strings.TrimPrefix(input.Key, "env:"), answer)
		default:
			texts[placeholder] = escape(answer)
		}
	}
	e.Args = c.spread(e.Args, texts)
	e.Env = maps.Clone(e.Env)
	maps.DeleteFunc(e.Env, func(_, value string) bool { text, asked := texts[value]; return asked && text == "" })
	e = rewrite(e, func(_, text string) string { return substitute(text, texts) })
	return rewrite(e, v.extract), v.secrets
}

// spread gives each of several answers its own argument, and drops an unanswered one with its flag.
func (c Candidate) spread(args []string, texts map[string]string) []string {
	var out []string
	for _, arg := range args {
		i := slices.IndexFunc(c.Inputs, func(input Input) bool { return arg == "${input:"+input.Key+"}" })
		switch last := len(out) - 1; {
		case i >= 0 && c.Inputs[i].Multiple:
			for line := range strings.Lines(texts[arg]) {
				if line = strings.TrimSpace(line); line != "" {
					out = append(out, line)
				}
			}
		case i < 0 || texts[arg] != "":
			out = append(out, arg)
		case last >= 0 && isBareFlag(out[last]):
			out = out[:last]
		}
	}
	return out
}

func substitute(text string, texts map[string]string) string {
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		if answer, ok := texts[match]; ok {
			return answer
		}
		return match
	})
}
