//go:build desktop

package desktop

import (
	goruntime "runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"assent/app"
)

func (w *window) menu() *menu.Menu {
	item := func(label, key string, command Command) *menu.MenuItem {
		return menu.Text(label, keys.CmdOrCtrl(key), func(*menu.CallbackData) {
			w.emit(app.Event{Type: app.EventMenu, Text: string(command)})
		})
	}
	file := menu.NewMenuFromItems(
		item("New Conversation", "n", NewChat),
		item("Search Conversations", "k", Search),
		menu.Separator(),
		item("Settings", ",", ShowSettings),
	)
	view := menu.SubMenu("View", menu.NewMenuFromItems(
		item("Inbox", "i", ShowInbox),
		item("Servers", "1", ShowServers),
		item("Folders", "2", ShowFolders),
		item("Rules", "3", ShowRules),
		item("History", "4", ShowHistory),
		item("Insights", "5", ShowInsights),
		item("Schedules", "6", ShowSchedules),
	))
	if ownZoom {
		zoom := func(label, key string, steps int) {
			view.SubMenu.AddText(label, keys.CmdOrCtrl(key), func(*menu.CallbackData) { w.zoomBy(steps) })
		}
		view.SubMenu.AddSeparator()
		zoom("Zoom In", "+", 1)
		zoom("Zoom Out", "-", -1)
		zoom("Actual Size", "0", 0)
	}
	if goruntime.GOOS == "darwin" {
		// Quitting and the clipboard's shortcuts come with the standard menus.
		return menu.NewMenuFromItems(menu.AppMenu(), menu.SubMenu("File", file), menu.EditMenu(), view, menu.WindowMenu())
	}
	file.AddSeparator()
	file.AddText("Quit", keys.CmdOrCtrl("q"), func(*menu.CallbackData) { runtime.Quit(w.ctx()) })
	return menu.NewMenuFromItems(menu.SubMenu("File", file), view)
}
