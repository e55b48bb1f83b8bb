package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"assent/mcphost/chat"
	"assent/mcphost/roster"
	"assent/mcphost/schedule"
	"assent/policy"
	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// SchedulesAPI manages a workspace's schedules. Each is named by its id or its name.
type SchedulesAPI interface {
	// Schedules lists the workspace's, oldest first. Ask again on a "changed" or an "inbox" event.
	Schedules() ([]Schedule, error)
	// PreviewTimes says what a choice of times comes to.
	PreviewTimes(choice schedule.Choice) (ScheduleTimes, error)
	// PreviewRule checks a rule and words it, without making it.
	PreviewRule(form RuleForm) (Rule, error)
	// DraftSchedule returns a form that repeats a conversation's first request, with its model and its tools.
	DraftSchedule(conversation string) (ScheduleForm, error)
	SaveSchedule(form ScheduleForm) (Schedule, error)
	PauseSchedule(id string, paused bool) error
	// RemoveSchedule removes a schedule and its rules. Its conversations stay.
	RemoveSchedule(id string) error
	// RunSchedule runs a schedule now, paused or not, to the end of its turn.
	RunSchedule(ctx context.Context, id string) (chat.End, error)
	// Timer says whether the profile's schedules run while the window is closed.
	Timer() (Timer, error)
	// SetTimer gives or takes back the user's agreement to that.
	SetTimer(on bool) error
}

type scheduleService struct{ scope }

const (
	comingTimes = 3
	listedRuns  = 5
)

// ScheduleTimes is when a schedule runs.
type ScheduleTimes struct {
	Cron string `json:"cron"`
	// Words fit within a sentence.
	Words string      `json:"words"`
	Next  []time.Time `json:"next"`
}

// Schedule is a schedule's row.
type Schedule struct {
	store.Schedule
	When  schedule.Choice `json:"when"`
	Words string          `json:"words"`
	// Next is empty while it is paused.
	Next  []time.Time `json:"next"`
	Rules []Rule      `json:"rules"`
	// Runs are the latest, newest first.
	Runs []store.Run `json:"runs"`
	// Warnings say why its next run is likely to fail, or not to come.
	Warnings []string `json:"warnings"`
}

// ScheduleForm is a schedule as the user writes it.
type ScheduleForm struct {
	// ID is empty for a new one.
	ID     string          `json:"id,omitempty"`
	Name   string          `json:"name"`
	Prompt string          `json:"prompt"`
	When   schedule.Choice `json:"when"`
	// Model, Limited and Tools are as in [store.Task].
	Model   string       `json:"model,omitempty"`
	Limited bool         `json:"limited,omitzero"`
	Tools   []string     `json:"tools,omitempty"`
	Budget  store.Budget `json:"budget,omitzero"`
	// AddRules are made for this schedule. Revoke has the ids of those of its rules that go.
	AddRules []RuleForm `json:"addRules,omitempty"`
	Revoke   []string   `json:"revoke,omitempty"`
}

// Schedules implements [SchedulesAPI].
func (s scheduleService) Schedules() ([]Schedule, error) {
	_, _ = s.store.SettleLostRuns() // A profile that cannot be written can still be read.
	stored, err := s.stored()
	if err != nil {
		return nil, err
	}
	rules, err := s.otherSubjects().Rules()
	rows := make([]Schedule, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		rows[i], err = s.row(stored[i], rules)
	}
	return rows, err
}

func (s scheduleService) stored() ([]store.Schedule, error) {
	all, err := s.store.Schedules()
	return slices.DeleteFunc(all, func(each store.Schedule) bool { return each.Workspace != s.workspace }), err
}

func (s scheduleService) row(stored store.Schedule, rules []Rule) (row Schedule, err error) {
	now := s.now()
	times, done, err := s.timesOf(stored, now)
	if err != nil {
		return row, err
	}
	row = Schedule{Schedule: stored, When: times.Choice(), Words: times.String()}
	if !stored.Paused {
		row.Next = times.Coming(done, now, comingTimes)
	}
	for _, rule := range rules {
		if rule.Schedule == stored.ID {
			row.Rules = append(row.Rules, rule)
		}
	}
	if stored.Paused && s.store.SchedulesArrived() {
		row.Warnings = append(row.Warnings,
			"Assent's data was copied, moved or restored. Resume this schedule only if it no longer runs from the old place.")
	}
	if _, err := s.checkTask(stored.Task); err != nil {
		row.Warnings = append(row.Warnings, err.Error())
	} else if m, _ := s.storedModel(stored.Model); m.NeedsVariable() && s.timerAgreed() {
		row.Warnings = append(row.Warnings,
			"The model "+m.Name+" needs an environment variable, which a run with the window closed may not have.")
	}
	row.Runs, err = s.store.Runs(stored.ID, listedRuns)
	return row, err
}

// timesOf returns a schedule's times, and the slot up to which none is due.
func (s *Service) timesOf(stored store.Schedule, now time.Time) (schedule.Times, store.Slot, error) {
	times, err := schedule.Parse(stored.Cron)
	if err != nil {
		return times, 0, err
	}
	last, err := s.store.LastSlot(stored.ID, schedule.Horizon(now))
	return times, schedule.Done(stored.Since, last, now), err
}

// PreviewTimes implements [SchedulesAPI].
func (s scheduleService) PreviewTimes(choice schedule.Choice) (ScheduleTimes, error) {
	times, err := choice.Times()
	if err != nil {
		return ScheduleTimes{}, err
	}
	return ScheduleTimes{times.Cron, times.String(), times.Coming(0, s.now(), comingTimes)}, nil
}

// PreviewRule implements [SchedulesAPI].
func (s scheduleService) PreviewRule(form RuleForm) (Rule, error) {
	rule, err := s.otherSubjects().ruleFrom(form)
	if err != nil {
		return Rule{}, err
	}
	setup, err := s.syncSetup()
	if err != nil {
		return Rule{}, err
	}
	rule.Schedule = "unsaved" // A schedule's block binds servers in its own way.
	return ruleRow(setup, store.UsedRule{Rule: rule}), nil
}

// scheduleGap says how a schedule's block binds the servers, whose sandboxes are shared with the whole workspace.
func scheduleGap(setup *roster.Setup, rule policy.Rule) string {
	if rule.Schedule == "" || !rule.Block {
		return ""
	} else if rule.Activity == policy.Visiting {
		return "A server that is held to its sites cannot connect there while a run uses it, even for another conversation."
	}
	alone := policy.NewRuleSet(rule.Workspace, policy.InRunOf(rule.Schedule, []policy.Rule{rule}))
	changes := rule.Activity != policy.Reading
	var names []string
	for _, m := range setup.Members {
		reached := func(folder string) bool { return m.Reaches(folder, changes) }
		if m.Active() && slices.ContainsFunc(alone.Unchangeable("", time.Now()), reached) {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return ""
	} else if changes {
		return "Its runs can only read through " + strings.Join(names, ", ") + ", which could make changes there."
	}
	return "Its runs cannot use " + strings.Join(names, ", ") + ", which could read there."
}

// DraftSchedule implements [SchedulesAPI].
func (s scheduleService) DraftSchedule(conversation string) (ScheduleForm, error) {
	form, err := s.formLike(conversation)
	for page := (chat.Page{}); err == nil; {
		page, err = s.chat.Transcript(conversation, page.Earlier)
		if i := slices.IndexFunc(page.Items, func(item chat.Item) bool { return item.Kind == chat.ItemUser }); i >= 0 {
			form.Prompt = page.Items[i].Text
		}
		if page.Earlier == 0 {
			break
		}
	}
	return form, err
}

// formLike returns a form with a conversation's title, model and tools.
func (s scheduleService) formLike(conversation string) (form ScheduleForm, err error) {
	c, err := s.store.Conversation(conversation)
	if err != nil {
		return form, err
	}
	setup, err := s.syncSetup()
	if err != nil {
		return form, err
	}
	form = ScheduleForm{Name: c.Title, Model: c.Model}
	form.Tools, form.Limited = toolsLeftOn(setup, c.Off)
	return form, nil
}

// check returns the schedule that a form describes, and its new rules.
func (s scheduleService) check(form ScheduleForm) (stored store.Schedule, rules []policy.Rule, err error) {
	if err := checkName("schedule", form.Name); err != nil {
		return stored, nil, err
	}
	all, err := s.stored()
	switch {
	case err != nil:
		return stored, nil, err
	case strings.TrimSpace(form.Prompt) == "":
		return stored, nil, problem.New("Say what each run should do.", "The schedule asks for nothing.")
	case len(form.Prompt) > limits.SchedulePromptBytes:
		return stored, nil, problem.New("Put the details in a file, and name that.",
			"A schedule's request can be at most %d kB.", limits.SchedulePromptBytes>>10)
	case slices.ContainsFunc(all, func(other store.Schedule) bool { return other.Name == form.Name && other.ID != form.ID }):
		return stored, nil, problem.New("Choose another name, or remove that one first.",
			"There is already a schedule named %q.", form.Name)
	case form.ID == "" && len(all) >= limits.Schedules:
		return stored, nil, problem.New("Remove one first.", "A workspace can have at most %d schedules.", limits.Schedules)
	}
	times, err := form.When.Times()
	if err != nil {
		return stored, nil, err
	}
	stored = store.Schedule{ID: form.ID, Workspace: s.workspace, Name: form.Name, Since: schedule.SlotAt(s.now())}
	stored.Task = store.Task{Prompt: form.Prompt, Cron: times.Cron, Model: form.Model, Limited: form.Limited, Budget: form.Budget}
	if form.Limited {
		stored.Tools = form.Tools
	}
	for _, ruleForm := range form.AddRules {
		rule, err := s.otherSubjects().ruleFrom(ruleForm)
		if err != nil {
			return stored, nil, err
		}
		rules = append(rules, rule)
	}
	_, err = s.checkTask(stored.Task)
	return stored, rules, err
}

// SaveSchedule implements [SchedulesAPI].
func (s scheduleService) SaveSchedule(form ScheduleForm) (Schedule, error) {
	return s.save(form, false)
}

func (s scheduleService) save(form ScheduleForm, proposed bool) (Schedule, error) {
	stored, added, err := s.check(form)
	if err != nil {
		return Schedule{}, err
	}
	details := " the schedule " + stored.Name + " (" + stored.Cron + ")."
	for _, rule := range added {
		details += " Its new rule: " + rule.Sentence("a server")
	}
	if len(form.Revoke) > 0 {
		details += " You revoked some of its rules."
	}
	if form.ID == "" {
		stored.ID, stored.Proposed = store.NewID(), proposed
		err = s.store.AddSchedule(stored, added, s.settingRecord("You made%s", s.mask(details)))
	} else {
		err = s.store.UpdateSchedule(stored, added, form.Revoke, s.settingRecord("You changed%s", s.mask(details)))
	}
	if err := s.afterScheduleChange(err); err != nil {
		return Schedule{}, err
	}
	if stored, err = s.store.Schedule(s.workspace, stored.ID); err != nil {
		return Schedule{}, err
	}
	rules, err := s.otherSubjects().Rules()
	if err != nil {
		return Schedule{}, err
	}
	return s.row(stored, rules)
}

// afterScheduleChange follows a change to the schedules. The change stands even if the system's timer cannot follow it.
func (s scheduleService) afterScheduleChange(err error) error {
	if err == nil {
		if err := s.updateTimer(); err != nil {
			s.notice("Runs with the window closed may be late. " + err.Error())
		}
	}
	return s.applyConfig(err)
}

// PauseSchedule implements [SchedulesAPI].
func (s scheduleService) PauseSchedule(id string, paused bool) error {
	stored, err := s.store.Schedule(s.workspace, id)
	if err != nil || stored.Paused == paused {
		return err
	}
	record := s.settingRecord("You resumed the schedule %s.", stored.Name)
	if paused {
		record = s.settingRecord("You paused the schedule %s.", stored.Name)
	}
	return s.applyConfig(s.store.PauseSchedule(stored, paused, schedule.SlotAt(s.now()), record))
}

// RemoveSchedule implements [SchedulesAPI].
func (s scheduleService) RemoveSchedule(id string) error {
	stored, err := s.store.Schedule(s.workspace, id)
	if err != nil {
		return err
	}
	s.otherSubjects().listAbandonedReviews() // What a killed run has staged waits for an answer too.
	return s.afterScheduleChange(s.store.RemoveSchedule(stored, s.settingRecord("You removed the schedule %s.", stored.Name)))
}
