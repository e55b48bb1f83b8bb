package store

import "time"

// Workspace owns roots, servers, pins, credentials and rules.
type Workspace struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Instructions string `json:"instructions,omitempty"`
}

// Model is one way to reach a language model. It belongs to the profile.
type Model struct {
	Name string `json:"name"`
	// API is "chat", "responses" or "anthropic".
	API string `json:"api"`
	URL string `json:"url"`
	// ID is the provider's name for the model.
	ID string `json:"id"`
	// Provider picks the provider's profile. Empty means that the address tells.
	Provider string `json:"provider,omitempty"`
	// Account is the ChatGPT account whose plan pays for it, where that is its provider.
	Account string `json:"account,omitempty"`
	// KeyEnv names a variable that is read at each run, in place of a stored key.
	KeyEnv string `json:"keyEnv,omitempty"`
	// Headers is lines of "Name: value" to send with each request. A value may name a variable, as ${NAME}.
	Headers string `json:"headers,omitempty"`
	// Context is the context window in tokens, or zero for the default.
	Context int   `json:"context,omitempty"`
	Price   Price `json:"price,omitzero"`
}

// Conversation belongs to one workspace.
type Conversation struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Title     string    `json:"title"`
	Updated   time.Time `json:"updated"`
	// Model is a model's name, or empty for the default.
	Model string `json:"model,omitempty"`
	// Off lists what is switched off here: a server's id, or that, a slash and a tool's name.
	Off []string `json:"off,omitempty"`
	// Draft is what the user has typed and not sent.
	Draft string `json:"draft,omitempty"`
	// App names the other app whose connection this is. Such a conversation has calls and no messages.
	App string `json:"app,omitempty"`
}

// Match is a conversation that a search found, with the message that fits best. Seq is zero where only the title does.
type Match struct {
	Conversation string `json:"conversation"`
	Title        string `json:"title"`
	Seq          int64  `json:"seq"`
	Snippet      string `json:"snippet"`
}
