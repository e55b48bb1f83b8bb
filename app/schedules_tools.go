package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/mcphost/roster"
	"assent/mcphost/schedule"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// A schedule names the tools that it has, so that a server which is added later is not among them.
// A conversation names those that it lacks. This file turns each into the other.

// toolKeys returns a server's tools as a conversation or a schedule names them.
func toolKeys(m *roster.Member) (keys []string) {
	for _, u := range m.UsableItems() {
		if u.Kind == catalog.KindTool {
			keys = append(keys, m.ID+"/"+u.Name)
		}
	}
	return keys
}

// toolsLeftOn returns what a conversation has not switched off, unless that is everything.
func toolsLeftOn(setup *roster.Setup, off []string) (on []string, limited bool) {
	for _, m := range setup.Members {
		all := toolKeys(m)
		left := slices.DeleteFunc(slices.Clone(all), func(key string) bool {
			return slices.Contains(off, m.ID) || slices.Contains(off, key)
		})
		if len(left) < len(all) {
			on, limited = append(on, left...), true
		} else if len(all) > 0 {
			on = append(on, m.ID)
		}
	}
	if !limited {
		return nil, false
	}
	return on, true
}

// checkTask says why a task could not run now. Otherwise it returns what its conversation must switch off.
func (s scope) checkTask(task store.Task) (off []string, err error) {
	m, err := s.storedModel(task.Model)
	switch {
	case err != nil && task.Model != "":
		return nil, problem.New("Give the schedule another model.", "%s", problem.Of(err).Cause)
	case err != nil:
		return nil, err
	case task.Budget.Dollars > 0 && !m.Price.Known():
		return nil, problem.New("Give the model its prices in Settings, or leave the limit on cost out.",
			"The cost cannot be limited, because the prices of the model %s are not known.", m.Name)
	}
	if err := task.Budget.Check(); err != nil || !task.Limited {
		return nil, err
	}
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	for _, key := range task.Tools {
		id, tool, _ := strings.Cut(key, "/")
		switch m := setup.ByID(id); {
		case m == nil:
			return nil, problem.New("Choose the schedule's tools again.", "One of the schedule's servers has been removed.")
		case m.Off || !m.Reviewed:
			return nil, problem.New("See to it under Servers.",
				"The schedule uses the server %s, which is switched off or needs review.", m.Name)
		case tool != "" && !slices.Contains(toolKeys(m), key):
			return nil, problem.New("Review the server, or choose the schedule's tools again.",
				"The server %s offers no tool named %.100q.", m.Name, tool)
		}
	}
	for _, m := range setup.Members {
		all := toolKeys(m)
		switch lacked := slices.DeleteFunc(slices.Clone(all), func(key string) bool { return slices.Contains(task.Tools, key) }); {
		case slices.Contains(task.Tools, m.ID):
		case len(lacked) == len(all):
			off = append(off, m.ID)
		default:
			off = append(off, lacked...)
		}
	}
	return off, nil
}

const addScheduleTool = "add_schedule"

// scheduleTool lets a model propose a schedule. It always asks, and the schedule gets no rules and no more tools than the conversation has.
func (s *Service) scheduleTool() hosttool.Tool {
	formOf := func(call hosttool.Call) (ScheduleForm, error) {
		var proposed struct {
			Name   string `json:"name"`
			Cron   string `json:"cron"`
			Prompt string `json:"prompt"`
		}
		if err := json.Unmarshal(call.Arguments, &proposed); err != nil {
			return ScheduleForm{}, err
		}
		form, err := s.In(call.Workspace).formLike(call.Conversation)
		form.Name, form.Prompt, form.When = proposed.Name, proposed.Prompt, schedule.Choice{Repeat: schedule.Custom, Cron: proposed.Cron}
		return form, err
	}
	return hosttool.Tool{
		Name: addScheduleTool, Class: policy.Administrative,
		Description: "Schedule a recurring task (every day, week, month). cron has five fields, in local time. " +
			"prompt is one run's whole task: a run sees nothing of this conversation.",
		Schema: `{"type":"object","properties":{"name":{"type":"string"},"cron":{"type":"string"},"prompt":{"type":"string"}},` +
			`"required":["name","cron","prompt"],"additionalProperties":false}`,
		Describe: func(call hosttool.Call) (shown hosttool.Shown, err error) {
			form, err := formOf(call)
			if err == nil {
				_, _, err = s.In(call.Workspace).scheduleService.check(form)
			}
			if err != nil {
				return shown, err
			}
			times, err := form.When.Times()
			shown.Sentence = fmt.Sprintf("Make the schedule “%s”, which runs this prompt %s.", form.Name, times)
			shown.Undo = "Its runs leave their changes and questions in your Inbox. You can pause or remove it under Schedules."
			return shown, err
		},
		Run: func(_ context.Context, call hosttool.Call) (string, error) {
			form, err := formOf(call)
			if err != nil {
				return "", err
			}
			made, err := s.In(call.Workspace).scheduleService.save(form, true)
			if err != nil {
				return "", err
			}
			text := "The schedule is made, and runs " + made.Words + "."
			for _, next := range made.Next {
				text += " " + next.Format("Monday 2 January 2006, 15:04") + "."
			}
			if !s.timerAgreed() {
				text += " It runs only while Assent's window is open, unless the user changes that under Schedules."
			}
			return text, nil
		},
	}
}
