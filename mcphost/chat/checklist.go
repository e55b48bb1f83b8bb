package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/model"
	"assent/policy/limits"
)

// ChecklistItem is one line of the model's checklist. That it is done is the model's word, and nothing checks it.
type ChecklistItem struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitzero"`
}

// setChecklist takes the list that a call gives, in place of any earlier one.
func (e *entry) setChecklist(call model.Call) model.Result {
	var arguments struct {
		Items []ChecklistItem `json:"items"`
	}
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || len(arguments.Items) == 0 {
		return misfit(call)
	}
	tasks := arguments.Items
	for i := range tasks {
		tasks[i].Text = strings.Join(strings.Fields(tasks[i].Text), " ")
	}
	unfit := func(t ChecklistItem) bool { return t.Text == "" || len(t.Text) > limits.TaskBytes }
	if len(tasks) > limits.Tasks || slices.ContainsFunc(tasks, unfit) {
		text := fmt.Sprintf("The list was not changed. Give up to %d items, each of 1 to %d bytes.", limits.Tasks, limits.TaskBytes)
		return model.Result{Text: text, IsError: true}
	}
	e.Checklist = tasks
	return model.Result{Text: "The user now sees this list."}
}

// ChecklistText returns a checklist as lines of Markdown. Each task's text is passed through escape.
func ChecklistText(tasks []ChecklistItem, escape func(string) string) string {
	lines := make([]string, len(tasks))
	for i, task := range tasks {
		box := "[ ]"
		if task.Done {
			box = "[x]"
		}
		lines[i] = "- " + box + " " + escape(task.Text)
	}
	return strings.Join(lines, "\n")
}

// checklist returns the latest checklist, which a summary passes on.
func (l *log) checklist() []ChecklistItem {
	for _, e := range slices.Backward(l.entries) {
		if e.Checklist != nil {
			return e.Checklist
		}
	}
	return nil
}
