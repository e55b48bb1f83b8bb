package app

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"assent/mcphost/catalog"
	"assent/mcphost/importer"
	"assent/mcphost/roster"
	"assent/mcphost/sandbox"
	"assent/mcphost/server"
	"assent/mcphost/workspace"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// Launch is what the user sees before a server is first started.
type Launch struct {
	// Command is the whole command line, or the URL.
	Command string   `json:"command"`
	Local   bool     `json:"local"`
	Dir     string   `json:"dir,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Previous is the command as last reviewed, where it differs.
	Previous string `json:"previous,omitempty"`
	// Agreed says that the user has already agreed to this command with this reach.
	Agreed bool        `json:"agreed"`
	Reach  store.Reach `json:"reach"`
	// Folders are the files and folders that Reach comes to now.
	Folders []store.Root `json:"folders"`
	// Summary says in sentences what the server can reach.
	Summary []string `json:"summary"`
	// Warnings include each promise that this computer's sandbox cannot keep.
	Warnings []string `json:"warnings"`
	// Floating names a package that the command fetches anew. Fetches says when, as in "at every start".
	Floating string `json:"floating,omitempty"`
	Fetches  string `json:"fetches,omitempty"`
	// HeldToSites says that it has the network, and that this computer holds it to its sites.
	HeldToSites bool `json:"heldToSites,omitempty"`
	// Problem says why it cannot start, such as a missing runtime.
	Problem *problem.Problem `json:"problem,omitempty"`
}

// commandLine is an entry's whole command, with every word that could mislead quoted, or its address.
func commandLine(e store.Entry) string {
	if e.URL != "" {
		return e.URL
	}
	words := slices.Concat([]string{e.Command}, e.Args)
	for i, word := range words {
		if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r == ' ' || r == '"' || r == '\'' || !unicode.IsPrint(r) }) {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// ReviewLaunch implements [ReviewsAPI].
func (s reviewService) ReviewLaunch(name string, reach *store.Reach) (Launch, error) {
	setup, m, err := s.userServer(name)
	if err != nil {
		return Launch{}, err
	}
	chosen := m.Entry.Reach
	if reach != nil {
		chosen = *reach
	} else if !m.Reviewed && m.Local() {
		chosen = s.suggestReach(setup, m)
	}
	launch, _, err := s.plan(setup, m, chosen)
	s.noteMissingCommand(m.Server)
	return launch, err
}

// commandNeeds is what a server's command says that it needs.
func commandNeeds(config server.Config) sandbox.Wants {
	spec, err := config.Spec()
	if err != nil {
		return sandbox.Wants{}
	}
	named := slices.DeleteFunc(slices.Clone(spec.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, own := config.Entry.Env[name]
		return !own && name != "PATH" && name != "HOME"
	})
	return sandbox.Needs(spec.Program, spec.Args, named, spec.Dir)
}

// suggestReach adds to an entry's reach exactly the files, folders and sites that its command names.
// For a registry's server it adds only the public sites.
func (s reviewService) suggestReach(setup *roster.Setup, m *roster.Member) store.Reach {
	reach, named := m.Entry.Reach, roster.NamedSites(s.store, m.Server)
	if m.Registry == "" {
		reach = s.withPaths(setup, reach, commandNeeds(s.roster.Config(m, reach, nil)).Paths)
	} else {
		named = slices.DeleteFunc(named, func(site string) bool { return !isPublic(site) })
	}
	if !reach.NoNetwork && !reach.NoSandbox {
		reach.Sites = slices.Concat(reach.Sites, named)
	}
	return reach
}

// withPaths returns a reach with those of the paths added that it lacks.
func (s scope) withPaths(setup *roster.Setup, reach store.Reach, paths []store.Root) store.Reach {
	reach.Roots, reach.Extra = slices.Clone(reach.Roots), slices.Clone(reach.Extra)
	roots := workspace.New(setup.Roots, s.store.Dir())
	for _, want := range paths {
		has := workspace.New(slices.Concat(setup.RootsOf(reach), reach.Extra), s.store.Dir())
		if _, err := has.Locate(want.Path); err == nil || policy.Within(want.Path, s.store.Dir()) {
			continue
		}
		if _, err := roots.Locate(want.Path); err == nil {
			reach.Roots = append(reach.Roots, want.Path)
		} else {
			reach.Extra = append(reach.Extra, want)
		}
	}
	return reach
}

// plan says what starting a server with a reach would come to, and returns the connection that
// agreeing to all of it allows.
func (s reviewService) plan(setup *roster.Setup, m *roster.Member, reach store.Reach) (Launch, server.Config, error) {
	reach.Extra = slices.Clone(reach.Extra)
	for i, extra := range reach.Extra {
		// One that has gone stays as it is, and the sandbox says that it is withheld.
		if path, err := filepath.EvalSymlinks(extra.Path); err == nil {
			reach.Extra[i].Path = path
		}
		if !filepath.IsAbs(extra.Path) || policy.Within(reach.Extra[i].Path, s.store.Dir()) {
			return Launch{}, server.Config{}, problem.New("Pick another folder.", "No server can be given %s.", extra.Path)
		}
	}
	var err error
	if reach.Sites, err = storedSites(reach.Sites); err != nil {
		return Launch{}, server.Config{}, err
	}
	given := setup.RootsOf(reach)
	config := s.roster.Config(m, reach, nil)
	config.Roots = func() []store.Root { return given }
	entry := config.Entry
	launch := Launch{
		Command: commandLine(entry), Local: m.Local(), Dir: entry.Dir, Env: slices.Sorted(maps.Keys(entry.Env)),
		Reach: reach, Folders: slices.Concat(given, reach.Extra),
	}
	if launch.Floating, _ = importer.Floating(entry); launch.Floating != "" {
		launch.Fetches = "at every start"
	}
	var confinement sandbox.Confinement
	if m.Local() {
		if m.Reviewed {
			config.Reviewed = m.Listing.Program
		}
		confinement = launch.describeLocal(config)
		config.Reviewed = confinement.Program
		for _, gap := range confinement.Gaps {
			config.Accepted = append(config.Accepted, gap.ID)
		}
	} else {
		launch.describeRemote(config)
	}
	if m.Registry != "" {
		launch.Warnings = append(launch.Warnings, s.unvettedWarnings(setup, m, reach)...)
	}
	if m.Listing != nil {
		was := m.Listing.Launch
		launch.Agreed = was.Equal(catalog.LaunchOf(entry)) && sameGaps(m, config.Accepted) && len(confinement.Widened) == 0
		if previous := commandLine(store.Entry{Command: was.Command, Args: was.Args, URL: was.URL}); previous != launch.Command {
			launch.Previous = previous
		}
	}
	return launch, config, nil
}

// sameGaps reports whether the user has agreed to just these gaps. Agreeing to the whole network covered those of sites.
func sameGaps(m *roster.Member, now []string) bool {
	compared := func(gaps []string) []string {
		return slices.DeleteFunc(slices.Clone(gaps), func(id string) bool {
			return m.PredatesSites() && id == sandbox.GapSites || id == sandbox.GapDisplay && !slices.Contains(now, id)
		})
	}
	return slices.Equal(compared(m.Listing.Gaps), compared(now))
}

func (l *Launch) describeRemote(config server.Config) {
	_, err := config.Expand()
	l.Problem = problem.Of(err)
	l.Summary = []string{"It runs elsewhere, and gets only what a call sends it."}
	if len(l.Folders) > 0 {
		l.Summary = append(l.Summary, "It is told where your folders are, but cannot read them.")
	}
	if names := slices.Sorted(maps.Keys(config.Entry.Headers)); len(names) > 0 {
		l.Summary = append(l.Summary, "Each request carries the headers "+strings.Join(names, ", ")+".")
	}
}

// listPaths names sorted paths, and a folder only once for all that lie directly in it.
func listPaths(paths []string) string {
	var items []string
	for len(paths) > 0 {
		dir := filepath.Dir(paths[0])
		var names []string
		for ; len(paths) > 0 && filepath.Dir(paths[0]) == dir; paths = paths[1:] {
			names = append(names, filepath.Base(paths[0]))
		}
		if len(names) == 1 {
			items = append(items, filepath.Join(dir, names[0]))
		} else {
			items = append(items, strings.Join(names, ", ")+" in "+dir)
		}
	}
	return strings.Join(items, "; ")
}

// installedVersion returns the version to which a floating package can be fixed, or "".
func installedVersion(config server.Config, floating string) string {
	if floating == "" {
		return ""
	}
	spec, err := config.Spec()
	if err != nil {
		return ""
	}
	version := sandbox.Installed(spec, floating)
	if _, err := importer.FixVersion(config.Entry, version); err != nil {
		return ""
	}
	return version
}

// describeLocal returns the confinement that it has described.
func (l *Launch) describeLocal(config server.Config) (confinement sandbox.Confinement) {
	l.Summary = []string{}
	if file := config.Entry.EnvFile; file != "" {
		l.Summary = append(l.Summary, "It gets the variables in "+file+".")
	}
	spec, err := config.Spec()
	if l.Problem = problem.Of(err); err != nil {
		return confinement
	}
	if l.Reach.NoSandbox {
		l.Warnings = []string{"It runs unconfined: it can read and change all that you can, and use the network."}
		return confinement
	}
	confinement = sandbox.Plan(spec)
	l.Folders = confinement.Folders
	for _, gap := range confinement.Gaps {
		l.Warnings = append(l.Warnings, gap.Text)
	}
	if confinement.Layer == sandbox.None {
		return confinement
	}
	if len(confinement.Program) > 0 {
		l.Summary = append(l.Summary, "It can read its own program: "+listPaths(confinement.Program)+".")
	}
	if len(confinement.Widened) > 0 {
		l.Warnings = append(l.Warnings,
			"Since you reviewed it, its program has come to take in "+listPaths(confinement.Widened)+". It could read all of that.")
	}
	for _, folder := range l.Folders {
		verb := map[bool]string{true: "read", false: "read and change"}[folder.ReadOnly]
		l.Summary = append(l.Summary, fmt.Sprintf("It can %s %s.", verb, folder.Path))
	}
	hasFolders := len(l.Folders) > 0 || l.Reach.AllRoots
	if l.Reach.AllRoots {
		l.Summary = append(l.Summary, "It also gets the folders that you add to this workspace later.")
	} else if !hasFolders {
		l.Summary = append(l.Summary, "It gets none of your folders.")
	}
	l.HeldToSites = confinement.HeldToSites
	l.describeNetwork(confinement, config.Sites.Rules())
	if config.Download(spec) != nil {
		l.Summary = append(l.Summary, "Its package is downloaded first, in a step that has the network and none of your folders.")
		if l.Floating != "" {
			l.Fetches = "whenever you review it"
		}
	}
	for _, withheld := range confinement.Withheld {
		l.Warnings = append(l.Warnings, fmt.Sprintf("It does not get %s. %s", withheld.Path, withheld.Reason))
	}
	needs := commandNeeds(config)
	l.Warnings = append(l.Warnings, needs.Notes...)
	if obstacle := cmp.Or(needs.Unconfinable, confinement.Unworkable); obstacle != "" {
		l.Warnings = append(l.Warnings, obstacle)
	}
	return confinement
}
