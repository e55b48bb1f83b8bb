package cli

import (
	"cmp"
	"strings"
	"sync"

	"assent/app"
	"assent/mcphost/chat"
	"assent/mcphost/chat/toolbox"
	"assent/mcphost/result"
	"assent/policy"
)

// The events that --json prints, besides the questions.
type (
	textEvent struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	callEvent struct {
		Type string `json:"type"`
		result.Card
	}
	resultEvent struct {
		Type   string         `json:"type"`
		ID     string         `json:"id"`
		Blocks []result.Block `json:"blocks"`
		Cut    bool           `json:"cut,omitzero"`
	}
	checklistEvent struct {
		Type  string               `json:"type"`
		Items []chat.ChecklistItem `json:"items"`
	}
	doneEvent struct {
		Type         string `json:"type"`
		Conversation string `json:"conversation,omitempty"`
		chat.End
		// Limit says which limit a turn that ended with step_limit has reached.
		Limit string `json:"limit,omitempty"`
	}
)

// feed turns the service's events into output.
type feed struct {
	*cli
	questions *questions

	mu           sync.Mutex
	conversation string
	// speaking is the key of the latest assistant's item, and spoken the text that is out.
	speaking string
	spoken   strings.Builder
	// ended holds the calls whose end is out.
	ended map[string]bool
	// lastEnd and lastCall are the latest turn and call to have ended.
	lastEnd  *chat.End
	lastCall result.Card
}

func newFeed(c *cli) *feed {
	return &feed{cli: c, questions: newQuestions(c), ended: map[string]bool{}}
}

func (f *feed) hear(e app.Event) {
	switch e.Type {
	case app.EventQuestion:
		f.questions.add(*e.Question)
	case app.EventSettled:
		f.questions.settle(e.Text)
	case app.EventNotice:
		f.notice(e.Text)
	case app.EventCall:
		f.call(*e.Call)
	case app.EventUpdate:
		if item := e.Update.Item; item != nil && item.Call != nil {
			f.call(*item.Call)
		} else {
			f.update(e.Conversation, e.Update)
		}
	}
}

func (f *feed) update(conversation string, u *chat.Update) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conversation = conversation
	switch {
	case u.Kind == chat.UpdateText:
		f.begin(u.Key)
		f.say(u.Text)
	case u.Kind == chat.UpdateWaiting && u.Text != "":
		f.notice(u.Text)
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemAssistant:
		f.begin(u.Item.Key)
		f.say(unspoken(u.Item.Text, f.spoken.String()))
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemCompaction:
		f.notice("The earlier part of the conversation was summarised to fit the model.")
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemChecklist && f.json:
		f.emit(checklistEvent{"checklist", u.Item.Checklist})
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemChecklist:
		for line := range strings.SplitSeq(chat.ChecklistText(u.Item.Checklist, strings.TrimSpace), "\n") {
			f.notice(line)
		}
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemNotice:
		f.notice(u.Item.Text)
	case u.Kind == chat.UpdateItem && u.Item.Kind == chat.ItemEnd:
		f.lastEnd = u.Item.End
	}
}

func (f *feed) last() (*chat.End, result.Card) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lastEnd, f.lastCall
}

func (f *feed) begin(key string) {
	if key != f.speaking {
		f.speaking = key
		f.spoken.Reset()
		f.out.endLine()
	}
}

// unspoken returns what is still to be printed of an answer. The answer usually begins with the pieces that
// were streamed, but not where those turned out to be the model's thinking.
func unspoken(answer, spoken string) string {
	if rest, ok := strings.CutPrefix(answer, spoken); ok {
		return rest
	} else if strings.HasSuffix(strings.TrimSpace(spoken), strings.TrimSpace(answer)) {
		return ""
	}
	return "\n\n" + answer
}

func (f *feed) say(text string) {
	f.spoken.WriteString(text)
	if !f.json {
		f.out.prose(text)
	} else if text != "" {
		f.emit(textEvent{"text", text})
	}
}

// call reports a call's end, once.
func (f *feed) call(call result.Card) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p := call.Progress; p != nil && call.Tool == toolbox.ForEachTool && int(p.Done)%max(int(p.Total)/10, 1) == 0 {
		f.notice(call.Tool + ": " + p.Message)
	}
	if call.Status == "" || call.Status == policy.Asking || call.Status == policy.Running || f.ended[call.ID] {
		return
	}
	f.ended[call.ID], f.lastCall = true, call
	if f.json {
		f.emit(callEvent{"call", call})
		return
	}
	f.out.endLine()
	f.questions.showBetweenPrompts(func() {
		status := string(call.Status)
		if call.Staged {
			status = "staged"
		}
		f.err.line("[%s] %s %s: %s", status, call.Server, call.Tool, call.Summary)
		if call.Problem != nil && f.conversation != "" {
			f.err.line("  %s", call.Problem)
		}
		if call.Tool == policy.ApplyChanges && call.Problem == nil && call.Status != policy.Succeeded && f.in.interactive() {
			f.err.line("  %s%s", call.Why, textIf(call.Status == policy.Waiting, " To find them: "+f.suggest("inbox", "list")))
		}
		f.err.lines("  ", call.Notices)
		if call.Changed > 0 {
			f.err.line("  To take this back: assent undo %s", call.ID)
		}
	})
}

// result shows what a call made by hand returned.
func (f *feed) result(id string, d result.Detail) {
	if f.json {
		f.emit(resultEvent{"result", id, d.Blocks, d.Cut})
		return
	}
	for _, block := range d.Blocks {
		if block.Text != "" {
			f.out.prose(block.Text)
		} else {
			f.out.line("[%s]", strings.TrimSpace(string(block.Kind)+" "+cmp.Or(block.URI, block.Name, block.MIME)))
		}
		f.out.endLine()
	}
	if d.Cut {
		f.notice("This is only the start of a long result.")
	}
}

func (f *feed) done(end chat.End) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.out.endLine(); f.json {
		// To a script, every pause that only needs "run --continue" has the one reason.
		limit := map[chat.Reason]string{chat.StepLimit: "steps", chat.OverBudget: "budget", chat.Repeating: "repeats"}[end.Reason]
		if limit != "" {
			end.Reason = chat.StepLimit
		}
		f.emit(doneEvent{"done", f.conversation, end, limit})
	}
}

// notice tells the user something that is not a result.
func (c *cli) notice(text string) {
	if c.json {
		c.emit(textEvent{"notice", text})
		return
	}
	c.out.endLine()
	c.err.line("%s", text)
}

func (c *cli) emit(event any) {
	if err := c.out.json(event); err != nil {
		c.err.line("assent: an event could not be written: %s", err)
	}
}
