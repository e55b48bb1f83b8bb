package launch

import (
	"bytes"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"assent/policy/problem"
)

// Command is a program ready to start.
type Command struct {
	// Path is absolute.
	Path string
	Args []string
	// Env is the whole environment, as NAME=value.
	Env []string
	Dir string
}

// Resolve finds an entry's program and builds its environment: a few harmless variables of
// ours, and those that the entry names. It asks the login shell only where our PATH may not do.
func Resolve(entry Expanded) (Command, error) {
	if info, err := os.Stat(entry.Dir); entry.Dir != "" && (err != nil || !info.IsDir()) {
		return Command{}, problem.New("Restore it, or choose another in the server's settings.",
			"The working folder %s does not exist.", entry.Dir)
	}
	env := environment(entry.Env, entry.Reach.NoSandbox)
	_, ownPath := entry.Env["PATH"]
	path, script, err := find(entry, env["PATH"])
	if err != nil || !ownPath && (fromDesktop() || script && !fromTerminal()) {
		first, second := loginEnvironment()["PATH"], env["PATH"]
		if ownPath || fromTerminal() {
			first, second = second, first
		}
		env["PATH"] = joinPaths(first, second)
		if path, _, err = find(entry, env["PATH"]); err != nil {
			// Many systems have Python under only one of its two names.
			if other, ok := map[string]string{"python": "python3", "python3": "python"}[entry.Command]; ok {
				path = lookUp(other, entry.Dir, env["PATH"])
			}
		}
		if path == "" {
			return Command{}, err
		}
	}
	command := Command{Path: path, Args: entry.Args, Dir: entry.Dir}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		command.Env = append(command.Env, name+"="+env[name])
	}
	return command, nil
}

// OnOwnPath reports whether a command is on our own PATH, which takes no login shell to tell.
func OnOwnPath(command, dir string) bool {
	return lookUp(fromHome(command), fromHome(dir), os.Getenv("PATH")) != ""
}

func environment(named map[string]string, unconfined bool) map[string]string {
	env := map[string]string{}
	set := func(name, value string) {
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		env[name] = value
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if inherited(name) || unconfined && isDesktopVariable(name) || isProxyOrRegistry(name) && !strings.ContainsAny(value, "@?") {
			set(name, value)
		}
	}
	for name, value := range named {
		set(name, value)
	}
	return env
}

// inherited reports whether a variable is one that programs need, and that holds no key.
func inherited(name string) bool {
	switch strings.ToUpper(name) {
	case "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
		"GIT_SSL_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE", "DENO_CERT", "AWS_CA_BUNDLE", "UV_NATIVE_TLS", "NODE_USE_ENV_PROXY",
		"LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME",
		"APPDATA", "LOCALAPPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "PATHEXT", "PROCESSOR_ARCHITECTURE",
		"PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP",
		"USERNAME", "USERPROFILE", "WINDIR":
		return true
	}
	return false
}

// isDesktopVariable reports whether a variable leads to the user's desktop, agents or containers, which is what a server is unconfined for.
func isDesktopVariable(name string) bool {
	switch name {
	case "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "BROWSER", "SSH_AUTH_SOCK", "SSH_AGENT_PID", "GNUPGHOME",
		"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "CONTAINER_HOST", "KUBECONFIG",
		"XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS",
		"XDG_CACHE_HOME", "XDG_STATE_HOME":
		return true
	}
	return false
}

// isProxyOrRegistry reports whether a variable names a proxy or a registry. Its address may hold a password.
func isProxyOrRegistry(name string) bool {
	return slices.Contains([]string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL",
	}, strings.ToUpper(name))
}

func joinPaths(lists ...string) string {
	var folders []string
	for _, list := range lists {
		for _, folder := range filepath.SplitList(list) {
			if !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// find returns the entry's program, having checked that a script's interpreter is there too.
func find(entry Expanded, searched string) (path string, script bool, err error) {
	if path = lookUp(entry.Command, entry.Dir, searched); path == "" {
		return "", false, missing(entry.Command, "", searched)
	}
	needs := interpreter(path)
	if needs != "" && lookUp(needs, entry.Dir, searched) == "" {
		return "", true, missing(needs, entry.Command, searched)
	}
	return path, needs != "", nil
}

// lookUp is [exec.LookPath] for another PATH. It skips relative folders, where a
// download could pose as the command.
func lookUp(name, dir, searched string) string {
	folders := slices.DeleteFunc(filepath.SplitList(searched), func(f string) bool { return !filepath.IsAbs(f) })
	if filepath.IsAbs(name) {
		folders = []string{""}
	} else if filepath.Base(name) != name {
		dir, _ = filepath.Abs(dir)
		folders = []string{dir}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return ""
}

// interpreter returns the program that a script's first line names, or "".
func interpreter(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := bytes.Cut(head, []byte("\n"))
	line, script := bytes.CutPrefix(line, []byte("#!"))
	if !script || runtime.GOOS == "windows" {
		return ""
	}
	for _, word := range strings.Fields(string(line)) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

func missing(name, neededBy, searched string) error {
	subject := "The command " + name
	if neededBy != "" {
		subject = "The program " + name + ", which " + neededBy + " needs,"
	}
	if filepath.Base(name) == name {
		looked := " Assent looked in these folders: " + strings.Join(filepath.SplitList(searched), ", ") + "."
		return problem.New(howToGet(name)+looked, "%s was not found.", subject)
	}
	if _, err := os.Stat(name); err == nil {
		return problem.New("Make it executable, or name the program that runs it as the command.",
			"%s is not a program that can be run.", subject)
	}
	return problem.New(howToGet(name), "%s was not found.", subject)
}

func howToGet(name string) string {
	switch strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) {
	case "node", "npx", "npm":
		return "It comes with Node.js: install that from https://nodejs.org, then try again."
	case "uv", "uvx":
		return "It comes with uv: install that from https://docs.astral.sh/uv, then try again."
	case "docker":
		return "Install Docker from https://docs.docker.com/get-docker, then try again."
	case "python", "python3":
		return "Install Python from https://www.python.org/downloads, then try again."
	case "bun", "bunx":
		return "It comes with Bun: install that from https://bun.sh, then try again."
	case "deno":
		return "Install Deno from https://deno.com, then try again."
	}
	if strings.Contains(name, " ") {
		return "If this is a whole command line, give the program alone as the command and the rest as arguments."
	}
	return "Install it, or give its full path in the server's settings."
}
