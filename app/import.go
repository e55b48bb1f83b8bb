package app

import (
	"errors"
	"os"
	"path/filepath"

	"assent/mcphost/importer"
	"assent/policy/problem"
	"assent/store"
)

// FindHosts implements [API].
func (s *Service) FindHosts() []importer.Found {
	var projects []string
	if view, err := s.view(); err == nil {
		for _, root := range view.Roots {
			projects = append(projects, root.Path)
		}
	}
	return importer.Find(projects...)
}

// ReadImport implements [API].
func (s *Service) ReadImport(path string) (ImportPreview, error) {
	preview, err := importer.Read(path)
	return ImportPreview(preview), err
}

// ParseImport implements [API].
func (s *Service) ParseImport(text string) (ImportPreview, error) {
	preview, err := importer.Parse(text)
	return ImportPreview(preview), err
}

// Import implements [API].
func (s *Service) Import(servers []Imported) error {
	view, err := s.view()
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, one := range servers {
		name := one.Candidate.Name
		if err := checkNew(view, name, one.Candidate.Entry); err != nil {
			return err
		}
		if names[name] {
			return problem.New("Rename one of them.", "Two of the servers are named %q.", name)
		}
		names[name] = true
	}
	var added []store.Server
	for _, one := range servers {
		server := store.Server{ID: store.NewID(), Workspace: view.Workspace.ID, Name: one.Candidate.Name, Off: one.Candidate.Off}
		added = append(added, server)
		if err := s.add(server, one); err != nil {
			s.takeBack(added)
			return err
		}
	}
	return s.applied(nil)
}

func (s *Service) add(server store.Server, one Imported) error {
	candidate, err := one.Candidate.Unpack(filepath.Join(s.roster.Folder(server.ID), "bundle"))
	if err != nil {
		return err
	}
	var secrets map[string]string
	server.Entry, secrets = candidate.Fill(one.Answers, one.UseNative && candidate.Native != nil)
	if _, err := s.store.AddServer(server, s.serverRecord(server, "You added the server %s: %s", server.Name, s.gate.Mask(commandLine(server.Entry)))); err != nil {
		return err
	}
	return s.saveSecrets(server, secrets)
}

// takeBack removes what a failed import had added, as far as it can.
func (s *Service) takeBack(servers []store.Server) {
	for _, server := range servers {
		err := s.store.RemoveServer(server.Workspace, server.ID, s.serverRecord(server, "%s was removed again, because its import failed.", server.Name))
		if err == nil || errors.Is(err, store.ErrNotFound) {
			_ = os.RemoveAll(s.roster.Folder(server.ID))
		}
	}
}

// FixVersion implements [API].
func (s *Service) FixVersion(name, version string) error {
	_, m, err := s.added(name)
	if err != nil {
		return err
	}
	entry, err := importer.FixVersion(m.Entry, version)
	if err != nil {
		return err
	}
	return s.UpdateServer(name, entry)
}
