package app

import (
	"context"
	"errors"

	"assent/store"
)

// ProfileAPI is the state and the settings of the whole profile.
type ProfileAPI interface {
	// Overview is what the sidebar and most screens show. Ask again on a "changed" event and on focus.
	Overview() (Overview, error)
	SaveSettings(settings Settings) error
	// Keychain is false where keys are kept in an owner-only file. Asking may prompt to unlock the keychain.
	Keychain() (bool, error)
	// Doctor checks models, servers, sandbox, keychain and history.
	Doctor(ctx context.Context) ([]Check, error)
}

type profileService struct{ scope }

// Overview is the state of the profile and of one workspace: the default one, if the one that was asked for has gone.
type Overview struct {
	Version    string            `json:"version"`
	Workspace  store.Workspace   `json:"workspace"`
	Workspaces []store.Workspace `json:"workspaces"`
	// Models has the default first.
	Models []store.Model `json:"models"`
	Roots  []Root        `json:"roots"`
	// Servers has the built-in server first.
	Servers []ServerRow    `json:"servers"`
	Skills  SkillsOverview `json:"skills"`
	// Running holds the ids of the conversations that are at work.
	Running []string `json:"running"`
	// Unresolved counts the calls whose completion is unknown and that the user has not marked.
	Unresolved int      `json:"unresolved"`
	Settings   Settings `json:"settings"`
	DataFolder string   `json:"dataFolder"`
}

// Overview implements [ProfileAPI].
func (s profileService) Overview() (Overview, error) {
	setup, err := s.syncSetup()
	if errors.Is(err, store.ErrNotFound) { // The workspace was removed.
		setup, err = s.roster.Sync(store.DefaultWorkspace)
	}
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Version: Version, Workspace: setup.Workspace, Models: setup.Models, DataFolder: s.store.Dir()}
	settings, err := s.store.Settings()
	if err != nil {
		return o, err
	}
	o.Settings = settingsOf(settings)
	if o.Workspaces, err = s.store.Workspaces(); err != nil {
		return o, err
	}
	if o.Unresolved, err = s.store.CountUnresolved(setup.Workspace.ID); err != nil {
		return o, err
	}
	for _, m := range setup.Members {
		o.Servers = append(o.Servers, s.otherSubjects().serverRow(m, settings))
	}
	for _, root := range setup.Roots {
		o.Roots = append(o.Roots, s.otherSubjects().rootRow(setup, root))
	}
	o.Running, o.Skills = s.running(), s.skillsOverview(setup)
	return o, nil
}
