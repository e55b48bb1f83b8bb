package skills

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assent/policy/problem"
	"assent/store"
)

// Found is a skill that could be added. Nothing of it reaches a model.
type Found struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source is its folder, or with Server its URI.
	Source string `json:"source"`
	Server string `json:"server,omitempty"`
	// App names the app that keeps it.
	App   string `json:"app,omitempty"`
	Added bool   `json:"added,omitzero"`
	// Problem says why it cannot be added.
	Problem string `json:"problem,omitempty"`
}

// Find lists the skills that other apps keep, in the workspace's roots and in the user's home.
func (l *Library) Find(ctx context.Context, config store.Config) []Found {
	f := finder{ctx: ctx, config: config, closed: l.closedFolders(config), found: []Found{}}
	var tops []string
	for _, root := range config.Roots {
		tops = append(tops, root.Path)
		f.look("GitHub Copilot", root.Path, ".github/skills")
		f.look("opencode", root.Path, ".opencode/skills")
	}
	if home, err := os.UserHomeDir(); err == nil {
		tops = append(tops, home)
		dotConfig := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
		f.look("GitHub Copilot", home, ".copilot/skills")
		f.look("Goose", dotConfig, "goose/skills")
		f.look("opencode", dotConfig, "opencode/skills")
		f.look("Several apps", dotConfig, "agents/skills")
	}
	for _, top := range tops {
		f.look("Several apps", top, ".agents/skills")
		f.look("Claude Code", top, ".claude/skills")
		f.look("Codex", top, ".codex/skills")
		f.look("Gemini CLI", top, ".gemini/skills")
		f.look("Cursor", top, ".cursor/skills")
	}
	f.look("Claude Code", os.Getenv("CLAUDE_CONFIG_DIR"), "skills")
	f.look("Codex", os.Getenv("CODEX_HOME"), "skills")
	return f.found
}

// FindIn lists the skill that a folder is, or else those a few levels within it, as in a repository of skills.
func (l *Library) FindIn(ctx context.Context, config store.Config, folder string) ([]Found, error) {
	source := sourceAt(config, folder).Source
	f := finder{ctx: ctx, config: config, closed: l.closedFolders(config)}
	if f.search("", source, searchDepth); len(f.found) > 0 {
		return f.found, nil
	}
	_, err := mainFileIn(source)
	return nil, cmp.Or(ctx.Err(), checkOpen(source, f.closed), err)
}

const (
	searchDepth = 4
	// searchedFolders keeps a search quick where the user has picked a whole disk.
	searchedFolders = 5000
)

type finder struct {
	ctx      context.Context
	config   store.Config
	closed   []string
	found    []Found
	searched int
}

func (f *finder) look(app, top, within string) {
	if top != "" {
		f.search(app, filepath.Join(top, filepath.FromSlash(within)), 2)
	}
}

// search looks for skills in a folder. It follows links, since apps share their skills that way.
func (f *finder) search(app, dir string, depth int) {
	dir = realPath(dir)
	if f.searched++; f.searched > searchedFolders || f.ctx.Err() != nil || checkOpen(dir, f.closed) != nil {
		return
	}
	if main, err := mainFileIn(dir); err == nil {
		if !slices.ContainsFunc(f.found, func(other Found) bool { return other.Source == dir }) {
			f.found = append(f.found, f.describe(app, dir, main))
		}
		return
	} else if depth == 0 {
		return
	}
	entries, _ := os.ReadDir(dir) // Most of the places do not exist.
	for _, entry := range entries {
		if !entry.Type().IsRegular() && entry.Name() != "node_modules" && !strings.HasPrefix(entry.Name(), ".git") {
			f.search(app, filepath.Join(dir, entry.Name()), depth-1)
		}
	}
}

func (f *finder) describe(app, dir, main string) Found {
	found := Found{Name: filepath.Base(dir), Source: dir, App: app, Added: PinOf(f.config, "", dir).ID != ""}
	s, d := &survey{dir: dir}, &draft{}
	err := s.take(MainFile, main, f.closed)
	if err == nil {
		err = s.checkSize()
	}
	if err == nil {
		d.files, err = s.read()
	}
	if err == nil {
		_, err = d.readFrontMatter(f.ctx, found.Name)
	}
	if err != nil {
		found.Problem = problem.Of(err).Cause
	} else {
		found.Name, found.Description = d.skill.Name, d.skill.Description
	}
	return found
}
