package app

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/url"
	"slices"
	"strings"

	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/mcphost/importer"
	"assent/mcphost/roster"
	"assent/mcphost/server"
	"assent/mcphost/server/oauth"
	"assent/policy/problem"
	"assent/policy/receipt"
	"assent/store"
)

// ServersAPI manages a workspace's servers, which it names by their names.
type ServersAPI interface {
	UpdateServer(name string, entry store.Entry) error
	// ReplaceSecret gives ${secret:KEY} in a server's entry a new value, and leaves the text around it alone.
	ReplaceSecret(name, key, value string) error
	// RenameServer keeps its review, rules and secrets.
	RenameServer(name, to string) error
	RemoveServer(name string) error
	SwitchServer(name string, on bool) error
	RestartServer(ctx context.Context, name string) error
	ServerLog(name string) (string, error)
	SignIn(ctx context.Context, name string) error
	// StopSignIn stops waiting for the browser.
	StopSignIn(name string)
	SignOut(name string) error
	// SignInState is not part of a server's row, because reading it may wake the keychain.
	SignInState(name string) (server.SignInState, error)
	// Sites lists the sites that a server was given, was refused, or has tried. It is empty for one that is not held to sites.
	Sites(name string) ([]ServerSite, error)
	// SetSite allows or refuses a site, and ForgetSite takes it off the list.
	SetSite(name, site string, standing catalog.Standing) error
	ForgetSite(name, site string) error
	// FolderFor returns the folder that a blocked call's server would have to be given, or "".
	FolderFor(callID string) (string, error)
	// ReceiptKey is the public key for a server's approval receipts, as a JWK.
	ReceiptKey(name string) (string, error)
}

type serverService struct{ scope }

// ServerState is what a server's badge says.
type ServerState string

// The states. A ready server starts when it is first needed.
const (
	NeedsReview ServerState = "needs_review"
	Starting    ServerState = "starting"
	Ready       ServerState = "ready"
	Degraded    ServerState = "degraded"
	Off         ServerState = "off"
)

// ServerRow is a server's row.
type ServerRow struct {
	ID      string           `json:"id"`
	Name    string           `json:"name"`
	Entry   store.Entry      `json:"entry"`
	BuiltIn bool             `json:"builtIn,omitempty"`
	State   ServerState      `json:"state"`
	Problem *problem.Problem `json:"problem,omitempty"`
	// NeedsSignIn says that signing in is the remedy.
	NeedsSignIn bool `json:"needsSignIn,omitempty"`
	// Reviewed says that the user has agreed to this very command or URL.
	Reviewed bool `json:"reviewed"`
	// Unconfined marks a local server that can reach anything.
	Unconfined bool `json:"unconfined,omitempty"`
	// MissingFolders are those that it was given, or that its command names, and that are not there.
	MissingFolders []string `json:"missingFolders,omitempty"`
	// Tools counts those in use, and Withheld the changes that await review.
	Tools    int `json:"tools"`
	Withheld int `json:"withheld,omitempty"`
}

func (s scope) member(name string) (*roster.Setup, *roster.Member, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, nil, err
	}
	m, err := setup.Named(name)
	return setup, m, err
}

// userServer returns a server that the user added, and so can change.
func (s scope) userServer(name string) (*roster.Setup, *roster.Member, error) {
	setup, m, err := s.member(name)
	if err == nil && m.BuiltIn {
		err = problem.New("What it can reach is set under Folders.",
			"The server %s is part of Assent: it needs no review and cannot be changed.", name)
	}
	return setup, m, err
}

func (s scope) serverRecord(server store.Server, format string, args ...any) store.Record {
	record := s.settingRecord(format, args...)
	record.ServerID, record.Server = server.ID, server.Name
	return record
}

// checkEntry refuses what could never connect. References are checked when connecting.
func checkEntry(e store.Entry) error {
	if (e.Command == "") == (e.URL == "") {
		return problem.New("Give one of the two.", "A server needs either a command or an address.")
	}
	if _, err := storedSites(e.Reach.Sites); err != nil {
		return err
	}
	if err := oauth.Check(e.OAuth); err != nil {
		return err
	}
	if e.URL == "" || strings.Contains(e.URL, "${") {
		return nil
	}
	if address, err := url.Parse(e.URL); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return problem.New("Give an address that starts with https:// or http://.", "That is not a server's address.")
	}
	return nil
}

func checkNew(setup *roster.Setup, name string, entry store.Entry) error {
	if _, err := setup.Named(name); err == nil {
		return problem.New("Choose another name, or remove that one first.", "A server named %q %w.", name, store.ErrExists)
	}
	if name == hosttool.Name {
		return problem.New("Choose another name.", "The name %q stands for Assent's own tools.", name)
	}
	if err := checkName("server", name); err != nil {
		return err
	}
	return checkEntry(entry)
}

func (s scope) saveSecrets(server store.Server, secrets map[string]string) error {
	for key, value := range secrets {
		if err := roster.Secrets(s.store, server).Set(key, value); err != nil {
			return err
		}
	}
	return nil
}

// UpdateServer implements [ServersAPI]. A changed command or address suspends the server until it is reviewed.
func (s serverService) UpdateServer(name string, entry store.Entry) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	if err := checkEntry(entry); err != nil {
		return err
	}
	changed := m.Server
	var secrets map[string]string
	changed.Entry, secrets = importer.ExtractEdited(m.Entry, entry)
	if changed.Entry.URL != m.Entry.URL { // A sign-in is for one address.
		err = roster.Secrets(s.store, changed).Delete(oauth.Key)
	}
	if err == nil {
		err = s.saveSecrets(changed, secrets)
	}
	if err == nil {
		changed.Entry.Reach = s.reachAfterEdit(m.Server, changed)
		err = s.store.UpdateServer(changed, s.serverRecord(changed, "You changed the server %s: %s", name, s.mask(commandLine(changed.Entry))))
	}
	if err == nil {
		s.startAfresh(m)
		s.noteMissingCommand(changed)
		err = s.dropUnusedSecrets(m.Entry, changed)
	}
	return s.applyConfig(err)
}

// startAfresh restarts a server explicitly, because a new secret under an old key leaves its entry unchanged.
func (s scope) startAfresh(m *roster.Member) {
	s.roster.NoteHealth(m, nil)
	s.roster.Stop(m)
}

func (s scope) dropUnusedSecrets(was store.Entry, server store.Server) error {
	var err error
	used := importer.SecretKeys(server.Entry)
	for _, key := range importer.SecretKeys(was) {
		if !slices.Contains(used, key) {
			err = errors.Join(err, roster.Secrets(s.store, server).Delete(key))
		}
	}
	return err
}

// ReplaceSecret implements [ServersAPI].
func (s serverService) ReplaceSecret(name, key, value string) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	if !slices.Contains(importer.SecretKeys(m.Entry), key) {
		return problem.New("Open its settings again.", "The server %s uses no stored secret named %.100q.", name, key)
	}
	if value = importer.BareSecret(m.Entry, key, value); value == "" {
		return problem.New("Enter the new value, or leave the field empty to keep the old one.", "The secret %s cannot be blank.", key)
	}
	if strings.Contains(value, "${env:") || strings.Contains(value, "${file:") {
		return problem.New("To take the value from a variable or a file, remove this line and add it again.",
			"A stored secret is used just as it is typed, so %s cannot refer to something else.", key)
	}
	if err = roster.Secrets(s.store, m.Server).Set(key, value); err == nil {
		s.startAfresh(m)
		_, err = s.store.Append(s.serverRecord(m.Server, "You replaced the secret %s of the server %s.", key, name), nil)
	}
	return s.applyConfig(err)
}

// RemoveServer implements [ServersAPI].
func (s serverService) RemoveServer(name string) error {
	_, m, err := s.userServer(name)
	if err != nil {
		return err
	}
	if err := s.store.RemoveServer(m.Workspace, m.ID, s.serverRecord(m.Server, "You removed the server %s.", name)); err != nil {
		return err
	}
	s.roster.Stop(m)
	return s.applyConfig(s.clearFolder(m.Server))
}

// SwitchServer implements [ServersAPI].
func (s serverService) SwitchServer(name string, on bool) error {
	_, m, err := s.userServer(name)
	if err != nil || m.Off == !on {
		return err
	}
	changed, word := m.Server, "off"
	if changed.Off = !on; on {
		word = "on"
	}
	return s.applyConfig(s.store.UpdateServer(changed, s.serverRecord(changed, "You switched the server %s %s.", name, word)))
}

func (s scope) active(name string) (*roster.Member, error) {
	_, m, err := s.member(name)
	if err == nil && !m.Active() {
		err = problem.New("Switch it on and review it first.", "The server %s is off, or has not been reviewed.", name)
	}
	return m, err
}

// RestartServer implements [ServersAPI].
func (s serverService) RestartServer(ctx context.Context, name string) error {
	m, err := s.active(name)
	if err != nil {
		return err
	}
	s.roster.Stop(m)
	_, err = s.roster.Open(ctx, m, roster.Now())
	return err
}

// ServerLog implements [ServersAPI].
func (s serverService) ServerLog(name string) (string, error) {
	_, m, err := s.member(name)
	if err != nil {
		return "", err
	}
	return s.roster.Log(m), nil
}

// ReceiptKey implements [ServersAPI].
func (s serverService) ReceiptKey(name string) (string, error) {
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

func (s serverService) serverRow(m *roster.Member, settings map[string]string) ServerRow {
	row := ServerRow{
		ID: m.ID, Name: m.Name, Entry: m.Entry, BuiltIn: m.BuiltIn, Reviewed: m.Reviewed, Unconfined: m.Unconfined(), Withheld: m.Drift.Count(),
	}
	row.MissingFolders = missingFolders(m)
	for _, u := range m.UsableItems() {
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
		row.State, row.Problem = NeedsReview, missingCommand(m, settings)
	case health.Phase == server.Starting:
		row.State = Starting
	default:
		row.State = Ready
	}
	return row
}
