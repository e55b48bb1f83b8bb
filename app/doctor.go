package app

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"assent/mcphost/roster"
	"assent/mcphost/sandbox"
	"assent/mcphost/workspace"
	"assent/policy/problem"
	"assent/store"
)

// Check is one finding of the doctor.
type Check struct {
	Name string `json:"name"`
	// Detail says what was found. Problem is set where something must be done.
	Detail  string           `json:"detail,omitempty"`
	Problem *problem.Problem `json:"problem,omitempty"`
}

// Doctor implements [ProfileAPI]. It contacts each model, and starts each reviewed server.
func (s profileService) Doctor(ctx context.Context) ([]Check, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	type examination struct {
		name string
		run  func() (detail string, err error)
	}
	var all []examination
	if len(setup.Models) == 0 {
		all = append(all, examination{"Models", func() (string, error) { _, err := s.storedModel(""); return "", err }})
	}
	for _, m := range setup.Models {
		all = append(all, examination{"Model " + m.Name, func() (string, error) {
			return "It answers.", s.otherSubjects().TestModel(ctx, ModelForm{Model: m})
		}})
	}
	for _, root := range setup.Roots {
		all = append(all, examination{"Folder " + root.Path, func() (string, error) { return "It is there.", workspace.Present(root) }})
	}
	for _, m := range setup.Members[1:] {
		all = append(all, examination{"Server " + m.Name, func() (string, error) { return s.examineServer(ctx, m) }})
	}
	all = append(all, examination{"Sandbox", examineSandbox},
		examination{"Keychain", s.examineKeychain}, examination{"History", s.examineHistory})

	checks := make([]Check, len(all))
	var running sync.WaitGroup
	for i, e := range all {
		running.Go(func() {
			detail, err := e.run()
			if checks[i] = (Check{Name: e.name, Problem: problem.Of(err)}); err == nil {
				checks[i].Detail = detail
			}
		})
	}
	running.Wait()
	return checks, nil
}

func (s profileService) examineServer(ctx context.Context, m *roster.Member) (string, error) {
	if err := s.store.CheckRestored(m.Server); err != nil {
		return "", err
	}
	if m.Off {
		return "It is switched off.", nil
	}
	if m.Reviewed {
		if _, err := s.roster.Open(ctx, m, roster.Now()); err != nil {
			return "", err
		}
		_, now, err := s.member(m.Name)
		if err != nil || now.Drift.Count() == 0 {
			return "It starts, and offers what you reviewed.", err
		}
	}
	return "", problem.New(fmt.Sprintf(`Review it under Servers, or with "assent servers review %s".`, m.Name),
		"It is new, or has changed since you reviewed it.")
}

func examineSandbox() (string, error) {
	support := sandbox.Status()
	if support.Layer == sandbox.None {
		return "", problem.New(support.Remedy, "%s", support.Summary)
	}
	return strings.TrimSpace(support.Summary + " " + support.Remedy), nil
}

func (s profileService) examineKeychain() (string, error) {
	inKeychain, err := s.Keychain()
	if inKeychain {
		return "Keys are protected by this computer's keychain.", err
	}
	return "No keychain is in use, so keys are protected by a file that only you can read.", err
}

func (s profileService) examineHistory() (string, error) {
	verdict, err := s.otherSubjects().VerifyHistory()
	if err == nil && verdict.Integrity != store.Intact {
		err = problem.New(`Keep a copy of the data folder, and restore a backup with "assent restore" if you have one.`, "%s", verdict.Message)
	}
	return verdict.Message, err
}

// Keychain implements [ProfileAPI].
func (s profileService) Keychain() (bool, error) {
	storage, err := s.store.KeyStorage()
	return storage == store.InKeychain, err
}
