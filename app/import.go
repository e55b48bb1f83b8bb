package app

import (
	"errors"
	"os"
	"path/filepath"

	"assent/mcphost/importer"
	"assent/policy/problem"
	"assent/store"
)

// ImportsAPI adds servers: by hand, or from what other hosts and publishers provide.
type ImportsAPI interface {
	// AddServer starts nothing. Secrets in the entry move to the secret store.
	AddServer(name string, entry store.Entry) error
	// FindHosts lists other hosts' configuration files on this computer.
	FindHosts() []importer.Found
	// ReadImport reads a configuration file or a .mcpb bundle, and adds nothing.
	ReadImport(path string) (ImportPreview, error)
	// ParseImport reads a pasted command line, URL or JSON, and adds nothing.
	ParseImport(text string) (ImportPreview, error)
	// Import adds all of the servers or none.
	Import(servers []Imported) error
}

type importService struct{ scope }

// ImportPreview is what an import would add.
type ImportPreview importer.Preview

// Imported is a candidate as the user settled it.
type Imported struct {
	Candidate importer.Candidate `json:"candidate"`
	// Answers fill the candidate's inputs, by key.
	Answers   map[string]string `json:"answers,omitempty"`
	UseNative bool              `json:"useNative,omitempty"`
}

// FindHosts implements [ImportsAPI].
func (s importService) FindHosts() []importer.Found {
	var projects []string
	if setup, err := s.syncSetup(); err == nil {
		for _, root := range setup.Roots {
			projects = append(projects, root.Path)
		}
	}
	return importer.Find(projects...)
}

// ReadImport implements [ImportsAPI].
func (s importService) ReadImport(path string) (ImportPreview, error) {
	preview, err := importer.Read(path)
	return ImportPreview(preview), err
}

// ParseImport implements [ImportsAPI].
func (s importService) ParseImport(text string) (ImportPreview, error) {
	preview, err := importer.Parse(text)
	return ImportPreview(preview), err
}

// Import implements [ImportsAPI].
func (s importService) Import(servers []Imported) error {
	setup, err := s.syncSetup()
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, one := range servers {
		name := one.Candidate.Name
		if err := checkNew(setup, name, one.Candidate.Entry); err != nil {
			return err
		}
		if err := one.Candidate.Check(one.Answers); err != nil {
			return err
		}
		if names[name] {
			return problem.New("Rename one of them.", "Two of the servers are named %q.", name)
		}
		names[name] = true
	}
	var added []store.Server
	for _, one := range servers {
		server := store.Server{ID: store.NewID(), Workspace: setup.Workspace.ID, Name: one.Candidate.Name, Off: one.Candidate.Off}
		server.Registry = one.Candidate.Registry
		added = append(added, server)
		if err := s.add(server, one); err != nil {
			s.takeBack(added)
			return err
		}
	}
	return s.applyConfig(nil)
}

func (s importService) add(server store.Server, one Imported) error {
	candidate, err := one.Candidate.Unpack(filepath.Join(s.roster.Folder(server.ID), "bundle"))
	if err != nil {
		return err
	}
	var secrets map[string]string
	server.Entry, secrets = candidate.Fill(one.Answers, one.UseNative && candidate.Native != nil)
	if err := checkEntry(server.Entry); err != nil { // The answers may have spoilt its address.
		return err
	}
	if server.Registry != "" {
		if server.Entry.Reach, err = s.typedReach(server, one); err != nil {
			return err
		}
	}
	if _, err := s.store.AddServer(server,
		s.serverRecord(server, "You added the server %s: %s", server.Name, s.mask(commandLine(server.Entry)))); err != nil {
		return err
	}
	s.noteMissingCommand(server)
	return s.saveSecrets(server, secrets)
}

// takeBack removes what a failed import had added, as far as it can.
func (s importService) takeBack(servers []store.Server) {
	for _, server := range servers {
		err := s.store.RemoveServer(server.Workspace, server.ID,
			s.serverRecord(server, "%s was removed again, because its import failed.", server.Name))
		if err == nil || errors.Is(err, store.ErrNotFound) {
			_ = os.RemoveAll(s.roster.Folder(server.ID))
		}
	}
}

// AddServer implements [ImportsAPI].
func (s importService) AddServer(name string, entry store.Entry) error {
	return s.Import([]Imported{{Candidate: importer.Candidate{Name: name, Entry: entry}}})
}
