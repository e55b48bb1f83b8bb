package cli_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/modeltest"
)

var (
	helpCommand  = regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]|^  ([a-z-]+) [A-Z][a-z]`)
	helpFlag     = regexp.MustCompile(`(?m)^ +(--[a-z-]+) \S`)
	helpArgument = regexp.MustCompile(`\[?[A-Z_]{2,}\]?|\w+\|\w+`)
)

// The commands and their flags are read from the help, so a new one is covered as soon as it is there.
func TestNoCommandTakesAnEmptyValue(t *testing.T) {
	t.Parallel()
	p, tried := clitest.Blank(t), 0
	refused := func(args ...string) {
		tried++
		assert.Regexp(t, `is empty|invalid argument ""`, p.Exits(2, args...), "%q", args)
	}
	var visit func(words []string)
	visit = func(words []string) {
		_, help, _ := strings.Cut(p.Run(append(slices.Clone(words), "--help")...), "Usage:\n")
		if inner := helpCommand.FindAllStringSubmatch(help, -1); len(inner) > 0 {
			for _, match := range inner {
				if name := match[1] + match[2]; name != "help" && name != "completion" {
					visit(append(slices.Clone(words), name))
				}
			}
			return
		}
		usage, _, _ := strings.Cut(help, "\n")
		usage, _, takesCommand := strings.Cut(usage, "{")
		names := helpArgument.FindAllString(usage, -1)
		filled := slices.Concat(words, slices.Repeat([]string{"1"}, len(names)))
		if takesCommand {
			filled = append(filled, "--url=http://127.0.0.1:1")
		}
		for _, flag := range helpFlag.FindAllStringSubmatch(help, -1) {
			refused(append(slices.Clone(filled), flag[1], "")...)
		}
		for i, name := range names {
			if name != "TEXT" && name != "[PROMPT]" {
				refused(slices.Replace(slices.Clone(filled), len(words)+i, len(words)+i+1, " ")...)
			}
		}
	}
	visit(nil)
	refused("--workspace", "", "roots")
	refused("servers", "add", "s", "--", "")
	assert.Greater(t, tried, 120)
	assert.NoDirExists(t, p.Data)
}

func TestSenselessValuesAreRefused(t *testing.T) {
	t.Parallel()
	p := clitest.Blank(t)
	const remote = "servers add s --url http://127.0.0.1:1 "
	for line, cause := range map[string]string{
		"audit list --last 0":                                      "at least 1",
		"audit list --last -5":                                     "at least 1",
		"audit list --since 2026-02-01 --before 2026-01-01":        "earlier day",
		"models add m --api chat --url u --model m --key-env sk-1": "name of a variable",
		"audit retention soon":                                     "whole number",
		remote + "--timeout 99999999999":                           "too large",
		remote + "--no-network":                                    "goes with a command",
		remote + "--folders":                                       "goes with a command",
		"servers add s --client-id me -- true":                     "goes with --url",
		"servers add s --env A=1 --env A=2 -- true":                "another value",
	} {
		assert.Contains(t, p.Exits(2, strings.Fields(line)...), cause)
	}
	assert.NoDirExists(t, p.Data)
	config := p.Put("mcp.json", `{"mcpServers":{"s":{"command":"true"}}}`)
	assert.Contains(t, p.Exits(2, "servers", "import", config, "--set", "unit=metric"), "no server asks for the setting unit")
}

func TestNoExportReplacesAFile(t *testing.T) {
	p := newProfile(t, modeltest.Say("Hello."))
	p.Run("run", "Hello?")
	p.Input = "a passphrase\n"
	id := strings.Fields(strings.Split(p.Run("conversations"), "\n")[1])[0]
	mine := p.Put("mine.md", "Keep this.")
	for _, command := range [][]string{{"conversations", "export", id}, {"audit", "export"}, {"backup"}} {
		assert.Contains(t, p.Exits(1, append(command, mine)...), "already exists")
	}
	p.Exits(1, "conversations", "export", "no-such-id", p.Path("other.md"))
	left, err := os.ReadDir(p.Root)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	content, err := os.ReadFile(mine)
	require.NoError(t, err)
	assert.Equal(t, "Keep this.", string(content))
}
