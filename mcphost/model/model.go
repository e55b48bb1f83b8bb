// Package model talks to language models over Chat Completions, OpenAI
// Responses and Anthropic Messages.
//
// Make a [Client] with [New], start a [Thread] with a system prompt and tools,
// then alternate [Thread.Add] and [Thread.Reply]. A [Message] belongs to no
// provider, so a stored conversation can go on with any model.
//
// openai-go splits the event streams. The requests are built here, because a thread
// encodes each message once, where an SDK's types would encode the whole history for
// every request, and would double the size of the program.
package model

import (
	"time"

	"assent/store"

	"github.com/go-json-experiment/json/jsontext"
)

// The APIs, as [store.Model] names them.
const (
	Chat      = "chat"
	Responses = "responses"
	Anthropic = "anthropic"
)

// Role says who a message is from.
type Role string

// The roles. A Tools message follows each Assistant message that has calls.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tools     Role = "tools"
)

// Message is one item of a conversation. Its JSON is the form in which it is stored.
type Message struct {
	Role      Role   `json:"role"`
	Text      string `json:"text,omitempty"`
	Files     []File `json:"files,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Results answer the calls of the message before, in their order.
	Results []Result `json:"results,omitempty"`

	// Origin names where an assistant's message came from. Replay is what that
	// provider wants back, and goes nowhere else.
	Origin string         `json:"origin,omitempty"`
	Replay jsontext.Value `json:"replay,omitzero"`
}

// WithoutReplay returns the message as if another model had written it.
func (m Message) WithoutReplay() Message {
	m.Origin = ""
	return m
}

// File is an image or a document.
type File struct {
	Name string `json:"name,omitempty"`
	MIME string `json:"mime"`
	Data []byte `json:"data,omitempty"`
	// Text is sent in place of Data to a model that cannot take the file itself.
	Text string `json:"text,omitempty"`
	// Pages is how many a PDF is known to have.
	Pages int `json:"pages,omitzero"`
}

// Call is a model's request to use a tool.
type Call struct {
	// ID is the provider's, and may be empty or repeated.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is the text that the model wrote, which need not be valid JSON.
	Arguments string `json:"arguments"`
	// Replay holds Gemini's signature.
	Replay jsontext.Value `json:"replay,omitzero"`
}

// Result is what a model is told about one of its calls.
type Result struct {
	Text    string `json:"text"`
	Files   []File `json:"files,omitempty"`
	IsError bool   `json:"isError,omitempty"`
}

// Reply is a model's answer and what it cost.
type Reply struct {
	Message Message
	Usage   store.Usage
}

// Watcher follows a reply as it comes. Any field may be nil.
type Watcher struct {
	// Sent runs, on another goroutine, once a request has been written.
	Sent func()
	// Text and Reasoning get the pieces to join.
	Text      func(string)
	Reasoning func(string)
	// Retry announces a wait before the request is sent again. No piece has come by then.
	Retry func(cause string, wait time.Duration)
}

// dialect is what differs between the APIs.
type dialect interface {
	// path is the endpoint, below the base address.
	path() string
	// tool appends one definition.
	tool(b []byte, name, description string, schema []byte) []byte
	// open appends the members that end with the opening of the list of messages.
	open(b []byte, options ThreadOptions) []byte
	// user, assistant and results append list items, each with a comma after it.
	// A message that reaches them holds only what this model accepts.
	user(b []byte, m Message) []byte
	assistant(b []byte, m Message) []byte
	results(b []byte, calls []Call, results []Result) []byte
	// extras lists the members that a request can do without.
	extras() []extra
	// decoder starts reading one reply into d.
	decoder(d *draft) decoder
}

// decoder turns one reply's events into a draft.
type decoder interface {
	// event reads one event, and says whether it was the last.
	event(data []byte) (last bool, err error)
	// finish completes the draft after the stream has ended.
	finish()
}

// extra is a request member that some models refuse, with the words by which
// their refusal is known. Few APIs say beforehand which models those are.
type extra struct {
	member string
	words  []string
}
