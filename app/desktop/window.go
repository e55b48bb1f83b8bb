//go:build desktop

package desktop

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"assent/app"
	"assent/app/opener"
)

// window is the native side of the page. It implements [Native].
type window struct {
	dir     string
	started chan struct{}
	wails   context.Context // set before started is closed
	events  outbox

	notifications func() error
	isolated      func() bool
	picking       sync.Mutex // Wails would mix up the answers of two pickers.

	mu         sync.Mutex
	appearance appearance
}

func newWindow(dir string) *window {
	w := &window{dir: dir, started: make(chan struct{}), appearance: loadAppearance(dir, systemIsDark)}
	w.events.deliver = w.deliver
	w.notifications = sync.OnceValue(w.startNotifications)
	w.isolated = sync.OnceValue(isolateFrames)
	return w
}

func (w *window) start(ctx context.Context) {
	w.wails = ctx
	runtime.OnFileDrop(ctx, func(_, _ int, paths []string) {
		w.emit(app.Event{Type: app.EventDrop, Paths: paths})
	})
	close(w.started)
}

// ctx waits for the window, and returns what Wails' functions need to find it.
func (w *window) ctx() context.Context {
	<-w.started
	return w.wails
}

func (w *window) emit(event app.Event) { w.events.send(event) }

func (w *window) deliver(event app.Event) {
	select {
	case <-w.started:
	default:
		return // The page asks for everything once it has loaded.
	}
	data, err := encode(event)
	if err != nil {
		slog.Error("an event could not be sent to the page", "type", event.Type, "error", err)
		return
	}
	runtime.EventsEmit(w.wails, "assent", data)
}

// Notify says nothing of the question, because notifications show on a locked screen and may render markup.
func (w *window) Notify() {
	w.notify("question", "Assent needs your answer", "A question is waiting in the Inbox.")
}

// announce shows a notification without waiting for the window, which may still be opening or already be gone.
func (w *window) announce(title, body string) { go w.notify("schedule", title, body) }

func (w *window) notify(id, title, body string) {
	err := w.notifications()
	if err == nil {
		err = runtime.SendNotification(w.ctx(), runtime.NotificationOptions{ID: id, Title: title, Body: body})
	}
	if err != nil {
		slog.Warn("the system did not take a notification", "error", err)
	}
}

func (w *window) startNotifications() error {
	if err := runtime.InitializeNotifications(w.ctx()); err != nil {
		return err
	}
	runtime.OnNotificationResponse(w.wails, func(result runtime.NotificationResult) {
		if result.Error == nil {
			w.raise()
			w.emit(app.Event{Type: app.EventMenu, Text: string(ShowInbox)})
		}
	})
	_, err := runtime.RequestNotificationAuthorization(w.wails)
	return err
}

func (w *window) raise() {
	runtime.WindowShow(w.ctx())
	runtime.WindowUnminimise(w.ctx())
}

// remember saves the window's appearance for the next start.
func (w *window) remember() {
	ctx := w.ctx()
	maximised, normal := runtime.WindowIsMaximised(ctx), runtime.WindowIsNormal(ctx)
	width, height := runtime.WindowGetSize(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.appearance.Maximised = maximised
	if normal {
		w.appearance.Width, w.appearance.Height = width, height
	}
	if err := w.appearance.save(w.dir); err != nil {
		slog.Warn("the window's size could not be saved", "error", err)
	}
}

func (w *window) zoomBy(steps int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.appearance.zoomBy(steps)
	showAppearance(w.appearance)
}

func (w *window) SetTheme(theme, background string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.appearance.Theme = theme
	showAppearance(w.appearance)
	before := w.appearance.Background
	if err := w.appearance.setBackground(background); err != nil || w.appearance.Background == before {
		return err
	}
	rgba := w.appearance.Background
	runtime.WindowSetBackgroundColour(w.ctx(), rgba[0], rgba[1], rgba[2], rgba[3])
	return nil
}

func (w *window) PickFolder() (string, error) {
	w.picking.Lock()
	defer w.picking.Unlock()
	return runtime.OpenDirectoryDialog(w.ctx(), runtime.OpenDialogOptions{Title: "Choose a folder", CanCreateDirectories: true})
}

func (w *window) PickFiles() ([]string, error) {
	w.picking.Lock()
	defer w.picking.Unlock()
	return runtime.OpenMultipleFilesDialog(w.ctx(), runtime.OpenDialogOptions{Title: "Choose files"})
}

func (w *window) PickFile(title string) (string, error) {
	w.picking.Lock()
	defer w.picking.Unlock()
	// Other programs keep their configuration in hidden folders.
	return runtime.OpenFileDialog(w.ctx(), runtime.OpenDialogOptions{Title: title, ShowHiddenFiles: true})
}

func (w *window) PickSaveFile(suggestedName string) (string, error) {
	w.picking.Lock()
	defer w.picking.Unlock()
	// The name can come from a conversation's title, and must not choose the folder.
	name := filepath.Base(suggestedName)
	return runtime.SaveFileDialog(w.ctx(), runtime.SaveDialogOptions{Title: "Save as", DefaultFilename: name, CanCreateDirectories: true})
}

func (w *window) CanShowFrames() bool { return w.isolated() }

func (w *window) OpenLink(url string) error { return opener.Open(url) }

func (w *window) CopyText(text string) error { return runtime.ClipboardSetText(w.ctx(), text) }
