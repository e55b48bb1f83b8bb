package desktop

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"assent/mcphost/views"
)

const (
	// framesPath holds all that the page may put in a frame: a view under its id, and the page that draws a diagram.
	framesPath  = "/frames/"
	diagramName = "diagram"
	diagramFile = "frontend/dist/diagram.html.gz"
	// frameSandbox repeats the frame's own attribute. With allow-same-origin a frame would reach Go, so that is never given.
	// A form can run its handlers, and the content policy stops its submission.
	frameSandbox = "; sandbox allow-scripts allow-forms"
)

// frames serves foreign markup, each page under a content policy of its own.
type frames struct {
	assets fs.FS
	// isolated reports whether this system's web view is known to hold a frame in.
	isolated func() bool
	takeView func(id string) (html []byte, contentPolicy string, ok bool)
}

// middleware answers the requests for frames, and gives all others the page's own policy.
func (f frames) middleware(next http.Handler) http.Handler {
	page := withContentPolicy(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isFrame := strings.CutPrefix(r.URL.Path, framesPath)
		if !isFrame {
			page.ServeHTTP(w, r)
			return
		}
		html, policy, ok := f.find(name)
		if !ok {
			// Not "not found": for that, Wails would serve a page of its own.
			w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
			http.Error(w, "", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy+frameSandbox)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-DNS-Prefetch-Control", "off")
		_, _ = w.Write(html) // The frame may have gone.
	})
}

func (f frames) find(name string) (html []byte, policy string, ok bool) {
	if !f.isolated() {
		return nil, "", false
	} else if name != diagramName {
		return f.takeView(name)
	}
	html, err := unzip(f.assets, diagramFile)
	return html, views.Summary{}.ContentPolicy(nil), err == nil
}

func unzip(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
