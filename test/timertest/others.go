package timertest

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// node is an XML element.
type node struct {
	XMLName  xml.Name
	Text     string `xml:",chardata"`
	Children []node `xml:",any"`
}

func parse(data []byte) (root node, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return root, decoder.Decode(&root)
}

// at returns the first element along a path, or an empty one.
func (n node) at(path string) node {
	for name := range strings.SplitSeq(path, "/") {
		i := slices.IndexFunc(n.Children, func(child node) bool { return child.XMLName.Local == name })
		if i < 0 {
			return node{}
		}
		n = n.Children[i]
	}
	return n
}

func launchctl(s *state, home string, args []string) error {
	domain := fmt.Sprint("gui/", os.Getuid())
	switch {
	case len(args) == 3 && args[0] == "bootstrap" && args[1] == domain:
		label, timer, err := readAgent(args[2])
		if _, loaded := s.Active[label]; loaded || err != nil {
			return errors.Join(errors.New("Bootstrap failed: 5: Input/output error"), err)
		}
		s.Active[label], s.Enabled[label] = timer, args[2] == filepath.Join(home, "Library", "LaunchAgents", label+".plist")
	case len(args) == 2 && (args[0] == "print" || args[0] == "bootout") && strings.HasPrefix(args[1], domain+"/"):
		if _, loaded := s.Active[filepath.Base(args[1])]; !loaded {
			return errors.New("Could not find service")
		} else if args[0] == "bootout" {
			delete(s.Active, filepath.Base(args[1]))
		}
	default:
		return unknown(args)
	}
	return nil
}

func readAgent(path string) (label string, t Timer, err error) {
	data, err := os.ReadFile(path)
	root, unread := parse(data)
	if err := errors.Join(err, unread); err != nil {
		return "", t, err
	}
	atLoad := false
	for pair := range slices.Chunk(root.at("dict").Children, 2) {
		switch value := pair[1]; pair[0].Text + " " + value.XMLName.Local {
		case "Label string":
			label = value.Text
		case "RunAtLoad true":
			atLoad = true
		case "ProgramArguments array":
			for _, word := range value.Children {
				t.Command = append(t.Command, word.Text)
			}
		case "EnvironmentVariables dict":
			for variable := range slices.Chunk(value.Children, 2) {
				t.Env = append(t.Env, variable[0].Text+"="+variable[1].Text)
			}
		case "StartCalendarInterval array":
			for _, interval := range value.Children {
				minute, err := strconv.Atoi(interval.at("integer").Text)
				if err != nil || len(interval.Children) != 2 || interval.at("key").Text != "Minute" {
					return "", t, errors.New("an interval is not a minute of each hour")
				}
				t.Minutes = append(t.Minutes, minute)
			}
		default:
			return "", t, fmt.Errorf("unknown key or type: %s", pair[0].Text)
		}
	}
	if !atLoad {
		err = errors.New("the agent would miss what fell due while the computer was off")
	}
	return label, t, err
}

func schtasks(s *state, _ string, args []string) (err error) {
	if len(args) < 3 || args[1] != "/TN" {
		return unknown(args)
	}
	name := args[2]
	_, found := s.Active[name]
	switch {
	case len(args) == 6 && args[0] == "/Create" && args[3] == "/XML" && args[5] == "/F":
		timer, err := readTask(args[4])
		if err != nil {
			return err
		}
		s.Active[name], s.Enabled[name] = timer, true
	case !found:
		return errors.New("ERROR: The system cannot find the file specified.")
	case len(args) == 4 && args[0] == "/Delete" && args[3] == "/F":
		delete(s.Active, name)
	case len(args) != 3 || args[0] != "/Query":
		return unknown(args)
	}
	return nil
}

func readTask(path string) (t Timer, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	}
	task, unread := parse(data)
	triggers := task.at("Triggers").Children
	if err != nil || unread != nil || task.XMLName.Space != "http://schemas.microsoft.com/windows/2004/02/mit/task" || len(triggers) > 48 {
		return t, errors.Join(errors.New("ERROR: The task XML is malformed."), err, unread)
	}
	for setting, want := range map[string]string{
		"Settings/StartWhenAvailable": "true", "Settings/DisallowStartIfOnBatteries": "false", "Settings/StopIfGoingOnBatteries": "false",
		"Principals/Principal/LogonType": "InteractiveToken", "Principals/Principal/RunLevel": "LeastPrivilege",
		"Actions/Exec/Command": `%SystemRoot%\System32\conhost.exe`,
	} {
		if task.at(setting).Text != want {
			return t, fmt.Errorf("%s is not %s", setting, want)
		}
	}
	for _, trigger := range triggers {
		start, err := time.Parse("2006-01-02T15:04:05", trigger.at("StartBoundary").Text)
		step := map[string]int{"PT1H": 60, "PT1M": 1}[trigger.at("Repetition/Interval").Text]
		if err != nil || step == 0 {
			return t, errors.New("a trigger does not repeat each hour")
		}
		for minute := start.Minute(); minute < 60; minute += step {
			t.Minutes = append(t.Minutes, minute)
		}
	}
	// Before a closing quotation mark, two backslashes stand for one.
	line, word := task.at("Actions/Exec/Arguments").Text, regexp.MustCompile(` "([^"%]*[^"%\\])((?:\\\\)*)"`)
	for _, match := range word.FindAllStringSubmatch(line, -1) {
		t.Command = append(t.Command, match[1]+match[2][:len(match[2])/2])
	}
	if word.ReplaceAllString(line, "") != "--headless" {
		err = fmt.Errorf("the arguments cannot be read: %s", line)
	}
	return t, err
}
