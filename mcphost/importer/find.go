package importer

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Find lists the other hosts' configuration files of this user, and those of
// any project folders given. It opens none, so a file may list no server.
func Find(projects ...string) []Found {
	found := []Found{}
	look := func(host, dir string, patterns ...string) {
		if !filepath.IsAbs(dir) {
			return
		}
		for _, pattern := range patterns {
			matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
			for _, match := range matches {
				if f := (Found{host, filepath.Join(dir, match)}); !slices.Contains(found, f) {
					found = append(found, f)
				}
			}
		}
	}
	// Where either is unknown it is empty, and its places are skipped.
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	// These hosts use ~/.config on macOS too.
	dotConfig := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))

	look("Claude Desktop", config, "Claude/claude_desktop_config.json")
	look("Claude Desktop", home, "AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json")
	look("Claude Code", cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	look("VS Code", config, "Code*/User/mcp.json", "Code*/User/profiles/*/mcp.json", "VSCodium/User/mcp.json")
	look("Windsurf", home, ".codeium/windsurf/mcp_config.json")
	look("Cline", config, "*/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json")
	look("Cline", home, ".cline/data/settings/cline_mcp_settings.json")
	look("Codex", os.Getenv("CODEX_HOME"), "config.toml")
	look("Goose", config, "Block/goose/config/config.yaml")
	look("Goose", dotConfig, "goose/config.yaml")
	look("opencode", dotConfig, "opencode/opencode.json", "opencode/opencode.jsonc")
	for _, dir := range []string{dotConfig, config} {
		look("Windsurf", dir, "devin/mcp_config.json")
		look("Zed", dir, "[zZ]ed/settings.json")
	}
	for _, dir := range append([]string{home}, projects...) {
		look("Cursor", dir, ".cursor/mcp.json")
		look("Codex", dir, ".codex/config.toml")
		look("Gemini CLI", dir, ".gemini/settings.json")
		look("Claude Code", dir, ".mcp.json")
		look("VS Code", dir, ".vscode/mcp.json")
		look("opencode", dir, "opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
		look("Zed", dir, ".zed/settings.json")
	}
	return found
}
