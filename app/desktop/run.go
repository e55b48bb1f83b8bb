//go:build desktop

package desktop

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/options/windows"

	"assent/app"
	"assent/app/opener"
	"assent/mcphost/inbox"
	"assent/policy/problem"
	"assent/store"
)

// Linked says whether this program was built with Wails' tags, and so has the window.
const Linked = true

//go:embed icon.png
var icon []byte

// The window's toolkit belongs on the first thread, and Wails keeps whichever one it is started on.
func init() { runtime.LockOSThread() }

// Main shows the page in a window until it is closed, and returns the exit status.
func Main(page fs.FS) int {
	err := run(page)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.Is(err, errAlreadyOpen) {
		return 0
	}
	return 1
}

func run(page fs.FS) error {
	if err := closeInspectors(); err != nil {
		return err
	}
	profile, err := store.DefaultDir()
	if err != nil {
		return err
	}
	w := newWindow(filepath.Join(profile, folderName))
	// Any other failure is the profile's, and the page explains it.
	switch release, err := claim(w.dir, w.raise); {
	case errors.Is(err, errAlreadyOpen):
		return err
	case err == nil:
		defer release()
	}

	open := sync.OnceValues(func() (*app.Service, error) {
		return app.Open(app.Options{Dir: profile, OnEvent: w.emit, OpenURL: opener.Open, Notify: w.announce, Window: true})
	})
	go func() { _, _ = open() }() // while GTK starts

	ctx, cancel := context.WithCancelCause(context.Background())
	shutDown := sync.OnceValue(func() error {
		cancel(inbox.ErrClosing)
		if service, err := open(); err == nil {
			return service.Close()
		}
		return nil
	})
	go exitOnSignal(w, shutDown)

	bridge := &Bridge{ctx: ctx, native: w, events: &w.events, service: func(workspace string) (app.API, error) {
		service, err := open()
		if err != nil {
			return nil, err
		}
		if workspace == "" {
			workspace = service.LastShown()
		}
		return service.In(workspace), nil
	}}
	foreign := frames{assets: page, isolated: w.isolated, takeView: func(id string) ([]byte, string, bool) {
		if service, err := open(); err == nil {
			return service.TakeViewPage(id)
		}
		return nil, "", false
	}}
	return errors.Join(show(w, page, foreign, bridge), shutDown())
}

// exitOnSignal ends the program on a signal. Wails cannot be relied on for that, since its main loop does not end while a file
// picker is open.
func exitOnSignal(w *window, shutDown func() error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	<-signals
	remembered := make(chan struct{})
	go func() {
		w.remember()
		close(remembered)
	}()
	select {
	case <-remembered:
	case <-time.After(time.Second): // The main loop has ended, or is stuck.
	}
	if err := shutDown(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func show(w *window, page fs.FS, foreign frames, bridge *Bridge) (err error) {
	// Wails panics where there is no display.
	defer func() {
		if cause := recover(); cause != nil {
			err = problem.New("Start Assent from a graphical desktop, or use the commands that `assent --help` lists.",
				"The window could not be opened (%v).", cause)
		}
	}()
	state, colour := options.Normal, w.appearance.Background
	if w.appearance.Maximised {
		state = options.Maximised
	}
	showAppearance(w.appearance)
	return wails.Run(&options.App{
		Title:            "Assent",
		Width:            w.appearance.Width,
		Height:           w.appearance.Height,
		MinWidth:         minWidth,
		MinHeight:        minHeight,
		WindowStartState: state,
		BackgroundColour: options.NewRGBA(colour[0], colour[1], colour[2], colour[3]),
		AssetServer:      &assetserver.Options{Assets: page, Middleware: foreign.middleware},
		Menu:             w.menu(),
		Bind:             []any{bridge},
		DragAndDrop:      &options.DragAndDrop{EnableFileDrop: true},
		OnStartup:        w.start,
		OnBeforeClose: func(context.Context) (prevent bool) {
			w.remember()
			return false
		},
		// Wails shows it only for text: cut, copy and paste.
		EnableDefaultContextMenu: true,
		// The GPU would cost 60 MiB and a slower start, for a page of text.
		Linux:   &linux.Options{Icon: icon, ProgramName: "assent", WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
		Windows: &windows.Options{IsZoomControlEnabled: true},
		Mac:     &mac.Options{About: &mac.AboutInfo{Title: "Assent", Message: "Version " + app.Version, Icon: icon}},
	})
}
