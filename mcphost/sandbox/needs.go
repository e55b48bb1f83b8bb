package sandbox

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy"
	"assent/store"
)

// Wants is what review can tell from a command alone.
type Wants struct {
	// Paths are the files and folders that it names, with links resolved, for review to offer.
	Paths []store.Root `json:"paths"`
	// Unconfinable says why the command cannot work confined, or is empty.
	Unconfinable string `json:"unconfinable,omitempty"`
	// Notes warn of data that the server would not find, or could not keep.
	Notes []string `json:"notes"`
}

// Needs lists what a command names in its arguments, environment and working
// folder, beyond its own program and the system's files. The command is
// an absolute path where it has been found, and env holds NAME=value.
func Needs(command string, args, env []string, dir string) Wants {
	p := newProgram(Spec{Program: command, Args: args, Env: env, Dir: dir}, "")
	p.addCommand()
	wants := Wants{Paths: []store.Root{}, Unconfinable: unconfinable(command, args), Notes: []string{}}
	offer := func(path string) {
		if root := (store.Root{Path: path}); !slices.Contains(wants.Paths, root) {
			wants.Paths = append(wants.Paths, root)
		}
	}
	for _, named := range p.namedPaths() {
		if isCode(named) && !exists(named) {
			wants.Notes = append(wants.Notes, named+" does not exist.")
		} else if path := p.dataAt(named); path != "" {
			offer(path)
			if isFile(path) && isStore(path) {
				wants.Notes = append(wants.Notes,
					"It gets "+path+" alone, and may be unable to save it without the folder around it. If so, move the file to a folder of its own.")
			}
		} else if dir, _ := trace(filepath.Dir(named)); filepath.Ext(named) != "" && !exists(named) && isFolder(dir) && p.isShared(dir) {
			wants.Notes = append(wants.Notes, named+" does not exist, and creating it would take all of "+dir+
				". Confined, the server cannot keep that file. Name one in a folder of its own.")
		} else if LacksFolder(named) {
			wants.Notes = append(wants.Notes, named+" does not exist, so it cannot be given to the server. If it is mistyped, edit the command.")
		}
	}
	for _, path := range p.earlierData() {
		offer(path)
		wants.Notes = append(wants.Notes, "This server seems to keep data in "+path+
			". Confined, it has a home folder of its own, so it finds that data only if you allow the folder.")
	}
	if earlier := p.otherHostsData(); len(earlier.files) > 0 {
		file := filepath.Join(earlier.cache, earlier.dir, earlier.files[0])
		wants.Notes = append(wants.Notes,
			"This server has kept data in "+file+", beside its program. It starts with a copy of that, and the original stays as it is.")
	}
	if file := p.dataBesideScript(); file != "" {
		wants.Notes = append(wants.Notes, "This server may keep data in "+file+
			", beside its program. It can read that, but change it only if you allow the folder "+filepath.Dir(file)+".")
	}
	return wants
}

// LacksFolder reports whether a word names a folder on this computer that is not there. A path such as /api/v1 names none.
func LacksFolder(word string) bool {
	if !filepath.IsAbs(word) || exists(word) || filepath.Ext(word) != "" && isFolder(filepath.Dir(word)) {
		return false
	}
	dir := filepath.Dir(word)
	for !exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir != filepath.Dir(dir)
}

func unconfinable(command string, args []string) string {
	switch name := runtimeName(command); name {
	case "docker", "podman", "nerdctl", "docker-compose":
		return "This command starts a container through " + name +
			", which a confined server cannot reach. The container's own settings decide what it can see."
	case "ssh":
		return "This command uses your SSH keys, which a confined server cannot reach."
	case "sudo", "doas", "flatpak", "snap", "wsl":
		return "This command runs through " + name + ", which does not work inside the sandbox."
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "mcp-remote") }) {
		return "This bridge signs in through your browser and keeps its tokens in your home folder, and confined it can do neither. " +
			"Add the server by its address instead."
	}
	return ""
}

// needsLocalSockets warns of the programs that are known to listen on one, for a layer that allows none.
func needsLocalSockets(spec Spec) string {
	for _, word := range append([]string{spec.Program}, spec.Args...) {
		if name, _, _ := strings.Cut(filepath.Base(word), "@"); name == "tsx" {
			return "This computer's sandbox allows no local sockets, and tsx cannot start without one. " +
				"Run the script with “node --import tsx” instead, or see Settings for the full sandbox."
		} else if strings.Contains(word, "playwright") || strings.Contains(word, "puppeteer") {
			return "This computer's sandbox allows no local sockets, and a browser cannot start without one. See Settings for the full sandbox."
		}
	}
	return ""
}

// namedPaths returns the absolute paths that the command seems to name, whether they exist or not.
func (p *program) namedPaths() []string {
	var paths []string
	note := func(value string) {
		if path := p.asPath(value); path != "" {
			paths = append(paths, path)
		}
	}
	noteList := func(value string) {
		if path := p.asPath(value); strings.Contains(value, "://") || strings.HasPrefix(value, "file:") || exists(path) {
			note(value)
			return
		}
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == filepath.ListSeparator }) {
			note(item)
		}
	}
	for _, arg := range p.spec.Args {
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		noteList(arg)
	}
	for _, entry := range p.spec.Env {
		if name, value, _ := strings.Cut(entry, "="); !isAmbient(name) && !isCertificateSetting(name) && !isRuntimeSetting(name) {
			noteList(value)
		}
	}
	// Hosts start servers in the user's home for want of a better place, which says nothing of a need.
	if dir, _ := trace(p.spec.Dir); !policy.Within(p.home, dir) {
		note(p.spec.Dir)
	}
	return paths
}

func isRuntimeSetting(name string) bool {
	prefix, _, _ := strings.Cut(strings.ToUpper(name), "_")
	return slices.Contains([]string{
		"", "PATH", "SHELL", "MANPATH", "PYTHONPATH", "NODE", "NVM", "NPM", "PYENV", "UV", "PIP", "VIRTUAL", "CONDA", "JAVA", "LD",
		"APPDATA", "LOCALAPPDATA", "USERPROFILE", "HOMEPATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PROGRAMFILES",
	}, prefix)
}

// asPath reads a value as a path, a file: address or an SQLite address. It returns "" for anything else.
func (p *program) asPath(value string) string {
	if scheme, rest, ok := strings.Cut(value, ":"); ok && (scheme == "file" || strings.HasPrefix(scheme, "sqlite")) {
		rest, _, _ = strings.Cut(rest, "?")
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
		if unescaped, err := url.PathUnescape(rest); err == nil {
			rest = unescaped
		}
		// SQLAlchemy reads three slashes as a relative path, and others as an absolute one.
		if relative := absolute(strings.TrimPrefix(rest, "/"), p.spec.Dir); scheme != "file" && isFile(relative) {
			return relative
		}
		value = rest
	}
	if value == "~" || strings.HasPrefix(value, "~/") {
		return absolute("."+value[1:], p.home)
	}
	path := absolute(value, p.spec.Dir)
	if filepath.IsAbs(value) || strings.HasPrefix(value, ".") || (path != "" && exists(path)) {
		return path
	}
	return ""
}

// dataAt returns what to offer for a named path, or "".
func (p *program) dataAt(named string) string {
	path, _ := trace(named)
	if withinAny(path, append([]string{"/proc", "/dev", "/sys"}, p.system...)) && !policy.Within(path, "/opt") {
		return ""
	}
	dir := filepath.Dir(path)
	switch {
	case slices.Contains(p.paths, path):
		return ""
	case isFolder(path):
		return path
	case isFile(path) && (!isStore(path) || p.isShared(dir)):
		if withinAny(path, p.paths) && (isCode(path) || isExecutable(path)) {
			return ""
		}
		return path
	case isFolder(dir) && !p.isShared(dir) && (isFile(path) || !exists(path) && filepath.Ext(path) != ""):
		// A new file needs its folder, and so does a database, for its journal.
		return dir
	}
	return ""
}

// isStore reports whether a named file is likely to be saved by way of another beside it, and so needs its folder.
func isStore(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return isDatabase(path) || filepath.Ext(name) == ".json" &&
		slices.ContainsFunc(strings.Fields("memory data store state graph history"),
			func(word string) bool { return strings.Contains(name, word) })
}

func isDatabase(path string) bool {
	return slices.Contains([]string{".db", ".sqlite", ".sqlite3", ".duckdb", ".jsonl"}, filepath.Ext(path))
}

// packageNames guesses what the server calls itself, from the package that a launcher is given.
func (p *program) packageNames() []string {
	name := filepath.Base(p.spec.Program)
	if runsScripts(runtimeName(name)) {
		i := slices.IndexFunc(p.spec.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "run" && arg != "dlx" })
		if i < 0 || isCode(p.spec.Args[i]) || filepath.IsAbs(p.spec.Args[i]) {
			return nil
		}
		name = filepath.Base(p.spec.Args[i])
	}
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "==", "@"), "@")
	if name == "" || strings.HasPrefix(name, ".") {
		return nil
	}
	return slices.Compact([]string{name, strings.ReplaceAll(name, "-", "_")})
}

// earlierData returns the folders in the user's home that are named after the server.
func (p *program) earlierData() []string {
	var found []string
	for _, name := range p.packageNames() {
		for _, place := range []string{".", ".config/", ".local/share/", "Library/Application Support/"} {
			if path := filepath.Join(p.home, place+name); p.home != "" && isRealFolder(path) && !p.isShared(path) && !p.isPrivate(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// dataBesideScript finds a data file in the package of a script that is given by its path.
func (p *program) dataBesideScript() string {
	for _, word := range append([]string{p.spec.Program}, p.spec.Args...) {
		script, _ := trace(absolute(word, p.spec.Dir))
		dir := filepath.Dir(script)
		if !isCode(script) || !withinAny(dir, p.paths) || strings.Contains(script, modulesName) {
			continue
		}
		files := slices.Concat(glob(dir, "*"), glob(dir, "data/*"))
		if i := slices.IndexFunc(files, isDatabase); i >= 0 {
			return files[i]
		}
	}
	return ""
}
