//go:build desktop && !linux

package desktop

// ownZoom says that the menu zooms the page. On Windows the web view has its own keys for that.
const ownZoom = false

func systemIsDark() bool { return false }

func showAppearance(appearance) {}
