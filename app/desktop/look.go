package desktop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	minWidth, minHeight = 900, 600
	maxSide             = 8192
	lookFile            = "look.json"
)

// look is how the window was left. It has a file of its own, because the
// window opens before the database does.
type look struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	// Background is the page's, as RGBA. It shows until the page is painted.
	Background [4]uint8 `json:"background"`
}

// loadLook gives the defaults for a missing or damaged file: it holds nothing worth an error.
func loadLook(dir string) look {
	l := look{Width: 1180, Height: 780}
	if data, err := os.ReadFile(filepath.Join(dir, lookFile)); err == nil {
		_ = json.Unmarshal(data, &l)
	}
	l.Width = min(max(l.Width, minWidth), maxSide)
	l.Height = min(max(l.Height, minHeight), maxSide)
	if l.Background[3] == 0 {
		l.Background = systemBackground()
	}
	return l
}

// systemBackground stands in at the first start, before the page has told its
// own. A transparent one would flash black. Only GTK's theme is consulted.
func systemBackground() [4]uint8 {
	theme := []byte(os.Getenv("GTK_THEME"))
	if len(theme) == 0 {
		theme, _ = exec.Command("gsettings", "get", "org.gnome.desktop.interface", "gtk-theme").Output()
	}
	if bytes.Contains(bytes.ToLower(theme), []byte("dark")) {
		return [4]uint8{30, 30, 30, 255}
	}
	return [4]uint8{255, 255, 255, 255}
}

func (l *look) save(dir string) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, lookFile), data, 0o600)
}

func (l *look) setBackground(color string) error {
	var r, g, b uint8
	if _, err := fmt.Sscanf(color, "rgb(%d, %d, %d)", &r, &g, &b); err != nil {
		return fmt.Errorf("%.40q is not an opaque rgb() colour: %w", color, err)
	}
	l.Background = [4]uint8{r, g, b, 255}
	return nil
}
