package app

import (
	"errors"
	"slices"

	"assent/mcphost/catalog"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/store"
)

// Overview implements [API].
func (s *Service) Overview() (Overview, error) {
	view, err := s.view()
	if errors.Is(err, store.ErrNotFound) { // Another process removed the workspace.
		if err = s.SwitchWorkspace(store.DefaultWorkspace); err == nil {
			view, err = s.view()
		}
	}
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Version: Version, Workspace: view.Workspace, Models: view.Models, Questions: s.gate.Questions(), DataFolder: s.store.Dir()}
	settings, err := s.store.Settings()
	if err != nil {
		return o, err
	}
	o.Settings = settingsOf(settings)
	if o.Workspaces, err = s.store.Workspaces(); err != nil {
		return o, err
	}
	if o.Unresolved, err = s.store.CountUnresolved(view.Workspace.ID); err != nil {
		return o, err
	}
	for _, m := range view.Members {
		o.Servers = append(o.Servers, s.serverRow(m, settings))
	}
	for _, root := range view.Roots {
		o.Roots = append(o.Roots, s.rootRow(view, root))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range s.tasks {
		if t.conversation != "" && !slices.Contains(o.Running, t.conversation) {
			o.Running = append(o.Running, t.conversation)
		}
	}
	return o, nil
}

// Keychain implements [API].
func (s *Service) Keychain() (bool, error) {
	storage, err := s.store.KeyStorage()
	return storage == store.InKeychain, err
}

func (s *Service) serverRow(m *roster.Member, settings map[string]string) Server {
	row := Server{ID: m.ID, Name: m.Name, Entry: m.Entry, BuiltIn: m.BuiltIn, Reviewed: m.Reviewed, Unconfined: m.Unconfined(), Withheld: m.Drift.Count()}
	for _, u := range m.Offered() {
		if u.Kind == catalog.KindTool {
			row.Tools++
		}
	}
	switch health := s.roster.Health(m, settings); {
	case m.Off:
		row.State = Off
	case health.Phase == server.Degraded:
		row.State, row.Problem, row.NeedsSignIn = Degraded, health.Problem, health.SignIn
	case !m.Reviewed || row.Withheld > 0:
		row.State = NeedsReview
	case health.Phase == server.Starting:
		row.State = Starting
	default:
		row.State = Ready
	}
	return row
}

func (s *Service) rootRow(view *roster.View, root store.Root) Root {
	row := Root{Root: root, Missing: workspace.Present(root) != nil}
	for _, m := range view.Members {
		if m.Active() && slices.ContainsFunc(m.Roots, func(given store.Root) bool { return policy.Within(given.Path, root.Path) }) {
			row.Servers = append(row.Servers, m.Name)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	row.Preparing = s.preparing[root.Path]
	return row
}
