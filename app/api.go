package app

import (
	"context"
	"time"

	"assent/mcphost/catalog"
	"assent/mcphost/chat"
	"assent/mcphost/gate"
	"assent/mcphost/importer"
	"assent/mcphost/model"
	"assent/mcphost/workspace/undo"
	"assent/store"
)

// API is all that the page may call. Its methods act on the current workspace,
// and name workspaces, models and servers by their names.
type API interface {
	// Overview is what the sidebar and most screens show. Ask again on a "changed" event and on focus.
	Overview() (Overview, error)
	SaveSettings(settings Settings) error
	// Keychain is false where keys are kept in an owner-only file. Asking may prompt to unlock the keychain.
	Keychain() (bool, error)
	// Doctor checks models, servers, sandbox, keychain and history.
	Doctor(ctx context.Context) ([]Check, error)

	AddWorkspace(name string) error
	SwitchWorkspace(name string) error
	RemoveWorkspace(name string) error
	SetInstructions(text string) error

	Presets() []model.Preset
	AddModel(form ModelForm) error
	// UpdateModel keeps the stored key where the form has none and the address is the same.
	UpdateModel(form ModelForm) error
	RemoveModel(name string) error
	SetDefaultModel(name string) error
	TestModel(ctx context.Context, form ModelForm) error
	// ModelIDs lists the models that the form's address offers.
	ModelIDs(ctx context.Context, form ModelForm) ([]string, error)
	// FindLocalModels looks for a model server on this computer.
	FindLocalModels(ctx context.Context) []store.Model

	AddRoot(path string, readOnly bool) error
	SetRootReadOnly(path string, readOnly bool) error
	RemoveRoot(path string) error

	// AddServer starts nothing. Secrets in the entry move to the secret store.
	AddServer(name string, entry store.Entry) error
	UpdateServer(name string, entry store.Entry) error
	RemoveServer(name string) error
	SwitchServer(name string, on bool) error
	RestartServer(ctx context.Context, name string) error
	ServerLog(name string) (string, error)
	SignIn(ctx context.Context, name string) error
	SignOut(name string) error
	// ReceiptKey is the public key for a server's approval receipts, as a JWK.
	ReceiptKey(name string) (string, error)

	// FindHosts lists other hosts' configuration files on this computer.
	FindHosts() []importer.Found
	// ReadImport reads a configuration file or a .mcpb bundle, and adds nothing.
	ReadImport(path string) (ImportPreview, error)
	// ParseImport reads a pasted command line, URL or JSON, and adds nothing.
	ParseImport(text string) (ImportPreview, error)
	// Import adds all of the servers or none.
	Import(servers []Imported) error

	// ReviewLaunch starts nothing. A nil reach asks for the suggested one.
	ReviewLaunch(name string, reach *store.Reach) (Launch, error)
	// ReviewTools is the user's consent to start the server with that reach.
	ReviewTools(ctx context.Context, name string, reach store.Reach) (catalog.Review, error)
	// AcceptReview pins what the review with that fingerprint showed. Picks override its choices.
	AcceptReview(name string, fingerprint string, picks []catalog.Pick) error
	// FixVersion makes a command that fetches the newest package fetch this version.
	FixVersion(name string, version string) error

	// Offered lists the reviewed tools, prompts and templates that are switched on.
	Offered() ([]Offered, error)
	Resources(ctx context.Context, server string) ([]Resource, error)
	// CallTool runs a tool by hand, through the gate. The arguments are JSON text.
	CallTool(ctx context.Context, server string, tool string, arguments string) (gate.Call, error)
	// ReadResource and GetPrompt go through the gate. Attach the result to a message by its id.
	ReadResource(ctx context.Context, server string, uri string) (gate.Call, error)
	GetPrompt(ctx context.Context, server string, prompt string, arguments map[string]string) (gate.Call, error)
	// Answer answers a waiting question. One that is not waiting is refused.
	Answer(answer gate.Answer) error
	CallDetail(id string) (gate.Detail, error)
	// Reveal records the disclosure and returns a message for the user to send, which holds one masked value.
	Reveal(call string, mask string) (string, error)
	// Resolve marks what really happened to a call whose completion is unknown.
	Resolve(call string, resolution store.Resolution) error

	// Changes lists what a call, a turn or an undo changed, by its id.
	Changes(id string) ([]undo.Change, error)
	Undo(ctx context.Context, request UndoRequest) (undo.Result, error)
	UndoUsage() (undo.Usage, error)
	CleanUpUndo() error

	// Conversations lists the workspace's, newest first.
	Conversations() ([]store.Conversation, error)
	NewConversation() (store.Conversation, error)
	// UpdateConversation saves the title, model, switches and draft.
	UpdateConversation(conversation store.Conversation) error
	DeleteConversation(id string) error
	SearchConversations(text string) ([]store.Match, error)
	// Transcript returns the page that ends before a Seq, or the last page for zero.
	Transcript(conversation string, before int64) (chat.Page, error)
	// ExportConversation writes Markdown, or JSON where the path ends in .json.
	ExportConversation(id string, path string) error
	// Send runs a turn to its end, with "update" events on the way. An error means that the message was not stored.
	Send(ctx context.Context, conversation string, message chat.Message) (chat.End, error)
	// Continue goes on with a turn that did not finish. After an expired question, it asks again.
	Continue(ctx context.Context, conversation string, maxSteps int) (chat.End, error)
	Regenerate(ctx context.Context, conversation string) (chat.End, error)
	// Stop stops a conversation's turn, or with an empty id the calls made by hand.
	Stop(conversation string)

	Rules() ([]Rule, error)
	RevokeRule(id string) error
	// AcceptHint makes the rule that Insights offered.
	AcceptHint(id string) error

	// History lists the workspace's records, newest first.
	History(filter store.Filter) ([]store.Record, error)
	// Proposal reveals a call's original arguments.
	Proposal(id string) (string, error)
	VerifyHistory() (store.Verdict, error)
	// ExportHistory writes JSON Lines, or CSV where the path ends in .csv.
	ExportHistory(filter store.Filter, path string) error
	ExportCheckpoint(path string) error
	// Insights narrows the calls of its days to a server or a tool that is not empty.
	Insights(since time.Time, server string, tool string) (Insights, error)
}
