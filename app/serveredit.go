package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/roster"
	"assent/mcphost/sandbox"
	"assent/mcphost/server/launch"
	"assent/policy/problem"
	"assent/store"
)

// RenameServer implements [ServersAPI].
func (s serverService) RenameServer(name, to string) error {
	setup, m, err := s.userServer(name)
	if err != nil || to == name {
		return err
	}
	if err := checkNew(setup, to, m.Entry); err != nil {
		return err
	}
	changed := m.Server
	changed.Name = to
	if err := s.store.UpdateServer(changed, s.serverRecord(changed, "You renamed the server %s to %s.", name, to)); err != nil {
		return err
	}
	s.roster.Stop(m) // Its connection speaks of it by name.
	return s.applyConfig(nil)
}

// namedReach is what a server's command and variables name, and so what review has suggested for it.
func (s scope) namedReach(server store.Server) (paths, sites []string, known bool) {
	config := s.roster.Config(&roster.Member{Server: server}, server.Entry.Reach, nil)
	if _, err := config.Spec(); err != nil {
		return nil, nil, false
	}
	for _, want := range commandNeeds(config).Paths {
		paths = append(paths, want.Path)
	}
	return paths, roster.NamedSites(s.store, server), true
}

// reachAfterEdit takes back the folders and sites that a server was given because its command named them, and that it names no longer.
// The edit suspends the server anyway, and its next review suggests what it names now.
func (s scope) reachAfterEdit(was, now store.Server) store.Reach {
	reach := now.Entry.Reach
	if was.Entry.URL != "" || now.Entry.URL != "" || len(reach.Roots)+len(reach.Extra)+len(reach.Sites) == 0 {
		return reach
	}
	oldPaths, oldSites, _ := s.namedReach(was)
	paths, sites, known := s.namedReach(now)
	if !known {
		return reach
	}
	dropped := func(before, after []string) func(string) bool {
		return func(name string) bool { return slices.Contains(before, name) && !slices.Contains(after, name) }
	}
	reach.Roots = slices.DeleteFunc(slices.Clone(reach.Roots), dropped(oldPaths, paths))
	reach.Extra = slices.DeleteFunc(slices.Clone(reach.Extra), func(r store.Root) bool { return dropped(oldPaths, paths)(r.Path) })
	reach.Sites = slices.DeleteFunc(slices.Clone(reach.Sites), dropped(oldSites, sites))
	return reach
}

func missingCommandKey(server store.Server) string { return "missing-command/" + server.ID }

// noteMissingCommand remembers that a server's program is not installed. Finding that out may take the login shell,
// which is too slow for each list of servers. It reads no secret, variable or file that the entry refers to.
func (s scope) noteMissingCommand(server store.Server) {
	e := server.Entry
	var note []byte
	if _, ownPath := e.Env["PATH"]; e.URL == "" && !ownPath && !strings.Contains(e.Command+e.Dir, "${") &&
		!launch.OnOwnPath(e.Command, e.Dir) {
		bare, _ := launch.Expand(store.Entry{Command: e.Command, Dir: e.Dir}, nil) // It has no references.
		if _, err := launch.Resolve(bare); err != nil {
			note, _ = json.Marshal(problem.Of(err))
		}
	}
	// The note only informs the list, so failing to keep it must not fail a change.
	if settings, err := s.store.Settings(); err == nil && settings[missingCommandKey(server)] != string(note) {
		_ = s.store.SetPreference(missingCommandKey(server), string(note))
		s.changed()
	}
}

func missingCommand(m *roster.Member, settings map[string]string) (p *problem.Problem) {
	if note := settings[missingCommandKey(m.Server)]; note != "" && !m.Reviewed && !launch.OnOwnPath(m.Entry.Command, m.Entry.Dir) {
		_ = json.Unmarshal([]byte(note), &p) // A spoilt note says nothing.
	}
	return p
}

// missingFolders returns the folders that a server was given, or that its arguments name, and that are not there.
func missingFolders(m *roster.Member) (missing []string) {
	if m.BuiltIn || m.Off || !m.Local() {
		return nil
	}
	paths := slices.Clone(m.Entry.Reach.Roots)
	for _, extra := range m.Entry.Reach.Extra {
		paths = append(paths, extra.Path)
	}
	missing = slices.DeleteFunc(paths, func(path string) bool { _, err := os.Stat(path); return !os.IsNotExist(err) })
	for _, arg := range m.Entry.Args {
		if !strings.ContainsAny(arg, "$,"+string(filepath.ListSeparator)) && sandbox.LacksFolder(arg) && !slices.Contains(missing, arg) {
			missing = append(missing, arg)
		}
	}
	return missing
}

// FolderFor implements [ServersAPI].
func (s serverService) FolderFor(callID string) (string, error) {
	call, err := s.store.Get(callID)
	if err != nil || call.Workspace != s.workspace {
		return "", err
	}
	return s.gate.FolderFor(call), nil
}
