package store

// Server is one configured MCP server of a workspace.
type Server struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	Entry     Entry  `json:"entry"`
	Off       bool   `json:"off,omitempty"`
	// Registry is the address of the registry in which the user found it, if they did.
	Registry string `json:"registry,omitempty"`
}

// Entry says how to reach a server: by Command or by URL.
//
// Its strings may hold references, which are expanded only when connecting:
// ${env:NAME}, ${env:NAME:-default}, ${file:PATH} and ${secret:KEY}. Any other
// "${" is plain text, and "$${" stands for a literal "${".
type Entry struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Dir     string            `json:"dir,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	EnvFile string            `json:"envFile,omitempty"`

	URL string `json:"url,omitempty"`
	// Transport is "http", "sse", or empty to find out.
	Transport string            `json:"transport,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	OAuth     OAuth             `json:"oauth,omitzero"`

	Reach Reach `json:"reach,omitzero"`

	// Zero times mean the defaults.
	StartSeconds int `json:"startSeconds,omitempty"`
	IdleSeconds  int `json:"idleSeconds,omitempty"`
	TotalSeconds int `json:"totalSeconds,omitempty"`

	// OnlyTools and OffTools set the switches of tools that review has not seen yet.
	OnlyTools []string `json:"onlyTools,omitempty"`
	OffTools  []string `json:"offTools,omitempty"`
}

// OAuth is how a remote server's sign-in identifies Assent. The zero value registers on demand.
type OAuth struct {
	Off          bool   `json:"off,omitempty"`
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	// MetadataURL is the address of a client ID metadata document.
	MetadataURL string `json:"metadataUrl,omitempty"`
	// RedirectURL is where the browser returns to, for a service that wants an exact match. Otherwise any free port is used.
	RedirectURL string `json:"redirectUrl,omitempty"`
	// Scopes, separated by spaces, are all that is ever asked for. Without them the server says which.
	Scopes string `json:"scopes,omitempty"`
	// ClientCredentials signs in as the client itself, with its secret or its PrivateKey (PEM), and no browser.
	ClientCredentials bool   `json:"clientCredentials,omitempty"`
	PrivateKey        string `json:"privateKey,omitempty"`
}

// Reach is what a server is given. The zero value is confined, with the public internet and no folder.
type Reach struct {
	// AllRoots gives it every root of its workspace, later ones included.
	AllRoots bool `json:"allRoots,omitempty"`
	// Roots are folders inside the workspace's roots. Each counts only while a root holds it.
	Roots []string `json:"roots,omitempty"`
	// Extra are files and folders outside the roots, allowed for this server alone.
	Extra     []Root `json:"extra,omitempty"`
	NoNetwork bool   `json:"noNetwork,omitempty"`
	NoSandbox bool   `json:"noSandbox,omitempty"`
	// Sites are hosts, each with a port or for every port. AnySite gives a server with folders the whole public internet.
	Sites   []string `json:"sites,omitempty"`
	AnySite bool     `json:"anySite,omitempty"`
}

// HasFolders reports whether the server has files of the user's, or may come to have them without review.
func (r Reach) HasFolders() bool { return r.AllRoots || len(r.Roots)+len(r.Extra) > 0 }

// OpenInternet reports whether the server reaches every public site without asking.
func (r Reach) OpenInternet() bool { return !r.NoNetwork && (r.AnySite || !r.HasFolders()) }

// Root is a folder that the user picked. Its path is absolute, with links resolved.
type Root struct {
	Path     string `json:"path"`
	ReadOnly bool   `json:"readOnly,omitempty"`
}
