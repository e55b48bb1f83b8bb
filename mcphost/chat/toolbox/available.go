package toolbox

import (
	"assent/mcphost/catalog"
	"assent/mcphost/gate"
	"assent/mcphost/skills"
	"assent/store"
)

// Available is all that a model may be told of the workspace. Its server text is pinned text only.
type Available struct {
	Tools                 []catalog.Tool
	Instructions          []catalog.Instructions
	Roots                 []store.Root
	WorkspaceInstructions string
	Reaches               []ServerFolders
	// Scheduled says that the conversation is a schedule's run.
	Scheduled bool
	// Standing is what every request says of skills, AGENTS.md files and notes.
	Standing string
}

// ServerFolders names the folders in which a server can reach the user's real files.
type ServerFolders struct {
	Server  string
	Folders []string
}

// AvailableIn returns what a configuration offers. It waits for no server to start.
func AvailableIn(config *gate.Config) (*Available, error) {
	redactor, err := config.Redactor()
	if err != nil {
		return nil, err
	}
	available := &Available{Scheduled: config.Schedule != "", Roots: config.Roots, WorkspaceInstructions: config.Workspace.Instructions}
	available.Standing = skills.Prompt(config.UsableSkills(), config.Notes, redactor)
	for _, m := range config.WithHost() {
		if m.BuiltIn && m.Host == nil && len(m.Roots) == 0 {
			continue
		}
		before := len(available.Tools)
		for _, u := range m.UsableItems() {
			// Only tools have aliases, and one that two tools share stands for neither.
			if _, named := config.Resolve(u.Alias); named && !config.SwitchedOff(m.ID, u.Name) {
				description, schema := u.ForModel(redactor)
				available.Tools = append(available.Tools, catalog.Tool{
					Alias: u.Alias, ServerID: m.ID, Server: m.Name, Name: u.Name,
					Description: description, Schema: schema, Fingerprint: u.Fingerprint,
				})
			}
		}
		reach := ServerFolders{Server: m.Name}
		for _, root := range config.Watched(m) {
			reach.Folders = append(reach.Folders, root.Path)
		}
		if len(available.Tools) > before && len(reach.Folders) > 0 && !m.BuiltIn {
			available.Reaches = append(available.Reaches, reach)
		}
		if len(available.Tools) > before && m.Listing.Instructions != "" {
			text, _ := redactor.Redact(m.Listing.Instructions)
			available.Instructions = append(available.Instructions, catalog.Instructions{ServerID: m.ID, Server: m.Name, Text: text})
		}
	}
	return available, nil
}
