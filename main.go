// Assent is a desktop assistant that uses MCP servers on a person's behalf, and
// never does what they did not agree to.
//
// This file builds two programs: assent, the command line, in pure Go; and,
// with Wails' tags, assent-desktop, the window.
package main

import (
	"embed"
	"os"

	"assent/app/cli"
	"assent/app/desktop"
)

//go:embed all:frontend/dist
var page embed.FS

func main() {
	if desktop.Linked {
		os.Exit(desktop.Main(page))
	}
	os.Exit(cli.Main(os.Args[1:]))
}
