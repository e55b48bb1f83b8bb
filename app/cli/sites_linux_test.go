package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/mcphost/sandbox"
	"assent/test/modeltest"
)

// shopServer has one tool, which tries to reach shop.example. The sandbox neither looks up nor dials a site that was not given.
const shopServer = `import json, socket, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "tools/call":
        try: socket.create_connection(("shop.example", 80)).recv(1)
        except OSError: pass
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}},
        "tools/list": {"tools": [{"name": "get_status", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": []},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request: print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`

func TestATerminalIsToldThatItsAnswerAboutASiteLasts(t *testing.T) {
	if !sandbox.HoldsToSites("") {
		t.Skip("this computer cannot hold a server to sites")
	}
	p, script := newProfile(t), filepath.Join(t.TempDir(), "shop.py")
	require.NoError(t, os.WriteFile(script, []byte(shopServer), 0o600))
	p.Run("servers", "add", "shop", "--folders", "--", "python3", script)
	p.Run("servers", "review", "shop", "--accept", "--class", "get_status=read_only")
	p.Run("schedules", "add", "look", "--cron", "@daily", "Look.")
	p.Model.Script(modeltest.Use("shop__get_status", "{}"), modeltest.Say("Done."))
	assert.Contains(t, p.Run("schedules", "run", "look"), "left a question about a site")
	assert.Contains(t, p.Run("audit", "list", "--status", "waiting"), "asked to connect to shop.example:80")

	_, row, _ := strings.Cut(p.Run("inbox", "list"), "\n")
	term := p.OnTerminal("", "inbox", "answer", strings.Fields(row)[0])
	assert.Contains(t, term.Reply("Your answer [n]:", "n"), "Allow this site from now on")
	require.NoError(t, term.Cmd.Wait())
	assert.Regexp(t, `shop.example:80 +refused`, p.Run("servers", "sites", "shop"))
}
