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

// appearance is how the window was left. It has a file of its own, because the
// window opens before the database does.
type appearance struct {
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	Zoom      int  `json:"zoom"`
	// Theme is a copy of the setting.
	Theme string `json:"theme"`
	// Background is the page's, as RGBA. It shows until the page is painted.
	Background [4]uint8 `json:"background"`
}

// loadAppearance gives the defaults for a missing or damaged file: it holds nothing worth an error.
func loadAppearance(dir string, systemIsDark func() bool) appearance {
	a := appearance{Width: 1180, Height: 780}
	if data, err := os.ReadFile(filepath.Join(dir, lookFile)); err == nil {
		_ = json.Unmarshal(data, &a, jsonv1.DefaultOptionsV1())
	}
	a.Width = min(max(a.Width, minWidth), maxSide)
	a.Height = min(max(a.Height, minHeight), maxSide)
	if !slices.Contains(zooms, a.Zoom) {
		a.Zoom = 100
	}
	// At the first start the page has not told its own, and a transparent one would flash black.
	if a.Background[3] == 0 {
		a.Background = [4]uint8{255, 255, 255, 255}
		if systemIsDark() {
			a.Background = [4]uint8{30, 30, 30, 255}
		}
	}
	return a
}

// zoomBy takes a step in or out, or with zero goes back to the actual size.
func (a *appearance) zoomBy(steps int) {
	a.Zoom = zooms[min(max(slices.Index(zooms, a.Zoom)+steps, 0), len(zooms)-1)]
	if steps == 0 {
		a.Zoom = 100
	}
}

func (a *appearance) save(dir string) error {
	data, err := json.Marshal(a, jsonv1.DefaultOptionsV1())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, lookFile), data, 0o600)
}

func (a *appearance) setBackground(color string) error {
	var r, g, b uint8
	if _, err := fmt.Sscanf(color, "rgb(%d, %d, %d)", &r, &g, &b); err != nil {
		return fmt.Errorf("%.40q is not an opaque rgb() colour: %w", color, err)
	}
	a.Background = [4]uint8{r, g, b, 255}
	return nil
}
