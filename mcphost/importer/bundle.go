package importer

import (
	"archive/zip"
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"assent/policy/problem"
)

// bundleFolder stands for the unpacked bundle until [Candidate.Unpack] knows where that is.
const bundleFolder = "${input:__dirname}"

const bundleRemedy = "Download the bundle again, or tell its author."

func readBundle(path string) (Preview, error) {
	archive, err := openBundle(path)
	if err != nil {
		return Preview{}, err
	}
	defer archive.Close()
	manifest, err := readManifest(&archive.Reader)
	if err != nil {
		return Preview{}, err
	}
	s := newSource(path, object{})
	s.bundled = true
	settings := manifest.object("user_config")
	for _, key := range settings.keys() {
		s.declared[key] = s.setting(key, settings.object(key))
	}
	candidate, err := s.candidate(listing{name: manifest.text("name"), value: launchOf(manifest.object("server"))})
	if err != nil {
		return Preview{}, problem.New(bundleRemedy, "The bundle's server cannot be added: %w.", err)
	}
	candidate.Bundle = path
	candidate.Entry.Dir = cmp.Or(candidate.Entry.Dir, bundleFolder)
	if command := candidate.Entry.Command; strings.Contains(command, "/") && filepath.IsLocal(command) && command[0] != '$' {
		candidate.Entry.Command = bundleFolder + "/" + command
	}
	if platforms, _ := manifest.object("compatibility")["platforms"].([]any); len(platforms) > 0 &&
		!slices.Contains(platforms, any(platform())) {
		candidate.note(fmt.Sprintf("This bundle says that it runs only on %v, so it may not work here.", platforms))
	}
	return Preview{Candidates: []Candidate{candidate}}, nil
}

func readManifest(archive *zip.Reader) (object, error) {
	const name = "The bundle's manifest.json"
	file, err := archive.Open("manifest.json")
	if err != nil {
		return nil, problem.New(bundleRemedy, "The file is not a bundle: it has no manifest.json.")
	}
	defer file.Close()
	text, err := readText(file, name)
	if err != nil {
		return nil, err
	}
	return decode(text, ".json", name)
}

// platform is this system's name in a manifest.
func platform() string {
	if runtime.GOOS == "windows" {
		return "win32"
	}
	return runtime.GOOS
}

// launchOf returns a manifest's command for this system.
func launchOf(server object) map[string]any {
	config := server.object("mcp_config")
	if config == nil && server.is("type", "uv") {
		return map[string]any{"command": []any{"uv", "run", "--directory", "${__dirname}", server.text("entry_point")}}
	}
	override := config.object("platform_overrides").object(platform())
	launch, env := map[string]any{}, map[string]any{}
	for _, layer := range []object{config, override} {
		maps.Copy(launch, layer)
		maps.Copy(env, layer.object("env"))
	}
	launch["env"] = env
	return launch
}

func (s *source) setting(key string, setting object) Input {
	d := &draft{source: s}
	defaults := []string{setting.text("default")}
	if _, several := setting["default"].([]any); several {
		defaults = d.list(setting, "default")
	}
	for i, value := range defaults {
		defaults[i] = unescape(d.expand(value, nil))
	}
	kinds := map[string]string{"directory": kindFolder, "file": kindFile, "number": kindNumber, "boolean": kindBoolean}
	bound := func(key string) *float64 {
		if number, err := strconv.ParseFloat(setting.text(key), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			return &number
		}
		return nil
	}
	return Input{
		Key: key, Label: cmp.Or(setting.text("title"), key), Help: setting.text("description"),
		Secret: setting.is("sensitive", "true"), Required: setting.is("required", "true"), Multiple: setting.is("multiple", "true"),
		Default: strings.Join(defaults, "\n"),
		Kind:    cmp.Or(kinds[setting.text("type")], kindText), Min: bound("min"), Max: bound("max"),
	}
}

func (d *draft) bundleVariable(name string) (string, bool) {
	if key, ok := strings.CutPrefix(name, "user_config."); ok {
		return d.askDeclared(key), true
	}
	if name == "__dirname" {
		return bundleFolder, true
	}
	home := d.source.home
	folder, ok := map[string]struct{ key, usual string }{
		"DESKTOP": {"DESKTOP", "Desktop"}, "DOCUMENTS": {"DOCUMENTS", "Documents"}, "DOWNLOADS": {"DOWNLOAD", "Downloads"},
	}[name]
	if !ok {
		return escape(home), name == "HOME"
	}
	return escape(cmp.Or(listedFolder(home, folder.key), filepath.Join(home, folder.usual))), true
}
