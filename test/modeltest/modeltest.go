// Package modeltest serves scripted models on loopback.
//
//	m := modeltest.Start(t, modeltest.Use("read_file", `{"path":"a.txt"}`), modeltest.Say("Done."))
//	// give the product m.Model(), or m.URL and modeltest.ID
//	results := m.Last().Results()
//
// A mock is strict: a request that its provider is documented or reported to
// refuse gets that refusal, and fails the test. It shares no code with the adapters.
//
// The documented refusals come from these sources. Where two versions of a page
// give different limits, a mock has the lower.
//
//   - OpenAI: openapi.json in github.com/openai/openai-openapi (f85dbe2), for the
//     members, values and lengths of both APIs. The limits on files (still GIFs,
//     50 MB in all) are from its guides as others quote them.
//   - Sign in with ChatGPT: copies of the pages under developers.openai.com/siwc that public repositories hold.
//   - Anthropic: the request types in anthropic-sdk-go v2.27.0, and excerpts of
//     the pages Versions, Errors, Vision, PDF support, Handle tool calls and
//     Thinking with tool use at platform.claude.com/docs.
//   - Gemini: FunctionDeclaration and Schema in github.com/googleapis/go-genai
//     (6fd3e65), and excerpts of Thought signatures at ai.google.dev, of Vertex AI's
//     Image understanding and of Firebase AI Logic's input file requirements. These
//     describe the native API, into which the compatible endpoint translates.
//   - Ollama: api/types.go in github.com/ollama/ollama (fb30760), and the answers of version 0.24.0.
//
// The rest is from public reports: most rules for schemas, for empty text and for
// call ids, the 128 tools, and all that is particular to the other providers.
package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"assent/store"
)

// ID is the name of the one model that a mock has.
const ID = "mock-1"

// Options picks the provider to imitate. The zero value is a plain Chat Completions server.
type Options struct {
	// API is "chat", "responses" or "anthropic".
	API string
	// Provider is a profile's name, such as "gemini". It adds that provider's habits and refusals.
	Provider string
	// Key, if set, must be sent.
	Key string
	// ID, if set, is the model's name in place of [ID].
	ID string
	// Context, if set, makes a local provider answer its own API as well, for a model that can read so many tokens.
	// Chat Completions then reads no more than that, and says nothing of the rest.
	Context int
	// NoTools refuses each request that offers a tool, as Ollama does for some models.
	NoTools bool
}

// Step is one scripted reply.
type Step struct {
	Text      string
	Reasoning string
	Calls     []Call
	// End is how the reply ends. The zero value is complete.
	End End
	// Status, if set, refuses the request with Body and Header.
	Status int
	Body   string
	Header map[string]string
	// Events, if set, are sent as the data of the stream's events, and nothing else is.
	Events []string
	// Func, if set, makes the step when its request has come. It may block.
	Func func(Request) Step
}

// Call is a tool call. In a script, Name may be just the end of an offered tool's name.
type Call struct {
	ID        string
	Name      string
	Arguments string
}

// End is how a reply ends.
type End int

// The endings.
const (
	Complete End = iota
	Length       // at the token limit
	Refusal      // by the provider's filter
	Cut          // the stream closes with no terminal event
	Hang         // the stream stays open until the client leaves
)

// Say is a step that answers with text.
func Say(text string) Step { return Step{Text: text} }

// Use is a step that calls one tool.
func Use(tool, arguments string) Step { return Step{Calls: []Call{{Name: tool, Arguments: arguments}}} }

// Server is a running mock. It stops when its test ends.
type Server struct {
	// URL is the base address, as the API's official SDK takes it.
	URL string
	// ChatGPT is the sign-in service, where the provider is "chatgpt".
	ChatGPT *ChatGPT
	// Handler serves the same mock, for a test that needs it at an address of its own.
	Handler http.Handler

	t       testing.TB
	options Options
	api     api

	mu          sync.Mutex
	script      []Step
	requests    []Request
	connections int
	serial      int
	// issued maps each call's id to the opaque reasoning data that must come back with it.
	issued map[string]string
}

// api is one wire format.
type api interface {
	// parse fills in r from its body, or says why the provider would refuse it.
	parse(s *Server, r *Request) error
	// events returns a step's stream: what comes before its ending, and the ending.
	events(s *Server, r Request, step Step) (body, ending []any)
}

// Start serves a plain Chat Completions model with a script.
func Start(t testing.TB, steps ...Step) *Server {
	t.Helper()
	return StartAs(t, Options{}, steps...)
}

// StartAs serves a provider's model with a script.
func StartAs(t testing.TB, options Options, steps ...Step) *Server {
	t.Helper()
	options.API, options.ID = cmp.Or(options.API, "chat"), cmp.Or(options.ID, ID)
	s := &Server{t: t, options: options, script: steps, issued: map[string]string{}}
	path, base := "/v1/chat/completions", "/v1"
	switch options.API {
	case "responses":
		s.api, path = responsesAPI{}, "/v1/responses"
	case "anthropic":
		s.api, path, base = anthropicAPI{}, "/v1/messages", ""
	default:
		s.api = chatAPI{}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+path, s.keyed(s.replyAs(s.api)))
	if options.Context > 0 {
		s.serveLocal(mux)
	}
	if options.Provider == "chatgpt" {
		s.serveChatGPT(mux)
	}
	mux.HandleFunc("GET /v1/models", s.keyed(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if s.ChatGPT != nil {
			fmt.Fprint(w, encode(s.planModels()))
			return
		}
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q}]}`, options.ID)
	}))
	s.Handler = mux
	server := httptest.NewUnstartedServer(mux)
	server.Config.ConnState = s.countConnection
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	if s.URL = server.URL + base; s.ChatGPT != nil {
		s.ChatGPT.Change(func(*ChatGPTState) { s.ChatGPT.URL = server.URL })
	}
	return s
}

// Model returns the settings that reach the mock, under the name "mock".
func (s *Server) Model() store.Model {
	return store.Model{Name: "mock", API: s.options.API, URL: s.URL, ID: s.options.ID, Provider: s.options.Provider}
}

// Script appends steps. A request that finds no step left fails the test.
func (s *Server) Script(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Requests returns the requests that were given a step, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the latest of [Server.Requests], or the zero request.
func (s *Server) Last() Request {
	if all := s.Requests(); len(all) > 0 {
		return all[len(all)-1]
	}
	return Request{}
}

// Connections returns how many connections clients have opened.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.connections
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.connections++
	}
}

func (s *Server) keyed(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if s.ChatGPT != nil && !s.ChatGPT.admit(w, req) {
			return
		}
		if sent := req.Header.Get("Authorization"); s.options.Key != "" && sent != "Bearer "+s.options.Key {
			refuse(w, http.StatusUnauthorized, "Incorrect API key provided: "+strings.TrimPrefix(sent, "Bearer "))
			return
		}
		if s.options.Provider == "azure" && req.Header.Get("Api-Key") != s.options.Key {
			refuse(w, http.StatusUnauthorized, "Access denied due to invalid subscription key.")
			return
		}
		next(w, req)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(obj{"error": obj{"type": "invalid_request_error", "message": message}}))
}

func (s *Server) replyAs(format api) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) { s.reply(format, w, req) }
}

// unfit is a refusal that no client could have foreseen, and so does not fail the test.
type unfit struct{ error }

func (s *Server) reply(format api, w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return
	}
	r := Request{URL: req.URL, Header: req.Header, Body: body}
	step, err := s.accept(format, &r)
	switch {
	case errors.As(err, &unfit{}):
		refuse(w, http.StatusBadRequest, err.Error())
		return
	case err != nil:
		s.t.Errorf("the mock model refused a request: %v\n%.2000s", err, body)
		refuse(w, http.StatusBadRequest, err.Error())
		return
	case r.model != s.options.ID:
		refuse(w, http.StatusNotFound, "The model `"+r.model+"` does not exist.")
		return
	case step.Func != nil:
		step = step.Func(r)
	}
	for name, value := range step.Header {
		w.Header().Set(name, value)
	}
	if step.Status != 0 {
		w.WriteHeader(step.Status)
		fmt.Fprint(w, step.Body)
		return
	}
	kind, frame := "text/event-stream", "data: %s\n\n"
	if format == (ollamaAPI{}) {
		kind, frame = "application/x-ndjson", "%s\n"
	}
	w.Header().Set("Content-Type", kind)
	for _, event := range s.stream(format, r, step) {
		if fields, ok := event.(obj); ok && fields["type"] != nil {
			fmt.Fprintf(w, "event: %s\n", fields["type"])
		}
		fmt.Fprintf(w, frame, encode(event))
		if http.NewResponseController(w).Flush() != nil {
			return
		}
	}
	if step.End == Hang {
		<-req.Context().Done()
	}
}

// accept checks and records a request, and takes its step.
func (s *Server) accept(format api, r *Request) (Step, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return Step{}, errors.New("the content type must be application/json")
	}
	if err := format.parse(s, r); err != nil {
		return Step{}, err
	}
	if err := r.check(s.options); err != nil || r.model != s.options.ID {
		return Step{}, err
	}
	if s.options.NoTools && len(r.Tools) > 0 {
		return Step{}, unfit{errors.New(r.model + " does not support tools")}
	}
	s.requests = append(s.requests, *r)
	if len(s.script) == 0 {
		return Step{}, fmt.Errorf("the script has no step for request %d", len(s.requests))
	}
	step := s.script[0]
	s.script = s.script[1:]
	return step, nil
}

func (s *Server) stream(format api, r Request, step Step) []any {
	s.mu.Lock()
	defer s.mu.Unlock()
	var events []any
	for _, data := range step.Events {
		events = append(events, data)
	}
	if events != nil {
		return events
	}
	step.Calls = slices.Clone(step.Calls)
	for i, call := range step.Calls {
		step.Calls[i].ID = cmp.Or(call.ID, s.next("call_mock"))
		if s.options.Provider == "mistral" {
			step.Calls[i].ID = fmt.Sprintf("mock%05d", s.serial)
		}
		step.Calls[i].Name = cmp.Or(r.Tool(call.Name).Name, call.Name)
	}
	events, ending := format.events(s, r, step)
	if step.End == Cut || step.End == Hang {
		return events
	}
	return append(events, ending...)
}

// next returns a new id or signature.
func (s *Server) next(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s_%d", prefix, s.serial)
}

// issue notes that a step's calls must come back with data.
func (s *Server) issue(step Step, data string) {
	if len(step.Calls) > 0 {
		s.issued[step.Calls[0].ID] = data
	}
}

type obj = map[string]any

// encode returns v as JSON, and a string as it is.
func encode(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// pieces splits text as a stream would.
func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), max(8, len(text)/64)) {
		all = append(all, string(piece))
	}
	return all
}

// OutputTokens is what every reply reports as its output. Its input is a quarter of the request's bytes.
const OutputTokens = 7
