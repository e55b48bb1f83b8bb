package timertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func systemctl(s *state, home string, args []string) (err error) {
	if len(args) < 2 || args[0] != "--user" {
		return unknown(args)
	}
	unit := args[len(args)-1]
	timer, loaded := s.Loaded[unit]
	switch request := strings.Join(args[1:len(args)-1], " "); {
	case request == "" && unit == "daemon-reload":
		clear(s.Loaded)
		files, _ := filepath.Glob(filepath.Join(home, ".config", "systemd", "user", "*.timer"))
		for i := 0; i < len(files) && err == nil; i++ {
			s.Loaded[filepath.Base(files[i])], err = readUnits(strings.TrimSuffix(files[i], ".timer"))
		}
	case !loaded:
		return fmt.Errorf("Unit %s not found.", unit)
	case request == "enable":
		s.Enabled[unit] = true
	case request == "restart":
		s.Active[unit] = timer
	case request == "disable --now":
		delete(s.Active, unit)
		delete(s.Enabled, unit)
	default:
		return unknown(args)
	}
	return err
}

// readUnit returns a unit's settings as "Section.Key". It must have each of the keys, and no other.
func readUnit(path string, keys ...string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	settings, section := map[string]string{}, ""
	for line := range strings.Lines(string(data)) {
		key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		switch {
		case key == "":
		case !isSetting:
			section = strings.Trim(key, "[]") + "."
		case !slices.Contains(keys, section+key) || strings.Contains(strings.ReplaceAll(value, "%%", ""), "%"):
			return nil, fmt.Errorf("unknown setting or specifier: %s", line)
		default:
			settings[section+key] = strings.ReplaceAll(value, "%%", "%")
		}
	}
	if len(settings) != len(keys) {
		err = errors.Join(err, fmt.Errorf("%s lacks some of %q", path, keys))
	}
	return settings, err
}

func readUnits(stem string) (t Timer, err error) {
	timer, err := readUnit(stem+".timer", "Unit.Description", "Timer.OnCalendar", "Timer.AccuracySec", "Timer.Persistent",
		"Install.WantedBy")
	if err != nil {
		return t, err
	}
	service, err := readUnit(stem+".service",
		"Unit.Description", "Unit.ConditionFileIsExecutable", "Service.Type", "Service.ExecStart", "Service.Environment",
		"Service.KillMode")
	if err != nil {
		return t, err
	}
	calendar := regexp.MustCompile(`^\*-\*-\* \*:([0-5]\d(?:,[0-5]\d)*):00$`).FindStringSubmatch(timer["Timer.OnCalendar"])
	if calendar == nil || timer["Timer.Persistent"] != "true" || timer["Install.WantedBy"] != "timers.target" ||
		service["Service.Type"] != "oneshot" {
		return t, fmt.Errorf("this timer would miss runs: %q %q", timer, service)
	}
	for minute := range strings.SplitSeq(calendar[1], ",") {
		n, _ := strconv.Atoi(minute) // It has matched.
		t.Minutes = append(t.Minutes, n)
	}
	if strings.Contains(strings.ReplaceAll(service["Service.ExecStart"], "$$", ""), "$") {
		return t, errors.New("the command names a variable")
	}
	if t.Command, err = words(strings.ReplaceAll(service["Service.ExecStart"], "$$", "$")); err != nil {
		return t, err
	}
	if _, err := os.Stat(service["Unit.ConditionFileIsExecutable"]); err != nil {
		return t, err
	}
	t.Env, err = words(service["Service.Environment"])
	return t, err
}

// words reads quoted words with C's escapes.
func words(line string) (all []string, err error) {
	for line != "" {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		word, _ := strconv.Unquote(quoted) // It has just been read.
		all, line = append(all, word), strings.TrimPrefix(line[len(quoted):], " ")
	}
	return all, nil
}
