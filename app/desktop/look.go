package desktop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

const (
	minWidth, minHeight = 900, 600
	maxSide             = 8192
	lookFile            = "look.json"
)

// zooms are the steps of the zoom, in per cent.
var zooms = []int{80, 90, 100, 110, 125, 150, 175, 200}

// look is how the window was left. It has a file of its own, because the
// window opens before the database does.
type look struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	Zoom      int  `json:"zoom"`
	// Theme is a copy of the setting.
	Theme string `json:"theme"`
	// Background is the page's, as RGBA. It shows until the page is painted.
	Background [4]uint8 `json:"background"`
}

// loadLook gives the defaults for a missing or damaged file: it holds nothing worth an error.
func loadLook(dir string, systemIsDark func() bool) look {
	l := look{Width: 1180, Height: 780}
	if data, err := os.ReadFile(filepath.Join(dir, lookFile)); err == nil {
		_ = json.Unmarshal(data, &l, jsonv1.DefaultOptionsV1())
	}
	l.Width = min(max(l.Width, minWidth), maxSide)
	l.Height = min(max(l.Height, minHeight), maxSide)
	if !slices.Contains(zooms, l.Zoom) {
		l.Zoom = 100
	}
	// At the first start the page has not told its own, and a transparent one would flash black.
	if l.Background[3] == 0 {
		l.Background = [4]uint8{255, 255, 255, 255}
		if systemIsDark() {
			l.Background = [4]uint8{30, 30, 30, 255}
		}
	}
	return l
}

// zoomBy takes a step in or out, or with zero goes back to the actual size.
func (l *look) zoomBy(steps int) {
	l.Zoom = zooms[min(max(slices.Index(zooms, l.Zoom)+steps, 0), len(zooms)-1)]
	if steps == 0 {
		l.Zoom = 100
	}
}

func (l *look) save(dir string) error {
	data, err := json.Marshal(l, jsonv1.DefaultOptionsV1())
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
