package app

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"assent/mcphost/importer"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/server/oauth"
	"assent/policy/problem"
	"assent/policy/receipt"
	"assent/store"
)

func (s *Service) member(name string) (*roster.View, *roster.Member, error) {
	view, err := s.view()
	if err != nil {
		return nil, nil, err
	}
	m, err := view.Named(name)
	return view, m, err
}

// added returns a server that the user added, and so can change.
func (s *Service) added(name string) (*roster.View, *roster.Member, error) {
	view, m, err := s.member(name)
	if err == nil && m.BuiltIn {
		err = problem.New("What it can reach is set under Folders.", "The server %s is part of Assent: it needs no review and cannot be changed.", name)
	}
	return view, m, err
}

func (s *Service) serverRecord(server store.Server, format string, args ...any) store.Record {
	record := s.setting(format, args...)
	record.ServerID, record.Server = server.ID, server.Name
	return record
}

// checkEntry refuses what could never connect. References are checked when connecting.
func checkEntry(e store.Entry) error {
	if (e.Command == "") == (e.URL == "") {
		return problem.New("Give one of the two.", "A server needs either a command or an address.")
	}
	if e.URL == "" || strings.Contains(e.URL, "${") {
		return nil
	}
	if address, err := url.Parse(e.URL); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return problem.New("Give an address that starts with https:// or http://.", "That is not a server's address.")
	}
	return nil
}

func checkNew(view *roster.View, name string, entry store.Entry) error {
	if _, err := view.Named(name); err == nil {
		return problem.New("Choose another name, or remove that one first.", "A server named %q %w.", name, store.ErrExists)
	}
	if err := checkName("server", name); err != nil {
		return err
	}
	return checkEntry(entry)
}

// AddServer implements [API].
func (s *Service) AddServer(name string, entry store.Entry) error {
	return s.Import([]Imported{{Candidate: importer.Candidate{Name: name, Entry: entry}}})
}

func (s *Service) saveSecrets(server store.Server, secrets map[string]string) error {
	for key, value := range secrets {
		if err := roster.Secrets(s.store, server).Set(key, value); err != nil {
			return err
		}
	}
	return nil
}

// UpdateServer implements [API]. A changed command or address suspends the server until it is reviewed.
func (s *Service) UpdateServer(name string, entry store.Entry) error {
	_, m, err := s.added(name)
	if err != nil {
		return err
	}
	if err := checkEntry(entry); err != nil {
		return err
	}
	changed := m.Server
	var secrets map[string]string
	changed.Entry, secrets = importer.ExtractSecrets(entry)
	if changed.Entry.URL != m.Entry.URL { // A sign-in is for one address.
		err = roster.Secrets(s.store, changed).Delete(oauth.Key)
	}
	if err == nil {
		err = s.saveSecrets(changed, secrets)
	}
	if err == nil {
		err = s.store.UpdateServer(changed, s.serverRecord(changed, "You changed the server %s: %s", name, s.gate.Mask(commandLine(changed.Entry))))
	}
	if err == nil {
		s.roster.NoteHealth(m, nil)
		s.roster.Stop(m) // A new secret under an old key leaves the entry as it was.
	}
	return s.applied(err)
}

// RemoveServer implements [API].
func (s *Service) RemoveServer(name string) error {
	_, m, err := s.added(name)
	if err != nil {
		return err
	}
	if err := s.store.RemoveServer(m.Workspace, m.ID, s.serverRecord(m.Server, "You removed the server %s.", name)); err != nil {
		return err
	}
	s.roster.Stop(m)
	return s.applied(s.clearFolder(m))
}

// clearFolder removes a server's log and program. Its private home may hold the only copy of the
// user's data, so that stays, and the user is told where.
func (s *Service) clearFolder(m *roster.Member) error {
	folder := s.roster.Folder(m.ID)
	entries, _ := os.ReadDir(folder) // A server that never ran has none.
	var err error
	for _, entry := range entries {
		if entry.Name() != roster.HomeName {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	home := filepath.Join(folder, roster.HomeName)
	if kept, _ := os.ReadDir(home); len(kept) > 0 {
		s.notice("What " + m.Name + " stored for itself is kept in " + home + ".")
		return err
	}
	return errors.Join(err, os.RemoveAll(folder))
}

// SwitchServer implements [API].
func (s *Service) SwitchServer(name string, on bool) error {
	_, m, err := s.added(name)
	if err != nil || m.Off == !on {
		return err
	}
	changed, word := m.Server, "off"
	if changed.Off = !on; on {
		word = "on"
	}
	return s.applied(s.store.UpdateServer(changed, s.serverRecord(changed, "You switched the server %s %s.", name, word)))
}

func (s *Service) active(name string) (*roster.Member, error) {
	_, m, err := s.member(name)
	if err == nil && !m.Active() {
		err = problem.New("Switch it on and review it first.", "The server %s is off, or has not been reviewed.", name)
	}
	return m, err
}

// RestartServer implements [API].
func (s *Service) RestartServer(ctx context.Context, name string) error {
	m, err := s.active(name)
	if err != nil {
		return err
	}
	s.roster.Stop(m)
	_, err = s.roster.Open(ctx, m, roster.Now())
	return err
}

// ServerLog implements [API].
func (s *Service) ServerLog(name string) (string, error) {
	_, m, err := s.member(name)
	if err != nil {
		return "", err
	}
	return s.roster.Log(m), nil
}

// SignIn implements [API].
func (s *Service) SignIn(ctx context.Context, name string) error {
	ctx, done, err := s.begin(ctx, "")
	if err != nil {
		return err
	}
	defer done()
	return s.account(name, "You signed in to %s.", func(conn *server.Conn) error { return conn.SignIn(ctx) })
}

// SignOut implements [API].
func (s *Service) SignOut(name string) error {
	return s.account(name, "You signed out of %s.", (*server.Conn).SignOut)
}

func (s *Service) account(name, summary string, act func(*server.Conn) error) error {
	_, m, err := s.added(name)
	if err == nil {
		err = s.roster.Account(m, act)
	}
	if err == nil {
		_, err = s.store.Append(s.serverRecord(m.Server, summary, name), nil)
	}
	return s.applied(err)
}

// ReceiptKey implements [API].
func (s *Service) ReceiptKey(name string) (string, error) {
	_, m, err := s.member(name)
	if err != nil {
		return "", err
	}
	key, err := s.roster.ReceiptKey(m)
	if err != nil {
		return "", err
	}
	return receipt.JWK(key.Public().(ed25519.PublicKey)), nil
}
