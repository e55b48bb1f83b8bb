package sandbox

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// addInstallation grants the tree that an installed program belongs to, and reports whether it found one.
func (p *program) addInstallation(path string) bool {
	const modules = separator + "node_modules" + separator
	if before, _, ok := strings.Cut(path, modules); ok {
		return p.add(before + modules)
	}
	dir := filepath.Dir(path)
	prefix := filepath.Dir(dir)
	switch {
	case filepath.Base(dir) == "shims":
		p.addVersionManager(prefix)
		return true
	case filepath.Base(prefix) == ".volta":
		p.setDefault("VOLTA_HOME", prefix)
		return p.add(prefix)
	case filepath.Base(dir) != "bin":
		return false
	case isPackage(prefix) && !p.isShared(prefix) && !p.noProjects:
		return p.add(prefix)
	}
	// Only the parts of a prefix that hold code: others, such as ~/.local/share, hold data.
	parts := []string{"bin", "lib", "lib64", "libexec", "include", "share", "ssl", "conf"}
	if p.isShared(prefix) || !exists(prefix, "lib") {
		if !isInterpreter(runtimeName(path)) {
			return true
		}
		parts = []string{"lib"}
	}
	for _, part := range parts {
		if path := filepath.Join(prefix, part); isRealFolder(path) {
			p.add(path)
		}
	}
	return true
}

// addVersionManager grants pyenv, asdf and their like, whose shims pick a runtime.
func (p *program) addVersionManager(root string) {
	if !p.add(root) {
		return
	}
	if strings.TrimPrefix(filepath.Base(root), ".") == "asdf" {
		p.setDefault("ASDF_DATA_DIR", root)
		if versions := filepath.Join(p.home, ".tool-versions"); p.add(versions) {
			p.setDefault("ASDF_DEFAULT_TOOL_VERSIONS_FILENAME", versions)
		}
	}
}

// addVirtualEnv grants a Python virtual environment, the Python that it was
// made from, and the projects that are installed in it for editing.
func (p *program) addVirtualEnv(dir string) {
	if p.visited[dir] || !exists(dir, "pyvenv.cfg") {
		return
	}
	p.visited[dir] = true
	if !p.add(dir) {
		for _, part := range []string{"pyvenv.cfg", "bin", "lib"} {
			p.add(filepath.Join(dir, part))
		}
	}
	p.addExecutable(filepath.Join(dir, "bin", "python"))
	if base := settings(filepath.Join(dir, "pyvenv.cfg"))["home"]; base != "" {
		p.addExecutable(filepath.Join(base, "python3"))
	}
	for _, pth := range glob(dir, "lib/python*/site-packages/*.pth") {
		for line := range strings.Lines(readSmall(pth)) {
			source := strings.TrimSpace(line)
			if !p.noProjects && filepath.IsAbs(source) && (isPackage(source) || isPackage(filepath.Dir(source))) {
				p.add(source)
			}
		}
	}
}

// addUserSite keeps what "pip install --user" installed.
func (p *program) addUserSite() {
	base := filepath.Join(p.home, ".local")
	for _, site := range glob(base, "lib/python*") {
		if p.add(site) {
			p.setDefault("PYTHONUSERBASE", base)
		}
	}
}

// addUV lets uv use the Pythons that it has installed, and build a read-only project's environment.
func (p *program) addUV() {
	p.addExecutable(filepath.Join(filepath.Dir(p.spec.Program), "uv"))
	if pythons := filepath.Join(p.home, ".local", "share", "uv", "python"); p.add(pythons) {
		path := append(filepath.SplitList(Getenv(p.env, "PATH")), glob(pythons, "*/bin")...)
		p.env = append(p.env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	if home, _ := trace(p.spec.Home); home != "" {
		p.setDefault("UV_PROJECT_ENVIRONMENT", filepath.Join(home, ".venv"))
	}
}

func (p *program) setDefault(name, value string) {
	for _, entry := range p.env {
		if key, _, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return
		}
	}
	p.env = append(p.env, name+"="+value)
}

// glob matches a pattern beneath dir, whose own name is not a pattern.
func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}

// readSmall returns the start of a settings file, or "" if there is none.
func readSmall(path string) string {
	return readStart(path, 64<<10)
}

func readStart(path string, enough int64) string {
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer closeAll(file)
	text, _ := io.ReadAll(io.LimitReader(file, enough))
	return string(text)
}

// settings reads the "key = value" lines of a file, whatever section they are in.
func settings(path string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(readSmall(path)) {
		if key, value, ok := strings.Cut(line, "="); ok {
			values[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return values
}
