package window

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/test/mcptest"
	"assent/test/modeltest"
)

// samples holds measurements by their unit, and reports the median of each.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) time(name string, took time.Duration) { s.add(name+"-ms", took.Seconds()*1000) }

func (s samples) median(unit string) float64 {
	return slices.Sorted(slices.Values(s[unit]))[len(s[unit])/2]
}

func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op") // It would count the driver's time.
	for unit := range s {
		b.ReportMetric(s.median(unit), unit)
	}
}

// stopwatch gives a script painted(), which resolves after the next frame, and shown(selector, text), which
// resolves after the first frame that has such an element.
const stopwatch = `
	const painted = () => new Promise(done => requestAnimationFrame(() => {
		const { port1, port2 } = new MessageChannel();
		port1.onmessage = done;
		port2.postMessage(0);
	}));
	const shown = (selector, text) => new Promise(done => {
		const watch = new MutationObserver(() => {
			if (![...document.querySelectorAll(selector)].some(e => e.textContent.includes(text))) return;
			watch.disconnect();
			done();
		});
		watch.observe(document.body, { subtree: true, childList: true, characterData: true });
	}).then(painted);`

// measure clicks a button, or types a text into a field, and times in the page how long another text takes to be
// painted. The processor time beside it, which includes the driver's script, says more on a busy machine.
func (s samples) measure(name string, e Element, typed, selector, text string) {
	e.w.t.Helper()
	e.Script(nil, stopwatch+"window.control = arguments[0]; return painted()")
	var ms float64
	before := e.w.processorTime()
	e.w.Script(&ms, stopwatch+`
		const [typed, selector, text] = arguments;
		const start = performance.now(), end = shown(selector, text);
		if (control.matches("button")) control.click();
		else Object.assign(control, { value: typed }).dispatchEvent(new Event("input", { bubbles: true }));
		return end.then(() => performance.now() - start)`, typed, selector, text)
	s.time(name+"-cpu", e.w.processorTime()-before)
	s.add(name+"-ms", ms)
}

func bySize(b *testing.B, usual int, run func(b *testing.B, s *scene, size int, all samples)) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			all := samples{}
			run(b, settled(b), size, all)
			all.report(b)
		})
	}
}

// fill writes to the profile beside the window, as a command would, and starts the window afresh.
func (s *scene) fill(write func(db *store.Store)) {
	s.t.Setenv("ASSENT_KEYCHAIN", "off")
	s.Quit()
	db, err := store.Open(s.Profile)
	require.NoError(s.t, err)
	write(db)
	require.NoError(s.t, db.Close())
	s.Restart()
	s.message().Wait()
}

const answer = "The budget has **two** lines, and `paint` is the larger.\n\n- Paint costs 120.\n- Brushes cost 18.\n\n" +
	"| Item | Cost |\n|---|---|\n| Paint | 120 |\n\n```python\ntotal = sum([120, 18])\n```\n\nThat leaves room for a second coat."

// converse makes conversations called "Budget 0" and on, by repeating a real turn that has a call and Markdown.
func (s *scene) converse(conversations, messages int) {
	s.ask("What does the budget come to?", calls(use("read_file", "path", s.path("budget.csv"))), modeltest.Say(answer))
	s.answered("second coat")
	call := callID.FindStringSubmatch(s.lastResult())[1]
	s.fill(func(db *store.Store) {
		stored, err := db.Conversations(store.DefaultWorkspace)
		require.NoError(s.t, err)
		first := stored[0]
		turn, err := db.Messages(first.ID, 0, 0)
		require.NoError(s.t, err)
		for n := range conversations {
			c, err := db.CreateConversation(store.Conversation{Workspace: store.DefaultWorkspace, Title: fmt.Sprint("Budget ", n)})
			require.NoError(s.t, err)
			for i := range messages {
				m, id := turn[i%len(turn)], fmt.Sprintf("%d-%d", n, i/len(turn))
				m.Seq, m.Turn, m.Body = int64(i+1), id, bytes.ReplaceAll(m.Body, []byte(call), []byte(id))
				m.Text = fmt.Sprintf("What does the budget come to, with a second coat for topic%dx?", n)
				db.AppendMessage(c.ID, m)
			}
		}
	})
}

// BenchmarkDialog times the way from the model's reply, which proposes a write, to the painted review.
func BenchmarkDialog(b *testing.B) {
	s, all := settled(b), samples{}
	for b.Loop() {
		for range 7 {
			proposed, used := make(chan time.Time, 1), make(chan time.Duration, 1)
			s.Script(nil, stopwatch+`window.asked = shown("dialog", "plan.md").then(Date.now)`)
			s.ask("Plan it", modeltest.Step{Func: func(modeltest.Request) modeltest.Step {
				time.Sleep(300 * time.Millisecond) // A model takes longer than the page does to show the message.
				used <- s.processorTime()
				proposed <- time.Now()
				return calls(use("write_file", "path", s.path("plan.md"), "content", answer))
			}}, modeltest.Say("As you wish."))
			var painted int64
			s.Script(&painted, "return asked")
			all.time("dialog-cpu", s.processorTime()-<-used)
			all.time("dialog", time.UnixMilli(painted).Sub(<-proposed))
			s.discard()
			s.answered("As you wish.")
		}
	}
	all.report(b)
}

// BenchmarkConversation opens a conversation of so many messages, in a window that has just started and then again.
func BenchmarkConversation(b *testing.B) {
	bySize(b, 5000, func(b *testing.B, s *scene, size int, all samples) {
		s.converse(1, size)
		for b.Loop() {
			for range 3 {
				for _, name := range []string{"first", "again"} {
					all.measure(name, s.Role("button", "Budget 0"), "", "[role=log] article", "second coat")
					s.Text("Show earlier messages").Wait()
					s.press("New conversation")
				}
				s.Restart()
			}
		}
	})
}

// BenchmarkSearch searches so many messages, a hundred to a conversation.
func BenchmarkSearch(b *testing.B) {
	bySize(b, 10_000, func(b *testing.B, s *scene, size int, all samples) {
		s.converse(size/100, 100)
		search := s.Role("searchbox", "Search conversations")
		for b.Loop() {
			all.measure("rare", search, "topic7x", "aside nav", "topic7x")
			all.measure("common", search, "come t", "aside nav", "come to")
		}
	})
}

// BenchmarkTyping times each real key, from the display's event to the next
// frame, while an answer of 6,000 tokens streams at 500 tokens a second.
func BenchmarkTyping(b *testing.B) {
	prose := strings.Repeat("A second coat hides the old colour, and it wears better in a room with steam. ", 4) + "\n\n"
	tokens := strings.SplitAfter(prose+prose+answer+"\n\n", " ")
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for i, start := 0, time.Now(); i < 6000 && r.Context().Err() == nil; i++ {
			time.Sleep(time.Until(start.Add(time.Duration(i) * 2 * time.Millisecond)))
			_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":%q}}]}\n\n", tokens[i%len(tokens)])
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	}))
	b.Cleanup(model.Close)
	s := firstRun(b, modeltest.Options{})
	s.Call(nil, "AddModel", store.Model{Name: "fast", API: "chat", URL: model.URL, ID: modeltest.ID})
	s.Script(nil, stopwatch+`
		window.waits = [];
		addEventListener("keydown", event => painted().then(() => waits.push(performance.now() - event.timeStamp)))`)
	const typed = "now do the same for the bathroom and then for the hall and for the stairs up to the loft"
	all := samples{}
	for b.Loop() {
		s.ask("Go on")
		s.WaitFor(`return !!document.querySelector("[role=log] table")`)
		s.Script(nil, `document.querySelector("textarea").focus()`)
		before, start := s.processorTime(), time.Now()
		s.xdotool("type", "--delay", "200", typed) // xdotool waits half of that between keys.
		s.WaitFor("return waits.length > 0 && document.activeElement.value.endsWith(arguments[0])", "loft")
		all.add("%-of-a-core", 100*float64(s.processorTime()-before)/float64(time.Since(start)))
		s.press("Stop")
	}
	var waits []float64
	s.Script(&waits, "return waits")
	all["key-ms"] = waits
	all.report(b)
	b.ReportMetric(slices.Sorted(slices.Values(waits))[len(waits)*95/100], "key-p95-ms")
}

// BenchmarkHistory opens and filters a history of so many records. The store's own benchmark goes up to a million.
func BenchmarkHistory(b *testing.B) {
	bySize(b, 2000, func(b *testing.B, s *scene, size int, all samples) {
		s.fill(func(db *store.Store) {
			for i := range size {
				_, err := db.Append(store.Record{
					Kind: store.KindCall, Workspace: store.DefaultWorkspace, Server: "mail", Tool: fmt.Sprint("tool", i%40), Class: policy.ReadOnly,
					Summary: fmt.Sprintf("Read the quarterly report%dx.", i),
					Why:     "It only reads.", Outcome: store.Outcome{Status: policy.Succeeded, RunMS: 12},
				}, nil)
				require.NoError(b, err)
			}
		})
		screens, search := s.CSS("[aria-label=Screens]"), s.CSS("main [type=search]")
		for b.Loop() {
			all.measure("open", screens.Role("button", "History"), "", "main li", "quarterly")
			all.measure("rare", search, "report7x", "main li", "report7x")
			all.measure("common", search, "quart", "main li", fmt.Sprintf("report%dx", size-1))
			all.measure("insights", screens.Role("button", "Insights"), "", "main table", "tool")
		}
	})
}

// BenchmarkTools reviews, accepts, lists and searches so many tools. The review's time includes the server's own.
func BenchmarkTools(b *testing.B) {
	bySize(b, 200, func(b *testing.B, s *scene, size int, all samples) {
		var script mcptest.Script
		for i := range size {
			verb := []string{"get", "list", "search", "create", "update", "delete", "send"}[i%7]
			script.Tools = append(script.Tools, mcptest.Tool{
				Name: fmt.Sprintf("%s_item%dx", verb, i), Schema: textFields("id", "project", "title", "body", "cursor"),
				Description: fmt.Sprintf("Will %s the items of kind %d in a project, a page at a time, and say which of them were left out.", verb, i),
			})
		}
		server, last := mcptest.New(b, script), fmt.Sprintf("item%dx", size-1)
		for b.Loop() {
			s.Call(nil, "AddServer", "big", server.HTTP())
			s.Press("ctrl+1")
			s.press("Review big")
			s.Text("It runs elsewhere").Wait()
			all.measure("review", s.Role("button", "Connect and see"), "", "dialog li", "item")
			all.measure("search", s.CSS("[type=search]"), last, "dialog li", last)
			all.measure("accept", s.Role("button", "Accept"), "", "main li:last-child", " tools")
			all.measure("list", s.Role("button", "big"), "", "main li", "item")
			s.Call(nil, "RemoveServer", "big")
		}
	})
}
