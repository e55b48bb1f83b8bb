package sandbox

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// miseSettings is where mise looks for the user's choice of versions, in any home.
const miseSettings = ".config/mise/config.toml"

// carryMiseVersions tells mise's shims which versions the user chose. Without that they fall back, in silence, on the
// system's runtime. The rest of mise's settings stay hidden, because they can hold credentials.
func (p *plan) carryMiseVersions(h home) error {
	if Getenv(p.program.env, "MISE_DATA_DIR") == "" {
		return nil
	}
	// Later files override earlier ones, as in mise: the user's own, then each folder down to the working one.
	files := []string{filepath.Join(p.program.home, miseSettings)}
	var folders []string
	for dir := p.spec.Dir; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	if !slices.Contains(folders, p.program.home) {
		folders = append(folders, p.program.home)
	}
	for _, dir := range slices.Backward(folders) {
		for _, name := range []string{".tool-versions", "mise.toml", ".mise.toml", "mise.local.toml"} {
			files = append(files, filepath.Join(dir, name))
		}
	}
	tools := map[string]any{}
	for _, file := range files {
		// A link that the server could have made might lead to any file.
		if _, links := trace(file); !slices.ContainsFunc(links, func(l link) bool { return isWritable(l.path, p.Folders) }) {
			maps.Copy(tools, miseTools(file))
		}
	}
	text, err := toml.Marshal(map[string]any{"tools": tools})
	if err != nil {
		return err
	}
	return h.put(miseSettings, bytes.NewReader(text), 0o600)
}

// miseTools returns the versions that one file names, by tool.
func miseTools(path string) map[string]any {
	text, tools := readSmall(path), map[string]any{}
	if filepath.Ext(path) != ".toml" {
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			if words := strings.Fields(line); len(words) > 1 {
				tools[words[0]] = words[1:]
			}
		}
		return tools
	}
	var file struct{ Tools map[string]any }
	_ = toml.Unmarshal([]byte(text), &file) // Mise itself cannot use a broken file.
	for name, version := range file.Tools {
		if options, ok := version.(map[string]any); ok {
			version = options["version"] // The other options say how to install it.
		}
		if version != nil {
			tools[name] = version
		}
	}
	return tools
}
