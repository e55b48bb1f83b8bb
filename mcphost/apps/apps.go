// Package apps knows the other apps that can use Assent as their gate: their limits, and how to connect them.
package apps

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"assent/policy/limits"
)

// ServerName is what other apps call Assent.
const ServerName = "assent"

// Limits are what an app can take from a server.
type Limits struct {
	// Wait is how long a call may be held before it must be answered.
	Wait time.Duration
	// NameBytes bounds a tool's name, less the prefix that the app adds.
	NameBytes int
	// Tools bounds how many are listed.
	Tools int
}

// App is another app that Assent can connect to.
type App struct {
	// ID is its name on the command line.
	ID, Name string
	// clients are the names, or their starts, that it gives for itself in the protocol.
	clients []string
	limits  Limits
	// shellMark is a variable that it sets for the commands that its model runs, where one is known.
	shellMark string
}

const (
	// Most clients give up on a call after a minute, and the rest after five or more.
	shortWait = 50 * time.Second
	longWait  = 270 * time.Second
	// wholeName is the longest alias. A prefix such as mcp_assent_ leaves room for shortName.
	wholeName = 64
	shortName = 52
	// manyTools is the most that apps were seen to take, and someTools leaves room for an app's own among 128.
	manyTools = 300
	someTools = 100
)

// All returns the apps that Assent knows.
func All() []App {
	return []App{
		{"claude-desktop", "Claude Desktop", []string{"claude-ai"}, Limits{shortWait, wholeName, someTools}, ""},
		{"claude-code", "Claude Code", []string{"claude-code"}, Limits{longWait, wholeName, manyTools}, "CLAUDECODE"},
		{"codex", "Codex", []string{"codex-"}, Limits{longWait, wholeName, manyTools}, "CODEX_THREAD_ID"},
		{"cursor", "Cursor", []string{"cursor-"}, Limits{shortWait, shortName, 40}, "CURSOR_AGENT"},
		{"gemini", "Gemini CLI", []string{"gemini-cli"}, Limits{longWait, shortName, manyTools}, "GEMINI_CLI"},
		{"vscode", "VS Code", []string{"visual studio code"}, Limits{longWait, shortName, someTools}, "COPILOT_AGENT"},
	}
}

// Named finds an app by its id, its name, or what it calls itself.
func Named(name string) (App, bool) {
	name = strings.ToLower(name)
	for _, app := range All() {
		begins := func(start string) bool { return strings.HasPrefix(name, start) }
		if name == app.ID || name == strings.ToLower(app.Name) || slices.ContainsFunc(app.clients, begins) {
			return app, true
		}
	}
	return App{}, false
}

// InShellOf reports whether this process was started from an app's own shell. Those have terminals, so having one proves nothing.
// It stops a model that only means to be helpful. One that clears the variable could as well change Assent's data.
func InShellOf(name string) bool {
	app, _ := Named(name)
	return app.shellMark != "" && os.Getenv(app.shellMark) != ""
}

// Identify returns the name to show for an app, and its limits. One that Assent does not know keeps its own name, as one short line.
func Identify(name string) (string, Limits) {
	if app, known := Named(name); known {
		return app.Name, app.limits
	}
	const nameBytes = 60
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return cmp.Or(limits.Clip(strings.Join(words, " "), nameBytes), "Another app"), Limits{shortWait, wholeName, someTools}
}
