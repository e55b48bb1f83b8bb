package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TempFolder is TMPDIR, inside the private home.
const TempFolder = ".tmp"

// Getenv returns the last value of name, which is the one that a child gets.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

func userHome(env []string) string {
	if home := Getenv(env, "HOME"); filepath.IsAbs(home) && isFolder(home) {
		return home
	}
	if home, err := os.UserHomeDir(); err == nil && isFolder(home) {
		return home
	}
	return ""
}

// isAmbient reports whether a variable points at the user's session, caches or
// settings. Without it, programs fall back on folders under their own HOME.
func isAmbient(name string) bool {
	switch strings.ToUpper(name) {
	case "HOME", "TMPDIR", "TMP", "TEMP", "PWD", "OLDPWD",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK",
		"NPM_CONFIG_CACHE", "NPM_CONFIG_USERCONFIG", "UV_CACHE_DIR", "UV_TOOL_DIR", "UV_CONFIG_FILE",
		"PIP_CACHE_DIR", "PIP_CONFIG_FILE", "PIPX_HOME", "BUN_INSTALL_CACHE_DIR", "DENO_DIR":
		return true
	}
	return strings.HasPrefix(name, "XDG_")
}

// confinedEnv keeps an ambient variable only where it points into a folder that the server may change.
func (p *plan) confinedEnv(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return isAmbient(name) && !isWritable(value, p.Folders)
	})
	temp := filepath.Join(p.Home, TempFolder)
	if p.hasShortTemp() {
		temp = shortTemp
	}
	return append(env, "HOME="+p.Home, "TMPDIR="+temp)
}

// shortTemp is a link to [TempFolder]. Browsers put a socket there, and a socket's path can have only about a hundred bytes.
const shortTemp = "/tmp/.assent"

// hasShortTemp reports whether the server has a /tmp of its own, in which to make the link.
func (p *plan) hasShortTemp() bool {
	return p.Layer == Bubblewrap && p.spec.Job == nil && !p.granted(shortTemp)
}
