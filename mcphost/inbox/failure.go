package inbox

import (
	"slices"

	"assent/policy/problem"
	"assent/store"
)

// Failure is a scheduled run that failed. It waits in the inbox like a question, but no call does: it is
// kept with its run, where it needs no key, and its answer approves nothing.
type Failure struct {
	problem.Problem
	// Schedule is the schedule's id.
	Schedule string `json:"schedule"`
	Name     string `json:"name"`
	// Paused says that the schedule is.
	Paused bool `json:"paused"`
	// Conversation is empty if the run could not start.
	Conversation string `json:"conversation,omitempty"`
}

// Failures returns the failed runs that the user has not dismissed, oldest first. Those of one schedule share a step.
func (in *Inbox) Failures() (questions []Question, err error) {
	_, _ = in.store.SettleLostRuns() // A profile that cannot be written can still be read.
	runs, err := in.store.FailedRuns()
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	schedules, err := in.store.Schedules()
	for _, run := range runs {
		if i := slices.IndexFunc(schedules, func(s store.Schedule) bool { return s.ID == run.Schedule }); i >= 0 {
			s := schedules[i]
			questions = append(questions, Question{
				ID: run.ID, Kind: RunFailed, Workspace: s.Workspace, Step: s.ID, Asked: run.Started, Expires: run.Started, State: Paused,
				Failure: &Failure{problem.Problem{Cause: run.Cause, Remedy: run.Remedy}, s.ID, s.Name, s.Paused, run.Conversation},
			})
		}
	}
	return questions, err
}

// Failure returns the failed run with an id, if that is in the inbox.
func (in *Inbox) Failure(id string) (Question, bool) {
	all, _ := in.Failures() // The caller goes on to look among the questions, and hears of the trouble there.
	if i := slices.IndexFunc(all, func(q Question) bool { return q.ID == id }); i >= 0 {
		return all[i], true
	}
	return Question{}, false
}

// Dismiss takes failures out of the inbox: all of them, or none. It returns one for each schedule that is to run again.
func (in *Inbox) Dismiss(answers []Answer) (again []Question, err error) {
	all, err := in.Failures()
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, answer := range answers {
		i := slices.IndexFunc(all, func(q Question) bool { return q.ID == answer.ID })
		if i < 0 {
			return nil, errNotOpen
		}
		ids = append(ids, answer.ID)
		if answer.Choice == Approve && !slices.ContainsFunc(again, func(q Question) bool { return q.Step == all[i].Step }) {
			again = append(again, all[i])
		}
	}
	if err := in.store.DismissRuns(ids...); err != nil {
		return nil, err
	}
	in.options.OnChange()
	return again, nil
}
