// Package conformance runs the official MCP client suite against the service that the window and
// the command line use: its store, review, connections, sign-in and gate.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// The suite starts this program again as its client, with the server's address last.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "visit" {
		testenv.Main(m)
	}
	if err := visitInTurn(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// visitInTurn lets one client run at a time. The suite starts them all at once and serves them from one process,
// which on a small machine then reads requests late, and misjudges the scenario that times them.
func visitInTurn(address string) error {
	turn := flock.New(filepath.Join(os.TempDir(), "turn"))
	if err := turn.Lock(); err != nil {
		return err
	}
	return errors.Join(visit(context.Background(), address), turn.Unlock())
}

// verdict matches a scenario's line in the suite's summary.
var verdict = regexp.MustCompile(`(?m)^(\S) (\S+): (\d+) passed, (\d+) failed(.*)$`)

func TestConformance(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for revision, wanted := range map[string]int{"2026-07-28": 32, "2025-11-25": 18} {
		t.Run(revision, func(t *testing.T) {
			// A scenario's time includes its wait for its turn.
			suite := exec.CommandContext(t.Context(), testenv.Tool(t, "conformance"), "client",
				"--command", self+" visit", "--requirements", revision, "--timeout", "120000")
			suite.Dir = t.TempDir()
			suite.Env = append(os.Environ(), "ASSENT_KEYCHAIN=off", "ASSENT_DATA="+suite.Dir, "TMPDIR="+suite.Dir, "NO_COLOR=1")
			output, err := suite.CombinedOutput()
			_, summary, _ := strings.Cut(string(output), "SUITE SUMMARY")
			require.NoError(t, err, "%s", output)

			required := requiredBy(t, revision)
			var passed, optional, optionalPassed int
			for _, line := range verdict.FindAllStringSubmatch(summary, -1) {
				clean := line[3] != "0" && line[4] == "0" && line[5] == ""
				if strings.Contains(required, " - "+line[2]+"\n") {
					if assert.True(t, clean, line[0]) {
						passed++
					}
					continue
				}
				if optional++; clean {
					optionalPassed++
				}
				assert.True(t, clean || !strings.Contains(line[2], "client-credentials"), line[0])
				t.Log("optional:", line[0])
			}
			assert.Equal(t, wanted, passed)
			t.Logf("%s: %d of %d required, %d of %d optional", revision, passed, strings.Count(required, " - "), optionalPassed, optional)
		})
	}
}

// requiredBy returns the suite's own list of the client scenarios that a revision requires.
func requiredBy(t *testing.T, revision string) string {
	manifest, err := os.ReadFile(testenv.Tools("npm", "node_modules",
		"@modelcontextprotocol", "conformance", "requirements", revision+".yaml"))
	require.NoError(t, err)
	_, list, _ := strings.Cut(string(manifest), "\nclient:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	return list + "\n"
}
