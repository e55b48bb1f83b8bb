package mcptest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"assent/store"
)

// web serves Streamable HTTP at /mcp and the older transport at /sse, on loopback.
type web struct {
	dir    string
	server *httptest.Server
	mux    *http.ServeMux
	// sessions maps an id to its *webSession.
	sessions sync.Map
	auth     atomic.Pointer[Auth]
	conns    sync.Map
}

// webSession has the stream on which the server speaks first.
type webSession struct {
	engine
	ctx    context.Context
	end    context.CancelFunc
	opened chan struct{}
	once   sync.Once
	stream atomic.Pointer[response]
}

func (s *Server) serve() *web {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.web != nil {
		return s.web
	}
	w := &web{dir: s.Dir, mux: http.NewServeMux()}
	w.mux.HandleFunc("POST /mcp", w.guarded(w.post))
	w.mux.HandleFunc("GET /mcp", w.guarded(w.get))
	w.mux.HandleFunc("GET /sse", w.guarded(w.openSSE))
	w.mux.HandleFunc("POST /messages", w.guarded(w.postSSE))
	w.server = httptest.NewUnstartedServer(w.mux)
	w.server.Config.ConnState = func(c net.Conn, _ http.ConnState) { w.conns.Store(c, nil) }
	w.server.Start()
	s.t.Cleanup(func() {
		_ = w.server.Listener.Close()
		w.die()
		w.server.Close()
	})
	s.web = w
	return w
}

// HTTP is an entry for Streamable HTTP. Like SSE's, it leaves the transport to be found.
func (s *Server) HTTP() store.Entry { return store.Entry{URL: s.serve().server.URL + "/mcp"} }

// SSE is an entry for the older HTTP transport.
func (s *Server) SSE() store.Entry { return store.Entry{URL: s.serve().server.URL + "/sse"} }

// ForgetSessions makes the HTTP server answer 404 to the sessions that it has. Their streams stay open.
func (s *Server) ForgetSessions() { s.serve().sessions.Clear() }

func (w *web) die() {
	w.sessions.Clear()
	for c := range w.conns.Range {
		_ = c.(net.Conn).Close()
	}
}

func (w *web) newSession() (string, *webSession) {
	id, s := rand.Text(), &webSession{engine: engine{dir: w.dir}, opened: make(chan struct{})}
	s.ctx, s.end = context.WithCancel(context.Background())
	w.sessions.Store(id, s)
	return id, s
}

func (w *web) session(out http.ResponseWriter, id string) *webSession {
	if s, ok := w.sessions.Load(id); ok {
		return s.(*webSession)
	}
	http.Error(out, "no such session", http.StatusNotFound)
	return nil
}

func (w *web) post(out http.ResponseWriter, in *http.Request) {
	data, _ := io.ReadAll(in.Body)
	s := &webSession{engine: engine{dir: w.dir}}
	script := s.script()
	if id := in.Header.Get("Mcp-Session-Id"); id != "" {
		if s = w.session(out, id); s == nil {
			return
		}
	} else if !script.modern() {
		id, s = w.newSession()
		out.Header().Set("Mcp-Session-Id", id)
	}
	r, handle := s.accept(in.Context(), data, in.Header)
	reply := w.respond(out, in)
	defer reply.finish()
	if r.ID == nil || r.Method == "" {
		out.WriteHeader(http.StatusAccepted)
		reply.flush()
		handle(s)
		return
	}
	reply.plain = script.PlainJSON && r.Method != "subscriptions/listen"
	handle(reply)
	if script.modern() && in.Context().Err() != nil && r.Method == "tools/call" {
		_, cancelled := s.accept(in.Context(), []byte(`{"method":"notifications/cancelled"}`), nil)
		cancelled(reply)
	}
}

func (w *web) get(out http.ResponseWriter, in *http.Request) {
	if s := w.session(out, in.Header.Get("Mcp-Session-Id")); s != nil {
		s.hold(w.respond(out, in), ": open\n\n")
	}
}

func (w *web) openSSE(out http.ResponseWriter, in *http.Request) {
	id, s := w.newSession()
	defer s.end()
	s.hold(w.respond(out, in), "event: endpoint\ndata: /messages?session="+id+"\n\n")
}

func (w *web) postSSE(out http.ResponseWriter, in *http.Request) {
	data, _ := io.ReadAll(in.Body)
	if s := w.session(out, in.URL.Query().Get("session")); s != nil {
		_, handle := s.accept(s.ctx, data, in.Header)
		out.WriteHeader(http.StatusAccepted)
		go handle(s)
	}
}

// hold makes a response the session's stream, until the client leaves.
func (s *webSession) hold(stream *response, greeting string) {
	defer stream.finish()
	sent := s.script().Notices
	s.log("stream", &request{header: stream.in.Header})
	s.stream.Store(stream)
	stream.write(greeting)
	s.once.Do(func() { close(s.opened) })
	s.watch(stream.in.Context(), sent, stream)
}

// on waits a while for the client to open the session's stream.
func (s *webSession) on(use func(*response)) {
	ctx, cancel := context.WithTimeout(context.Background(), 500*pollTime)
	defer cancel()
	select {
	case <-s.opened:
		use(s.stream.Load())
	case <-ctx.Done():
	}
}

func (s *webSession) send(message string) { s.on(func(r *response) { r.send(message) }) }
func (s *webSession) begin(part string)   { s.on(func(r *response) { r.begin(part) }) }
func (s *webSession) cut()                { s.on((*response).cut) }
func (s *webSession) die()                { s.on((*response).die) }

// response is a link over one HTTP response.
type response struct {
	web   *web
	out   http.ResponseWriter
	in    *http.Request
	plain bool

	mu       sync.Mutex
	finished bool
}

func (w *web) respond(out http.ResponseWriter, in *http.Request) *response {
	return &response{web: w, out: out, in: in}
}

func (r *response) send(message string) {
	if r.plain {
		r.write(message)
	} else {
		r.write("event: message\r\ndata: " + message + "\r\n\r\n")
	}
}

func (r *response) begin(part string) {
	if !r.plain {
		part = "data: " + part
	}
	r.write(part)
}

func (r *response) write(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return
	}
	r.out.Header().Set("Content-Type", map[bool]string{true: "application/json", false: "text/event-stream"}[r.plain])
	_, _ = fmt.Fprint(r.out, text)
	r.flush()
}

func (r *response) flush() { _ = http.NewResponseController(r.out).Flush() }

func (r *response) finish() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
}

func (r *response) cut() {
	for c := range r.web.conns.Range {
		if conn := c.(net.Conn); conn.RemoteAddr().String() == r.in.RemoteAddr {
			_ = conn.Close()
		}
	}
}

func (r *response) die() { r.web.die() }
