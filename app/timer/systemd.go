package timer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"assent/policy/problem"
)

type systemd struct{}

func (systemd) Name() string     { return "a systemd user timer" }
func (systemd) Interrupts() bool { return false }

// units returns the path of a job's units, less the extension.
func (systemd) units(j Job) (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "systemd", "user", j.name()), err
}

func systemctl(args ...string) error { return run("systemctl", append([]string{"--user"}, args...)...) }

func (s systemd) Install(j Job) error {
	units, err := s.units(j)
	if err := errors.Join(err, j.check()); err != nil {
		return err
	}
	if strings.ContainsAny(j.Program, `"'\$`) {
		return problem.New("Move Assent to a folder with a plainer name.", "systemd cannot start a program whose path is %q.", j.Program)
	}
	first, timer := !exists(units+".timer"), j.name()+".timer"
	err = errors.Join(write(units+".service", serviceUnit(j)), write(units+".timer", timerUnit(j)))
	for _, request := range [][]string{{"daemon-reload"}, {"enable", timer}, {"restart", timer}} {
		if err == nil {
			err = systemctl(request...)
		}
	}
	if err != nil && first {
		_ = s.Remove(j) // What failed is the news.
	}
	return err
}

// Remove deletes the units even if systemd does not answer, since then it has nothing to start at the next sign-in.
func (s systemd) Remove(j Job) error {
	units, err := s.units(j)
	if err != nil || !exists(units+".timer") {
		return err
	}
	stopped := systemctl("disable", "--now", j.name()+".timer")
	if err := errors.Join(remove(units+".timer"), remove(units+".service")); err != nil || stopped != nil {
		return errors.Join(stopped, err)
	}
	return systemctl("daemon-reload")
}

// quoted makes one word of a unit file, in which % would begin a specifier.
func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`).Replace(text) + `"`
}

func serviceUnit(j Job) string {
	var command, env []string
	for _, word := range j.command() {
		command = append(command, quoted(strings.ReplaceAll(word, "$", "$$")))
	}
	for _, pair := range j.Env {
		env = append(env, quoted(pair))
	}
	// The condition keeps the timer quiet once Assent is uninstalled. With "mixed", Assent ends its own servers in good order.
	return fmt.Sprintf(`[Unit]
Description=Assent's schedules
ConditionFileIsExecutable=%s

[Service]
Type=oneshot
ExecStart=%s
Environment=%s
KillMode=mixed
`, strings.ReplaceAll(j.Program, "%", "%%"), strings.Join(command, " "), strings.Join(env, " "))
}

func timerUnit(j Job) string {
	minutes := make([]string, len(j.Minutes))
	for i, minute := range j.Minutes {
		minutes[i] = fmt.Sprintf("%02d", minute)
	}
	return fmt.Sprintf(`[Unit]
Description=Look for Assent's schedules that are due

[Timer]
OnCalendar=*-*-* *:%s:00
AccuracySec=1s
Persistent=true

[Install]
WantedBy=timers.target
`, strings.Join(minutes, ","))
}
