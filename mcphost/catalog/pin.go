package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assent/policy"
	"assent/store"
)

// Pin is the reviewed copy of a server. It is stored as JSON, so its field names are a format.
type Pin struct {
	Launch Launch `json:"launch"`
	// Gaps are the ids of the sandbox's promises that the user agreed to do without.
	Gaps []string `json:"gaps,omitempty"`
	// Contacts change without review, as the user answers. They are nil in a pin from before there were sites.
	Contacts []Contact `json:"contacts"`
	// Program is what a confined server reads in order to run.
	Program      []string `json:"program"`
	Protocol     string   `json:"protocol"`
	Transport    string   `json:"transport,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Items        []Item   `json:"items"`
}

// Item is one pinned tool, prompt or template.
type Item struct {
	Key
	// Raw is the server's definition, with its members sorted. Fingerprint is its hash.
	Raw         jsontext.Value `json:"raw"`
	Fingerprint string         `json:"fingerprint"`
	// Wire is the hash of the bytes as they arrived, so that an unchanged list needs no parsing.
	Wire      string       `json:"wire,omitempty"`
	Choice    Choice       `json:"choice"`
	Suggested policy.Class `json:"suggested"`
	Reason    string       `json:"reason,omitempty"`
}

// Key names an item within its server.
type Key struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Definition reads Raw, which review found to be well formed.
func (it *Item) Definition() Definition {
	var d Definition
	_ = json.Unmarshal(it.Raw, &d)
	return d
}

// Launch is what the user agrees to before a server starts. It has names of variables and
// headers, not their values, so that a new key needs no review.
type Launch struct {
	Command string      `json:"command,omitempty"`
	Args    []string    `json:"args,omitempty"`
	Dir     string      `json:"dir,omitempty"`
	Env     []string    `json:"env,omitempty"`
	EnvFile string      `json:"envFile,omitempty"`
	URL     string      `json:"url,omitempty"`
	Headers []string    `json:"headers,omitempty"`
	Reach   store.Reach `json:"reach,omitzero"`
}

// LaunchOf returns the part of an entry that review pins.
func LaunchOf(e store.Entry) Launch {
	return Launch{
		Command: e.Command, Args: e.Args, Dir: e.Dir, EnvFile: e.EnvFile, URL: e.URL, Reach: e.Reach,
		Env: slices.Sorted(maps.Keys(e.Env)), Headers: slices.Sorted(maps.Keys(e.Headers)),
	}
}

// Equal reports whether agreeing to l is agreeing to other.
func (l Launch) Equal(other Launch) bool { return l.String() == other.String() }

// String is unambiguous, and the same for an empty list as for none.
func (l Launch) String() string {
	text := fmt.Sprintf("%q %q %q %q %q %q %q %t %q %q %t %t", l.Command, l.Args, l.Dir, l.Env, l.EnvFile, l.URL, l.Headers,
		l.Reach.AllRoots, l.Reach.Roots, extras(l.Reach.Extra), l.Reach.NoNetwork, l.Reach.NoSandbox)
	// A fingerprint that a script has noted stays the same for a server with no sites.
	if len(l.Reach.Sites) > 0 || l.Reach.AnySite {
		text += fmt.Sprintf(" %q %t", l.Reach.Sites, l.Reach.AnySite)
	}
	return text
}

func extras(roots []store.Root) []string {
	var out []string
	for _, r := range roots {
		out = append(out, fmt.Sprint(r.ReadOnly, " ", r.Path))
	}
	return out
}

// Drift is how a server's offer differed from its pin when it was last listed. It is stored as JSON.
type Drift struct {
	// Withheld are pinned items that changed or went.
	Withheld []Key `json:"withheld,omitempty"`
	New      []Key `json:"new,omitempty"`
	// Changes are sentences about the server as a whole.
	Changes []string `json:"changes,omitempty"`
}

// Count is how many things await review.
func (d Drift) Count() int { return len(d.Withheld) + len(d.New) + len(d.Changes) }

// Equal reports whether d and other say the same.
func (d Drift) Equal(other Drift) bool {
	return slices.Equal(d.Withheld, other.Withheld) && slices.Equal(d.New, other.New) && slices.Equal(d.Changes, other.Changes)
}

// Encode returns the stored form of a pin or a drift.
func Encode[T *Pin | Drift](document T) ([]byte, error) {
	return json.Marshal(document, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
