package app

import (
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/importer"
	"assent/policy"
	"assent/policy/problem"
	"assent/store"
)

// EventType is what an [Event] reports.
type EventType string

// The types of event.
const (
	EventChanged  EventType = "changed"  // the overview, the conversations or the history changed
	EventUpdate   EventType = "update"   // Update, in Conversation
	EventCall     EventType = "call"     // Call, made by hand, has a new status or progress
	EventQuestion EventType = "question" // Question waits
	EventSettled  EventType = "settled"  // the question whose id is Text no longer waits
	EventNotice   EventType = "notice"   // Text is a sentence for the user
	EventMenu     EventType = "menu"     // Text is a menu command
	EventDrop     EventType = "drop"     // Paths were dropped on the window
)

// Event is something that a front door should show.
type Event struct {
	Type         EventType      `json:"type"`
	Conversation string         `json:"conversation,omitempty"`
	Update       *chat.Update   `json:"update,omitempty"`
	Call         *gate.Call     `json:"call,omitempty"`
	Question     *gate.Question `json:"question,omitempty"`
	Text         string         `json:"text,omitempty"`
	Paths        []string       `json:"paths,omitempty"`
}

// Overview is the state of the profile and its current workspace.
type Overview struct {
	Version    string            `json:"version"`
	Workspace  store.Workspace   `json:"workspace"`
	Workspaces []store.Workspace `json:"workspaces"`
	// Models has the default first.
	Models []store.Model `json:"models"`
	Roots  []Root        `json:"roots"`
	// Servers has the built-in server first.
	Servers []Server `json:"servers"`
	// Running holds the ids of the conversations that are at work.
	Running   []string        `json:"running"`
	Questions []gate.Question `json:"questions"`
	// Unresolved counts the calls whose completion is unknown and that the user has not marked.
	Unresolved int      `json:"unresolved"`
	Settings   Settings `json:"settings"`
	DataFolder string   `json:"dataFolder"`
}

// Settings are the profile's preferences.
type Settings struct {
	// Theme is "light", "dark", or empty to follow the system.
	Theme string `json:"theme,omitempty"`
	// Welcomed says that First run was finished or skipped.
	Welcomed bool `json:"welcomed,omitempty"`
	// RetentionDays is how long History keeps content, or zero for ever.
	RetentionDays int `json:"retentionDays,omitempty"`
	// QuestionSeconds shortens how long a question waits. Zero means five minutes, which is the most.
	QuestionSeconds int `json:"questionSeconds,omitempty"`
	// Draft is what was typed for a conversation that does not exist yet.
	Draft string `json:"draft,omitempty"`
}

// Root is a picked folder.
type Root struct {
	store.Root
	// Missing says that the folder has gone.
	Missing bool `json:"missing,omitempty"`
	// Servers names the servers that have it.
	Servers []string `json:"servers"`
	// Preparing counts the files so far, while undo takes its first snapshot.
	Preparing int `json:"preparing,omitempty"`
}

// ModelForm is a model with its key, which is never sent back.
type ModelForm struct {
	store.Model
	Key string `json:"key,omitempty"`
}

// ServerState is what a server's badge says.
type ServerState string

// The states. A ready server starts when it is first needed.
const (
	NeedsReview ServerState = "needs_review"
	Starting    ServerState = "starting"
	Ready       ServerState = "ready"
	Degraded    ServerState = "degraded"
	Off         ServerState = "off"
)

// Server is a server's row.
type Server struct {
	ID      string           `json:"id"`
	Name    string           `json:"name"`
	Entry   store.Entry      `json:"entry"`
	BuiltIn bool             `json:"builtIn,omitempty"`
	State   ServerState      `json:"state"`
	Problem *problem.Problem `json:"problem,omitempty"`
	// NeedsSignIn says that signing in is the remedy.
	NeedsSignIn bool `json:"needsSignIn,omitempty"`
	// Reviewed says that the user has agreed to this very command or URL.
	Reviewed bool `json:"reviewed"`
	// Unconfined marks a local server that can reach anything.
	Unconfined bool `json:"unconfined,omitempty"`
	// Tools counts those in use, and Withheld the changes that await review.
	Tools    int `json:"tools"`
	Withheld int `json:"withheld,omitempty"`
}

// ImportPreview is what an import would add.
type ImportPreview importer.Preview

// Imported is a candidate as the user settled it.
type Imported struct {
	Candidate importer.Candidate `json:"candidate"`
	// Answers fill the candidate's inputs, by key.
	Answers   map[string]string `json:"answers,omitempty"`
	UseNative bool              `json:"useNative,omitempty"`
}

// Launch is what the user sees before a server is first started.
type Launch struct {
	// Command is the whole command line, or the URL.
	Command string   `json:"command"`
	Local   bool     `json:"local"`
	Dir     string   `json:"dir,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Previous is the command as last reviewed, where it differs.
	Previous string `json:"previous,omitempty"`
	// Agreed says that the user has already agreed to this command with this reach.
	Agreed bool        `json:"agreed"`
	Reach  store.Reach `json:"reach"`
	// Folders are the files and folders that Reach comes to now.
	Folders []store.Root `json:"folders"`
	// Summary says in sentences what the server can reach.
	Summary []string `json:"summary"`
	// Warnings include each promise that this computer's sandbox cannot keep.
	Warnings []string `json:"warnings"`
	// Floating names a package that the command fetches anew at every start.
	Floating string `json:"floating,omitempty"`
	// Problem says why it cannot start, such as a missing runtime.
	Problem *problem.Problem `json:"problem,omitempty"`
}

// Offered is a reviewed tool, prompt or template.
type Offered struct {
	ServerID    string       `json:"serverId"`
	Server      string       `json:"server"`
	Kind        catalog.Kind `json:"kind"`
	Name        string       `json:"name"`
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	Class       policy.Class `json:"class"`
	// Schema is a tool's input schema, as JSON text.
	Schema      string                `json:"schema,omitempty"`
	Arguments   []catalog.PromptInput `json:"arguments,omitempty"`
	URITemplate string                `json:"uriTemplate,omitempty"`
	Roles       policy.Roles          `json:"roles,omitempty"`
}

// Resource is something that a server can be asked to read.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	MIME        string `json:"mimeType,omitempty"`
}

// UndoRequest says what to undo.
type UndoRequest struct {
	// ID is a call's, a turn's or an undo's.
	ID string `json:"id"`
	// Skip holds the paths that the user unticked.
	Skip []string `json:"skip,omitempty"`
	// KeepBoth restores a file that changed since under another name.
	KeepBoth bool `json:"keepBoth,omitempty"`
}

// Rule is a rule's row.
type Rule struct {
	policy.Rule
	Server   string `json:"server"`
	Sentence string `json:"sentence"`
	// Paused says that its tool has changed since.
	Paused   bool      `json:"paused,omitempty"`
	Uses     int       `json:"uses"`
	LastUsed time.Time `json:"lastUsed,omitzero"`
}

// Insights are the statistics, and the rules that would save dialogs.
type Insights struct {
	store.Stats
	Hints []Hint `json:"hints"`
}

// Hint offers a rule for a kind of call that was approved again and again.
type Hint struct {
	ID       string `json:"id"`
	Server   string `json:"server"`
	Tool     string `json:"tool"`
	Label    string `json:"label"`
	Approved int    `json:"approved"`
}

// Check is one finding of the doctor.
type Check struct {
	Name string `json:"name"`
	// Detail says what was found. Problem is set where something must be done.
	Detail  string           `json:"detail,omitempty"`
	Problem *problem.Problem `json:"problem,omitempty"`
}
