package timer

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type launchd struct{}

func (launchd) Name() string     { return "a launchd agent" }
func (launchd) Interrupts() bool { return true }

func (launchd) agent(j Job) (path, domain string, err error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, "Library", "LaunchAgents", j.name()+".plist"), fmt.Sprint("gui/", os.Getuid()), err
}

func (l launchd) Install(j Job) error {
	path, domain, err := l.agent(j)
	if err := errors.Join(err, j.check()); err != nil {
		return err
	}
	if err := l.Remove(j); err != nil { // launchd reads an agent only when it loads it.
		return err
	}
	if err := write(path, propertyList(j)); err != nil {
		return err
	}
	if err := run("launchctl", "bootstrap", domain, path); err != nil {
		return errors.Join(err, remove(path))
	}
	return nil
}

func (l launchd) Remove(j Job) error {
	path, domain, err := l.agent(j)
	if service := domain + "/" + j.name(); err == nil && run("launchctl", "print", service) == nil {
		err = run("launchctl", "bootout", service)
	}
	if err != nil {
		return err
	}
	return remove(path)
}

func escaped(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // A builder takes everything.
	return b.String()
}

// propertyList returns a job's launchd file. It uses calendar intervals, because launchd makes up for those after sleep, and
// not for plain ones.
func propertyList(j Job) string {
	var command, env, minutes strings.Builder
	for _, word := range j.command() {
		fmt.Fprintf(&command, "<string>%s</string>", escaped(word))
	}
	for _, pair := range j.Env {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&env, "<key>%s</key><string>%s</string>", escaped(name), escaped(value))
	}
	for _, minute := range j.Minutes {
		fmt.Fprintf(&minutes, "<dict><key>Minute</key><integer>%d</integer></dict>", minute)
	}
	return fmt.Sprintf(xml.Header+`<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0"><dict>
<key>Label</key><string>%s</string>
<key>ProgramArguments</key><array>%s</array>
<key>EnvironmentVariables</key><dict>%s</dict>
<key>StartCalendarInterval</key><array>%s</array>
<key>RunAtLoad</key><true/>
</dict></plist>
`, j.name(), &command, &env, &minutes)
}
