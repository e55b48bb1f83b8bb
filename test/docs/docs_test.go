// Package docs checks the manual against itself and against the command line.
package docs

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"assent/test/clitest"
	"assent/test/testenv"
)

// page is what the checks need from one Markdown file.
type page struct {
	links, anchors, codeSpans []string
}

var htmlLink = regexp.MustCompile(`(?:src|srcset|href)="([^"]+)"`)

func readPage(t *testing.T, path string) (p page) {
	source, err := os.ReadFile(path)
	require.NoError(t, err)
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.HTMLBlock:
			for _, match := range htmlLink.FindAllSubmatch(node.Lines().Value(source), -1) {
				p.links = append(p.links, string(match[1]))
			}
		case *ast.Heading:
			p.anchors = append(p.anchors, anchor(plainText(node, source)))
		case *ast.CodeSpan:
			p.codeSpans = append(p.codeSpans, plainText(node, source))
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func plainText(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(plainText(child, source))
	}
	return all.String()
}

// anchor returns the anchor that GitHub gives a heading. Goldmark's own differs: it turns "_" into "-".
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func TestEveryRelativeLinkResolves(t *testing.T) {
	paths, err := filepath.Glob(testenv.Repo("docs", "*.md"))
	require.NoError(t, err)
	pages := map[string]page{}
	for _, path := range append(paths, testenv.Repo("README.md"), testenv.Repo("CHANGELOG.md")) {
		pages[path] = readPage(t, path)
	}
	anchors := 0
	for path, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link)
			require.NoError(t, err, path)
			if address.IsAbs() {
				continue
			}
			target := path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(path), address.Path)
			}
			_, err = os.Stat(target)
			if assert.NoError(t, err, "%s links to %s", path, link) && address.Fragment != "" {
				anchors++
				assert.Contains(t, pages[target].anchors, address.Fragment, "%s links to %s", path, link)
			}
		}
	}
	assert.Positive(t, anchors, "the check sees no links")
}

// subcommands asks the program's shell completion, which lists each command with a tab before its description.
func subcommands(p *clitest.Profile, words ...string) (names []string) {
	for line := range strings.Lines(p.Run(slices.Concat([]string{"__complete"}, words, []string{""})...)) {
		if name, _, ok := strings.Cut(line, "\t"); ok && name != "help" && !strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	return names
}

// The page names a subcommand in a code span that starts with its parent, as in `inbox deny ID` or `inbox list|deny`.
func TestTheCommandLinePageNamesEveryCommand(t *testing.T) {
	named := map[string][]string{}
	for _, span := range readPage(t, testenv.Repo("docs", "cli.md")).codeSpans {
		command, rest, _ := strings.Cut(span, " ")
		choices, _, _ := strings.Cut(rest, " ")
		named[command] = append(named[command], strings.Split(choices, "|")...)
	}
	p, checked := clitest.Blank(t), 0
	for _, command := range subcommands(p) {
		if !assert.NotEmpty(t, named[command], "docs/cli.md does not name %q", command) || command == "completion" {
			continue
		}
		for _, sub := range subcommands(p, command) {
			checked++
			assert.Contains(t, named[command], sub, "docs/cli.md does not name \"%s %s\"", command, sub)
		}
	}
	assert.Positive(t, checked, "the check sees no commands")
}
