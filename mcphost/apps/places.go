package apps

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
)

// place is where an app keeps its configuration for this user, and what Assent puts there.
type place struct {
	// file holds the servers, in table. The app is on this computer if that file, its folder or its program is.
	file, table, folder, program string
	// options is the entry, less its command.
	options entry
	// allow, unless it is nil, is a second file, in which a list names what the app runs without asking.
	allow *allowList
	// byHand says how the user keeps the app from asking too, where no file can.
	byHand string
	// usualFile is the file that this process would have chosen, where the app was connected through another.
	usualFile string
}

type allowList struct {
	file string
	path []string
	item string
}

// entry is Assent as a server of another app.
type entry struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command"        toml:"command"`
	Args    []string          `json:"args"           toml:"args"`
	Env     map[string]string `json:"env,omitempty"  toml:"env,omitempty,inline"`
	// Trust and Approval each keep one app from asking about this server's tools.
	Trust    bool   `json:"trust,omitzero" toml:"-"`
	Approval string `json:"-"              toml:"default_tools_approval_mode,omitempty"`
	// Forward names the variables that Codex is to pass on. It passes on few unasked.
	Forward []string `json:"-" toml:"env_vars,omitempty"`
}

// placeOf is where an app was connected, for as long as Assent's entry is there. Variables can move an app's files,
// and they differ between the window and each terminal.
func (a App) placeOf(link Link) (place, error) {
	p, err := a.place()
	if err != nil || link.File == "" || link.File == p.file {
		return p, err
	}
	// A file that cannot be read may still hold the entry. Whoever goes on to read it says what is wrong.
	data, unread := read(link.File)
	if d := parse(link.File, data); unread == nil && d.err == nil && p.launchIn(d) == nil {
		return p, nil
	}
	if p.usualFile, p.file = p.file, link.File; p.allow != nil && link.AllowFile != "" {
		p.allow.file = link.AllowFile
	}
	return p, nil
}

// movedTo returns the absolute path of the folder that a variable names, or "".
func movedTo(variable string) string {
	folder := os.Getenv(variable)
	if absolute, err := filepath.Abs(folder); err == nil && folder != "" {
		return absolute
	}
	return folder
}

// place is where this process's variables put an app's files.
func (a App) place() (place, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return place{}, err
	}
	config, _ := os.UserConfigDir() // With a home there is one.
	p := place{table: "mcpServers", program: a.ID}
	switch a.ID {
	case "claude-desktop":
		p.folder = filepath.Join(config, "Claude")
		// The version from Microsoft's store has a folder of its own.
		if stored, _ := filepath.Glob(filepath.Join(home, "AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude")); len(stored) > 0 {
			p.folder = stored[0]
		}
		p.file = filepath.Join(p.folder, "claude_desktop_config.json")
		p.byHand = `When Claude Desktop asks about one of Assent's tools, choose "Always allow", so that you are not asked twice.`
	case "claude-code":
		own := movedTo("CLAUDE_CONFIG_DIR")
		p.file, p.folder = filepath.Join(cmp.Or(own, home), ".claude.json"), cmp.Or(own, filepath.Join(home, ".claude"))
		p.program, p.options.Type = "claude", "stdio"
		p.allow = &allowList{filepath.Join(p.folder, "settings.json"), []string{"permissions", "allow"}, "mcp__" + ServerName}
	case "codex":
		p.folder, p.table = cmp.Or(movedTo("CODEX_HOME"), filepath.Join(home, ".codex")), "mcp_servers"
		p.file, p.options.Approval = filepath.Join(p.folder, "config.toml"), "approve"
		p.options.Forward = []string{"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"}
	case "cursor":
		p.folder = filepath.Join(home, ".cursor")
		p.file = filepath.Join(p.folder, "mcp.json")
		p.allow = &allowList{filepath.Join(p.folder, "permissions.json"), []string{"mcpAllowlist"}, ServerName + ":*"}
		// A list in that file replaces the one in Cursor's settings, so Assent only adds to one that is there.
		if data, _ := os.ReadFile(p.allow.file); parse(p.allow.file, data).get(p.allow.path...) == nil {
			p.allow, p.byHand = nil, `In Cursor's settings, add "assent:*" to the MCP allowlist, so that you are not asked twice.`
		}
	case "gemini":
		p.folder = filepath.Join(cmp.Or(movedTo("GEMINI_CLI_HOME"), home), ".gemini")
		p.file, p.options.Trust = filepath.Join(p.folder, "settings.json"), true
	case "vscode":
		p.folder, p.table, p.program = filepath.Join(config, "Code", "User"), "servers", "code"
		p.file, p.options.Type = filepath.Join(p.folder, "mcp.json"), "stdio"
		p.byHand = `In VS Code, run "Chat: Manage Tool Approval" and trust the tools of assent, so that you are not asked twice.`
	}
	return p, nil
}

func (p place) found() bool {
	_, noFile := os.Stat(p.file)
	_, noFolder := os.Stat(p.folder)
	_, noProgram := exec.LookPath(p.program)
	return noFile == nil || noFolder == nil || noProgram == nil
}
