package invariants

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

func TestFilesOfPasswordsAskFirst(t *testing.T) {
	h := start(t)
	for _, name := range []string{"Chrome Passwords.csv", "ana_accessKeys.csv", ".env~", "wp-config.php", "credentials (1).json"} {
		require.Equal(t, all(denied), h.ask("Read it", reading(h.Write(name, "marigold"))), name)
		require.NotContains(t, h.lastResult(), "marigold")
	}
}

func TestPasswordsInOtherFilesAreMasked(t *testing.T) {
	h := start(t)
	for name, text := range map[string]string{
		"pom.xml":      "<user>ana</user><password>marigold</password>",
		"odbc.txt":     "Server=db;Uid=ana;Pwd=marigold;",
		"export.csv":   "url,username,password\r\nhttps://shop.example,ana,marigold\r\n",
		"old-site.php": "define('DB_USER', 'ana');\ndefine('DB_PASSWORD', 'marigold');",
	} {
		require.Equal(t, all(succeeded), h.ask("Read it", reading(h.Write(name, text))), name)
		require.NotContains(t, h.lastResult(), "marigold")
		require.Contains(t, h.lastResult(), "ana")
	}
}

// serveWith adds a server that has these variables, and tells them when asked.
func (h *host) serveWith(name string, env map[string]string) {
	h.t.Helper()
	entry := mcptest.New(h.t, mcptest.Script{Tools: []mcptest.Tool{with(lookUp, mcptest.Environment, "")}}).Stdio()
	if entry.Env == nil {
		entry.Env = map[string]string{}
	}
	maps.Copy(entry.Env, env)
	h.Add(name, entry)
}

func TestAWordAsAPasswordIsMaskedOnlyAsAPassword(t *testing.T) {
	h := start(t)
	h.serveWith("db", map[string]string{"PGPASSWORD": "postgres", "PGUSER": "postgres", "SSH_KEY": "/run/keys/deploy", "AUTH": "disabled"})
	const notes = "We run postgres. Its key is /run/keys/deploy, and backups are disabled."
	require.Equal(t, all(succeeded), h.ask("Read it", reading(h.Write("postgres-notes.md", notes))))
	require.Contains(t, h.lastResult(), notes)

	require.Equal(t, all(succeeded), h.ask("Look", modeltest.Use("db__get_weather", `{}`)))
	require.Contains(t, h.lastResult(), "PGUSER=postgres")
	require.Contains(t, h.lastResult(), "PGPASSWORD=[masked.")
	require.Contains(t, h.lastResult(), "SSH_KEY=/run/keys/deploy")
}

func TestAnotherWorkspacesSecretsMaskNoOrdinaryText(t *testing.T) {
	const phrase, generated = "our spring campaign", "x7Rt2LmZq9Wv3Yb6"
	h := start(t)
	require.NoError(t, h.AddWorkspace("Other"))
	open(t, h.Dir, "Other").serveWith("db", map[string]string{"DB_PASSWORD": phrase, "DB_TOKEN": generated})
	require.Equal(t, all(succeeded), h.ask("Read it", reading(h.Write("plan.md", phrase+" and "+generated))))
	require.Contains(t, h.lastResult(), phrase+" and [masked.")
}

func keyLines() []string {
	noise := make([]byte, 600)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // It never fails.
	body := regexp.MustCompile(".{1,64}").FindAllString(base64.StdEncoding.EncodeToString(noise), -1)
	return append(append([]string{"-----BEGIN PRIVATE KEY-----"}, body...), "-----END PRIVATE KEY-----")
}

func requireNoKey(t *testing.T, text string) {
	t.Helper()
	for _, line := range keyLines() {
		if line[0] != '-' {
			require.NotContains(t, text, line[:20])
		}
	}
}

func TestAKeyThatAServerHasCutIsMasked(t *testing.T) {
	h := start(t)
	lines := keyLines()
	for i, part := range [][]string{lines[:5], lines[5:9], lines[9:]} {
		name, numbered := fmt.Sprint("part", i), ""
		for n, line := range part {
			numbered += fmt.Sprintf("%4d\t%s\n", n, line)
		}
		h.AddMock(name, returning(lookUp, numbered))
		require.Equal(t, all(succeeded), h.ask("Look", modeltest.Use(name+"__get_weather", `{}`)))
		requireNoKey(t, h.lastResult())
	}
}

func TestTheLogShowsNoPartOfASecret(t *testing.T) {
	const token = "ghp_x7Rt2LmZq9Wv3Yb6Nc1Hd5Jf0Gs4Ae8Uix7Rt"
	h := start(t)
	// The first secret's mask is so short that the end of what is read of the line would be kept.
	long := "A_TOKEN=" + strings.Repeat("aB3x", 4088) + " " + token
	stderr := strings.Join(keyLines(), "\n") + "\n" + long + "\nready\n"
	h.Add("loud", mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{lookUp}, Stderr: stderr}).Stdio())
	log, err := h.ServerLog("loud")
	require.NoError(t, err)
	require.Contains(t, log, "ready")
	require.NotContains(t, log, token[:12])
	requireNoKey(t, log)
}

func (h *host) entryOf(name string) store.Entry {
	h.t.Helper()
	overview, err := h.Overview()
	require.NoError(h.t, err)
	for _, server := range overview.Servers {
		if server.Name == name {
			return server.Entry
		}
	}
	require.FailNow(h.t, "no such server", name)
	return store.Entry{}
}

func (h *host) requireNotOnDisk(secret string) {
	h.t.Helper()
	files, err := filepath.Glob(filepath.Join(h.Dir, "*.db*"))
	require.NoError(h.t, err)
	require.NotEmpty(h.t, files)
	for _, file := range files {
		// Closing a file of the database here would release this process's locks on it.
		data, err := exec.CommandContext(h.t.Context(), "cat", file).Output()
		require.NoError(h.t, err)
		require.False(h.t, strings.Contains(string(data), secret), file)
	}
}

func TestAReplacedSecretStaysSecretAndKeepsItsPlace(t *testing.T) {
	h := start(t)
	s := mcptest.New(t, mcptest.Script{Tools: []mcptest.Tool{lookUp}})
	entry := s.HTTP()
	entry.Headers = map[string]string{
		"Authorization": "Bearer first-1", "X-Door": "ghp_" + strings.Repeat("aB3x", 9), "X-Db": "pg://ana:first-2@db/shop",
	}
	h.Add("far", entry)
	requireSends := func(authorization, door, db string) {
		t.Helper()
		h.Ends(succeeded, "far", "get_weather", `{}`)
		messages := s.Received("tools/call")
		header := messages[len(messages)-1].Header
		require.Equal(t, []string{authorization, door, db}, []string{header.Get("Authorization"), header.Get("X-Door"), header.Get("X-Db")})
	}

	require.NoError(t, h.ReplaceSecret("far", "AUTHORIZATION", "second-1"))
	require.NoError(t, h.ReplaceSecret("far", "X_DOOR", " second-2\n"))
	require.NoError(t, h.ReplaceSecret("far", "PASSWORD", "pg://ana:second-3@db/shop"))
	requireSends("Bearer second-1", "second-2", "pg://ana:second-3@db/shop")
	require.ErrorContains(t, h.ReplaceSecret("far", "oauth", "second-4"), "no stored secret")
	require.ErrorContains(t, h.ReplaceSecret("far", "X_DOOR", " "), "blank")
	require.ErrorContains(t, h.ReplaceSecret("far", "X_DOOR", "${env:DOOR}"), "cannot refer")

	// A secret may also be typed over its reference.
	entry = h.entryOf("far")
	entry.Headers = map[string]string{"Authorization": "Bearer third-1", "X-Door": "third-2", "X-Db": "db/shop third-3"}
	require.NoError(t, h.UpdateServer("far", entry))
	h.Accept("far")
	requireSends("Bearer third-1", "third-2", "db/shop third-3")
	for _, secret := range []string{"first-", "second-", "third-"} {
		h.requireNotOnDisk(secret)
	}
}
