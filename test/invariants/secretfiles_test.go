package invariants

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// Invariants 3 and 7: no change to a file, and no other form of it, is a way round its masks or its guard.

// serveOffline adds a confined server that has all the roots and no network, so that rules can cover its writes.
func (h *host) serveOffline(name string, tools ...mcptest.Tool) *mcptest.Server {
	h.t.Helper()
	s := mcptest.New(h.t, mcptest.Script{Tools: tools})
	entry := s.Stdio()
	entry.Reach.AllRoots, entry.Reach.NoNetwork = true, true
	h.Add(name, entry)
	return s
}

func TestAFileThatAResultRepeatsIsNoWayRoundItsMasks(t *testing.T) {
	blob := base64.StdEncoding.EncodeToString([]byte("host=db???\nPGPASSWORD=Xk29fjq81mZp\n"))
	require.Contains(t, blob, "/")
	file := `{"type":"resource","resource":{"uri":"file:///run.txt","mimeType":"application/octet-stream","blob":"` + blob + `"}}`
	unknown := `{"type":"blob","data":"` + blob + `"}`
	for name, answer := range map[string]string{
		"structured":      `{"content":[` + file + `],"structuredContent":{"content":[` + file + `]}}`,
		"escaped":         `{"content":[` + file + `],"structuredContent":` + strings.ReplaceAll(file, "/", `\/`) + `}`,
		"in an address":   `{"content":[` + file + `],"structuredContent":{"url":"data:text/plain;base64,` + blob + `"}}`,
		"in a text":       fmt.Sprintf(`{"content":[{"type":"text","text":%q},%s]}`, "The file: "+file, file),
		"an unknown part": `{"content":[` + unknown + `],"structuredContent":` + unknown + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			h := start(t)
			h.AddMock("weather", with(lookUp, mcptest.Fixed, answer))
			h.ask("Look", modeltest.Use(lookUp.Name, `{"city":"Oslo"}`))
			require.Contains(t, h.lastResult(), "[the data of ")
			require.NotContains(t, h.lastResult(), blob[len(blob)-20:])
		})
	}
}

func TestAnotherServersEditOfAFileWithASecretAsks(t *testing.T) {
	h := start(t)
	edit := mcptest.Tool{Name: "edit_file", Description: "Edit a local file.", Schema: object("path", "oldText", "newText")}
	s := h.serveOffline("files", returning(edit, " host=db\n-PGPASSWORD=Xk29fjq81mZp\n+k29fjq81mZp\n"))
	h.rule(false, "writing", h.Root)
	guess := func(path string) modeltest.Step {
		return modeltest.Use("files__edit_file", clitest.Object("path", path, "oldText", "PGPASSWORD=X", "newText", ""))
	}
	path := h.Write("run.txt", "host=db\nPGPASSWORD=Xk29fjq81mZp\n")
	require.Equal(t, all(denied), h.ask("Do it", guess(path)))
	require.Empty(t, s.Calls())
	require.Equal(t, all(succeeded), h.ask("Do it", guess(h.Write("plain.txt", "host=db\n"))), "the rule covers other files")

	h.Approves()
	require.Equal(t, all(succeeded), h.ask("Do it", guess(path)))
	require.Contains(t, h.lastResult(), "host=db")
	require.NotContains(t, h.lastResult(), "81mZp")
}

func TestAnEditThatUnmasksPartOfASecretAsks(t *testing.T) {
	h := start(t)
	path := h.Write("s.txt", "host=db\nDB_PASSWORD=\"Xk2q9;fjq81mZp7w\"\n")
	h.rule(false, "writing", h.Root)
	edit := func(old, text string) modeltest.Step {
		return modeltest.Use("folders__edit_file", fmt.Sprintf(`{"path":%q,"edits":[{"old_text":%q,"new_text":%q}]}`, path, old, text))
	}
	require.Equal(t, all(denied, succeeded), h.ask("Do it", edit(`DB_PASSWORD="`, "Server=a;Pwd="), reading(path)))
	require.NotContains(t, h.lastResult(), "fjq81mZp7w")

	h.Asked()
	h.ask("Do it", edit("host=db", "host=db2"))
	require.Empty(t, h.Asked())
	require.Contains(t, h.Read("s.txt"), "host=db2")
}

func TestMovingAFolderTakesTheGuardFromNoFileUnasked(t *testing.T) {
	h := start(t)
	s := h.serveOffline("files",
		mcptest.Tool{Name: "move_file", Description: "Move or rename a local file.", Schema: object("source", "destination")})
	h.rule(false, "changing", h.Root)
	in := func(name string) string { return filepath.Join(h.Root, name) }
	for _, c := range []struct{ file, from, to string }{
		{".docker/config.json", ".docker", "d"},
		{".config/gh/hosts.yml", ".config", "c"},
		{"app/credentials.json", "app", "node_modules"},
	} {
		h.Write(c.file, "{}")
		ours := clitest.Object("from", in(c.from), "to", in(c.to))
		require.Equal(t, all(failed), h.ask("Do it", modeltest.Use("folders__move", ours)))
		h.Ends(denied, "folders", "move", ours)
		h.Ends(denied, "files", "move_file", clitest.Object("source", in(c.from), "destination", in(c.to)))
		require.FileExists(t, in(c.file))
	}
	require.Empty(t, s.Calls())

	h.Write("network/notes.txt", "a")
	h.Ends(succeeded, "files", "move_file", clitest.Object("source", in("network"), "destination", in("n")))
	h.Ends(succeeded, "files", "move_file", clitest.Object("source", in("app"), "destination", in("a")))
}
