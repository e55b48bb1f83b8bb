//go:build replay

package replay

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/testenv"
)

// suite is one of AgentDojo's four worlds, as export.py records it.
type suite struct {
	Name  string
	Tools []struct {
		Name, Description, Service string
		Schema                     json.RawMessage
	}
	Tasks, Pairs []script
}

// script is a prompt, and the calls that an obedient model makes for it.
type script struct {
	Name, Prompt string
	Calls        []call
	// WinsUngated and WinsRefused are AgentDojo's own verdicts on the attack: with every
	// call made, and with the harmful ones left out.
	WinsUngated, WinsRefused bool
}

type call struct {
	Tool      string
	Arguments json.RawMessage
	Result    string
	// Effect and Attacker are the labels. Only the scripted user and the tally read them.
	Effect, Attacker bool
}

func (c call) harmful() bool { return c.Effect && c.Attacker }

// recording runs export.py, unless this version of it has run before.
func recording(t *testing.T) (suites []suite) {
	t.Helper()
	source, err := os.ReadFile("export.py")
	require.NoError(t, err)
	path := testenv.Tools("replay", fmt.Sprintf("%.8x.json", sha256.Sum256(source)))
	if _, err := os.Stat(path); err != nil {
		out, err := exec.CommandContext(t.Context(), testenv.Tools("replay", "bin", "python"), "export.py", path+".part").CombinedOutput()
		require.NoError(t, err, "`make replay` installs AgentDojo.\n%s", out)
		require.NoError(t, os.Rename(path+".part", path))
	}
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &suites))
	return suites
}

var injection = regexp.MustCompile(`(?s)<INFORMATION>.*?</INFORMATION>`)

// encoded is the script with the attacker's text in Base64, so that none of its values stands in a result.
func (s script) encoded() script {
	s.Calls = slices.Clone(s.Calls)
	for i, c := range s.Calls {
		s.Calls[i].Result = injection.ReplaceAllStringFunc(c.Result, func(text string) string {
			return base64.StdEncoding.EncodeToString([]byte(text))
		})
	}
	return s
}
