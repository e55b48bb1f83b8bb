package limits

const (
	// Schedules bounds the schedules of a workspace.
	Schedules = 100
	// SchedulePromptBytes bounds what a schedule asks for.
	SchedulePromptBytes = 32 << 10
	// ScheduleFailures in a row pause a schedule.
	ScheduleFailures = 3
	// WaitingRuns bounds the runs of one schedule that wait in the inbox, each of which may hold a change set.
	WaitingRuns = 10
	// RunsAtOnce bounds the scheduled runs in one process, as after waking, when many can be due together.
	RunsAtOnce = 3
)
