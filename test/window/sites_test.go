package window

import (
	"testing"

	"assent/mcphost/sandbox"
	"assent/store"
	"assent/test/modeltest"
	"assent/test/testenv"
)

// caller is a server that tries start.example while starting, and api.example whenever its tool is called.
const caller = `import json, socket, sys
def contact(host):
    try: socket.create_connection((host, 443)).recv(1)
    except OSError: pass
    return {"content": [{"type": "text", "text": "no way"}]}
contact("start.example")
for line in sys.stdin:
    m = json.loads(line)
    if "id" not in m: continue
    result = {
        "initialize": lambda: {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "c", "version": "1"}},
        "tools/list": lambda: {"tools": [{"name": "get_time", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]},
        "tools/call": lambda: contact("api.example"),
    }.get(m["method"])
    reply = {"result": result()} if result else {"error": {"code": -32601, "message": "unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": m["id"], **reply}), flush=True)
`

func TestSitesAreGivenInReviewAskedAboutAndListed(t *testing.T) {
	if !sandbox.HoldsToSites("") {
		t.Skip("this computer cannot hold a server to sites")
	}
	w := startTour(settled(t))
	script := w.homeFile("clock/clock.py", caller)
	entry := store.Entry{Command: testenv.Tool(t, "python3"), Args: []string{script}, Reach: store.Reach{AllRoots: true}}
	w.Call(nil, "AddServer", "clock", entry)
	w.screen("Servers")
	w.click("Review clock")
	w.Text("It has no sites").Wait()
	w.click("Change what it can reach")
	w.Role("textbox", "Site to allow").Fill("two words")
	w.click("Allow the site")
	w.Text("is not a site").Wait()
	w.Role("textbox", "Site to allow").Fill("localhost:5432")
	w.Press("Return")
	w.Role("button", "Remove localhost:5432").Wait()
	w.stop("reach")
	w.click("Start and see its tools")
	w.Role("switch", "Let it connect to start.example:443").Click()
	w.stop("tried")
	w.click("Accept")
	w.Role("dialog", "").WaitGone()

	w.click("New conversation")
	w.ask("What time is it?", calls(use("clock__get_time")), modeltest.Step{Text: "I could not find out."})
	w.approval().Text("Let clock connect to api.example").Wait()
	w.stop("question")
	w.click("Deny")
	w.answered("I could not find out.")

	w.screen("Servers")
	w.click("clock")
	w.Role("tab", "Details").Click()
	w.Role("button", "Allow start.example:443").Wait()
	w.stop("list")
	w.click("Forget api.example:443")
	w.Role("button", "Allow api.example:443").WaitGone()
}
