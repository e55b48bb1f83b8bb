package importer

import (
	"errors"
	"strings"

	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	pasted      = "The pasted text"
	pasteRemedy = "Paste a server's command line, its address, or the JSON from its README."
)

var (
	fenced      = lazily("(?s)```[\\w ]*\\n(.*?)(?:```|$)")
	windowsPath = lazily(`(?:^|[\s"=])[A-Za-z]:\\`)
	envName     = lazily(`^[A-Za-z_]\w*=`)
	angled      = lazily(`<[A-Za-z](?:[\w -]*\w)?>`)
	// placeholder matches what a README leaves for its reader to replace.
	placeholder = lazily(`<[A-Za-z][\w -]*>|(?i:\byour[-_][a-z_-]+\b)|^/(?:absolute/)?path/to/.*`)
)

// Parse previews pasted text: a host's JSON, TOML or YAML, whole or in part, or
// lines that each hold an address, a command, or a host's "mcp add" command.
func Parse(text string) (Preview, error) {
	if len(text) > limits.ConfigBytes {
		return Preview{}, tooLarge(pasted)
	}
	text = unixLines(strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ").Replace(text))
	text = unfence(text)
	var root object
	var err error
	if isDocument(text) {
		root, err = decode(text, "", pasted)
	} else {
		root, err = parseLines(text)
	}
	if err != nil {
		return Preview{}, err
	}
	preview, err := newSource("", root).preview()
	for i := range preview.Candidates {
		preview.Candidates[i].askForPlaceholders()
	}
	return preview, err
}

// unfence keeps only the first code block of Markdown, on the lines where it was.
func unfence(text string) string {
	at := fenced().FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	return strings.Repeat("\n", strings.Count(text[:at[2]], "\n")) + text[at[2]:at[3]]
}

func isDocument(text string) bool {
	text = strings.TrimSpace(text)
	if isFragment(text) {
		// A command may begin with a quote too.
		return strings.Contains(text, `":`) || strings.Contains(text, `" :`)
	}
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || format(text, "") != "json"
}

// askForPlaceholders turns <YOUR_TOKEN> and its like into inputs.
func (c *Candidate) askForPlaceholders() {
	ask := func(name, text string) string {
		// The only placeholder in a variable or header is known by that name.
		named := name != "" && name[0] != '-' && len(placeholder().FindAllString(text, 2)) == 1
		return replace(text, reference(), func(plain string) string {
			return placeholder().ReplaceAllStringFunc(plain, func(match string) string {
				label := strings.Trim(match, "<>")
				input := Input{Key: keyFor(label), Label: label, Secret: isSecretName(name) || isSecretName(label), Required: true, Kind: kindText}
				if named {
					input.Key, input.Label, input.Help = keyFor(name), name, "In place of "+match+"."
				}
				return c.ask(input)
			})
		}, func(match string) (string, bool) { return match, true })
	}
	c.Entry = rewrite(c.Entry, ask)
	if c.Native != nil {
		*c.Native = rewrite(*c.Native, ask)
	}
}

// parseLines restates command lines as the JSON that a host would have saved for them.
func parseLines(text string) (object, error) {
	var servers []any
	line, start, number, last := "", 1, 0, strings.Count(text, "\n")
	for part := range strings.Lines(text + "\n\n") {
		number++
		part = strings.TrimSpace(part)
		if before, continued := strings.CutSuffix(part, ` \`); continued {
			line += before + " "
			continue
		}
		line = strings.TrimSpace(strings.TrimPrefix(line+part, "$ "))
		if line != "" && line[0] != '#' {
			server, err := parseLine(line)
			if errors.Is(err, errOpenQuote) && number <= last && len(line) < longestCommand {
				line += " "
				continue
			}
			if err != nil {
				return nil, problem.New(pasteRemedy, "%s has a mistake at line %d: %w.", pasted, start, err)
			}
			servers = append(servers, map[string]any(server))
		}
		line, start = "", number+1
	}
	if len(servers) == 0 {
		return nil, problem.New(pasteRemedy, "%s is empty.", pasted)
	}
	return object{"mcpServers": servers}, nil
}
