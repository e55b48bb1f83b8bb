package window

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"assent/app/desktop"
	"assent/test/clitest"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

const codexConfig = "# Mine.\nmodel = \"example\"\n\n[mcp_servers.notes]\ncommand = \"notes-server\"\n"

// otherApp connects as Codex does, with the window's environment.
func (s *scene) otherApp() (app *mcp.ClientSession, pid int) {
	cmd := s.commandLine().Command("serve", "--as", "codex")
	cmd.Env = s.Environ()
	app, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { app.Close() })
	return app, cmd.Process.Pid
}

// callFrom makes a call, and says in the end whether it succeeded.
func (s *scene) callFrom(app *mcp.ClientSession, tool string, pairs ...any) <-chan bool {
	succeeded := make(chan bool, 1)
	go func() {
		result, err := app.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(clitest.Object(pairs...))})
		succeeded <- err == nil && !result.IsError
	}()
	return succeeded
}

func TestAnotherAppIsConnectedAtFirstRunAndAsksHere(t *testing.T) {
	t.Parallel()
	s := firstRun(t, modeltest.Options{})
	config := filepath.Join(s.Home, ".codex", "config.toml")
	require.NoError(t, os.MkdirAll(filepath.Dir(config), 0o700))
	require.NoError(t, os.MkdirAll(filepath.Join(s.Home, ".cursor"), 0o700))
	require.NoError(t, os.WriteFile(config, []byte(codexConfig), 0o600))
	s.Call(nil, "AddRoot", s.folder, false)
	mail := s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	s.press("Continue")
	s.Role("button", "Use Claude, Codex or Cursor").Wait()
	s.look("welcome-choice")
	s.press("Use Claude, Codex or Cursor")
	s.Role("list", "Apps").Wait()
	s.look("welcome-apps")
	s.press("Connect: Codex")
	s.dialog().Role("checkbox", "notes").Click()
	s.dialog().Text("notes-server").Wait()
	s.dialog().CSS(".removed").Wait()
	s.look("apps-connect")
	s.dialog().Role("button", "Connect").Click()
	s.Role("list", "Apps").Text("Connected").Wait()
	s.press("Done")
	s.Role("navigation", "Screens").Role("button", "Servers 1").Wait()
	s.look("apps")

	t.Log("its question opens by itself, under its name")
	app, _ := s.otherApp()
	sent := s.callFrom(app, "mail__send_mail", "to", "shop@example.com", "body", "Two tins of white, please.")
	s.approval().Text("asked by Codex").Wait()
	s.approval().Text("which you have not approved before").Wait()
	s.look("apps-question")
	s.press("Approve")
	require.True(t, <-sent)
	require.Len(t, mail.Calls(), 1)

	t.Log("its conversation shows its calls, and takes no message")
	require.True(t, <-s.callFrom(app, "folders__write_file", "path", s.path("order.txt"), "content", "Two tins"))
	require.NoError(t, app.Close())
	s.waiting(1)
	s.Role("navigation", "Conversations").Text("Codex, ").Click()
	s.card("send_mail").Wait()
	s.Role("button", "Review the changes").Wait()
	require.Zero(t, s.message().Count())
	s.look("apps-conversation")

	s.Role("navigation", "Screens").Role("button", "Apps").Click()
	s.press("Disconnect: Codex")
	s.dialog().CSS(".removed").Wait()
	s.dialog().Role("button", "Disconnect").Click()
	s.Role("button", "Connect: Codex").Wait()
	restored, err := os.ReadFile(config)
	require.NoError(t, err)
	require.Equal(t, codexConfig, string(restored))
}

func TestAnotherAppsQuestionStartsTheWindow(t *testing.T) {
	t.Parallel()
	s := firstRun(t, modeltest.Options{})
	s.serve("mail", mcptest.Script{Tools: []mcptest.Tool{sendMail}})
	s.Quit()
	app, pid := s.otherApp()
	sent := s.callFrom(app, "mail__send_mail", "to", "shop@example.com", "body", "Paint")

	var window int
	require.Eventually(t, func() bool {
		lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			if child, err := strconv.Atoi(strings.TrimSpace(string(children))); err == nil {
				window = child
			}
		}
		return window != 0
	}, s.Patience, 20*time.Millisecond, "serve starts the window")
	t.Cleanup(func() { _ = syscall.Kill(-window, syscall.SIGKILL) })
	require.Eventually(t, func() bool { return desktop.Raise(s.Profile) }, s.Patience, 20*time.Millisecond, "the window can be raised")
	require.NoError(t, syscall.Kill(pid, syscall.SIGTERM))
	require.False(t, <-sent)
	require.NoError(t, app.Close())
	require.True(t, desktop.Raise(s.Profile), "the window outlives the app's connection")
	require.Contains(t, s.commandLine().Run("inbox", "list"), "Codex: ", "and so does the question")
}
