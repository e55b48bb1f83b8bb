package desktop

// Native is what the page may ask of the operating system. A picker that is
// cancelled returns nothing.
type Native interface {
	PickFolder() (string, error)
	PickFiles() ([]string, error)
	PickFile(title string) (string, error)
	PickSaveFile(suggestedName string) (string, error)
	// OpenLink opens an http, https or mailto address outside the window.
	OpenLink(url string) error
	CopyText(text string) error
	// CanShowFrames readies the web view for foreign markup, and reports whether it can hold that in a frame.
	CanShowFrames() bool
	// Notify has the system announce that a new question waits.
	Notify()
	// SetTheme takes the theme setting, for the menus and pickers, and the page's computed background, as
	// "rgb(r, g, b)", so that the next start opens in it.
	SetTheme(theme, background string) error
}

// Command is the text of a "menu" event.
type Command string

// The menu's commands.
const (
	NewChat       Command = "new-chat"
	Search        Command = "search"
	ShowSettings  Command = "settings"
	ShowInbox     Command = "inbox"
	ShowServers   Command = "servers"
	ShowFolders   Command = "folders"
	ShowRules     Command = "rules"
	ShowHistory   Command = "history"
	ShowInsights  Command = "insights"
	ShowSchedules Command = "schedules"
)
