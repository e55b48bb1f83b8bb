package chat

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/chat/toolbox"
	"assent/mcphost/gate"
	"assent/mcphost/inbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/mcphost/workspace/folders"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

const (
	// eachAtOnce is how many files are worked on side by side.
	eachAtOnce = 4
	// eachFailures is how many requests to the model may fail in a row before the other files are left for later.
	eachFailures = 5
	// namedFailures bounds the files that a card names. The table names them all.
	namedFailures = 10
)

// forEach is one call of for_each: an instruction, carried out for each of many files in a context of its own.
type forEach struct {
	Instruction string   `json:"instruction"`
	Folder      string   `json:"folder"`
	Name        string   `json:"name"`
	Paths       []string `json:"paths"`

	turn *turn
	// stored has the answers that earlier calls got, by their keys.
	stored map[string]storedAnswer
	// leftOut says what the listing of the folder did not look into.
	leftOut []string

	mu   sync.Mutex
	rows []row
	// todo holds the rows that nobody has begun, and ended counts those that have their outcome.
	todo  []*row
	ended int
	// failures counts the latest requests to the model that failed, and halt is why no further file is begun.
	failures int
	halt     error
}

// row is what became of one file. With neither an answer nor a failure, it is still to do.
type row struct {
	path, answer, failure string
	// call read the file, and notices say what in that reading is doubtful.
	call    string
	notices []string
}

// forEach runs a call of for_each, and gives the model so many bytes of its table.
func (t *turn) forEach(ctx context.Context, id string, call model.Call, room int) result.Reply {
	f := &forEach{turn: t}
	invalid := f.parse(call.Arguments)
	t.calls.LimitResults(room)
	return t.calls.RunDigest(ctx, gate.Proposal{ID: id, Call: inbox.Call{Alias: call.Name, Arguments: []byte(call.Arguments)}}, gate.Digest{
		Summary: f.summary(), Label: "the answers about your files", Invalid: invalid,
		Run: func(progress func(result.Progress)) gate.Digested { return f.run(ctx, progress) },
	})
}

func (f *forEach) parse(arguments string) error {
	const remedy = "Give an instruction, and either paths or a folder."
	switch err := json.Unmarshal([]byte(arguments), f, json.RejectUnknownMembers(true)); {
	case err != nil:
		return problem.New(remedy, "The arguments do not fit the schema of %s.", toolbox.ForEachTool)
	case strings.TrimSpace(f.Instruction) == "":
		return problem.New(remedy, "The instruction is empty.")
	case len(f.Instruction) > limits.InstructionBytes:
		return problem.New("Shorten it.", "The instruction is longer than %d bytes.", limits.InstructionBytes)
	case (len(f.Paths) > 0) == (f.Folder+f.Name != ""):
		return problem.New(remedy, "It is not clear which files are meant.")
	case len(f.Paths) > limits.EachFiles:
		return errTooManyFiles()
	}
	return nil
}

func errTooManyFiles() error {
	return problem.New("Take them in parts, by folder or by name.",
		"%s takes at most %d files at once.", toolbox.ForEachTool, limits.EachFiles)
}

func (f *forEach) summary() string {
	which := "each file"
	switch {
	case len(f.Paths) > 0:
		which = fmt.Sprintf("each of %d files", len(f.Paths))
	case f.Name != "":
		which = "each file named like " + f.Name
	}
	if f.Folder != "" {
		which += " in " + filepath.Base(f.Folder)
	}
	return fmt.Sprintf("For %s: “%s”", which, Title(f.Instruction))
}

// reader returns a turn at the gate that can only read the user's files. Its calls are in History, and not in the transcript.
func (f *forEach) reader() *gate.Turn {
	t := f.turn
	return t.gate.Begin(gate.Scope{
		Workspace: t.conversation.Workspace, Caller: inbox.Caller{Conversation: t.conversation.ID, Turn: t.id}, Memory: t.memory, OnlyReads: true,
	})
}

// callFolders calls one of the built-in server's tools.
func callFolders(ctx context.Context, calls *gate.Turn, tool string, arguments map[string]string) result.Reply {
	for name, value := range arguments {
		if value == "" {
			delete(arguments, name)
		}
	}
	encoded, _ := json.Marshal(arguments, lenient(), json.Deterministic(true)) // Strings always encode.
	call := inbox.Call{Alias: catalog.Alias(folders.Name, tool), Arguments: encoded}
	return calls.Run(ctx, []gate.Proposal{{ID: store.NewID(), Call: call}})[0]
}

// whyFailed words the failure of a call in one line.
func whyFailed(r result.Reply) string {
	if r.Body != "" {
		return limits.Clip(r.Body, 300)
	}
	return cmp.Or(r.Problem, &problem.Problem{Cause: r.Why}).Cause
}

// list finds the files, by searches that pass the gate.
func (f *forEach) list(ctx context.Context) ([]string, error) {
	if len(f.Paths) > 0 {
		return f.Paths, nil
	}
	var paths []string
	for calls, after := f.reader(), ""; ; {
		reply := callFolders(ctx, calls, folders.SearchFiles, map[string]string{"path": f.Folder, "name": cmp.Or(f.Name, "*"), "after": after})
		if reply.Status != policy.Succeeded {
			return nil, problem.New("", "The files could not be listed. %s", whyFailed(reply))
		}
		found := folders.ReadFound(reply.Body)
		paths, f.leftOut = append(paths, found.Files...), append(f.leftOut, found.Notes...)
		switch {
		case len(paths) > limits.EachFiles:
			return nil, errTooManyFiles()
		case found.After == "" && len(paths) == 0:
			return nil, problem.New("Check the folder and the name.", "No file matches. %s", strings.Join(f.leftOut, " "))
		case found.After == "":
			return paths, nil
		case found.After == after:
			return nil, problem.New("Give a smaller folder.", "The files could not be listed in time.")
		}
		after = found.After
	}
}

func (f *forEach) run(ctx context.Context, progress func(result.Progress)) gate.Digested {
	paths, err := f.list(ctx)
	if err == nil {
		f.stored, err = f.turn.storedAnswers()
	}
	if ctx.Err() != nil {
		return gate.Digested{Status: policy.Cancelled, Err: problem.New("", "It was stopped before it began.")}
	} else if err != nil {
		return gate.Digested{Status: policy.Failed, Err: err}
	}
	listed := map[string]bool{}
	for _, path := range paths {
		if !listed[path] {
			f.rows, listed[path] = append(f.rows, row{path: path}), true
		}
	}
	f.plan()
	f.report(progress)
	tools := f.turn.tools.ReadingTools()
	var workers sync.WaitGroup
	for range eachAtOnce {
		workers.Go(func() {
			w := worker{f, f.reader(), tools}
			for r := f.take(ctx); r != nil; r = f.take(ctx) {
				f.settle(r, w.do(ctx, r), progress)
			}
		})
	}
	workers.Wait()
	return f.outcome(ctx)
}

// plan orders the work. The files at which the model failed before go last, or a few that
// always fail would end each attempt at the same place.
func (f *forEach) plan() {
	var last []*row
	for i := range f.rows {
		if _, failed := f.stored[failureKey(f.rows[i].path)]; failed {
			last = append(last, &f.rows[i])
		} else {
			f.todo = append(f.todo, &f.rows[i])
		}
	}
	f.todo = append(f.todo, last...)
}

var errInterrupted = problem.New("", "The user has sent a message.")

// take returns the next file to work on, or nil.
func (f *forEach) take(ctx context.Context) *row {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.halt == nil && len(f.todo) > 0 && f.turn.feed.queue.waiting() {
		f.halt = errInterrupted
	}
	if len(f.todo) == 0 || f.halt != nil || ctx.Err() != nil {
		return nil
	}
	next := f.todo[0]
	f.todo = f.todo[1:]
	return next
}

// settle takes in the end of the work on a file. An error is from asking the model, and so may hold for every file.
func (f *forEach) settle(r *row, err error, progress func(result.Progress)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case err == nil:
		if f.halt == nil { // Otherwise the count says why the work ended.
			f.failures = 0
		}
	case r.failure == "":
		f.halt = cmp.Or(f.halt, err)
		return
	default:
		f.turn.keepAnswer(storedAnswer{Key: failureKey(r.path)})
		if f.failures++; f.failures >= eachFailures {
			f.halt = cmp.Or(f.halt, err)
		}
	}
	f.ended++
	f.report(progress)
	f.turn.showSpending()
}

func (f *forEach) report(progress func(result.Progress)) {
	progress(result.Progress{
		Done: float64(f.ended), Total: float64(len(f.rows)), Message: fmt.Sprintf("%d of %d files", f.ended, len(f.rows)),
	})
}

// outcome makes the table. What failed comes first, where no cut can hide it.
func (f *forEach) outcome(ctx context.Context) gate.Digested {
	var answers, failures, names []string
	doubtful, base := 0, f.commonFolder()
	for _, r := range f.rows {
		name := strings.TrimPrefix(r.path, base)
		if r.failure != "" {
			failures, names = append(failures, "- "+cell(name)+": "+cell(r.failure)), append(names, filepath.Base(r.path))
		} else if r.answer != "" {
			if len(r.notices) > 0 {
				r.answer, doubtful = r.answer+" ["+strings.Join(r.notices, " ")+"]", doubtful+1
			}
			answers = append(answers, fmt.Sprintf("| %s | %s | %s |", cell(name), cell(r.answer), result.Ref(r.call)))
		}
	}
	end := gate.Digested{Status: policy.Succeeded, Notices: f.leftOut}
	lines := append([]string{fmt.Sprintf("Answered: %d of %d files.", len(answers), len(f.rows))}, f.leftOut...)
	if base != "" {
		lines = append(lines, fmt.Sprintf("The paths are in %q.", base))
	}
	if len(failures) > 0 {
		lines = slices.Concat(lines, []string{fmt.Sprintf("Failed (%d):", len(failures))}, failures)
		if len(names) > namedFailures {
			names = append(names[:namedFailures], "and others, which the result names")
		}
		end.Notices = append(end.Notices, fmt.Sprintf("No answer for %d of %d files: %s.", len(failures), len(f.rows), strings.Join(names, ", ")))
	}
	if doubtful > 0 {
		end.Notices = append(end.Notices,
			fmt.Sprintf("Read only in part, or with doubts: %d of %d files. Their rows say why.", doubtful, len(f.rows)))
	}
	if len(answers) > 0 {
		lines = slices.Concat(lines, []string{"", "| File | Answer | Call to cite |", "|---|---|---|"}, answers)
	}
	end.Text = strings.Join(lines, "\n")
	const again = "The same call again does only the rest."
	switch left := len(f.rows) - len(answers) - len(failures); {
	case left > 0 && (ctx.Err() != nil || f.failures < eachFailures):
		why := "It was stopped."
		if ctx.Err() == nil {
			why = problem.Of(f.halt).Cause
		}
		end.Status, end.Err = policy.Cancelled, problem.New(again, "%s Still to do: %d of %d files.", why, left, len(f.rows))
	case left > 0:
		end.Status, end.Err = policy.Failed, problem.New(again, "%s Still to do: %d of %d files.", problem.Of(f.halt).Cause, left, len(f.rows))
	case len(answers) == 0:
		end.Status, end.Err = policy.Failed, problem.New("", "No file got an answer.")
	}
	return end
}

// commonFolder returns the folder that all the paths begin with, and its separator, so that the table need not repeat it.
func (f *forEach) commonFolder() string {
	common, _ := filepath.Split(f.rows[0].path)
	for _, r := range f.rows {
		for !strings.HasPrefix(r.path, common) {
			common, _ = filepath.Split(common[:len(common)-1])
		}
	}
	return common
}

// cell keeps a text within its cell, so that one file cannot write another's row.
func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.ReplaceAll(text, `\|`, "|")), " "), "|", `\|`)
}

// unfinished returns the calls of for_each with which the model's last step was cut short, by a stop, the budget or a kill.
func (l *log) unfinished() (calls []model.Call) {
	results, reply := l.last(kindUser, kindAssistant, kindResults, kindNudge), l.last(kindAssistant)
	if results == nil || reply == nil || results.kind != kindResults {
		return nil
	}
	for _, card := range results.Cards {
		i := slices.Index(reply.IDs, card.ID)
		if i >= 0 && reply.Message.Calls[i].Name == toolbox.ForEachTool && card.Status != policy.Succeeded && card.Status != policy.Invalid {
			calls = append(calls, model.Call{Name: toolbox.ForEachTool, Arguments: reply.Message.Calls[i].Arguments})
		}
	}
	return calls
}
