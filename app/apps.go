package app

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"assent/mcphost/apps"
	"assent/mcphost/importer"
	"assent/policy/problem"
	"assent/policy/redact"
	"assent/store"
)

// AppsAPI connects other apps, so that they use this workspace's tools through Assent.
type AppsAPI interface {
	// Apps lists every app that Assent can connect, whether or not it is on this computer.
	Apps() ([]OtherApp, error)
	// PlanConnect shows what connecting would change, with some of the app's own servers moved behind Assent. It changes nothing.
	PlanConnect(app string, move []string) (AppChange, error)
	// ConnectApp makes the change with that digest, and refuses any other. It returns the paths of the backups.
	ConnectApp(app string, move []string, digest string) ([]string, error)
	// PlanDisconnect and DisconnectApp do the same for putting back what was there.
	PlanDisconnect(app string) (AppChange, error)
	DisconnectApp(app string, digest string) error
}

type appService struct{ scope }

// OtherApp is an app that can use Assent as its gate.
type OtherApp struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Found     bool   `json:"found"`
	Connected bool   `json:"connected"`
	// File is the configuration that lists its servers.
	File string `json:"file"`
	// Workspace is the name of the one that it is connected to.
	Workspace string `json:"workspace,omitempty"`
	// Servers are its own, which are outside Assent.
	Servers []string `json:"servers"`
	// Problem says why it cannot be connected, or why its connection cannot work.
	Problem *problem.Problem `json:"problem,omitempty"`
}

// AppChange is what connecting or disconnecting an app would do.
type AppChange struct {
	// Files is empty where there is nothing to change.
	Files []AppFile `json:"files"`
	// Servers are the app's own, which connecting offers to move.
	Servers []AppServer `json:"servers"`
	Notes   []string    `json:"notes"`
	Digest  string      `json:"digest"`
}

// AppFile is the change to one file, as a unified diff with its secrets masked.
type AppFile struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// AppServer is one of an app's own servers.
type AppServer struct {
	Name string `json:"name"`
	// Obstacle says why it cannot be moved.
	Obstacle string `json:"obstacle,omitempty"`
	// Notes say what moving it leaves behind.
	Notes []string `json:"notes,omitempty"`

	// candidate is nil where Assent has this server already.
	candidate *importer.Candidate
	secrets   []string
}

// Apps implements [AppsAPI].
func (s appService) Apps() (all []OtherApp, _ error) {
	for _, a := range apps.All() {
		_, link, err := s.linked(a.ID)
		if err != nil {
			return nil, err
		}
		state, err := a.State(link)
		other := OtherApp{ID: a.ID, Name: a.Name, Found: state.Found, Connected: state.Launch != nil, File: state.File, Servers: state.Servers}
		if other.Connected {
			other.Workspace, err = s.checkLaunch(*state.Launch)
		}
		if err != nil {
			other.Problem = problem.Of(err)
		}
		all = append(all, other)
	}
	return all, nil
}

// checkLaunch returns the name of the workspace that an app uses, and an error if Assent would not start for it.
func (s appService) checkLaunch(launch apps.Launch) (workspace string, _ error) {
	const remedy = "Connect it again."
	named := store.DefaultWorkspace
	if i := slices.Index(launch.Args, "--workspace"); i >= 0 && i+1 < len(launch.Args) {
		named = launch.Args[i+1]
	}
	w, err := s.store.Workspace(named)
	if err != nil {
		return "", problem.New(remedy, "The workspace that it used has gone.")
	}
	if _, err := exec.LookPath(launch.Command); err != nil {
		return w.Name, problem.New(remedy, "It looks for Assent at %s, which is not there.", launch.Command)
	}
	return w.Name, nil
}

// launch is how an app starts this profile and workspace. Apps pass on little of their environment.
func (s appService) launch(a apps.App) (apps.Launch, error) {
	self, err := os.Executable()
	if err != nil {
		return apps.Launch{}, err
	}
	// The window's program is another, beside the command line's.
	program, err := exec.LookPath(filepath.Join(filepath.Dir(self), "assent"))
	if err != nil {
		return apps.Launch{}, problem.New("Install Assent again.",
			"The program assent, which other apps start, is not in %s.", filepath.Dir(self))
	}
	launch := apps.Launch{Command: program, Args: []string{"serve", "--as", a.ID}, Env: map[string]string{"ASSENT_DATA": s.store.Dir()}}
	if s.workspace != store.DefaultWorkspace {
		launch.Args = append(launch.Args, "--workspace", s.workspace) // Its id outlasts a new name.
	}
	if keychain := os.Getenv("ASSENT_KEYCHAIN"); keychain != "" {
		launch.Env["ASSENT_KEYCHAIN"] = keychain
	}
	return launch, nil
}

func linkKey(a apps.App) string { return "app/" + a.ID }

// linked finds an app, and what is known of its last connecting.
func (s appService) linked(name string) (a apps.App, link apps.Link, err error) {
	a, known := apps.Named(name)
	if !known {
		var ids []string
		for _, a := range apps.All() {
			ids = append(ids, a.ID)
		}
		return a, link, problem.New("Choose one of "+strings.Join(ids, ", ")+`. Any other app can be given the command "assent serve" by hand.`,
			"Assent does not know the app %.60q.", name)
	}
	settings, err := s.store.Settings()
	if err == nil {
		err = json.Unmarshal([]byte(cmp.Or(settings[linkKey(a)], "{}")), &link)
	}
	return a, link, err
}

// appPlan is a plan with all that is needed to show it and to carry it out.
type appPlan struct {
	AppChange
	app     apps.App
	plan    apps.Plan
	imports []Imported
}

func (s appService) planConnect(name string, move []string) (p appPlan, err error) {
	a, link, err := s.linked(name)
	if err != nil {
		return p, err
	}
	state, err := a.State(link)
	if err != nil {
		return p, err
	}
	if p.Servers, err = s.ownServers(state); err != nil {
		return p, err
	}
	var secrets []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(move))) {
		i := slices.IndexFunc(p.Servers, func(server AppServer) bool { return server.Name == name })
		if i < 0 {
			return p, problem.New("Nothing was changed.", "%s has no server named %.100q.", a.Name, name)
		} else if server := p.Servers[i]; server.Obstacle != "" {
			return p, problem.New("Nothing was changed.", "%q cannot be moved. %s", name, server.Obstacle)
		} else if server.candidate != nil {
			p.imports = append(p.imports, Imported{Candidate: *server.candidate})
		}
		secrets = append(secrets, p.Servers[i].secrets...)
	}
	launch, err := s.launch(a)
	if err != nil {
		return p, err
	}
	if launch.Variables, err = s.variablesOf(p.imports); err != nil {
		return p, err
	}
	if !state.Found {
		p.Notes = append(p.Notes, a.Name+" was not found on this computer. It will use Assent once it is installed.")
	}
	p.app = a
	if p.plan, err = a.Connect(launch, move, link, s.store); err != nil {
		return p, err
	}
	p.plan.Secrets = append(p.plan.Secrets, secrets...)
	return s.describe(p)
}

// variablesOf names the environment variables that the workspace's servers refer to, and those that are about to be added.
func (s appService) variablesOf(imports []Imported) (names []string, _ error) {
	setup, err := s.syncSetup()
	if err != nil {
		return nil, err
	}
	var entries []store.Entry
	for _, m := range setup.Members {
		entries = append(entries, m.Entry)
	}
	for _, one := range imports {
		entries = append(entries, one.Candidate.Entry)
	}
	text, err := json.Marshal(entries)
	for _, reference := range regexp.MustCompile(`\$\{env:(\w+)`).FindAllSubmatch(text, -1) {
		names = append(names, string(reference[1]))
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// ownServers says of each of an app's servers whether it can be moved.
func (s appService) ownServers(state apps.State) (servers []AppServer, _ error) {
	setup, err := s.syncSetup()
	if err != nil || len(state.Servers) == 0 {
		return nil, err
	}
	preview, unread := importer.Read(state.File)
	for _, name := range state.Servers {
		server := AppServer{Name: name}
		skipped := slices.ContainsFunc(preview.Notes, func(note string) bool { return strings.HasPrefix(note, fmt.Sprintf("%q", name)) })
		i := slices.IndexFunc(preview.Candidates, func(c importer.Candidate) bool { return c.Name == name })
		if unread != nil || skipped || i < 0 {
			server.Obstacle = "Assent cannot read how it starts."
			servers = append(servers, server)
			continue
		}
		candidate := preview.Candidates[i]
		entry, secrets := candidate.Fill(nil, false)
		server.secrets = slices.Collect(maps.Values(secrets))
		switch twin, err := setup.Named(name); {
		case err == nil && commandLine(twin.Entry) == commandLine(entry) && !twin.BuiltIn:
			server.Notes = []string{"Assent has this server already, and keeps its own settings for it."}
		case len(candidate.Missing(nil)) > 0:
			server.Obstacle = "It needs a setting from you. Import it under Servers, and then remove it from the app."
		default:
			if err := checkNew(setup, name, candidate.Entry); err != nil {
				server.Obstacle = problem.Of(err).Cause
			}
			server.Notes, server.candidate = candidate.Notes, &candidate
		}
		servers = append(servers, server)
	}
	return servers, nil
}

func (s appService) planDisconnect(name string) (p appPlan, err error) {
	a, link, err := s.linked(name)
	if err != nil {
		return p, err
	}
	if len(link.Moved) > 0 {
		p.Notes = []string{"The servers that were moved stay in Assent too. You can remove them under Servers."}
	}
	p.app = a
	if p.plan, err = a.Disconnect(link, s.store); err != nil {
		return p, err
	}
	return s.describe(p)
}

// describe adds the diffs. Their digest is of the changed lines alone, since a running app keeps writing to its own file.
func (s appService) describe(p appPlan) (appPlan, error) {
	setup, err := s.syncSetup()
	if err != nil {
		return p, err
	}
	redactor, err := setup.Redactor()
	if err != nil {
		return p, err
	}
	redactor = redactor.With(redact.Stored, p.plan.Secrets...)
	changed := sha256.New()
	for _, edit := range p.plan.Edits {
		diff := edit.Diff()
		if diff != "" {
			masked, _ := redactor.Redact(diff)
			p.Files = append(p.Files, AppFile{edit.Path, masked})
		}
		for line := range strings.Lines(diff) {
			if line[0] == '+' || line[0] == '-' {
				changed.Write([]byte(line))
			}
		}
	}
	p.Notes, p.Digest = append(p.Notes, p.plan.Notes...), fmt.Sprintf("%x", changed.Sum(nil))
	return p, nil
}

// PlanConnect implements [AppsAPI].
func (s appService) PlanConnect(app string, move []string) (AppChange, error) {
	p, err := s.planConnect(app, move)
	return p.AppChange, err
}

// PlanDisconnect implements [AppsAPI].
func (s appService) PlanDisconnect(app string) (AppChange, error) {
	p, err := s.planDisconnect(app)
	return p.AppChange, err
}

// ConnectApp implements [AppsAPI].
func (s appService) ConnectApp(app string, move []string, digest string) (backups []string, err error) {
	link, err := s.carryOut(digest, "You connected %s.", func() (appPlan, error) { return s.planConnect(app, move) })
	for _, changed := range link.Files {
		if changed.Backup != "" && err == nil {
			backups = append(backups, changed.Backup)
		}
	}
	slices.Sort(backups)
	return backups, err
}

// DisconnectApp implements [AppsAPI].
func (s appService) DisconnectApp(app, digest string) error {
	_, err := s.carryOut(digest, "You disconnected %s.", func() (appPlan, error) { return s.planDisconnect(app) })
	return err
}

// carryOut plans anew, one process at a time, and makes the change if it is the one that was shown.
func (s appService) carryOut(digest, summary string, plan func() (appPlan, error)) (link apps.Link, _ error) {
	unlock, err := s.store.Lock(s.life, "apps")
	if err != nil {
		return link, err
	}
	defer unlock()
	p, err := plan()
	if err != nil || len(p.Files) == 0 {
		return link, err
	} else if p.Digest != digest {
		return link, problem.New("Look at the change again.",
			"The configuration of %s has changed since it was shown, so nothing was written.", p.app.Name)
	}
	// The servers come first: a crash then leaves them in both places, never in neither.
	if len(p.imports) > 0 {
		if err := s.otherSubjects().Import(p.imports); err != nil {
			return link, err
		}
	}
	link, err = p.plan.Apply(func(link apps.Link) error {
		encoded, err := json.Marshal(link)
		if err != nil {
			return err
		}
		return s.store.SetPreference(linkKey(p.app), string(encoded))
	})
	if err != nil {
		return link, err
	}
	_, err = s.store.Append(s.settingRecord(summary, p.app.Name), nil)
	return link, s.applyConfig(err)
}
