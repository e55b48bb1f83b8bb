package app

import (
	"cmp"
	"fmt"

	"assent/mcphost/roster"
	"assent/store"
)

// API is all that the page may call, subject by subject.
type API interface {
	ProfileAPI
	WorkspacesAPI
	ModelsAPI
	FoldersAPI
	FilesAPI
	ServersAPI
	ImportsAPI
	DirectoryAPI
	ReviewsAPI
	CallsAPI
	ViewsAPI
	InboxAPI
	UndoingAPI
	ConversationsAPI
	DraftAPI
	RulesAPI
	SchedulesAPI
	SkillsAPI
	NotesAPI
	HistoryAPI
	AppsAPI
}

// Workspace is the service as one workspace uses it. It holds no state of its own, so any number
// of them can be in use at once.
type Workspace struct {
	scope
	profileService
	workspaceService
	modelService
	folderService
	fileService
	serverService
	importService
	reviewService
	callService
	viewService
	inboxService
	undoService
	conversationService
	draftService
	ruleService
	scheduleService
	skillService
	noteService
	historyService
	appService
}

var _ API = (*Workspace)(nil)

// In returns the service for the workspace with that id. If there is none, its methods say so.
func (s *Service) In(workspace string) *Workspace {
	in := scope{s, workspace}
	return &Workspace{
		in, profileService{in}, workspaceService{in}, modelService{in}, folderService{in}, fileService{in}, serverService{in},
		importService{in}, reviewService{in}, callService{in}, viewService{in}, inboxService{in}, undoService{in},
		conversationService{in}, draftService{in}, ruleService{in}, scheduleService{in},
		skillService{in}, noteService{in}, historyService{in}, appService{in},
	}
}

// Named returns the service for the workspace with that name, or for the default one if the name is empty.
func (s *Service) Named(name string) (*Workspace, error) {
	if name == "" {
		return s.In(store.DefaultWorkspace), nil
	}
	w, err := s.store.Workspace(name)
	return s.In(w.ID), err
}

const workspaceKey = "workspace"

// LastShown returns the id of the workspace that the window last showed, or of the default one if that has gone.
func (s *Service) LastShown() string {
	settings, _ := s.store.Settings() // Whatever is done next reports a profile that cannot be read.
	w, _ := s.store.Workspace(cmp.Or(settings[workspaceKey], store.DefaultWorkspace))
	return cmp.Or(w.ID, store.DefaultWorkspace)
}

// scope is embedded in each part of the API. It holds the service and the id of one workspace.
type scope struct {
	*Service
	workspace string
}

// otherSubjects returns the whole API for this workspace, so that one part of it can call another.
func (s scope) otherSubjects() *Workspace { return s.In(s.workspace) }

// syncSetup returns the workspace's configuration, after bringing its running servers into line with it.
func (s scope) syncSetup() (*roster.Setup, error) { return s.roster.Sync(s.workspace) }

// mask masks the workspace's secrets in text.
func (s scope) mask(text string) string { return s.roster.Mask(s.workspace, text) }

// settingRecord is the record of a change to the workspace or the profile.
func (s scope) settingRecord(format string, args ...any) store.Record {
	return store.Record{Kind: store.KindSetting, Workspace: s.workspace, Summary: fmt.Sprintf(format, args...)}
}

// applyConfig follows a change of configuration: running servers are bound by it at once, and the page is told.
func (s scope) applyConfig(err error) error {
	if err != nil {
		return err
	}
	_, err = s.syncSetup()
	s.changedOnly(PartOverview, PartHistory)
	s.emit(Event{Type: EventInbox}) // What was removed has taken its questions along.
	return err
}
