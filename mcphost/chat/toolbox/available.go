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
	Reaches               []Reach
	// Scheduled says that the conversation is a schedule's run.
	Scheduled bool
	// Standing is what every request says of skills, AGENTS.md files and notes.
	Standing string
}

// Reach names the folders in which a server can reach the user's real files.
type Reach struct {
	Server  string
	Folders []string
}

// AvailableIn returns what a configuration offers. It waits for no server to start.
func AvailableIn(config *gate.Config) (*Available, error) {
	redactor, err := config.Redactor()
	if err != nil {
		return nil, err
	}
	offer := &Available{Scheduled: config.Schedule != "", Roots: config.Roots, WorkspaceInstructions: config.Workspace.Instructions}
	offer.Standing = skills.Prompt(config.UsableSkills(), config.Notes, redactor)
	for _, m := range config.WithHost() {
		if m.BuiltIn && m.Host == nil && len(m.Roots) == 0 {
			continue
		}
		before := len(offer.Tools)
		for _, u := range m.UsableItems() {
			// Only tools have aliases, and one that two tools share stands for neither.
			if _, named := config.Resolve(u.Alias); named && !config.SwitchedOff(m.ID, u.Name) {
				description, schema := u.ForModel(redactor)
				offer.Tools = append(offer.Tools, catalog.Tool{
					Alias: u.Alias, ServerID: m.ID, Server: m.Name, Name: u.Name,
					Description: description, Schema: schema, Fingerprint: u.Fingerprint,
				})
			}
		}
		reach := Reach{Server: m.Name}
		for _, root := range config.Watched(m) {
			reach.Folders = append(reach.Folders, root.Path)
		}
		if len(offer.Tools) > before && len(reach.Folders) > 0 && !m.BuiltIn {
			offer.Reaches = append(offer.Reaches, reach)
		}
		if len(offer.Tools) > before && m.Listing.Instructions != "" {
			text, _ := redactor.Redact(m.Listing.Instructions)
			offer.Instructions = append(offer.Instructions, catalog.Instructions{ServerID: m.ID, Server: m.Name, Text: text})
		}
	}
	return offer, nil
}
