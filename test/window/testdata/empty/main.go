// Command empty is the least that Wails can show. The window's launch is measured against it.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
)

// The background is that of Assent's sidebar, so that one colour says that either has painted.
const page = `<!doctype html><html><head></head><body style="background: #f4f4f2; font-family: system-ui">Hello</body></html>`

func main() {
	err := wails.Run(&options.App{
		Title: "Assent", Width: 1180, Height: 780,
		AssetServer: &assetserver.Options{Assets: fstest.MapFS{"index.html": {Data: []byte(page)}}},
	})
	if err != nil {
		log.Fatal(err)
	}
}
