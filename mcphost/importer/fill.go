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
	e.Env, e.Headers = c.withoutUnanswered(e.Env, texts), c.withoutUnanswered(e.Headers, texts)
	e = rewrite(e, func(_, text string) string { return substitute(text, texts) })
	return rewrite(e, v.extract), v.secrets
}

// withoutUnanswered leaves out the variables or headers that lack an optional answer. In a directory's entry,
// that goes for those with other text around the answer too: "Bearer " alone is no header to send.
func (c Candidate) withoutUnanswered(table, texts map[string]string) map[string]string {
	table = maps.Clone(table)
	maps.DeleteFunc(table, func(_, value string) bool {
		return slices.ContainsFunc(reference().FindAllString(value, -1), func(match string) bool {
			text, asked := texts[match]
			return asked && text == "" && (c.Listed || match == value)
		})
	})
	return table
}

// spread gives each of several answers its own argument, and drops an unanswered one with its flag.
func (c Candidate) spread(args []string, texts map[string]string) []string {
	var out []string
	for _, arg := range args {
		i := slices.IndexFunc(c.Inputs, func(input Input) bool { return arg == "${input:"+input.Key+"}" })
		if i < 0 {
			out = append(out, arg)
			continue
		}
		input := c.Inputs[i]
		values := input.values(texts[arg])
		// A directory's entry says which flags belong to an input. Elsewhere the one before it is taken to.
		if last := len(out) - 1; len(values) == 0 && !input.Multiple && !c.Listed && last >= 0 && isBareFlag(out[last]) {
			out = out[:last]
		}
		for _, value := range values {
			switch {
			case input.Flag == "":
				out = append(out, value)
			case input.Kind != kindBoolean:
				out = append(out, escape(input.Flag), value)
			case value == "true":
				out = append(out, escape(input.Flag))
			}
		}
	}
	return out
}

// substitute puts texts in place of their references. Plain text is escaped once it has been joined,
// since a default of "$" before "{env:NAME}" would otherwise spell a reference of its author's choosing.
func substitute(text string, texts map[string]string) string {
	var out, plain strings.Builder
	flush := func() {
		out.WriteString(escape(plain.String()))
		plain.Reset()
	}
	var write func(text string, texts map[string]string)
	write = func(text string, texts map[string]string) {
		done := 0
		for _, at := range reference().FindAllStringIndex(text, -1) {
			plain.WriteString(text[done:at[0]])
			match := text[at[0]:at[1]]
			if answer, ok := texts[match]; ok {
				write(answer, nil)
			} else if match == "$${" {
				plain.WriteString("${")
			} else {
				flush()
				out.WriteString(match)
			}
			done = at[1]
		}
		plain.WriteString(text[done:])
	}
	if !slices.ContainsFunc(reference().FindAllString(text, -1), func(match string) bool { _, ok := texts[match]; return ok }) {
		return text
	}
	write(text, texts)
	flush()
	return out.String()
}
