package window

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assent/store"
	"assent/test/modeltest"
	"assent/test/testenv"
)

var allExamples = flag.String("examples", "", "a node_modules `folder` that holds all seven example servers of MCP Apps")

// example is a published server with a view. Shows is true inside its frame once it has drawn the call's result.
type example struct{ name, tool, arguments, shows string }

var examples = []example{
	{"basic-vanillajs", "get-time", `{}`, `/\d{4}-\d\d-\d\dT/.test(document.body.innerText)`},
	{"budget-allocator", "get-budget-data", `{}`, `document.body.innerText.includes("Marketing") && document.querySelector("canvas")`},
	{"cohort-heatmap", "get-cohort-data", `{}`, `/M1\b/.test(document.body.innerText) && document.body.innerText.includes("100")`},
	{"customer-segmentation", "get-customer-data", `{}`, `/Enterprise\s*\(\d+\)/.test(document.body.innerText)`},
	{"scenario-modeler", "get-scenario-data", `{}`, `document.querySelectorAll("option").length > 2 && document.querySelector("canvas")`},
	{"sheet-music", "play-sheet-music", `{"abcNotation":"X:1\nT:Scale\nK:C\nCDEF GABc|"}`,
		`document.querySelectorAll("[data-name=note]").length === 8`},
	{"system-monitor", "get-system-info", `{}`,
		`/\d+%/.test(document.body.innerText) && /\d+(\.\d+)? [GM]i?B \//.test(document.body.innerText)`},
}

// add adds the example with the suggested reach and classes, as a user who accepts its review would.
func (e example) add(s *scene) {
	s.t.Helper()
	modules := *allExamples
	if modules == "" {
		modules = testenv.Tools("npm", "node_modules")
	}
	program := filepath.Join(modules, "@modelcontextprotocol", "server-"+e.name, "dist", "index.js")
	_, err := os.Stat(program)
	require.NoError(s.t, err, "run `make tools`")
	s.Call(nil, "AddServer", e.name, store.Entry{Command: testenv.Tool(s.t, "node"), Args: []string{program, "--stdio"}})
	var launch struct{ Reach store.Reach }
	s.Call(&launch, "ReviewLaunch", e.name, nil)
	var review struct{ Fingerprint string }
	s.Call(&review, "ReviewTools", e.name, launch.Reach)
	s.Call(nil, "AcceptReview", e.name, review.Fingerprint, []object{})
}

// run has the model call the example's tool in a new conversation, and waits for its view.
func (e example) run(s *scene) {
	s.t.Helper()
	s.press("New conversation")
	s.ask("Use "+e.name+" "+e.tool, calls(modeltest.Call{Name: e.name + "__" + e.tool, Arguments: e.arguments}), modeltest.Say("Here it is."))
	s.Until("the view, approving the calls that ask", func() error {
		if s.approval().Count() > 0 {
			// The view's own question may follow the model's at once.
			s.approval().Script(nil, `window.answered = arguments[0]`)
			s.press("Approve")
			s.WaitFor(`return !answered.isConnected`)
		}
		return s.frame().holdsInFrame(e.shows)
	})
	s.answered("Here it is.")
}

func chosenExamples() []example {
	if *allExamples == "" {
		return examples[:1]
	}
	return examples
}

func TestPublishedViews(t *testing.T) {
	t.Parallel()
	for _, e := range chosenExamples() {
		t.Run(e.name, func(t *testing.T) {
			s := settled(t)
			e.add(s)
			e.run(s)
			s.look("example-" + e.name)
			if e.name != "basic-vanillajs" {
				return
			}
			var first string
			s.frame().FrameScript(&first, `const shown = document.getElementById("server-time").textContent;
				document.getElementById("get-time-btn").click(); return shown`)
			s.frame().WaitInFrame(fmt.Sprintf(`%s && !document.body.innerText.includes(%q)`, e.shows, strings.TrimSpace(first)))
		})
	}
}

// BenchmarkView times a view from its bar's appearing, or its button's click, until it has been given its result.
func BenchmarkView(b *testing.B) {
	for _, e := range chosenExamples() {
		b.Run(e.name, func(b *testing.B) {
			s := settled(b)
			e.add(s)
			s.Script(nil, `window.times = [];
				let began;
				new MutationObserver(() => {
					const view = document.querySelector("section[aria-label^='View of']");
					const shown = view?.querySelector("iframe") && view.ariaBusy === "false";
					if (view && !times.length && !shown || view?.ariaBusy === "true") began ??= performance.now();
					else if (shown && began) times.push(performance.now() - began), began = undefined;
				}).observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-busy"] })`)
			e.run(s)
			for shown := 2; b.Loop(); shown++ {
				s.press("Close view")
				s.press("Show view")
				s.WaitFor(`return times.length === arguments[0]`, shown)
			}
			var times struct{ First, Median float64 }
			s.Script(&times, `const later = times.slice(1).sort((a, b) => a - b); return { first: times[0], median: later[later.length >> 1] }`)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times.First, "first-ms")
			b.ReportMetric(times.Median, "again-ms")
		})
	}
}
