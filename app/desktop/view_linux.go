//go:build desktop

package desktop

/*
#cgo pkg-config: gtk+-3.0 webkit2gtk-4.1
#include "view_linux.h"
*/
import "C"

import (
	"os"
	"strings"
)

// ownZoom says that the menu zooms the page.
const ownZoom = true

func systemIsDark() bool {
	return C.gnome_is_dark() != 0 || strings.Contains(strings.ToLower(os.Getenv("GTK_THEME")), "dark")
}

// showAppearance does what Wails cannot: it zooms the page, and themes the menus and pickers.
func showAppearance(a appearance) {
	themes := map[string]C.int{"light": C.THEME_LIGHT, "dark": C.THEME_DARK}
	C.show_look(C.double(a.Zoom)/100, themes[a.Theme])
}
