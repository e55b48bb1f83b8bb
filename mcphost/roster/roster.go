// Package roster joins a workspace's stored configuration to its live servers.
//
// A [Setup] is the configuration at one generation. [Roster.Sync] is cheap while
// nothing has changed, and is how a change made by any process reaches this one.
// Servers start only when they are needed.
package roster

import (
	"context"
	"sync"

	"assent/mcphost/catalog"
	"assent/mcphost/hosttool"
	"assent/mcphost/skills"
	"assent/mcphost/workspace/command"
	"assent/mcphost/workspace/folders"
	"assent/mcphost/workspace/stage"
	"assent/mcphost/workspace/undo"
	"assent/store"
)

// Options are a roster's ties to its front door. All the functions are required.
type Options struct {
	OpenURL func(url string) error
	// OnChange says that a server's state changed.
	OnChange func()
	// OnNotice has a sentence for the user.
	OnNotice func(sentence string)
	// HostTools act on Assent itself.
	HostTools []hosttool.Tool
}

// Roster is safe for concurrent use.
type Roster struct {
	store   *store.Store
	options Options
	builtIn *BuiltIn
	askSite SiteAsker
	life    context.Context
	end     context.CancelFunc
	// work counts the goroutines that must end before the store closes.
	work sync.WaitGroup

	host        *hosttool.Server
	hostListing func() *catalog.Listing

	mu sync.Mutex
	// setups has each workspace's latest setup, and synced the one that its links were last aligned with.
	setups, synced map[string]*Setup
	links          map[linkKey]*link
}

type linkKey struct{ workspace, server string }

// New returns a roster that has started nothing.
func New(st *store.Store, keeper *undo.Keeper, options Options) *Roster {
	r := &Roster{store: st, options: options, setups: map[string]*Setup{}, synced: map[string]*Setup{}, links: map[linkKey]*link{}}
	r.builtIn = &BuiltIn{Stages: stage.New(st.Dir(), keeper), Commands: command.New(st.Dir()), Skills: skills.New(st, options.OnNotice)}
	r.host = &hosttool.Server{Tools: options.HostTools}
	r.hostListing = sync.OnceValue(func() *catalog.Listing { return hostListing(r.host) })
	r.life, r.end = context.WithCancel(context.Background())
	return r
}

// Setup returns a workspace's current configuration: the same pointer while nothing has changed.
// It touches no server. Whoever is about to use one calls [Roster.Sync] instead.
func (r *Roster) Setup(workspace string) (*Setup, error) {
	generation, err := r.store.Generation()
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier := r.setups[workspace]
	if earlier != nil && earlier.Generation >= generation {
		return earlier, nil
	}
	config, err := r.store.Config(workspace)
	if err != nil {
		return nil, err
	}
	r.setups[workspace] = newSetup(r.store, config, r.hostMember(config), earlier)
	return r.setups[workspace], nil
}

// Sync is [Roster.Setup], and also brings the running servers into line with it: it stops
// those that were changed or lost a right, and tells the others of their new roots.
func (r *Roster) Sync(workspace string) (*Setup, error) {
	setup, err := r.Setup(workspace)
	if err != nil {
		return nil, err
	}
	for _, l := range r.alignAll(workspace) {
		l.conn.RootsChanged() // It may write to the server, so no lock is held.
	}
	return setup, nil
}

// alignAll aligns a workspace's links with its latest setup, and returns those that go on with other roots.
func (r *Roster) alignAll(workspace string) (moved []*link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	setup := r.setups[workspace]
	if setup == r.synced[workspace] {
		return nil
	}
	r.synced[workspace] = setup
	for key, l := range r.links {
		if key.workspace == workspace && r.align(key, l, setup.ByID(key.server)) {
			moved = append(moved, l)
		}
	}
	return moved
}

// BuiltIn is what the built-in server works with, in every workspace.
type BuiltIn struct {
	// Calls is where the gate tells it of the calls that it has let through.
	Calls    folders.Calls
	Stages   *stage.Store
	Commands *command.Runner
	Skills   *skills.Library
}

// BuiltIn returns what the built-in server works with.
func (r *Roster) BuiltIn() *BuiltIn { return r.builtIn }

// Forget ends the servers of a workspace that was removed.
func (r *Roster) Forget(workspace string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.setups, workspace)
	delete(r.synced, workspace)
	for key, l := range r.links {
		if key.workspace == workspace {
			r.align(key, l, nil)
		}
	}
}

// Close ends every server, and returns when their processes have gone.
func (r *Roster) Close() {
	r.mu.Lock()
	r.end()
	for key, l := range r.links {
		delete(r.links, key)
		r.work.Go(l.conn.Close)
	}
	r.mu.Unlock()
	r.work.Wait()
	r.builtIn.Commands.Close()
}

// background runs f unless the roster has closed.
func (r *Roster) background(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() == nil {
		r.work.Go(f)
	}
}
