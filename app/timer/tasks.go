package timer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"assent/policy/problem"
)

// mostTriggers is how many triggers a task can have.
const mostTriggers = 48

type taskScheduler struct{}

func (taskScheduler) Name() string     { return "Task Scheduler" }
func (taskScheduler) Interrupts() bool { return false }

func (taskScheduler) Install(j Job) error {
	if err := j.check(); err != nil {
		return err
	}
	if strings.ContainsAny(j.Program+j.Profile, `%"`) { // A task has no way to say that a % does not begin a variable.
		return problem.New("Use folders with plainer names.", "Task Scheduler cannot take a path with a percent sign or a quotation mark.")
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(taskDefinition(j))
	path := filepath.Join(j.Profile, "task.xml")
	if err := errors.Join(err, write(path, text)); err != nil {
		return err
	}
	defer os.Remove(path)
	return run("schtasks", "/Create", "/TN", j.name(), "/XML", path, "/F")
}

func (taskScheduler) Remove(j Job) error {
	if run("schtasks", "/Query", "/TN", j.name()) != nil {
		return nil //nolint:nilerr // There is no such task.
	}
	return run("schtasks", "/Delete", "/TN", j.name(), "/F")
}

// taskDefinition returns a job's XML for the Task Scheduler. It overrides the defaults that keep a laptop's runs from starting.
// The program is started through a console host with no window, since it would otherwise open one at each run.
func taskDefinition(j Job) string {
	minutes, interval := j.Minutes, "PT1H"
	if len(minutes) > mostTriggers {
		minutes, interval = []int{0}, "PT1M"
	}
	var triggers strings.Builder
	for _, minute := range minutes {
		fmt.Fprintf(&triggers, "<TimeTrigger><Repetition><Interval>%s</Interval></Repetition>"+
			"<StartBoundary>2020-01-01T00:%02d:00</StartBoundary></TimeTrigger>\n", interval, minute)
	}
	arguments := "--headless"
	for _, word := range j.command() {
		backslashes := word[len(strings.TrimRight(word, `\`)):] // Before a quotation mark they count half.
		arguments += ` "` + word + backslashes + `"`
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
<RegistrationInfo><Description>Looks for Assent's schedules that are due.</Description></RegistrationInfo>
<Triggers>
%s</Triggers>
<Principals><Principal id="User"><LogonType>InteractiveToken</LogonType><RunLevel>LeastPrivilege</RunLevel></Principal></Principals>
<Settings>
<MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
<DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
<StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
<StartWhenAvailable>true</StartWhenAvailable>
<ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
</Settings>
<Actions Context="User"><Exec><Command>%%SystemRoot%%\System32\conhost.exe</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
`, &triggers, escaped(arguments))
}
