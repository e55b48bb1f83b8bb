package desktop

import (
	"net/http"
	"os"
)

// contentPolicy lets the page load its own files and nothing else. A frame can load, or move to,
// only what [frames] serves. Style attributes are allowed; an address in one is still bound by img-src.
const contentPolicy = "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; " +
	"style-src-attr 'unsafe-inline'; object-src 'none'; frame-src wails://wails" + framesPath + "; frame-ancestors 'none'; " +
	"worker-src 'self'; form-action 'none'; base-uri 'none'"

func withContentPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-DNS-Prefetch-Control", "off")
		next.ServeHTTP(w, r)
	})
}

// closeInspectors must run before the web view starts. Each of these variables
// can open a port on which any local program could answer approvals.
func closeInspectors() error {
	for _, name := range []string{"WEBKIT_INSPECTOR_SERVER", "WEBKIT_INSPECTOR_HTTP_SERVER", "WEBVIEW2_ADDITIONAL_BROWSER_ARGUMENTS"} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	return nil
}
